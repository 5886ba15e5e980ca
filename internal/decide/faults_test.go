package decide_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/feed"
	"signoff/internal/journal"
	"signoff/internal/local/localtest"
)

type fault string

var faults = []fault{
	"429", "401", "never left", "500 before", "500 after", "cut before", "cut after", "cut, and lands later", "late 4xx",
	"slow", "slow, then late 4xx", "no answer", "cut after, reads fail", "rival approves", "rival rejects", "expiry",
	"stop", "crash before", "crash after",
}

// trial is one reviewer's engine behind a faulty network, beside the truth of what reached the runtime.
type trial struct {
	t          *rapid.T
	world      *localtest.World
	ada, rival localtest.User
	viewer     approval.Viewer
	scratch    string

	mu     sync.Mutex
	engine *decide.Engine
	dir    string
	// life counts the crashes. A request from an earlier life goes nowhere.
	life      int
	crashedTo string
	planned   map[string][]fault
	readsFail bool
	inTransit []*http.Request
	// risked holds the approvals that a decision may have reached, and recorded those that it did decide.
	risked, recorded map[string]bool
	order            []string
	violations       []string
}

type network struct {
	*trial
	life int
}

var errCut = errors.New("connection reset")

func (tr *trial) boot() {
	api := client.New("http://runtime.test", tr.ada.Token, network{tr, tr.life})
	tr.engine = decide.Open(context.Background(), api, tr.dir, tr.viewer)
	require.NoError(tr.t, tr.engine.Refresh())
}

func approvalOf(r *http.Request) string {
	return path.Base(strings.TrimSuffix(r.URL.Path, "/complete"))
}

func (tr *trial) deliver(r *http.Request) *http.Response {
	answer := httptest.NewRecorder()
	tr.world.Handler().ServeHTTP(answer, r.WithContext(context.Background()))
	if r.Method == http.MethodPost && answer.Code == http.StatusOK {
		tr.recorded[approvalOf(r)] = true
	}
	return answer.Result()
}

func refusal(status int, code string) *http.Response {
	answer := httptest.NewRecorder()
	localtest.Refuse(answer, status, code)
	return answer.Result()
}

func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	response, delay, err := n.suffer(r)
	select {
	case <-time.After(delay):
		return response, err
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func (n network) suffer(r *http.Request) (response *http.Response, delay time.Duration, err error) {
	tr := n.trial
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if n.life != tr.life || r.Method == http.MethodGet && tr.readsFail {
		return nil, 0, errCut
	}
	if r.Method == http.MethodGet {
		return tr.deliver(r), 0, nil
	}

	id := approvalOf(r)
	planned, targeted := tr.planned[id]
	if !targeted || tr.risked[id] {
		violation := fmt.Sprintf("sent %s: a target %v, sent before %v", id, targeted, tr.risked[id])
		tr.violations = append(tr.violations, violation)
	}
	var f fault
	if len(planned) > 0 {
		f, tr.planned[id] = planned[0], planned[1:]
	}
	tr.order, tr.risked[id] = append(tr.order, id), !slices.Contains([]fault{"429", "401", "never left"}, f)

	const slow = 20 * time.Second
	switch f {
	case "429":
		return refusal(429, "rate-limit-exceeded"), 0, nil
	case "401":
		return refusal(401, "auth-expired"), 0, nil
	case "never left":
		httptrace.ContextClientTrace(r.Context()).GetConn("runtime.test")
		return nil, 0, errors.New("connection refused")
	case "500 before":
		return refusal(500, "persistence-error"), 0, nil
	case "cut before":
		return nil, 0, errCut
	case "no answer":
		return nil, time.Hour, errCut
	case "cut, and lands later":
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		tr.inTransit = append(tr.inTransit, r)
		return nil, 0, errCut
	case "crash before":
		tr.crash()
		return nil, 0, errCut
	case "rival approves":
		tr.rivalDecides(id, client.Approve)
	case "rival rejects":
		tr.rivalDecides(id, client.Reject)
	case "expiry":
		tr.world.Advance(25 * time.Hour)
	case "stop":
		for _, batch := range tr.engine.Batches() {
			tr.engine.Stop(batch.ID)
		}
	}

	response = tr.deliver(r)
	if response.StatusCode != http.StatusOK {
		return response, 0, nil
	}
	switch f {
	case "500 after":
		response = refusal(500, "journal-error")
	case "late 4xx":
		response = refusal(404, "run-not-found")
	case "slow":
		delay = slow
	case "slow, then late 4xx":
		response, delay = refusal(409, "waitpoint-error"), slow
	case "cut after", "cut after, reads fail", "crash after":
		if tr.readsFail = f == "cut after, reads fail"; f == "crash after" {
			tr.crash()
		}
		return nil, 0, errCut
	}
	return response, delay, nil
}

func (tr *trial) rivalDecides(id string, verdict client.Verdict) {
	decision := client.Deciding{Verdict: verdict}
	_, _ = tr.world.Client(tr.rival).Complete(context.Background(), id, decision, "") // it may have closed already
}

// crash keeps the journal as it is on disk at this moment, and cuts the old engine off.
func (tr *trial) crash() {
	tr.life++
	tr.crashedTo = fmt.Sprintf("%s/%d", tr.scratch, tr.life)
	if err := os.CopyFS(tr.crashedTo, os.DirFS(tr.dir)); err != nil {
		tr.violations = append(tr.violations, err.Error())
	}
}

// run takes one batch to its end, through a crash if there is one.
func (tr *trial) run(verdict client.Verdict, entries []*approval.Entry) *journal.Batch {
	plan := decide.Plan{Verdict: verdict, Rationale: "because"}
	tr.planned, tr.order = map[string][]fault{}, nil
	var ids []string
	for _, entry := range entries {
		plan.Targets, ids = append(plan.Targets, decide.Target{Entry: entry}), append(ids, entry.ID)
		one := rapid.SliceOfN(rapid.SampledFrom(faults), 1, 1)
		afterRateLimit := func(f []fault) []fault { return []fault{"429", max(f[0], "429"), f[1]} }
		tr.planned[entry.ID] = rapid.OneOf(
			rapid.Just([]fault(nil)), one, one,
			rapid.Map(rapid.SliceOfN(rapid.SampledFrom(faults), 2, 2), afterRateLimit),
			rapid.Just([]fault{"429", "429", "429"}),
		).Draw(tr.t, "faults")
	}
	id, err := tr.engine.Start(plan)
	require.NoError(tr.t, err)
	for batchOf(tr.engine, id).Live {
		<-tr.engine.Changed()
	}
	if tr.crashedTo != "" {
		tr.engine.Close()
		tr.dir, tr.crashedTo = tr.crashedTo, ""
		tr.boot()
	}
	tr.readsFail = false
	listOrder := func(a, b string) int { return slices.Index(ids, a) - slices.Index(ids, b) }
	require.True(tr.t, slices.IsSortedFunc(tr.order, listOrder), "list order")
	return batchOf(tr.engine, id)
}

func batchOf(engine *decide.Engine, id string) *journal.Batch {
	batches := engine.Batches()
	return batches[slices.IndexFunc(batches, func(b *journal.Batch) bool { return b.ID == id })]
}

// check holds a batch's outcomes against the store.
func (tr *trial) check(batch *journal.Batch, settled bool) {
	require.Empty(tr.t, tr.violations)
	for _, item := range batch.Items {
		stored := tr.world.Get(item.ApprovalID)
		ours := tr.viewer.Made(stored.Decision)
		require.Equal(tr.t, tr.recorded[item.ApprovalID], ours)
		switch item.Outcome {
		case journal.Recorded:
			require.True(tr.t, ours && stored.Decision.Verdict == batch.Verdict,
				"recorded, but the store has %+v", stored.Decision)
		case journal.Refused, journal.Unsent:
			require.False(tr.t, ours, "%s, but the store has it: %s", item.Outcome, item.Note)
			require.False(tr.t, item.Offered() && tr.risked[item.ApprovalID], "offered again, though it may have landed")
		case journal.NotKnown:
			require.False(tr.t, settled && stored.Status.Closed(), "a read could have settled it")
		default:
			require.Fail(tr.t, "left pending", item.Outcome)
		}
		require.False(tr.t, item.Closed && !stored.Status.Closed())
	}
}

func (tr *trial) round() (batches int) {
	verdicts := []client.Verdict{client.Approve, client.Reject, client.Escalate, client.Withdraw}
	verdict := rapid.SampledFrom(verdicts).Draw(tr.t, "verdict")
	size := 1
	if verdict == client.Approve || verdict == client.Reject {
		size = rapid.IntRange(1, 6).Draw(tr.t, "size")
	}
	var entries []*approval.Entry
	for range size {
		entries = append(entries, approval.NewEntry(new(tr.world.Add(localtest.Ask{}))))
	}
	// The person tries again what failed, until nothing is offered.
	for ; len(entries) > 0; batches++ {
		batch := tr.run(verdict, entries)
		tr.check(batch, false)
		for i, item := range batch.Items {
			if item.Outcome == journal.NotKnown {
				_, err := tr.engine.Start(decide.Plan{Verdict: verdict, Targets: []decide.Target{{Entry: entries[i]}}})
				require.ErrorContains(tr.t, err, "may have landed")
				if rapid.Bool().Draw(tr.t, "a rival comes next") {
					tr.rivalDecides(item.ApprovalID, verdict)
				}
			}
		}
		for _, request := range tr.inTransit {
			tr.deliver(request).Body.Close()
		}
		tr.inTransit = nil
		tr.check(batch, false)

		time.Sleep(time.Minute)
		for range 5 {
			tr.engine.Settle(context.Background(), nil)
		}
		tr.check(batchOf(tr.engine, batch.ID), true)
		entries = slices.DeleteFunc(entries, func(e *approval.Entry) bool {
			offered := func(item journal.Item) bool { return item.ApprovalID == e.ID && item.Offered() }
			return !slices.ContainsFunc(batch.Items, offered)
		})
	}
	return batches
}

func TestUnderRandomFaultsNothingIsSentTwiceAndEveryOutcomeIsTrue(t *testing.T) {
	t.Parallel()
	batches := 0
	rapid.Check(t, func(rt *rapid.T) {
		scratch := t.TempDir()
		// In a bubble, waits of minutes take no time.
		rapid.SyncTest(rt, func(rt *rapid.T) {
			world := localtest.New(rt)
			tr := &trial{
				t: rt, world: world, scratch: scratch, dir: scratch + "/0", risked: map[string]bool{}, recorded: map[string]bool{},
				ada: world.Reviewer("Ada", client.Senior), rival: world.Reviewer("Ben", client.Senior),
			}
			identity, err := feed.New(world.Client(tr.ada)).Identify(context.Background())
			require.NoError(rt, err)
			tr.viewer = identity.Viewer
			tr.boot()
			defer func() { tr.engine.Close() }()
			for range 12 {
				batches += tr.round()
			}
			synctest.Wait()
		})
	})
	t.Logf("%d batches", batches)
	least := 2000
	if testing.Short() {
		least /= 5 // as rapid does with its cases
	}
	require.GreaterOrEqual(t, batches, least)
}

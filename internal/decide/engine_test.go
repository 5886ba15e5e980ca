package decide_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/feed"
	"signoff/internal/journal"
	"signoff/internal/local/localtest"
	"signoff/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Run(m) }

type bench struct {
	*localtest.World
	t      testing.TB
	api    *client.Client
	viewer approval.Viewer
	dir    string
}

func newBench(t testing.TB, overHTTP bool) *bench {
	world := localtest.New(t)
	ada := world.Reviewer("Ada", client.Senior)
	identity, err := feed.New(world.Client(ada)).Identify(t.Context())
	require.NoError(t, err)
	b := &bench{World: world, t: t, viewer: identity.Viewer, dir: t.TempDir()}
	b.api = client.New("http://runtime.test", ada.Token, client.InProcess(world.Handler()))
	if overHTTP {
		b.api = client.New(world.URL(), ada.Token, nil)
	}
	return b
}

func (b *bench) engine() *decide.Engine {
	engine := decide.Open(context.Background(), b.api, b.dir, b.viewer)
	b.t.Cleanup(engine.Close)
	require.NoError(b.t, engine.Refresh())
	return engine
}

func (b *bench) plan(size int, ask localtest.Ask) decide.Plan {
	plan := decide.Plan{Verdict: client.Approve}
	for range size {
		plan.Targets = append(plan.Targets, decide.Target{Entry: approval.NewEntry(new(b.Add(ask)))})
	}
	return plan
}

func (b *bench) runUntil(engine *decide.Engine, plan decide.Plan, done func(*journal.Batch) bool) *journal.Batch {
	id, err := engine.Start(plan)
	require.NoError(b.t, err)
	for !done(batchOf(engine, id)) {
		<-engine.Changed()
	}
	return batchOf(engine, id)
}

func ended(batch *journal.Batch) bool { return !batch.Live }

// answerAfter records each decision at once, and answers when its run has resumed.
func (b *bench) answerAfter(resume time.Duration, during func(delta int)) {
	b.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if r.Method != http.MethodPost {
			runtime.ServeHTTP(w, r)
			return
		}
		during(1)
		defer during(-1)
		answer := httptest.NewRecorder()
		runtime.ServeHTTP(answer, r)
		select {
		case <-time.After(resume):
			_, _ = answer.Body.WriteTo(w)
		case <-r.Context().Done():
		}
	})
}

func TestAtMostEightCallsAreLeftToFinishAndNeverTwoOfOneRun(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]int{"many runs": 8, "one run": 1} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBench(t, false)
				var ask localtest.Ask
				if want == 1 {
					ask.RunID = b.Add(ask).Provenance.RunID
				}
				var mu sync.Mutex
				open, most := 0, 0
				b.answerAfter(time.Minute, func(delta int) {
					mu.Lock()
					defer mu.Unlock()
					open += delta
					most = max(most, open)
				})
				batch := b.runUntil(b.engine(), b.plan(20, ask), ended)
				assert.Equal(t, "20 approved", batch.Summary())
				assert.Equal(t, want, most)
			})
		})
	}
}

func TestOnAnOldRuntimeAnEndedRunsRefusalMayFollowTheRecording(t *testing.T) {
	t.Parallel()
	b := newBench(t, false)
	b.viewer.OldRuntime = true
	b.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if r.Method == http.MethodPost {
			runtime.ServeHTTP(httptest.NewRecorder(), r)
			localtest.Refuse(w, 409, "run-already-terminal")
		} else {
			runtime.ServeHTTP(w, r)
		}
	})
	item := b.runUntil(b.engine(), b.plan(1, localtest.Ask{}), ended).Items[0]
	assert.Equal(t, journal.Recorded, item.Outcome)
	assert.Contains(t, item.Note, "not released")
}

func TestAnApprovalThatDoesNotSayWhoDecidedStaysNotKnown(t *testing.T) {
	t.Parallel()
	b := newBench(t, false)
	b.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Method == http.MethodPost {
			localtest.Refuse(w, 500, "internal-server-error")
		} else {
			fmt.Fprintf(w, `{"id":%q,"status":"approved"}`, filepath.Base(r.URL.Path))
		}
	})
	assert.Equal(t, "0 approved, 1 not known", b.runUntil(b.engine(), b.plan(1, localtest.Ask{}), ended).Summary())
}

func TestTheJournalIsBoundedButKeepsWhatIsUnsettled(t *testing.T) {
	t.Parallel()
	b := newBench(t, false)
	engine := b.engine()
	b.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		localtest.Refuse(w, 500, "journal-error")
	})
	unsettled := b.runUntil(engine, b.plan(1, localtest.Ask{}), ended)
	b.Intercept(nil)
	for range 230 {
		b.runUntil(engine, b.plan(1, localtest.Ask{}), ended)
	}
	batches := b.engine().Batches()
	assert.LessOrEqual(t, len(batches), 202)
	assert.Equal(t, unsettled.Items, batches[0].Items)
}

func TestTwoEnginesCannotClaimOneApproval(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, false)
		b.answerAfter(time.Second, func(int) {})
		first, second, plan := b.engine(), b.engine(), b.plan(3, localtest.Ask{})
		_, err := first.Start(plan)
		require.NoError(t, err)
		_, err = second.Start(decide.Plan{Verdict: client.Reject, Targets: plan.Targets[2:]})
		assert.ErrorContains(t, err, "being decided already")
	})
}

// BenchmarkBatch holds a batch against a bare loop that makes the same calls over loopback HTTP.
// The slow case takes a quarter of an hour, nearly all of it in the bare loop.
func BenchmarkBatch(b *testing.B) {
	for _, load := range []struct {
		size   int
		resume time.Duration
	}{{500, 20 * time.Millisecond}, {40, 20 * time.Second}} {
		b.Run(fmt.Sprintf("%d answered in %v", load.size, load.resume), func(b *testing.B) {
			for b.Loop() {
				w := newBench(b, true)
				w.answerAfter(load.resume, func(int) {})
				// The loop is timed to the sending of its last decision, which is when that is recorded.
				var bare time.Duration
				plan, start := w.plan(load.size, localtest.Ask{}), time.Now()
				for _, target := range plan.Targets {
					bare = time.Since(start)
					_, err := w.api.Complete(b.Context(), target.ID, client.Deciding{Verdict: client.Approve}, target.ID)
					require.NoError(b, err)
				}

				plan, start = w.plan(load.size, localtest.Ask{}), time.Now()
				batch := w.runUntil(w.engine(), plan, func(batch *journal.Batch) bool { return batch.Remaining() == 0 })
				took := time.Since(start)
				require.Equal(b, load.size, batch.Count(journal.Recorded))
				b.ReportMetric(bare.Seconds(), "s/bare-loop")
				b.ReportMetric(took.Seconds(), "s/batch")
				b.ReportMetric(took.Seconds()/bare.Seconds(), "batch/bare")
			}
		})
	}
}

func TestOfTakingBackAndSendingOnlyOneWins(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, false)
		engine := b.engine()
		// At exactly a second both goroutines are due, and either may come first.
		for _, offset := range append(make([]time.Duration, 30), -time.Second, -1, 1) {
			plan := b.plan(2, localtest.Ask{})
			plan.SendsAt = time.Now().Add(time.Second)
			id, err := engine.Submit(plan)
			require.NoError(t, err)
			time.Sleep(time.Second + offset)
			taken := engine.TakeBack(id)
			time.Sleep(time.Minute)

			if offset != 0 {
				assert.Equal(t, offset < 0, taken)
			}
			for _, target := range plan.Targets {
				assert.Equal(t, taken, b.Get(target.ID).Status == client.Pending)
			}
			reread := batchOf(b.engine(), id)
			assert.Equal(t, taken, reread.TakenBack())
			assert.False(t, reread.Interrupted || reread.Troubled())
		}
	})
}

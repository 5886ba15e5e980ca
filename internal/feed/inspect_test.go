package feed_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/feed"
	"signoff/internal/inspect"
	"signoff/internal/journal"
	"signoff/internal/local/localtest"
)

// reviewer is Ada's feed on a runtime that Ben reviews on too. It passes for Kindgi unless the world offers features.
type reviewer struct {
	*localtest.World
	t     *testing.T
	feed  *feed.Feed
	focus feed.Focus
	ben   *client.Client
}

func newReviewer(t *testing.T, world *localtest.World) *reviewer {
	ada := world.Reviewer("Ada", client.Senior)
	r := &reviewer{World: world, t: t, ben: world.Client(world.Reviewer("Ben", client.Senior))}
	r.feed = feed.New(client.New("http://runtime.test", ada.Token, client.InProcess(world.Handler())))
	identity, err := r.feed.Identify(t.Context())
	require.NoError(t, err)
	r.focus.Viewer = identity.Viewer
	return r
}

func (r *reviewer) poll() []*approval.Entry {
	reading, err := r.feed.Poll(r.t.Context(), feed.Want{Limit: 500, Viewer: r.focus.Viewer}, nil)
	require.NoError(r.t, err)
	return reading.Entries
}

// inspected polls, and then reads all that may be read now.
func (r *reviewer) inspected() []*approval.Entry {
	r.poll()
	for {
		entries, more := r.feed.Inspect(r.t.Context(), r.focus)
		if !more {
			return entries
		}
	}
}

func (r *reviewer) reject(a client.Approval, rationale string) {
	_, err := r.ben.Complete(r.t.Context(), a.ID, client.Deciding{Verdict: client.Reject, Rationale: rationale}, "")
	require.NoError(r.t, err)
}

// pathsDuring gives the requests that some work makes.
func (r *reviewer) pathsDuring(work func()) []string {
	before := len(r.Requests())
	work()
	var paths []string
	for _, request := range r.Requests()[before:] {
		paths = append(paths, request.Path)
	}
	return paths
}

func find(entries []*approval.Entry, a client.Approval) *approval.Entry {
	return entries[slices.IndexFunc(entries, func(e *approval.Entry) bool { return e.ID == a.ID })]
}

func words(e *approval.Entry) []inspect.Word {
	var words []inspect.Word
	for _, finding := range e.Findings {
		words = append(words, finding.Word)
	}
	return words
}

func refund(n int) localtest.Ask {
	order := fmt.Sprintf("B-%04d", n)
	return localtest.Ask{Arguments: `{"order":"` + order + `","cents":4200}`, Said: []string{"Refund " + order}}
}

func TestACallThatWasRejectedBetweenTwoPollsComesBackMarked(t *testing.T) {
	r := newReviewer(t, localtest.New(t))
	r.Add(refund(1))
	r.inspected()
	r.reject(r.Add(refund(2)), "Ask for a photo")
	again := r.Add(refund(2))

	assert.Contains(t, find(r.poll(), again).Unchecked, "Earlier decisions have not been read yet.")
	entry := find(r.inspected(), again)
	require.Equal(t, []inspect.Word{inspect.RejectedBefore}, words(entry))
	assert.Equal(t, "by Ben", entry.Findings[0].Evidence)
	assert.Equal(t, "Ask for a photo", entry.Findings[0].Quote)
	assert.Equal(t, 1, entry.Precedent.Rejected)
	assert.Empty(t, entry.Unchecked)

	assert.Equal(t, []string{"/v1/approvals"}, r.pathsDuring(func() { assert.Same(t, entry, find(r.inspected(), again)) }))
}

func TestTheViewersOwnDecisionMarksItsTwinWithoutARequest(t *testing.T) {
	r := newReviewer(t, localtest.New(t))
	first, second := r.Add(refund(1)), r.Add(refund(1))
	assert.Contains(t, find(r.poll(), second).Findings[0].Evidence, "also waits")
	r.inspected()

	item := journal.Item{ApprovalID: first.ID, Result: journal.Result{Outcome: journal.Recorded}}
	r.focus.Batches = []*journal.Batch{{Verdict: client.Approve, Items: []journal.Item{item}}}
	assert.Empty(t, r.pathsDuring(func() {
		entries, _ := r.feed.Inspect(t.Context(), r.focus)
		findings := find(entries, second).Findings
		require.Len(t, findings, 1)
		assert.Equal(t, "was approved by you", findings[0].Evidence)
	}))
}

func TestOnKindgiConversationsAreReadOnceAtAPaceAndAfterEverythingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReviewer(t, localtest.New(t))
		for n := range 44 {
			r.Add(refund(n))
		}
		invented := r.Add(localtest.Ask{Arguments: `{"card_id":"card_7781234"}`, Said: []string{"Use my usual card"}})
		conversationsRead := func() int {
			paths := r.pathsDuring(func() { r.inspected() })
			return strings.Count(strings.Join(paths, " "), "/messages")
		}

		r.focus.Batches = []*journal.Batch{{Items: []journal.Item{{Result: journal.Result{Outcome: journal.Sending}}}}}
		assert.Zero(t, conversationsRead(), "a decision is on its way")
		r.focus.Batches, r.focus.First = nil, []string{invented.ID}
		assert.Equal(t, 20, conversationsRead())
		assert.Equal(t, []inspect.Word{inspect.NotInConversation}, words(find(r.poll(), invented)))
		assert.Zero(t, conversationsRead(), "the window is used up")

		time.Sleep(15 * time.Second)
		r.Intercept(func(w http.ResponseWriter, request *http.Request, runtime http.Handler) {
			if strings.HasSuffix(request.URL.Path, "/messages") {
				localtest.Refuse(w, http.StatusTooManyRequests, client.CodeRateLimited)
			} else {
				runtime.ServeHTTP(w, request)
			}
		})
		assert.LessOrEqual(t, conversationsRead(), 4, "the rate limit is reached")
		r.Intercept(nil)
		for _, want := range []int{20, 5, 0} {
			time.Sleep(15 * time.Second)
			assert.Equal(t, want, conversationsRead())
		}
	})
}

func TestWhatCannotBeReadIsNamedAndNeverCountsAsChecked(t *testing.T) {
	r := newReviewer(t, localtest.New(t))
	r.Add(localtest.Ask{Arguments: `{"card_id":"card_7781234"}`, Said: []string{"Use my usual card"}})
	entries := r.poll()
	r.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		localtest.Refuse(w, http.StatusForbidden, client.CodePermissionDenied)
	})
	entry := r.feed.Examine(t.Context(), entries, r.focus.Viewer, approval.Names{})[0]
	assert.Empty(t, entry.Findings)
	assert.Regexp(t, "Earlier decisions could not be read.*Not all that waits was read.*conversation is not yours to read",
		strings.Join(entry.Unchecked, " "))
}

func TestOnItsOwnRuntimeAPollReadsOnlyWhatHasChanged(t *testing.T) {
	world := localtest.New(t)
	world.OfferFeatures()
	r := newReviewer(t, world)
	first, second := r.Add(refund(1)), r.Add(refund(2))
	r.inspected()
	const changes = "/signoff/v1/changes"
	assert.Equal(t, []string{changes}, r.pathsDuring(func() { assert.Len(t, r.inspected(), 2) }))

	r.reject(first, "")
	third := r.Add(refund(3))
	assert.Equal(t, []string{changes, "/v1/approvals/" + third.ID}, r.pathsDuring(func() {
		entries := r.poll()
		require.Len(t, entries, 2)
		assert.Equal(t, []string{second.ID, third.ID}, []string{entries[0].ID, entries[1].ID})
	}))
}

func TestTheViewersOwnChangeIsReadBackAndNotTakenForWhatWasAsked(t *testing.T) {
	world := localtest.New(t)
	world.OfferFeatures()
	r := newReviewer(t, world)
	call := &client.HeldCall{Tool: "shop.refund", Arguments: []byte(`{"cents":50000}`)}
	request := client.NewRequest{Call: call, Asker: client.Asker{CarriesChange: true}}
	asked, err := r.Client(r.Agent("clerk")).Ask(t.Context(), request)
	require.NoError(t, err)
	other := r.Add(refund(1))
	r.inspected()

	_, err = r.ben.ApproveWith(t.Context(), asked.ApprovalID, client.Approving{Arguments: []byte(`{"cents":5000}`)}, "")
	require.NoError(t, err)
	item := journal.Item{ApprovalID: asked.ApprovalID, Changed: true, Result: journal.Result{Outcome: journal.Recorded}}
	r.focus.Batches = []*journal.Batch{{Verdict: client.Approve, Items: []journal.Item{item}}}
	assert.Equal(t, "5000", find(r.inspected(), other).Precedent.Recent[0].Fields[0].Value.Text)
}

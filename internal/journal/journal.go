// Package journal is the record of the viewer's decisions: batches, their items, and the outcome of each.
// It is pure. Package decide keeps the record on disk.
package journal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/client"
)

// Outcome is where one decision stands. The journal and `decide --json` hold these words.
type Outcome string

// The first three outcomes are on their way; the rest are results.
const (
	Queued  Outcome = "queued"
	Sending Outcome = "sending"
	// Limited is a decision that waits out a rate limit.
	Limited  Outcome = "rate-limited"
	Recorded Outcome = "recorded"
	// Refused means that nothing was recorded.
	Refused Outcome = "refused"
	// NotKnown may have been recorded. Only a read settles it.
	NotKnown Outcome = "not-known"
	Unsent   Outcome = "unsent"
)

// Pending reports whether the decision is still on its way.
func (o Outcome) Pending() bool { return o == Queued || o == Sending || o == Limited }

// Valid reports whether this version knows the outcome.
func (o Outcome) Valid() bool {
	return o.Pending() || o == Recorded || o == Refused || o == NotKnown || o == Unsent
}

// Follow is where to read how a recorded decision's call ended. It is empty once that is known.
type Follow string

// signoff's own runtime says it on the approval. On Kindgi the run and its conversation do.
const (
	FollowApproval Follow = "approval"
	FollowRun      Follow = "run"
)

// Result is what is known of one decision.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Note gives the reason, or for a recorded decision, what became of the run.
	Note string `json:"note,omitempty"`
	// RunTrouble marks a recorded decision whose run did not go on as it should, or whose call failed.
	RunTrouble bool `json:"runTrouble,omitempty"`
	// Untaken marks a RunTrouble that is only an agent that has yet to take the answer.
	Untaken bool `json:"untaken,omitempty"`
	// Resuming marks a recorded decision whose call has not ended.
	Resuming bool   `json:"resuming,omitempty"`
	Follow   Follow `json:"follow,omitempty"`
	// Retry marks a refusal that may pass another time.
	Retry bool `json:"retry,omitempty"`
	// TakenBack marks an unsent decision that the person took back while it waited.
	TakenBack bool `json:"takenBack,omitempty"`
	// Closed is true once the approval is known to wait no more.
	Closed bool `json:"closed,omitempty"`
	// Unreadable marks an outcome that is not known, whose approval the viewer can no longer read.
	Unreadable bool `json:"unreadable,omitempty"`
	// NextID is the approval that this one was sent on to.
	NextID string `json:"nextApprovalId,omitempty"`
	// Until is when a rate limit lifts.
	Until time.Time `json:"-"`
}

// Item is one approval of a batch.
type Item struct {
	ApprovalID string `json:"approvalId"`
	// Phrase is the entry's. Its key is part of the journal's format.
	Phrase string `json:"subject"`
	RunID  string `json:"runId,omitempty"`
	CallID string `json:"callId,omitempty"`
	// Changed is true if the call was approved with other arguments.
	Changed bool `json:"changed,omitempty"`
	Result
}

// Troubled reports whether the item ended in a way that a person should look at.
func (i Item) Troubled() bool {
	return !i.Outcome.Pending() && !i.TakenBack && (i.Outcome != Recorded || i.RunTrouble)
}

// Offered reports whether the item can safely be tried again.
func (i Item) Offered() bool { return i.Outcome == Unsent || i.Outcome == Refused && i.Retry }

// Word is the item's outcome as people read it.
func (i Item) Word(verdict client.Verdict) string {
	switch {
	case i.Outcome == Recorded:
		return verdict.Past()
	case i.TakenBack:
		return "taken back"
	}
	return i.Outcome.words()
}

func (o Outcome) words() string { return strings.ReplaceAll(string(o), "-", " ") }

// Batch is one confirmed step: a verdict on one approval or several. It never changes once handed out.
type Batch struct {
	ID        string
	Verdict   client.Verdict
	Rationale string
	StartedAt time.Time
	Items     []Item
	// SendsAt is when its wait ends. It is zero once that is over, and in any other process.
	SendsAt time.Time
	// Live is true while a process works on it, and Elsewhere if that is another process.
	Live, Elsewhere bool
	Stopping        bool
	// Interrupted is true if its process ended first, until a person has seen how it stood.
	Interrupted bool
	// Damaged is true if its journal file cannot be read. It then has no verdict, and every item is not known.
	Damaged bool
	// Problem is why another process could not be asked to stop it.
	Problem string
}

// Count is the number of items with one of these outcomes.
func (b *Batch) Count(outcomes ...Outcome) int {
	count := 0
	for i := range b.Items {
		if slices.Contains(outcomes, b.Items[i].Outcome) {
			count++
		}
	}
	return count
}

// Remaining is the number of items without a result.
func (b *Batch) Remaining() int { return b.Count(Queued, Sending, Limited) }

// OnItsWay reports whether sending has begun, and any item has no result yet.
func (b *Batch) OnItsWay() bool { return b.Remaining() > 0 && !b.Waits() }

// Waits reports whether it can still be taken back.
func (b *Batch) Waits() bool { return !b.SendsAt.IsZero() }

// TakenBack reports whether it was.
func (b *Batch) TakenBack() bool {
	return slices.ContainsFunc(b.Items, func(item Item) bool { return item.TakenBack })
}

// Troubled reports whether any item is.
func (b *Batch) Troubled() bool { return slices.ContainsFunc(b.Items, Item.Troubled) }

// Unsettled reports whether a later read could still tell what became of an item.
func (b *Batch) Unsettled() bool {
	return slices.ContainsFunc(b.Items, func(item Item) bool {
		return item.Outcome == NotKnown && !item.Closed && !item.Unreadable
	})
}

// Summary counts the results: "3 approved, 1 refused, 1 not known".
func (b *Batch) Summary() string {
	parts := []string{fmt.Sprintf("%d %s%s", b.Count(Recorded), b.Verdict.Past(), b.afterwards())}
	for _, outcome := range []Outcome{Refused, NotKnown, Unsent} {
		if count := b.Count(outcome); count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, outcome.words()))
		}
	}
	return strings.Join(parts, ", ")
}

// afterwards counts, in brackets, the recorded decisions that have not gone on as they should.
func (b *Batch) afterwards() string {
	wrong, untaken := 0, 0
	for i := range b.Items {
		if b.Items[i].Untaken {
			untaken++
		} else if b.Items[i].RunTrouble {
			wrong++
		}
	}
	var counts []string
	if wrong > 0 {
		counts = append(counts, fmt.Sprintf("%d then went wrong", wrong))
	}
	if untaken > 0 {
		counts = append(counts, fmt.Sprintf("%d not collected yet", untaken))
	}
	if counts == nil {
		return ""
	}
	return " (" + strings.Join(counts, ", ") + ")"
}

// Attempt is the decision that matters most for an approval, with its batch.
type Attempt struct {
	*Item
	Batch *Batch
}

// AttemptIndex holds one attempt for each approval, by its id.
type AttemptIndex map[string]Attempt

// On gives the attempt that matters for an approval. A journal record that names no approval
// that can be read stands for every one that is older than the record.
func (x AttemptIndex) On(a *client.Approval) Attempt {
	own, unreadable := x[a.ID], x[""]
	if own.Item != nil && own.weight() > 0 || unreadable.Item == nil || a.CreatedAt.After(unreadable.Batch.StartedAt) {
		return own
	}
	return unreadable
}

// weight ranks the attempts on one approval.
func (i Item) weight() int {
	switch {
	case i.Closed:
		return 3
	case i.Outcome.Pending():
		return 2
	case i.Outcome == NotKnown:
		return 1
	}
	return 0
}

// Attempts picks one attempt an approval from batches that are oldest first: one that is on its way
// or closed it, else one that may have landed, else the latest.
func Attempts(batches []*Batch) AttemptIndex {
	attempts := AttemptIndex{}
	for _, batch := range batches {
		for i := range batch.Items {
			item := &batch.Items[i]
			if earlier, ok := attempts[item.ApprovalID]; !ok || item.weight() >= earlier.weight() {
				attempts[item.ApprovalID] = Attempt{item, batch}
			}
		}
	}
	return attempts
}

// Busy reports whether a decision is queued or in flight.
func (a Attempt) Busy() bool { return a.Item != nil && a.Outcome.Pending() }

// Unsettled reports whether an earlier decision may have landed.
func (a Attempt) Unsettled() bool { return a.Item != nil && a.Outcome == NotKnown }

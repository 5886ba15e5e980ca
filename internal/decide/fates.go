package decide

import (
	"context"
	"slices"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/internal/loop"
)

// This file follows recorded decisions until it is known how their calls ended.

const (
	// followFor is how long after a decision its call is followed.
	followFor = 24 * time.Hour
	// runsPerRound bounds what following costs on Kindgi: a run and its conversation for each.
	runsPerRound = 5
	// approvalsPerRound bounds the reads of signoff's own runtime, which says what has changed.
	approvalsPerRound = 200
	// fateRetry is the pause between the rounds of AwaitFates.
	fateRetry = 50 * time.Millisecond
)

// fateWatch is what has been read so far. Its lock lets one round run at a time.
type fateWatch struct {
	sync.Mutex
	revision string
	// readAt is when each approval was last read. A change to one removes it.
	readAt map[string]time.Time
}

func isRecorded(item *journal.Item) bool { return item.Outcome == journal.Recorded && !item.Resuming }

// AwaitFates waits until it is known how the calls of a batch ended, or ctx ends.
// It reads each run on Kindgi only once, and only those of one round.
func (e *Engine) AwaitFates(ctx context.Context, batchID string) {
	for {
		e.followFates(ctx, batchID)
		waits := slices.ContainsFunc(e.recorded(batchID), func(item journal.Item) bool {
			return item.Follow == journal.FollowApproval
		})
		if !waits || !loop.Sleep(ctx, fateRetry) {
			return
		}
	}
}

// recorded gives the recent recorded decisions of one batch, or of all.
func (e *Engine) recorded(batchID string) []journal.Item {
	e.mu.Lock()
	defer e.mu.Unlock()
	var items []journal.Item
	e.eachItem(isRecorded, func(r *record, i int) {
		if time.Since(r.batch.StartedAt) < followFor && (batchID == "" || batchID == r.batch.ID) {
			items = append(items, r.batch.Items[i])
		}
	})
	return items
}

func (e *Engine) followFates(ctx context.Context, batchID string) {
	watch := &e.fates
	watch.Lock()
	defer watch.Unlock()
	items := e.recorded(batchID)
	if len(items) == 0 || e.rateLimited() {
		return
	}
	changed := e.readChanges(ctx)
	readAt := map[string]time.Time{}
	for _, item := range items {
		if !changed[item.ApprovalID] {
			readAt[item.ApprovalID] = watch.readAt[item.ApprovalID]
		}
	}
	watch.readAt = readAt
	// Those that have waited longest for a read go first.
	slices.SortStableFunc(items, func(a, b journal.Item) int { return readAt[a.ApprovalID].Compare(readAt[b.ApprovalID]) })

	runs, approvals := 0, 0
	// On Kindgi a read comes out of the same rate limit as a decision.
	sending := slices.ContainsFunc(e.Batches(), (*journal.Batch).OnItsWay)
	for _, item := range items {
		id := item.ApprovalID
		// A call that was reported as done can be reported again, as failed.
		due := item.Follow == journal.FollowApproval && readAt[id].IsZero() || item.Follow == "" && changed[id]
		var err error
		switch {
		case item.Follow == journal.FollowRun && runs < runsPerRound && !sending:
			runs++
			err = e.followRun(ctx, item)
		case due && approvals < approvalsPerRound:
			approvals++
			err = e.followApproval(ctx, id)
		default:
			continue
		}
		if client.Transient(err) {
			return
		}
		if err != nil {
			e.setFate(id, approval.Fate{})
		}
		readAt[id] = time.Now()
	}
}

// readChanges gives the approvals that have changed since the last round, where the runtime can say.
func (e *Engine) readChanges(ctx context.Context) map[string]bool {
	if !e.judge("").viewer.TellsChanges {
		return nil
	}
	changes, err := e.api.Changes(ctx, e.fates.revision, 0)
	if err != nil {
		return nil
	}
	e.fates.revision = changes.Revision
	if changes.All {
		e.fates.readAt = nil
	}
	changed := map[string]bool{}
	for _, change := range changes.Approvals {
		changed[change.ID] = true
	}
	return changed
}

func (e *Engine) followApproval(ctx context.Context, id string) error {
	wire, err := e.api.Approval(ctx, id)
	if err == nil {
		e.Learn(wire)
	}
	return err
}

func (e *Engine) followRun(ctx context.Context, item journal.Item) error {
	run, err := e.api.Run(ctx, item.RunID)
	if err != nil {
		return err
	}
	var result *client.Message
	if item.CallID != "" && run.Agent != nil && run.Agent.ConversationID != "" {
		conversation, err := e.api.Conversation(ctx, run.Agent.ConversationID)
		if client.Transient(err) {
			return err
		}
		result = client.ResultOf(conversation.Items, item.CallID, run.CreatedAt)
	}
	e.setFate(item.ApprovalID, approval.FateInRun(run, result))
	return nil
}

func (e *Engine) setFate(approvalID string, fate approval.Fate) {
	e.revise(approvalID, isRecorded, func(_ *journal.Batch, item journal.Item) journal.Result {
		return withFate(item.Result, fate)
	})
}

// withFate adds what became of the call to a recorded decision. A fate without a note leaves the note as it is.
func withFate(result journal.Result, fate approval.Fate) journal.Result {
	if fate.Note != "" {
		result.Note, result.RunTrouble, result.Untaken = fate.Note, fate.Trouble, fate.Untaken
	}
	if !fate.Open {
		result.Follow = ""
	}
	return result
}

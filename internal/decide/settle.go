package decide

import (
	"context"
	"maps"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/inbox"
)

// settleReads bounds the requests of one round.
const settleReads = 10

// Settle reads back decisions whose outcome is not known, and never sends one.
// Those in stillOpen, which a poll has just listed, need no read.
func (e *Engine) Settle(ctx context.Context, stillOpen map[string]bool) {
	for _, id := range e.unsettled(stillOpen) {
		if time.Now().Before(e.api.BusyUntil()) {
			return
		}
		if approval, err := e.api.Approval(ctx, id); err == nil {
			e.Learn(approval)
		} else if client.AsError(err).Code == client.CodeApprovalNotFound {
			e.settle(id, func(*inbox.Batch) inbox.Result {
				return inbox.Result{Outcome: inbox.NotKnown, Unreadable: true, Note: "You can no longer read it. Ask a tenant admin what became of it."}
			})
		}
	}
}

// unsettled gives the ids to read in this round. One that was out of reach is tried once for each start.
func (e *Engine) unsettled(stillOpen map[string]bool) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	wanted := map[string]bool{}
	e.eachUnsettled(func(r *record, i int) {
		if item := r.batch.Items[i]; !stillOpen[item.ApprovalID] && (!item.Unreadable || e.settleRounds == 0) {
			wanted[item.ApprovalID] = true
		}
	})
	ids := slices.Sorted(maps.Keys(wanted))
	if e.settleRounds++; len(ids) <= settleReads {
		return ids
	}
	return slices.Concat(ids[e.settleRounds*settleReads%len(ids):], ids)[:settleReads]
}

// Learn settles what a reading of this approval can.
func (e *Engine) Learn(approval *client.Approval) {
	if !approval.Status.Closed() {
		return
	}
	e.settle(approval.ID, func(batch *inbox.Batch) inbox.Result {
		result := judge{verdict: batch.Verdict, viewer: e.viewer, names: e.names}.read(approval)
		if other := inbox.Attempts(e.batches())[approval.ID]; result.Outcome != inbox.Recorded || other.Outcome != inbox.Recorded {
			return result
		} else if stored := approval.Decision.Rationale; stored != sentRationale(batch) && stored == sentRationale(other.Batch) {
			return inbox.Result{Outcome: inbox.Refused, Closed: true, Note: "Another attempt of yours was recorded in its place."}
		}
		result.Note = "You sent it more than once. It is recorded once."
		return result
	})
}

// settle gives each unsettled attempt on an approval its result. judge runs under the lock.
func (e *Engine) settle(approvalID string, judge func(*inbox.Batch) inbox.Result) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.eachUnsettled(func(r *record, i int) {
		if r.batch.Items[i].ApprovalID != approvalID {
			return
		}
		if result := judge(r.batch); result != r.batch.Items[i].Result {
			_ = r.file.append(event{Item: &itemEvent{Index: i, Result: result}}, false) // if lost, it is read again
			r.edit().Items[i].Result = result
			e.notify()
		}
	})
}

// eachUnsettled leaves another process's live batch to that process.
func (e *Engine) eachUnsettled(visit func(r *record, index int)) {
	for _, r := range e.records {
		for i := range r.batch.Items {
			if item := &r.batch.Items[i]; item.Outcome == inbox.NotKnown && !item.Closed && !r.batch.Elsewhere {
				visit(r, i)
			}
		}
	}
}

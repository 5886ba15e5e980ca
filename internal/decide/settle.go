package decide

import (
	"context"
	"maps"
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
)

// settleReads bounds the requests of one round.
const settleReads = 10

// Settle reads back decisions whose outcome is not known, and then what became of recorded ones. It never sends one.
// Those in stillOpen, which a poll has just listed, need no read.
func (e *Engine) Settle(ctx context.Context, stillOpen map[string]bool) {
	for _, id := range e.unsettled(stillOpen) {
		if e.rateLimited() {
			return
		}
		wire, err := e.api.Approval(ctx, id)
		switch {
		case err == nil:
			e.Learn(wire)
		case client.AsError(err).Code == client.CodeApprovalNotFound:
			e.revise(id, isUnsettled, func(*journal.Batch, journal.Item) journal.Result {
				const note = "You can no longer read it. Ask a tenant admin what became of it."
				return journal.Result{Outcome: journal.NotKnown, Unreadable: true, Note: note}
			})
		}
	}
	e.followFates(ctx, "")
}

func (e *Engine) rateLimited() bool { return time.Now().Before(e.api.BusyUntil()) }

// unsettled gives the ids to read in this round. One that was out of reach is tried once for each start.
func (e *Engine) unsettled(stillOpen map[string]bool) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	wanted := map[string]bool{}
	e.eachItem(isUnsettled, func(r *record, i int) {
		item := r.batch.Items[i]
		if item.ApprovalID != "" && !stillOpen[item.ApprovalID] && (!item.Unreadable || e.settleRounds == 0) {
			wanted[item.ApprovalID] = true
		}
	})
	e.settleRounds++
	ids := slices.Sorted(maps.Keys(wanted))
	if len(ids) <= settleReads {
		return ids
	}
	return slices.Concat(ids[e.settleRounds*settleReads%len(ids):], ids)[:settleReads]
}

// Learn settles what a reading of this approval can.
func (e *Engine) Learn(wire *client.Approval) {
	if !wire.Status.Closed() {
		return
	}
	e.revise(wire.ID, isUnsettled, func(batch *journal.Batch, _ journal.Item) journal.Result {
		return e.settledBy(wire, batch)
	})
	fate := approval.FateOf(wire)
	if fate.Note != "" {
		e.setFate(wire.ID, fate)
	}
}

// settledBy is the result of a batch's attempt, given the closed approval. The caller holds mu.
func (e *Engine) settledBy(wire *client.Approval, batch *journal.Batch) journal.Result {
	if batch.Damaged {
		note := "Its record in the journal cannot be read. It was " + approval.HowClosed(wire, e.viewer, e.names) + "."
		return journal.Result{Outcome: journal.NotKnown, Closed: true, Note: note}
	}
	result := judge{verdict: batch.Verdict, viewer: e.viewer, names: e.names}.read(wire)
	other := journal.Attempts(e.batches())[wire.ID]
	if result.Outcome != journal.Recorded || other.Outcome != journal.Recorded {
		return result
	}
	stored := wire.Decision.Rationale
	if stored != sentRationale(batch) && stored == sentRationale(other.Batch) {
		const note = "Another attempt of yours was recorded in its place."
		return journal.Result{Outcome: journal.Refused, Closed: true, Note: note}
	}
	result.Note = "You sent it more than once. It is recorded once."
	return result
}

func isUnsettled(item *journal.Item) bool { return item.Outcome == journal.NotKnown && !item.Closed }

// revise gives new results to some of the attempts on an approval. result runs under the lock.
func (e *Engine) revise(
	approvalID string, wanted func(*journal.Item) bool, result func(*journal.Batch, journal.Item) journal.Result,
) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.eachItem(wanted, func(r *record, i int) {
		item := r.batch.Items[i]
		if item.ApprovalID != approvalID {
			return
		}
		revised := result(r.batch, item)
		if revised != item.Result {
			r.edit().Items[i].Result = revised
			e.writeLater(r, event{Item: &itemEvent{Index: i, Result: revised}})
			e.notify()
		}
	})
}

// eachItem leaves another process's live batch to that process. The caller holds mu.
func (e *Engine) eachItem(wanted func(*journal.Item) bool, visit func(r *record, index int)) {
	for _, r := range e.records {
		for i := range r.batch.Items {
			if !r.batch.Elsewhere && wanted(&r.batch.Items[i]) {
				visit(r, i)
			}
		}
	}
}

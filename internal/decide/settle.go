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
		}
	}
}

func (e *Engine) unsettled(stillOpen map[string]bool) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	wanted := map[string]bool{}
	e.eachUnsettled(func(r *record, i int) {
		if id := r.batch.Items[i].ApprovalID; !stillOpen[id] {
			wanted[id] = true
		}
	})
	ids := slices.Sorted(maps.Keys(wanted))
	if len(ids) <= settleReads {
		return ids
	}
	e.settleTurn = (e.settleTurn + settleReads) % len(ids)
	return slices.Concat(ids[e.settleTurn:], ids)[:settleReads]
}

// Learn settles what a reading of this approval can.
func (e *Engine) Learn(approval *client.Approval) {
	if !approval.Status.Closed() {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.eachUnsettled(func(r *record, i int) {
		if r.batch.Items[i].ApprovalID != approval.ID {
			return
		}
		result := judge{verdict: r.batch.Verdict, viewer: e.viewer, names: e.names}.read(approval)
		_ = r.file.append(event{Item: &itemEvent{Index: i, Result: result}}, false) // if lost, it is read again
		r.edit().Items[i].Result = result
		e.notify()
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

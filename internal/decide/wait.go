package decide

import (
	"time"

	"signoff/internal/journal"
	"signoff/internal/loop"
)

// This file has the wait between a plan's confirmation and its first request. The batch is in the journal meanwhile,
// with every item queued, which any later start reads as unsent. SendsAt is read and cleared under the engine's lock,
// so of TakeBack and the sender only one can end the wait.

var takenBack = journal.Result{Outcome: journal.Unsent, TakenBack: true, Note: "Nothing was sent."}

// TakeBack ends a batch that still waits, and reports whether it did. If so, none of it is ever sent.
func (e *Engine) TakeBack(batchID string) bool { return e.withhold(batchID, takenBack) }

// Withhold is TakeBack for a reason that is not the person's own. The items end as unsent, with that reason.
func (e *Engine) Withhold(batchID, why string) bool {
	return e.withhold(batchID, journal.Result{Outcome: journal.Unsent, Note: why})
}

func (e *Engine) withhold(batchID string, result journal.Result) (taken bool) {
	e.change(batchID, func(r *record) {
		taken = r.batch.Waits()
		if !taken {
			return
		}
		r.withheld = &result
		r.endQueued(result)
	})
	return taken
}

// endQueued ends the batch's wait, and gives a result to each item that has not had its turn.
func (r *record) endQueued(result journal.Result) {
	batch := r.edit()
	batch.SendsAt = time.Time{}
	for i := range batch.Items {
		if batch.Items[i].Outcome == journal.Queued {
			batch.Items[i].Result = result
		}
	}
}

// Postpone has a batch that still waits do so at least until then.
func (e *Engine) Postpone(batchID string, until time.Time) {
	e.change(batchID, func(r *record) {
		if r.batch.Waits() && until.After(r.batch.SendsAt) {
			r.edit().SendsAt = until
		}
	})
}

// sitOutWait returns once the batch waits no more. Closing or a request to stop cuts the wait short,
// and then keeps each item from its turn.
func (s *sender) sitOutWait() (withheld *journal.Result, cutShort bool) {
	e := s.engine
	for {
		stopped := e.sending.Err() != nil || s.stopRequested()
		e.mu.Lock()
		left := time.Until(s.record.batch.SendsAt)
		if s.record.batch.Waits() && (left <= 0 || stopped) {
			cutShort = stopped
			s.record.edit().SendsAt = time.Time{}
			e.notify()
		}
		waits := s.record.batch.Waits()
		withheld = s.record.withheld
		e.mu.Unlock()
		if !waits {
			return withheld, cutShort
		}
		loop.Sleep(e.sending, min(left, watchEvery/4))
	}
}

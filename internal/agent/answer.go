package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"signoff/client"
	"signoff/internal/loop"
)

// keepInterval fits the runtime's default lease.
const keepInterval = 10 * time.Second

var errChanged = errors.New("the reviewer approved other arguments, which this asker cannot run")

// Keep holds on to an answer without taking it, until ctx ends. It is for a front that cannot act on it yet.
func (t *Ticket) Keep(ctx context.Context) {
	for ctx.Err() == nil {
		// If the answer is lost meanwhile, Take says so.
		_, _ = t.gate.API.Follow(ctx, t.Request.ID, "", 0)
		loop.Sleep(ctx, cmp.Or(t.gate.Lease/3, keepInterval))
	}
}

// GiveUp lets go of an answer without taking it. ctx must have ended with a client.Leaving that says why.
func (t *Ticket) GiveUp(ctx context.Context) { t.withdraw(ctx, nil) }

// Take accepts the answer, and tells the reviewer that the run continues. So call it only when the front can act.
// If ctx has ended, even an approval is let go, and the audit trail says that its call did not run.
func (t *Ticket) Take(ctx context.Context) {
	if t.durable() && t.Pending() {
		return
	}
	awaited := t.Request.Delivery == client.DeliveryAwaited
	if t.Err == nil {
		t.Err = t.acknowledge(ctx)
	}
	switch {
	case t.Err == nil && t.Request.Status == client.Approved:
		t.takenAt = time.Now()
	case t.durable() && (t.Err != nil || !awaited):
		// The answer stays for a later run, or an earlier run has had it.
	case t.Request.Delivery == client.DeliveryMissed:
		// The runtime has audited it.
	case t.Err != nil && (t.draft.Call != nil || awaited):
		t.Report(client.CallNotRun, Explain(t.Err))
	case t.draft.Call != nil:
		t.Report(client.CallNotRun, "")
	}
}

func (t *Ticket) acknowledge(ctx context.Context) error {
	if err := gone(ctx); err != nil {
		return err
	}
	if t.Request.Arguments != nil && !t.draft.Asker.CarriesChange {
		return errChanged
	}
	if t.Request.Delivery != client.DeliveryAwaited {
		return nil
	}
	taking, stop := t.untilGivenUp(ctx, partingPatience)
	defer stop()
	approved := t.Request.Status == client.Approved
	patience := partingPatience
	if approved {
		patience = followPatience
	}
	err := t.update(taking, patience, func() (*client.Request, error) { return t.gate.API.Take(taking, t.Request.ID) })
	switch {
	case !approved:
		// A no holds whether or not the runtime hears that it arrived.
		return nil
	case err != nil && mayHaveArrived(err):
		return cmp.Or(gone(ctx), error(notKnown{err}))
	}
	return cmp.Or(gone(ctx), err)
}

// Approved reports whether the front may go ahead: the request was approved, and the answer has been taken.
// If Request.Arguments is set, only those may run.
func (t *Ticket) Approved() bool { return !t.takenAt.IsZero() }

// Note is what the reviewer typed, or a rule's reason.
func (t *Ticket) Note() string {
	note, _ := client.SplitMarker(t.Request.Answer)
	return note
}

// Report says how an approved call ended, with the tool's message if it failed, or with why it did not run after all.
// Only the first report counts.
func (t *Ticket) Report(status client.CallStatus, message string) {
	if t.reported {
		return
	}
	t.reported = true
	report := client.CallReport{Status: status, Message: message, RequestID: t.Request.ID}
	if t.draft.Call != nil {
		report.Tool = t.draft.Call.Tool
	}
	if status != client.CallNotRun {
		report.DurationMs = time.Since(t.takenAt).Milliseconds()
	}
	t.gate.reporter.add(report)
}

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/loop"
)

const (
	// followWait is asked of each long poll. The runtime shortens it to fit the lease.
	followWait = 25 * time.Second
	// A new request waits out a quick restart of the runtime, and one that is open a long one.
	openPatience   = 5 * time.Second
	followPatience = 15 * time.Minute
	// partingPatience is for a last word to the runtime. It can be short, since the lease covers for its loss.
	partingPatience = 3 * time.Second
)

// ErrNotKnown is a request that may have been opened, but whose end could not be read.
var ErrNotKnown = errors.New("the answer is not known")

// notKnown is ErrNotKnown in the words of its cause, since Explain says the rest.
type notKnown struct{ error }

func (e notKnown) Unwrap() []error { return []error{ErrNotKnown, e.error} }

// Ticket is one request on its way through a gate: Open, Wait, Take, and for a call that runs, Report.
// After a failure the later steps do nothing, so a front needs only to look at Approved in the end.
// It is for one goroutine at a time.
type Ticket struct {
	// Request is how the request last stood. It is never nil.
	Request *client.Request
	// Err is why there is no answer to act on. It is the context's cause if that ended first.
	Err error

	gate  *Gate
	draft client.NewRequest
	// giveUpAt is when the gate's Wait runs out, or zero.
	giveUpAt time.Time
	takenAt  time.Time
	reported bool
}

// Open sends a request. The gate fills in its id, its tier and its times, and its project if it has one.
// A draft with a Key is durable: nothing that happens to this process withdraws it.
func (g *Gate) Open(ctx context.Context, draft client.NewRequest) *Ticket {
	t := g.newTicket(draft)
	waiting, stop := t.untilGivenUp(ctx, 0)
	defer stop()
	mayBeOpen := false
	err := t.update(waiting, openPatience, func() (*client.Request, error) {
		request, err := g.API.Ask(waiting, t.draft)
		mayBeOpen = mayBeOpen || mayHaveArrived(err)
		return request, err
	})
	switch {
	case err == nil:
	case !mayBeOpen:
		t.Err = err
	case t.durable():
		t.Err = notKnown{err}
	default:
		// The request may never have been stored. So if the withdrawal fails too, err is the cause to tell of.
		givenUp := waiting.Err() != nil
		t.withdraw(ctx, err)
		if !givenUp && t.Request.WithdrawnBecause == client.BecauseRunCancelled {
			t.Err = notKnown{err}
		}
	}
	return t
}

// OpenByRule is Open for a call that a rule decides. For any other it opens nothing and returns nil,
// so that a front need gather a conversation only for a person to read.
func (g *Gate) OpenByRule(ctx context.Context, draft client.NewRequest) *Ticket {
	t := g.newTicket(draft)
	waiting, stop := t.untilGivenUp(ctx, 0)
	defer stop()
	t.Err = t.update(waiting, openPatience, func() (*client.Request, error) { return g.API.AskRules(waiting, t.draft) })
	if t.Request == nil {
		return nil
	}
	return t
}

func (g *Gate) newTicket(draft client.NewRequest) *Ticket {
	if draft.Key == "" {
		draft.ID = uuid.NewString()
		draft.LeaseMs = g.Lease.Milliseconds()
	}
	draft.Project = cmp.Or(g.Project, draft.Project)
	draft.Role = g.Role
	draft.DeadlineMs = g.Deadline.Milliseconds()
	draft.Asker.Takes = true
	t := &Ticket{Request: &client.Request{ID: draft.ID}, gate: g, draft: draft}
	if g.Wait > 0 {
		t.giveUpAt = time.Now().Add(g.Wait)
	}
	return t
}

func (t *Ticket) durable() bool { return t.draft.Key != "" }

// Pending reports whether the request still waits for a person.
func (t *Ticket) Pending() bool { return t.Err == nil && !t.Request.Status.Closed() }

// Wait follows the request through escalations until it closes.
// If ctx ends or the gate's Wait runs out first, it withdraws the request, or leaves a durable one pending.
func (t *Ticket) Wait(ctx context.Context) {
	waiting, stop := t.untilGivenUp(ctx, 0)
	defer stop()
	announced := ""
	for t.Pending() {
		if t.Request.ApprovalID != announced {
			announced = t.Request.ApprovalID
			t.Announce()
		}
		err := t.update(waiting, followPatience, func() (*client.Request, error) {
			return t.gate.API.Follow(waiting, t.Request.ID, announced, followWait)
		})
		switch givenUp := waiting.Err() != nil; {
		case err == nil:
		case t.durable() && givenUp:
			return
		case t.durable():
			t.Err = notKnown{err}
		case givenUp:
			t.withdraw(ctx, nil)
		default:
			t.withdraw(ctx, err)
		}
	}
}

// Announce tells the person who runs the agent where the request waits. Wait does so by itself.
func (t *Ticket) Announce() {
	t.gate.Log(fmt.Sprintf("Waiting for a reviewer (%s) in %s. Open it with: %s %s",
		t.Request.Role, t.gate.Place, t.gate.InboxCommand, t.Request.ApprovalID))
}

// withdraw ends a wait that failed, or that was given up if failure is nil. A decision that came first stands,
// unless ctx has ended with a client.Leaving.
func (t *Ticket) withdraw(ctx context.Context, failure error) {
	why, _ := errors.AsType[client.Leaving](context.Cause(ctx))
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), partingPatience)
	defer stop()
	request, err := t.gate.API.Leave(ctx, t.Request.ID, why)
	if err != nil {
		t.Err = notKnown{cmp.Or(failure, err)}
		return
	}
	t.Request = request
}

// untilGivenUp ends with ctx or with the gate's Wait, but leaves at least the time given.
func (t *Ticket) untilGivenUp(ctx context.Context, atLeast time.Duration) (context.Context, context.CancelFunc) {
	if t.giveUpAt.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, max(time.Until(t.giveUpAt), atLeast))
}

// update stores what call returns. It repeats call for as long as the runtime seems only to be away.
func (t *Ticket) update(ctx context.Context, patience time.Duration, call func() (*client.Request, error)) error {
	var awaySince time.Time
	var earlier error
	for {
		request, err := call()
		if err == nil {
			t.Request = request
			return nil
		}
		if !runtimeAway(err) || ctx.Err() != nil {
			return causeOf(err, earlier)
		}
		earlier = err
		if awaySince.IsZero() {
			awaySince = time.Now()
			t.gate.Log(fmt.Sprintf("The runtime is away (%v). Trying again for %v.", err, patience))
		}
		loop.Sleep(ctx, max(retryPause, client.AsError(err).RetryAfter))
		if ctx.Err() != nil || time.Since(awaySince) > patience {
			return err
		}
	}
}

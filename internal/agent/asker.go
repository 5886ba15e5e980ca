// Package agent is the asking side: it puts a question or a held call to a person, and waits.
package agent

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"signoff/client"
)

const (
	// followWait is asked of each long poll. The runtime shortens it to fit the lease.
	followWait = 25 * time.Second
	// A new request waits out a quick restart, and one that is open a long one.
	openPatience   = 5 * time.Second
	followPatience = 15 * time.Minute
	// cancelPatience can be short: the lease withdraws what a cancel could not.
	cancelPatience = 3 * time.Second
	retryPause     = 250 * time.Millisecond
)

// ErrNotKnown is a request that was opened, but whose end could not be read.
var ErrNotKnown = errors.New("the answer is not known")

// notKnown is ErrNotKnown in the words of its cause, since Explain says the rest.
type notKnown struct{ error }

func (e notKnown) Unwrap() []error { return []error{ErrNotKnown, e.error} }

// Asker asks through one runtime. It is safe for concurrent use.
type Asker struct {
	API     *client.Client
	Project string
	Role    client.Role
	// Zero takes the runtime's default for Deadline and Lease, and sets no limit for Wait.
	Deadline, Lease, Wait time.Duration
	// InboxCommand is how a reviewer opens the Inbox that the requests go to.
	InboxCommand string
	// Log takes one line for the person who runs the agent.
	Log func(string)
}

// Ask opens a request and waits, through escalations, until it closes or Wait runs out.
// If ctx ends first, it withdraws the request and returns ctx's error, even if an approval has just come.
// The request that it returns is never nil, and has its id.
func (a *Asker) Ask(ctx context.Context, draft client.NewRequest) (*client.Request, error) {
	draft.ID, draft.Project, draft.Role = uuid.NewString(), a.Project, a.Role
	draft.DeadlineMs, draft.LeaseMs = a.Deadline.Milliseconds(), a.Lease.Milliseconds()
	waiting := ctx
	if a.Wait > 0 {
		var stop context.CancelFunc
		waiting, stop = context.WithTimeout(ctx, a.Wait)
		defer stop()
	}
	request, err := a.persist(waiting, openPatience, func() (*client.Request, error) { return a.API.Ask(waiting, draft) })
	if err != nil && waiting.Err() == nil {
		return &client.Request{ID: draft.ID}, err
	}
	if err == nil {
		request, err = a.follow(waiting, request)
	}
	if err != nil {
		request, err = a.withdraw(ctx, draft.ID, err, waiting.Err() != nil)
	}
	if ctx.Err() != nil {
		return request, ctx.Err()
	}
	return request, err
}

func (a *Asker) follow(ctx context.Context, request *client.Request) (_ *client.Request, err error) {
	for announced := ""; err == nil && !request.Status.Closed(); {
		if request.ApprovalID != announced {
			announced = request.ApprovalID
			a.Log(fmt.Sprintf("Waiting for a reviewer (%s). Open it with: %s %s", request.Role, a.InboxCommand, announced))
		}
		id := request.ID
		request, err = a.persist(ctx, followPatience, func() (*client.Request, error) { return a.API.Follow(ctx, id, announced, followWait) })
	}
	return request, err
}

// withdraw ends a wait that failed or was given up. A decision that came first is returned instead.
func (a *Asker) withdraw(ctx context.Context, id string, failure error, givenUp bool) (*client.Request, error) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelPatience)
	defer stop()
	request, err := a.API.Cancel(ctx, id)
	switch {
	case err != nil && givenUp:
		return &client.Request{ID: id}, notKnown{err}
	case err != nil:
		return &client.Request{ID: id}, notKnown{failure}
	}
	return request, nil
}

// persist repeats a call for as long as the runtime seems only to be away.
func (a *Asker) persist(ctx context.Context, patience time.Duration, call func() (*client.Request, error)) (*client.Request, error) {
	var awaySince time.Time
	for {
		request, err := call()
		if !Passing(err) || ctx.Err() != nil {
			return request, err
		}
		if awaySince.IsZero() {
			awaySince = time.Now()
			a.Log(fmt.Sprintf("The runtime is away (%v). Trying again for %v.", err, patience))
		} else if time.Since(awaySince) > patience {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(max(retryPause, client.AsError(err).RetryAfter)):
		}
	}
}

// Passing reports whether the same call may work in a moment.
func Passing(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	_, unreachable := errors.AsType[*client.NetworkError](err)
	status := client.AsError(err).Status
	return unreachable || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

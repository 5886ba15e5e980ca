package deployment

import (
	"context"

	"signoff/internal/inbox"
	"signoff/internal/loop"
)

// Event is what has happened on a deployment. With no field but From set, it says that some state has changed.
type Event struct {
	From *Live
	// Polled is true after a poll has ended, well or not.
	Polled bool
	// Err is why that poll failed.
	Err error
	// Renamed is true if the viewer or the names may have changed.
	Renamed bool
	// Tracked is true if Batches has changed.
	Tracked bool
	// Arrived are new, and Departed left without the viewer's decision.
	Arrived, Departed []*inbox.Row
	// SessionsRead is true after a read of the sessions has ended, well or not.
	SessionsRead bool
	// Failure is a sentence about something that went wrong in the background.
	Failure string
}

// Live is a deployment that keeps its part of an inbox up to date.
// Its methods return at once. Call them on its loop, where its events come too.
type Live struct {
	*Deployment
	loop    loop.Loop
	inbox   *inbox.Inbox
	observe func(Event)
	stop    context.CancelFunc

	polls            polls
	identifying      rounds
	readingSessions  rounds
	readingProjects  bool
	readingHandOvers bool
	decisions        decisions
	findings         findings
}

// rounds keeps the reads of one kind from overlapping, so that none can undo a later one.
type rounds struct {
	running bool
	// again is true if a round was asked for during the latest one, whose end then starts it.
	again bool
}

// begin reports whether a round may start now.
func (r *rounds) begin() bool {
	r.again = r.running
	r.running = true
	return !r.again
}

// Watch starts to poll into an inbox, holding up to limit approvals.
func (d *Deployment) Watch(on loop.Loop, in *inbox.Inbox, limit int, observe func(Event)) *Live {
	on, stop := on.WithStop()
	live := &Live{Deployment: d, loop: on, inbox: in, observe: observe, stop: stop, polls: polls{limit: limit}}
	d.Drafts.failed = func(err error) {
		on.Post(func() { live.tell(Event{Failure: "Your draft could not be saved: " + err.Error()}) })
	}
	live.tick()
	return live
}

// Context ends with the watch. Unlike the other methods, it may be called from any goroutine.
func (l *Live) Context() context.Context { return l.loop.Context }

// SameLogin reports whether two tokens have turned out to show one person the same approvals.
func (l *Live) SameLogin(other *Live) bool {
	a, b := l.Source.Viewer, other.Source.Viewer
	return a.Known && b.Known && a.Actor != "" && l.journalDir(a) == other.journalDir(b) &&
		a.ProjectID == b.ProjectID && a.ReadOnly == b.ReadOnly && a.TenantAdmin == b.TenantAdmin
}

// Retire ends the watch, and takes the deployment's rows out of the inbox.
func (l *Live) Retire() {
	l.stop()
	l.inbox.Drop(l.Source)
}

func (l *Live) tell(event Event) {
	event.From = l
	l.observe(event)
}

// ReadAgain drops what is cached, and reads everything afresh.
func (l *Live) ReadAgain() {
	l.feed.ForgetContext()
	l.ReadDirectory()
	l.PollNow()
}

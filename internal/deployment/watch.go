package deployment

import (
	"context"
	"slices"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/loop"
)

// Event is what has happened on a deployment. With no field but From set, it says that some state has changed.
type Event struct {
	From *Live
	// Polled is true after a poll has ended, well or not.
	Polled bool
	// Renamed is true if the viewer or the names may have changed.
	Renamed bool
	// Tracked is true if Batches has changed.
	Tracked bool
	// Arrived are new, and Departed left without the viewer's decision.
	Arrived, Departed []*inbox.Row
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

	polls polls
	// identifying is true while the directory is read, and identifyAgain if that was asked for meanwhile.
	identifying, identifyAgain bool
	readingHandOvers           bool
	decisions                  decisions
	findings                   findings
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
	l.Feed.ForgetContext()
	l.ReadDirectory()
	l.PollNow()
}

// ReadDirectory reads who the viewer is and what things are called. That is done at the start and
// when something hints at a change, so that a steady poll stays one request.
func (l *Live) ReadDirectory() {
	if l.identifying {
		l.identifyAgain = true
		return
	}
	l.identifying = true
	l.identifyAgain = false
	loop.Run(l.loop, l.readIdentity, l.identified)
	// Without names, a project shows as the start of its id.
	loop.Run(l.loop, l.Feed.Projects, func(projects []client.Project, err error) {
		l.directory.projectsErr = err
		if err == nil {
			l.directory.projects = projects
			l.rename()
		}
	})
}

// readIdentity also reads the drafts, so that they are there before a step can record.
func (l *Live) readIdentity(ctx context.Context) (feed.Identity, error) {
	identity, err := l.Feed.Identify(ctx)
	if err == nil {
		l.Drafts.open(l.journalDir(identity.Viewer))
	}
	return identity, err
}

func (l *Live) identified(identity feed.Identity, err error) {
	l.identifying = false
	if err != nil {
		l.directory.Problem = client.Explain(err)
		l.tell(Event{})
	} else {
		l.adopt(identity)
	}
	if l.identifyAgain {
		l.ReadDirectory()
	}
}

func (l *Live) adopt(identity feed.Identity) {
	before := l.directory.Viewer
	if identity.Unsure() {
		identity.Viewer.ReviewerID = before.ReviewerID
	}
	l.directory.Identity = identity
	l.directory.Problem = ""
	l.rename()
	if !before.Known {
		l.followEngine()
	}
	l.followChanges()
	l.readHandOvers()
	l.inspect()
	// A tier above a tenant admin's own has to be asked for by name.
	tier := l.inbox.Filter().Tier
	if !before.Below(tier) && identity.Viewer.TenantAdmin && identity.Viewer.Below(tier) {
		l.PollNow()
	}
}

// KnowPeople adds the tenant's people to the names.
func (l *Live) KnowPeople(people []client.Person) {
	l.directory.people = people
	l.rename()
}

func (l *Live) rename() {
	l.publishDirectory()
	l.OpenEngine(l.loop.Context)
	l.inbox.Refilter()
	l.tell(Event{Renamed: true})
}

// directoryIncomplete reports whether the next poll should read the directory again.
func (l *Live) directoryIncomplete() bool {
	d := &l.directory
	return !l.identifying && (!d.Viewer.Known || client.Transient(d.RosterErr) || client.Transient(d.projectsErr))
}

// outdatedBy reports whether an arrival shows a project or a tier that the directory does not account for.
func (l *Live) outdatedBy(arrived []*inbox.Row) bool {
	viewer, names := l.Source.Viewer, l.Source.Names
	return slices.ContainsFunc(arrived, func(row *inbox.Row) bool {
		newProject := row.ProjectID != "" && names.Of(row.ProjectID) == "" && len(names.Projects) > 0
		newTier := viewer.Below(row.RequiredRole) && row.RequiredRole != l.inbox.Filter().Tier
		return newProject || newTier
	})
}

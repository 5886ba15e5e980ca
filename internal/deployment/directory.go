package deployment

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/internal/loop"
)

// Directory is who the viewer is and what things are called.
type Directory struct {
	feed.Identity
	// Problem is why the viewer could not be identified at the latest try.
	Problem string

	projects    []client.Project
	projectsErr error
	people      []client.Person
}

// Directory is as it was last read.
func (d *Deployment) Directory() Directory { return d.directory }

// learnIdentity keeps what was known where a read failed, in whole or in part.
func (d *Directory) learnIdentity(identity feed.Identity, err error) {
	if err != nil {
		d.Problem = client.Explain(err)
		return
	}
	if identity.Unsure() {
		identity.Viewer.ReviewerID = d.Viewer.ReviewerID
	}
	d.Identity = identity
	d.Problem = ""
}

// learnProjects fails nothing: without names, a project shows as the start of its id.
func (d *Directory) learnProjects(projects []client.Project, err error) {
	d.projectsErr = err
	if err == nil {
		d.projects = projects
	}
}

// Identify is ReadDirectory for a command, which waits for it.
func (d *Deployment) Identify(ctx context.Context) error {
	var reading sync.WaitGroup
	reading.Go(crash.Guarded(func() { d.directory.learnProjects(d.feed.Projects(ctx)) }))
	identity, err := d.feed.Identify(ctx)
	reading.Wait()
	d.directory.learnIdentity(identity, err)
	d.publishDirectory()
	return err
}

// publishDirectory passes the directory on to the source.
func (d *Deployment) publishDirectory() {
	d.Source.Viewer = d.directory.Viewer
	d.Source.Names = approval.NewNames(d.directory.projects, d.directory.Roster.Items, d.directory.people)
	d.ReadClock()
}

// ReadPeople adds the tenant's people to the names, for a tenant admin. Nobody else may read them.
func (d *Deployment) ReadPeople(ctx context.Context) error {
	if !d.Source.Viewer.TenantAdmin {
		return nil
	}
	people, err := d.API.People(ctx)
	// A runtime need not have a directory.
	if err != nil && client.AsError(err).Status != http.StatusNotFound {
		return err
	}
	d.directory.people = people.Items
	d.publishDirectory()
	return nil
}

// ReadDirectory reads who the viewer is and what things are called. That is done at the start and
// when something hints at a change, so that a steady poll stays one request.
func (l *Live) ReadDirectory() {
	if !l.identifying.begin() {
		return
	}
	loop.Run(l.loop, l.readIdentity, l.identified)
	l.readingProjects = true
	loop.Run(l.loop, l.feed.Projects, func(projects []client.Project, err error) {
		l.readingProjects = false
		l.directory.learnProjects(projects, err)
		l.rename()
	})
}

// KnowsNames reports whether the viewer is known, and no read of the names is under way.
func (l *Live) KnowsNames() bool {
	return l.Source.Viewer.Known && !l.identifying.running && !l.readingProjects
}

// readIdentity also reads the drafts, so that they are there before a step can record.
func (l *Live) readIdentity(ctx context.Context) (feed.Identity, error) {
	identity, err := l.feed.Identify(ctx)
	if err == nil {
		l.Drafts.open(l.journalDir(identity.Viewer))
	}
	return identity, err
}

func (l *Live) identified(identity feed.Identity, err error) {
	l.identifying.running = false
	before := l.directory.Viewer
	l.directory.learnIdentity(identity, err)
	if err != nil {
		l.tell(Event{})
	} else {
		l.followViewer(before)
	}
	if l.identifying.again {
		l.ReadDirectory()
	}
}

// followViewer starts the work that had to wait until the viewer was known, or that their change calls for.
func (l *Live) followViewer(before approval.Viewer) {
	l.rename()
	if !before.Known {
		l.followEngine()
	}
	l.followChanges()
	l.followSessions()
	l.readHandOvers()
	l.inspect()
	// A tier above a tenant admin's own has to be asked for by name.
	viewer, tier := l.Source.Viewer, l.inbox.Filter().Tier
	if !before.Below(tier) && viewer.TenantAdmin && viewer.Below(tier) {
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
	return !l.identifying.running && (!d.Viewer.Known || client.Transient(d.RosterErr) || client.Transient(d.projectsErr))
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

package tui

import (
	"slices"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
)

// directory is who the viewer is and what things are called. It is read at the start and when
// something hints at a change, so that a steady poll stays one request.
type directory struct {
	feed.Identity
	problem     string
	projects    []client.Project
	projectsErr error
	people      []client.Person

	reading, again bool
}

// incomplete reports whether the next poll should read the directory again.
func (d *directory) incomplete() bool {
	return !d.reading && (!d.Viewer.Known || feed.Passing(d.RosterErr) || feed.Passing(d.projectsErr))
}

func (m *model) identify() {
	who := &m.who
	if who.again = who.reading; who.reading {
		return
	}
	who.reading = true
	background(m, m.feed.Identify, func(identity feed.Identity, err error) {
		who.reading, who.problem = false, ""
		if err != nil {
			who.problem = client.Explain(err)
		} else {
			wasBelow := who.Viewer.Below(m.inbox.Filter().Tier)
			if identity.Unsure() {
				identity.Viewer.ReviewerID = who.Viewer.ReviewerID
			}
			who.Identity = identity
			m.rename()
			// A tier above a tenant admin's own has to be asked for by name.
			if !wasBelow && identity.Viewer.TenantAdmin && identity.Viewer.Below(m.inbox.Filter().Tier) {
				m.poll()
			}
			m.notify(nil)
			m.tellFollowers()
		}
		if who.again {
			m.identify()
		}
	})
	// Without names, a project shows as the start of its id.
	background(m, m.feed.Projects, func(projects []client.Project, err error) {
		if who.projectsErr = err; err == nil {
			who.projects = projects
			m.rename()
		}
	})
}

func (m *model) rename() {
	names := inbox.NewNames(m.who.projects, m.who.Roster.Items, m.who.people)
	m.inbox.Identify(m.who.Viewer, names)
	m.writes.identify(m.who.Viewer, names)
	m.looks++
}

// catchUp reads the directory again if an arrival shows that it is out of date.
func (m *model) catchUp(arrived []*inbox.Row) {
	viewer, names := m.inbox.Viewer(), m.inbox.Names()
	if slices.ContainsFunc(arrived, func(row *inbox.Row) bool {
		newProject := row.ProjectID != "" && names.Of(row.ProjectID) == "" && len(names.Projects) > 0
		return newProject || viewer.Below(row.RequiredRole) && row.RequiredRole != m.inbox.Filter().Tier
	}) {
		m.identify()
	}
}

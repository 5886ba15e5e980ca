package inbox

import (
	"slices"

	"signoff/internal/approval"
	"signoff/internal/inspect"
	"signoff/internal/lists"
)

// Contrast is what tells the entries of a list apart, so that a row need not repeat what all share.
// A nil Contrast knows of no neighbours.
type Contrast struct {
	// Each of these is true if the entries differ in it.
	tiers, assignees, agents, places, sources, deciders bool
	// hosts is true if calls that have a folder come from several agents.
	hosts bool
	// namesakes holds the names of working trees that stand for more than one folder.
	namesakes map[string]bool
	byHeading map[string][]*approval.Entry
	// projects has a row for each project, since their names may not be known yet.
	projects []*Row
}

// NewContrast compares entries that are in the order of their list.
func NewContrast(entries []*approval.Entry) *Contrast {
	c := &Contrast{byHeading: map[string][]*approval.Entry{}}
	for _, entry := range entries {
		first := entries[0]
		place, firstPlace := &entry.Setting.Place, &first.Setting.Place
		c.agents = c.agents || entry.Agent != first.Agent
		c.places = c.places || place.Folder != firstPlace.Folder || place.Branch != firstPlace.Branch
		c.tiers = c.tiers || entry.RequiredRole != first.RequiredRole
		c.assignees = c.assignees || entry.AssignedTo != first.AssignedTo
		c.byHeading[entry.Heading] = append(c.byHeading[entry.Heading], entry)
	}
	c.compareFolders(entries)
	return c
}

func (c *Contrast) compareFolders(entries []*approval.Entry) {
	c.namesakes = map[string]bool{}
	folders := map[string]string{}
	var agent string
	for _, entry := range entries {
		folder := entry.Setting.Place.Folder
		if folder == "" {
			continue
		}
		c.hosts = c.hosts || len(folders) > 0 && entry.Agent != agent
		agent = entry.Agent
		name := entry.FolderInTree()
		if other, seen := folders[name]; seen && other != folder {
			c.namesakes[name] = true
		}
		folders[name] = folder
	}
}

// contrastOf is NewContrast for rows, which can also name their projects.
func contrastOf(rows []*Row) *Contrast {
	projects := lists.Distinct(rows, func(row *Row) Key { return Key{Source: row.Source, ID: row.ProjectID} })
	c := NewContrast(EntriesOf(rows))
	c.projects = projects
	c.deciders = slices.ContainsFunc(rows, func(row *Row) bool {
		return row.Decision != nil && !row.Source.Viewer.Made(row.Decision)
	})
	c.sources = slices.ContainsFunc(projects, func(row *Row) bool { return row.Source != projects[0].Source })
	return c
}

// Projects reports whether the project's name sets any row apart. Two deployments may each have a "Default".
func (c *Contrast) Projects() bool {
	name := func(row *Row) string { return row.Source.Names.Project(row.ProjectID) }
	return c == nil || slices.ContainsFunc(c.projects, func(row *Row) bool { return name(row) != name(c.projects[0]) })
}

// Askers reports whether the entries differ in who asks, or from where.
func (c *Contrast) Askers() bool {
	return c == nil || c.agents || c.places || c.sources || c.Projects()
}

// Hosts reports whether the calls that have a folder come from more than one agent.
func (c *Contrast) Hosts() bool { return c == nil || c.hosts }

// Folder is the shortest name that tells an entry's folder from the others'. It is "" if it has none.
func (c *Contrast) Folder(e *approval.Entry) string {
	name := e.FolderInTree()
	if c != nil && c.namesakes[name] {
		return e.Folder()
	}
	return name
}

// Deciders reports whether anyone but the viewer decided one of the rows.
func (c *Contrast) Deciders() bool { return c == nil || c.deciders }

// Tiers reports whether the tier sets any entry apart.
func (c *Contrast) Tiers() bool { return c == nil || c.tiers }

// Assignees reports whether the assignee sets any entry apart.
func (c *Contrast) Assignees() bool { return c == nil || c.assignees }

// Neighbours gives the headlines of the nearest entries, above and below, that have the same heading.
func (c *Contrast) Neighbours(e *approval.Entry) []inspect.Headline {
	if c == nil {
		return nil
	}
	var headlines []inspect.Headline
	alike := c.byHeading[e.Heading]
	at := slices.Index(alike, e)
	if at > 0 {
		headlines = append(headlines, alike[at-1].Headline())
	}
	if at >= 0 && at+1 < len(alike) {
		headlines = append(headlines, alike[at+1].Headline())
	}
	return headlines
}

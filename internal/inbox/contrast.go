package inbox

import (
	"slices"

	"signoff/internal/approval"
)

// Contrast is what tells the entries of a list apart, so that a row need not repeat what all share.
// A nil Contrast knows of no neighbours.
type Contrast struct {
	// Each of these is true if the entries differ in it.
	tiers, assignees, origins, folders bool
	neighbours                         map[*approval.Entry][2]*approval.Entry
	// projects has a row for each project, since their names may not be known yet.
	projects []*Row
}

// NewContrast compares entries that are in the order of their list.
func NewContrast(entries []*approval.Entry) *Contrast {
	c := &Contrast{neighbours: make(map[*approval.Entry][2]*approval.Entry, len(entries))}
	lastLike := map[string]*approval.Entry{}
	for _, entry := range entries {
		first := entries[0]
		c.origins = c.origins || entry.Origin != first.Origin
		c.folders = c.folders || entry.Setting.Place.Folder != first.Setting.Place.Folder
		c.tiers = c.tiers || entry.RequiredRole != first.RequiredRole
		c.assignees = c.assignees || entry.AssignedTo != first.AssignedTo

		if before := lastLike[entry.Heading]; before != nil {
			c.neighbours[entry] = [2]*approval.Entry{before, nil}
			c.neighbours[before] = [2]*approval.Entry{c.neighbours[before][0], entry}
		}
		lastLike[entry.Heading] = entry
	}
	return c
}

// contrastOf is NewContrast for rows, which can also name their projects.
func contrastOf(rows []*Row) *Contrast {
	entries := make([]*approval.Entry, len(rows))
	var projects []*Row
	seen := map[Key]bool{}
	for i, row := range rows {
		entries[i] = row.Entry
		project := Key{Source: row.Source, ID: row.ProjectID}
		if !seen[project] {
			seen[project] = true
			projects = append(projects, row)
		}
	}
	c := NewContrast(entries)
	c.projects = projects
	return c
}

// Projects reports whether the project's name sets any row apart. Two deployments may each have a "Default".
func (c *Contrast) Projects() bool {
	name := func(row *Row) string { return row.Source.Names.Project(row.ProjectID) }
	return c == nil || slices.ContainsFunc(c.projects, func(row *Row) bool { return name(row) != name(c.projects[0]) })
}

// Folders reports whether the folder that it runs in sets any entry apart.
func (c *Contrast) Folders() bool { return c == nil || c.folders }

// Origins reports whether the program and session that asked set any entry apart.
func (c *Contrast) Origins() bool { return c == nil || c.origins }

// Tiers reports whether the tier sets any entry apart.
func (c *Contrast) Tiers() bool { return c == nil || c.tiers }

// Assignees reports whether the assignee sets any entry apart.
func (c *Contrast) Assignees() bool { return c == nil || c.assignees }

// Others gives the differing texts that the nearest like entries have under a key.
// One that lacks the key gives "". None means that the member tells the entry from neither.
func (c *Contrast) Others(e *approval.Entry, key, text string) []string {
	if c == nil {
		return nil
	}
	var others []string
	for _, neighbour := range c.neighbours[e] {
		if neighbour == nil {
			continue
		}
		other := ""
		for _, member := range neighbour.Preview().Members {
			if member.Key == key {
				other = member.Text
			}
		}
		if other != text {
			others = append(others, other)
		}
	}
	return others
}

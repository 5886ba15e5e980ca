package tui

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/config"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/query"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// filterMenu gathers the choices of the menu of filters.
type filterMenu struct {
	openFilters
	deployments *deploymentSet
	inbox       *inbox.Inbox
	choices     []choice
}

// list offers each filter of the Inbox or of History. Picking one that is in force lifts it.
func (m *filterMenu) list(searches []config.Search) []choice {
	for _, search := range searches {
		offerFilter(m, search.Name, search.Terms, search.Terms, func(f *query.Filter) *string { return &f.Search })
	}
	if m.deployments.several() {
		for _, source := range m.deployments.sources() {
			offerFilter(m, source.Name, "deployment", source.Name, func(f *query.Filter) *string { return &f.Deployment })
		}
	}
	alone := inbox.Alone(m.deployments.sources()...)
	if m.scope == keymap.History {
		m.offerHistoryTerms()
	} else if !alone {
		assignment := func(f *query.Filter) *query.Assignment { return &f.Assignment }
		offerFilter(m, wording.Capital(views.AssignmentName(query.Yours)), "yours", query.Yours, assignment)
		offerFilter(m, wording.Capital(views.AssignmentName(query.Unassigned)), "unassigned", query.Unassigned, assignment)
	}
	if !alone {
		m.offerTiers()
	}
	m.offerProjects()
	if m.inForce != (query.Filter{}) {
		m.offer(views.Option{Label: "Clear all filters"}, query.Filter{})
	}
	return m.choices
}

func (m *filterMenu) offer(option views.Option, next query.Filter) {
	m.choices = append(m.choices, choice{option, func() action { return m.set(next) }})
}

// offerFilter adds a choice that sets one part of the filter to a value, or clears that part if it has the value.
func offerFilter[T comparable](menu *filterMenu, label, detail string, value T, part func(*query.Filter) *T) {
	next := menu.inForce
	active := *part(&next) == value
	*part(&next) = value
	if active {
		var cleared T
		*part(&next) = cleared
	}
	menu.offer(views.Option{Label: label, Detail: detail, Active: active}, next)
}

// offerHistoryTerms writes search terms, which it shows, so that the menu teaches them.
func (m *filterMenu) offerHistoryTerms() {
	m.offerTerms("Today", "since:today")
	m.offerTerms("Yesterday", "since:yesterday until:yesterday")
	m.offerTerms("The last 7 days", "since:7d")
	m.offerTerms("The last 30 days", "since:30d")
	for _, status := range client.ClosedStatuses {
		word := query.OutcomeWord(status)
		m.offerTerms(wording.Capital(strings.ReplaceAll(word, "-", " ")), "is:"+word)
	}
	offered := map[string]bool{}
	for _, source := range m.deployments.sources() {
		for _, reviewer := range source.Names.Roster {
			term := query.DeciderTerm(source.Names, reviewer)
			if !offered[term] {
				m.offerTerms("Decided by "+source.Names.Reviewer(reviewer), term)
			}
			offered[term] = true
		}
	}
}

func (m *filterMenu) offerTerms(label, terms string) {
	next, active := m.inForce.Toggle(terms)
	m.offer(views.Option{Label: label, Detail: terms, Active: active}, next)
}

func (m *filterMenu) offerTiers() {
	part := func(f *query.Filter) *client.Role { return &f.Tier }
	for _, tier := range client.Roles {
		within := func(source *inbox.Source) bool { return !source.Viewer.Below(tier) }
		administers := func(source *inbox.Source) bool { return source.Viewer.TenantAdmin }
		if slices.ContainsFunc(m.deployments.sources(), within) {
			offerFilter(m, string(tier), "tier", tier, part)
		} else if slices.ContainsFunc(m.deployments.sources(), administers) {
			offerFilter(m, string(tier), "tier, above yours: read-only", tier, part)
		}
	}
}

// offerProjects goes by name across several deployments, whose projects of one name have different ids.
func (m *filterMenu) offerProjects() {
	if !m.deployments.several() {
		source := m.deployments.live[0].Source
		for _, id := range m.projectIDs(source) {
			offerFilter(m, source.Names.Project(id), "project", id, func(f *query.Filter) *string { return &f.ProjectID })
		}
		return
	}
	var names []string
	for _, source := range m.deployments.sources() {
		for _, project := range source.Names.Projects {
			names = append(names, project.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		offerFilter(m, name, "project", name, func(f *query.Filter) *string { return &f.Project })
	}
}

// projectIDs includes those that only the rows tell of, for when the projects cannot be read.
func (m *filterMenu) projectIDs(source *inbox.Source) []string {
	ids := lists.Map(source.Names.Projects, func(project client.Project) string { return project.ID })
	for _, row := range m.inbox.All() {
		if row.ProjectID != "" && source.Names.Of(row.ProjectID) == "" && !slices.Contains(ids, row.ProjectID) {
			ids = append(ids, row.ProjectID)
		}
	}
	return ids
}

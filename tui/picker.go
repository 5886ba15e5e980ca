package tui

import (
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// picker is a menu that typing narrows. Picking changes nothing on the runtime.
type picker struct {
	plain
	m     *model
	title string
	// note is shown in place of choices that are not there yet.
	note views.Text

	choices, shown []choice
	input          *field
	cursor         int
	window         window
}

type choice struct {
	views.Option
	pick func()
}

func newPicker(m *model, title string, choices []choice) *picker {
	p := &picker{m: m, title: title}
	p.input = newField(m, "", true, p.narrow)
	p.offer(choices)
	return p
}

func (p *picker) offer(choices []choice) {
	p.choices = choices
	p.narrow(p.input.text)
}

func (p *picker) narrow(text string) {
	words := strings.Fields(strings.ToLower(text))
	p.cursor = 0
	p.shown = slices.DeleteFunc(slices.Clone(p.choices), func(c choice) bool {
		text := strings.ToLower(c.Label + " " + c.Detail)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

func (p *picker) scope() keymap.Scope   { return keymap.Picker }
func (p *picker) field() *field         { return p.input }
func (p *picker) banners() []views.Text { return []views.Text{views.Strong.Of(p.title)} }

func (p *picker) act(action keymap.Action) bool {
	by, moves := distance(action, p.window.height)
	p.cursor = within(p.cursor+by, len(p.shown))
	if action == keymap.Confirm && len(p.shown) > 0 {
		p.m.dismiss(p)
		p.shown[p.cursor].pick()
	}
	return moves || action == keymap.Confirm
}

func (p *picker) panes(size views.Size) body {
	inner := size.Inner()
	from, to := p.window.around(p.cursor, len(p.shown), inner.Height-2)
	options := make([]views.Option, 0, to-from)
	for _, c := range p.shown[from:to] {
		options = append(options, c.Option)
	}
	pane := views.Pane{Size: size, Flush: true, Lines: p.m.theme.Options(options, p.cursor-from, inner.Width+1)}
	if len(p.choices) == 0 {
		pane = p.m.messagePane(size, p.note)
	} else if len(p.shown) == 0 {
		pane = p.m.messagePane(size, views.Dim.Of("Nothing matches."))
	}
	pane.Focused, pane.Note, pane.Lines = true, views.PlaceNote(p.cursor, len(p.shown)), append([]views.Line{{}}, pane.Lines...)
	drawn := onePane(pane)
	drawn.cursor = p.input.topLine(drawn.first(), 0, "> ")
	return drawn
}

func (p *picker) footer() (views.Text, []views.Hint) {
	return views.Dim.Of("type to narrow"), append([]views.Hint{{Action: keymap.Confirm, Label: "pick"}}, views.Hints(keymap.Back)...)
}

// pickFilter offers each filter. Picking one that is in force lifts it.
func (m *model) pickFilter(filter inbox.Filter, byAssignment bool, set func(inbox.Filter)) {
	var choices []choice
	offer := func(label, detail string, with, without inbox.Filter) {
		active := with == filter
		if active {
			with = without
		}
		choices = append(choices, choice{views.Option{Label: label, Detail: detail, Active: active}, func() { set(with) }})
	}
	for _, assignment := range []inbox.Assignment{inbox.Yours, inbox.Unassigned} {
		with, without := filter, filter
		if with.Assignment, without.Assignment = assignment, inbox.Anyone; byAssignment {
			offer(inbox.Capital(views.AssignmentName(assignment)), [...]string{inbox.Yours: "yours", inbox.Unassigned: "unassigned"}[assignment], with, without)
		}
	}
	for _, tier := range client.Roles {
		with, without := filter, filter
		with.Tier, without.Tier = tier, ""
		if viewer := m.inbox.Viewer(); !viewer.Below(tier) {
			offer(string(tier), "tier", with, without)
		} else if viewer.TenantAdmin {
			offer(string(tier), "tier, above yours: read-only", with, without)
		}
	}
	for _, project := range m.filterableProjects() {
		with, without := filter, filter
		with.ProjectID, without.ProjectID = project, ""
		offer(m.inbox.Names().Project(project), "project", with, without)
	}
	if filter != (inbox.Filter{}) {
		offer("Clear all filters", "", inbox.Filter{}, inbox.Filter{})
	}
	m.push(newPicker(m, "Filter", choices))
}

// filterableProjects includes those that only the rows tell of, for when the projects cannot be read.
func (m *model) filterableProjects() []string {
	ids := []string{}
	for _, project := range m.who.projects {
		ids = append(ids, project.ID)
	}
	for _, row := range m.inbox.All() {
		if row.ProjectID != "" && m.inbox.Names().Of(row.ProjectID) == "" && !slices.Contains(ids, row.ProjectID) {
			ids = append(ids, row.ProjectID)
		}
	}
	return ids
}

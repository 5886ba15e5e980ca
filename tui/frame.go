package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/inbox"
	"signoff/views"
)

// minBody is the lines that a step needs. Banners and notices give way to it.
const minBody = 10

// View hands the frame to the display, which draws in place of Bubble Tea's renderer.
func (m *model) View() tea.View {
	if m.visible = m.visible || len(m.inbox.All()) > 0; m.visible {
		m.console.show(m.frame())
	}
	m.enter.drawn()
	return tea.View{}
}

func (m *model) frame() frame {
	view := frame{size: m.size, title: m.title(), widths: m.theme.Widths}
	width := m.size.Width - 2
	if m.size.TooSmall() {
		text := fmt.Sprintf("signoff needs at least %d×%d. Make the window larger. ", views.MinWidth, views.MinHeight)
		view.content = m.theme.Draw(views.Screen{Top: m.theme.Wrap(append(views.Plain.Of(text), m.status.flash...), width, m.size.Height)})
		return view
	}

	top := m.top()
	spare := m.size.Height - minBody - 2
	wrapAll := func(texts []views.Text, room int) (lines []views.Line) {
		for _, text := range texts {
			if text != nil {
				lines = append(lines, m.theme.Wrap(text, width, min(3, room-len(lines)))...)
			}
		}
		// One line is always there, so that the panes stay put when a notice comes or goes.
		return append(lines, make([]views.Line, max(1-len(lines), 0))...)
	}
	banners := wrapAll(top.banners(), spare/2+spare%2)
	status := wrapAll(m.statusLines(), spare-len(banners))
	lead, hints := top.footer()
	screen := views.Screen{
		Top:    append([]views.Line{m.theme.Header(m.tab, m.Deployment, m.inbox.Viewer(), width)}, banners...),
		Bottom: append(status, m.theme.Footer(top.scope(), lead, hints, width)),
	}

	body := top.panes(views.Size{Width: m.size.Width, Height: m.size.Height - len(screen.Top) - len(screen.Bottom)})
	screen.Columns = body.columns
	if view.cursor = body.cursor; body.cursor != nil {
		view.cursor.Y += len(screen.Top)
	}
	view.content = m.theme.Draw(screen)
	return view
}

// title holds no remote text.
func (m *model) title() string {
	if windowless() {
		return ""
	}
	count := fmt.Sprint(m.inbox.Tally().Waiting)
	switch coverage := m.inbox.Coverage(); {
	case m.freshness().Stale() || coverage == inbox.Partial:
		count = "?"
	case coverage != inbox.Complete:
		count += "+"
	}
	return "(" + count + ") signoff"
}

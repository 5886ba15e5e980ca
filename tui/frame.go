package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/console"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

const (
	// minBody is the lines that a step needs. Banners and notices give way to it.
	minBody = 10
	// noticeLines is the most that one banner or notice takes.
	noticeLines = 3
	// lowScreen is the height below which a step gets every line that can be spared.
	lowScreen    = 30
	settlingTime = time.Second
)

// arrange lays out the lines above and below the screen on top, and fits that screen between them.
func (a *app) arrange() {
	a.visible = a.visible || len(a.inbox.All()) > 0
	// The first rows come from the fastest runtime. Until someone could be reading, the cursor stays on the oldest.
	if a.deployments.several() && a.enter.inputs == 0 && !a.startsOnApproval && time.Since(a.startedAt) < settlingTime {
		a.inbox.Move(-a.inbox.Cursor())
	}
	if a.display.size.TooSmall() {
		return
	}
	top, theme, width := a.top(), a.display.theme, a.display.size.Width-2
	spare := a.display.size.Height - minBody - 2
	banners := a.wrapNotices(top.banners(), spare-spare/2)
	status := a.wrapNotices(a.statusLines(), spare-len(banners))
	a.chrome = views.Screen{
		Top:    slices.Insert(banners, 0, theme.Header(a.tab, a.deployments.sources(), a.deployments.several(), width)),
		Bottom: append(status, views.Line{}),
	}
	top.fit(a.bodySize())
	// The footer comes last, since its keys depend on what fits.
	lead, hints := top.footer()
	if top.scope() == keymap.Search {
		lead, hints = nil, []views.Hint{{Action: keymap.Confirm}, {Action: keymap.Back, Label: "clear"}}
	}
	a.chrome.Bottom[len(status)] = theme.Footer(top.scope(), lead, hints, width)
}

// cramped reports whether a step is in view on a screen with no line to spare.
func (a *app) cramped() bool {
	_, inStep := a.top().(*step)
	return inStep && a.display.size.Height < lowScreen
}

func (a *app) wrapNotices(texts []views.Text, room int) []views.Line {
	var lines []views.Line
	texts = slices.DeleteFunc(texts, func(text views.Text) bool { return text == nil })
	for i, text := range texts {
		// A long notice leaves a line for each of those after it.
		most := min(max(room-len(lines)-len(texts[i+1:]), 1), room-len(lines), noticeLines)
		lines = append(lines, a.display.theme.Wrap(text, a.display.size.Width-2, most)...)
	}
	// A blank line keeps the panes in place when a notice comes or goes.
	if len(lines) == 0 && !a.cramped() {
		return make([]views.Line, 1)
	}
	return lines
}

func (a *app) bodySize() views.Size {
	size := a.display.size
	size.Height -= len(a.chrome.Top) + len(a.chrome.Bottom)
	return size
}

// View hands the frame to the console, which draws in place of Bubble Tea's renderer.
func (a *app) View() tea.View {
	if a.visible {
		a.terminal.Show(a.frame())
	}
	a.enter.handled()
	return tea.View{}
}

func (a *app) frame() console.Frame {
	size, theme := a.display.size, a.display.theme
	frame := console.Frame{Width: size.Width, Height: size.Height, Title: a.title(), Widths: theme.Widths}
	if size.TooSmall() {
		advice := fmt.Sprintf("signoff needs at least %d×%d. Make the window larger. ", views.MinWidth, views.MinHeight)
		lines := theme.Wrap(append(views.Plain.Of(advice), a.status.flash...), size.Width-2, size.Height)
		frame.Content = theme.Draw(views.Screen{Top: lines})
		return frame
	}
	screen := a.chrome
	body := a.top().draw(a.bodySize())
	screen.Columns = body.columns
	if len(body.columns) > 1 {
		frame.Seam = body.first().Width
	}
	frame.Content = theme.Draw(screen)
	if body.cursor != nil {
		frame.Cursor = &console.Position{X: body.cursor.X, Y: body.cursor.Y + len(screen.Top)}
	}
	return frame
}

// title holds no remote text.
func (a *app) title() string {
	count := fmt.Sprint(a.inbox.Tally().Waiting)
	coverage, stale := a.deployments.coverage()
	if stale || coverage == query.Partial {
		count = "?"
	} else if coverage != query.Complete {
		count += "+"
	}
	return "(" + count + ") signoff"
}

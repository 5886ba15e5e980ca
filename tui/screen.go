package tui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/approval"
	"signoff/internal/console"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// screen is what fills the frame between the header and the status lines. It is given the parts that it needs,
// and knows neither the root nor another open screen. help.go is the shortest one to learn from.
type screen interface {
	// scope picks the keys that apply.
	scope() keymap.Scope
	// press answers a key with what the root should do next.
	press(keymap.Action) action
	// banners go under the header, the headline first.
	banners() []views.Text
	footer() (lead views.Text, hints []views.Hint)
	// fit scrolls and lays out for a size. It comes before every draw, which then changes nothing.
	fit(views.Size)
	draw(views.Size) body
}

// What a screen may do besides.
type (
	// fieldOwner has a field, which is nil while it lacks the focus.
	fieldOwner interface{ field() *field }
	// confirmer changes something on Enter, so its Enter is guarded.
	confirmer interface{ confirm() action }
	// reloader reads when it comes into view, and on request.
	reloader interface{ reload() action }
	// updater takes in the messages of its commands. It gets those of other screens too, and ignores them.
	updater interface{ update(tea.Msg) action }
	// follower reacts to polls and outcomes.
	follower interface {
		follow(deployment.Event) action
	}
	closer interface{ close() }
	// approvalView has an approval in view, whose context is then read and which the common keys act on.
	approvalView interface{ inView() shownApproval }
	// lister knows which approval the next key is likely to bring into view.
	lister interface{ upNext() shownApproval }
	// rowUser is open on rows that the inbox must keep up to date.
	rowUser interface{ uses(*inbox.Row) bool }
)

// shownApproval is an approval in view. The zero value is none.
type shownApproval struct {
	source *inbox.Source
	entry  *approval.Entry
}

// same reports whether both are readings of one approval that have the same context.
func (s shownApproval) same(other shownApproval) bool {
	if s.entry == nil || other.entry == nil {
		return s.entry == other.entry
	}
	return s.source == other.source && s.entry.ID == other.entry.ID &&
		s.entry.Status.Closed() == other.entry.Status.Closed() && s.entry.ShowsSame(other.entry)
}

func shownOf(row *inbox.Row) shownApproval {
	if row == nil {
		return shownApproval{}
	}
	return shownApproval{row.Source, row.Entry}
}

// body is a screen's panes, and the text cursor's place among them if a field has the focus.
type body struct {
	columns []views.Column
	cursor  *console.Position
}

func onePane(pane views.Pane) body { return body{columns: []views.Column{{pane}}} }

func (b body) first() *views.Pane { return &b.columns[0][0] }

func (b body) beside(right body) body {
	return body{append(b.columns, right.columns...), cmp.Or(b.cursor, right.cursor)}
}

// listPane shows the lines in view of a list that has the focus.
func listPane(size views.Size, cursor, count int, lines []views.Line) views.Pane {
	return views.Pane{Size: size, Flush: true, Focused: true, Lines: lines, Note: views.PlaceNote(cursor, count)}
}

// problemOr is a problem, or else the line that stands in while something is read.
func problemOr(problem, reading string) views.Text {
	if problem != "" {
		return views.Problem(problem)
	}
	return views.Dim.Of(reading)
}

func messagePane(theme *views.Theme, size views.Size, paragraphs ...views.Text) views.Pane {
	inner := size.Inner()
	return views.Pane{Size: size, Lines: views.Message(paragraphs...)(theme, inner.Width, inner.Height).Lines}
}

package tui

import (
	"cmp"

	"signoff/internal/approval"
	"signoff/internal/console"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// screen is what fills the frame between the header and the status lines. It knows the workspace, but
// neither the root nor another open screen. help.go is the shortest one to learn from.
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
	// typist has a field, which is nil while it lacks the focus.
	typist interface{ field() *field }
	// confirmer changes something on Enter, so its Enter is guarded.
	confirmer interface{ confirm() action }
	// reloader reads when it comes into view, and on request.
	reloader interface{ reload() action }
	// follower reacts to polls and outcomes.
	follower interface {
		follow(deployment.Event) action
	}
	closer interface{ close() }
	// subjectView has an approval in view, whose context is then read and which the common keys act on.
	subjectView interface{ inView() subject }
	// lister knows which approval the next key is likely to bring into view.
	lister interface{ upNext() subject }
	// holder is open on rows that the inbox must keep up to date.
	holder interface{ holds(*inbox.Row) bool }
)

// subject is an approval in view. The zero subject is none.
type subject struct {
	source *inbox.Source
	entry  *approval.Entry
}

// same reports whether two subjects are readings of one approval that have the same context.
func (s subject) same(other subject) bool {
	if s.entry == nil || other.entry == nil {
		return s.entry == other.entry
	}
	return s.source == other.source && s.entry.ID == other.entry.ID &&
		s.entry.Status.Closed() == other.entry.Status.Closed() &&
		s.entry.SameSubject(other.entry) && s.entry.HasBody() == other.entry.HasBody()
}

func subjectOf(row *inbox.Row) subject {
	if row == nil {
		return subject{}
	}
	return subject{row.Source, row.Entry}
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

// problemOr is a problem, or else the line that stands in while something is read.
func problemOr(problem, reading string) views.Text {
	if problem != "" {
		return views.Problem(problem)
	}
	return views.Dim.Of(reading)
}

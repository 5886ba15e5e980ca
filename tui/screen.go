package tui

import (
	"cmp"
	"slices"

	uv "github.com/charmbracelet/ultraviolet"

	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// screen is what fills the frame between the header and the status lines.
type screen interface {
	scope() keymap.Scope
	// act reports whether the screen took the action. What it leaves goes to the model.
	act(keymap.Action) bool
	// subject is the approval in view, or nil.
	subject() *inbox.Entry
	// banners go under the header, the headline first.
	banners() []views.Text
	panes(views.Size) body
	footer() (lead views.Text, hints []views.Hint)
}

// body is a screen's panes, and the text cursor's place among them if a field has the focus.
type body struct {
	columns []views.Column
	cursor  *uv.Position
}

func onePane(pane views.Pane) body { return body{columns: []views.Column{{pane}}} }

func (b body) first() *views.Pane { return &b.columns[0][0] }

func (b body) beside(right body) body {
	return body{append(b.columns, right.columns...), cmp.Or(b.cursor, right.cursor)}
}

// What a screen may do besides.
type (
	// typist has a field, which is nil while it lacks the focus.
	typist interface{ field() *field }
	// confirmer changes something on Enter, so its Enter is guarded.
	confirmer interface{ confirm() }
	closer    interface{ close() }
	// reloader reads when it comes into view, and on request.
	reloader interface{ reload() }
	// follower reacts to polls and outcomes.
	follower interface{ follow() }
)

// plain gives a screen that shows no approval the empty answers.
type plain struct{}

func (plain) subject() *inbox.Entry { return nil }

func (m *model) top() screen {
	if len(m.stack) > 0 {
		return m.stack[len(m.stack)-1]
	}
	return m.tabs[m.tab]
}

func (m *model) field() *field {
	if typist, ok := m.top().(typist); ok {
		return typist.field()
	}
	return nil
}

func (m *model) push(s screen) {
	m.stack = append(m.stack, s)
}

func (m *model) showing(s screen) bool { return slices.Contains(m.stack, s) }

func (m *model) pop() {
	if len(m.stack) > 0 {
		m.dismiss(m.top())
	}
}

func (m *model) dismiss(s screen) {
	if at := slices.Index(m.stack, s); at >= 0 {
		m.stack = slices.Delete(m.stack, at, at+1)
		if closer, ok := s.(closer); ok {
			closer.close()
		}
	}
}

func (m *model) showTab(tab keymap.Action) {
	for len(m.stack) > 0 {
		m.pop()
	}
	m.tab = tab
	m.reloadTop()
}

func (m *model) reloadTop() {
	if reloader, ok := m.top().(reloader); ok {
		reloader.reload()
	}
}

func (m *model) tellFollowers() {
	for _, s := range append(slices.Clone(m.stack), m.tabs[m.tab]) {
		if follower, ok := s.(follower); ok {
			follower.follow()
		}
	}
}

// distance gives how far a moving key moves, where a page holds so many.
func distance(action keymap.Action, page int) (by int, moves bool) {
	const all = 1 << 30
	page = max(page, 1)
	by, moves = map[keymap.Action]int{
		keymap.Down: 1, keymap.Up: -1, keymap.PageDown: page, keymap.PageUp: -page, keymap.Top: -all, keymap.Bottom: all,
		keymap.ScrollDown: (page + 1) / 2, keymap.ScrollUp: -(page + 1) / 2,
	}[action]
	return by, moves
}

// window is the part of a list that is in view.
type window struct{ top, height int }

// around scrolls by half a window when the cursor leaves it, so that most moves redraw only two rows.
func (w *window) around(cursor, count, height int) (from, to int) {
	w.height = max(height, 1)
	if cursor < w.top || cursor >= w.top+w.height {
		w.top = cursor - w.height/2
	}
	w.top = max(min(w.top, count-w.height), 0)
	return w.top, min(w.top+w.height, count)
}

// within keeps a cursor on a list.
func within(cursor, count int) int { return max(min(cursor, count-1), 0) }

// pending is a problem, or else the line that stands in while something is read.
func pending(problem, reading string) views.Text {
	if problem != "" {
		return views.Warn.Of("▲ ").And(views.Plain, problem)
	}
	return views.Dim.Of(reading)
}

func (m *model) messagePane(size views.Size, paragraphs ...views.Text) views.Pane {
	inner := size.Inner()
	return views.Pane{Size: size, Lines: views.Message(paragraphs...)(&m.theme, inner.Width, inner.Height).Lines}
}

package tui

import (
	"fmt"
	"math"
	"slices"

	"signoff/keymap"
	"signoff/views"
)

// reader scrolls and searches a document. It lays out no more than has been looked at,
// so landing on a huge argument costs what a small one does.
type reader struct {
	layout views.Layout
	doc    views.Doc
	// of and version say what doc shows. Another of starts at the top.
	of      string
	version version
	inner   views.Size
	top     int

	search  *field
	index   *views.Index
	query   string
	matches []int
	match   int
}

// show sets the document. It is laid out again only if it is another, or has changed.
func (r *reader) show(m *model, of string, v version, layout func() views.Layout, inner views.Size) {
	v.looks, v.width = m.looks, inner.Width
	r.inner = inner
	if of != r.of {
		r.top, r.query, r.matches = 0, "", nil
	}
	if of != r.of || v != r.version {
		r.of, r.version, r.layout = of, v, layout()
		r.doc, r.index = views.Doc{Partial: true}, nil
		if r.query != "" {
			r.find(m)
		}
	}
	r.reach(m, r.top+inner.Height)
	r.top = max(min(r.top, len(r.doc.Lines)-inner.Height), 0)
}

func (r *reader) reach(m *model, line int) {
	if r.doc.Partial && len(r.doc.Lines) <= line {
		// Twice what is in view tells the length of a short document, and doubling keeps the total work linear.
		r.doc = r.layout(&m.theme, r.inner.Width, 2*min(max(line, 30), math.MaxInt32/2))
	}
}

func (r *reader) find(m *model) {
	if r.index == nil {
		r.reach(m, math.MaxInt32)
		r.index = views.NewIndex(r.doc)
	}
	r.matches = r.index.Find(r.query)
	r.match = within(r.match, len(r.matches))
}

func (r *reader) jump(match int) {
	if count := len(r.matches); count > 0 {
		r.match = (match + count) % count
		r.top = max(r.matches[r.match]-r.inner.Height/3, 0)
	}
}

// act scrolls and searches.
func (r *reader) act(m *model, action keymap.Action) bool {
	if by, moves := distance(action, r.inner.Height-1); moves {
		r.top = max(r.top+by, 0)
		return true
	}
	switch {
	case action == keymap.Find && r.layout != nil:
		from := r.top
		r.search = newField(m, "", true, func(text string) {
			r.query = text
			r.find(m)
			next, _ := slices.BinarySearch(r.matches, from)
			r.jump(next)
		})
	case action == keymap.Confirm && r.search != nil:
		r.search = nil
	case action == keymap.Back && (r.search != nil || r.query != ""):
		r.search, r.query, r.matches = nil, "", nil
	case action == keymap.NextMatch:
		r.jump(r.match + 1)
	case action == keymap.PreviousMatch:
		r.jump(r.match - 1)
	default:
		return false
	}
	return true
}

// room is the size for show, in a pane of this size.
func (r *reader) room(size views.Size) views.Size {
	inner := size.Inner()
	if r.search != nil {
		inner.Height--
	}
	return inner
}

// pane draws the lines in view. x is where the pane starts on the screen.
func (r *reader) pane(size views.Size, x int, focused bool) body {
	lines := r.doc.Lines[r.top:min(r.top+r.inner.Height, len(r.doc.Lines))]
	pane := views.Pane{Size: size, Focused: focused, Lines: views.Highlight(lines, r.query), Note: views.ScrollNote(r.doc, r.top, r.inner.Height)}
	if r.query != "" && len(r.matches) == 0 {
		pane.Note = views.Warn.Of("no match")
	} else if r.query != "" {
		pane.Note = append(views.Accent.Of(fmt.Sprintf("match %d of %d ", r.match+1, len(r.matches))), pane.Note...)
	}
	drawn := onePane(pane)
	if r.search != nil {
		drawn.cursor = r.search.topLine(drawn.first(), x, "/ ")
	}
	return drawn
}

// scope is the screen's own, unless a search is being typed.
func (r *reader) scope(own keymap.Scope) keymap.Scope {
	if r.search != nil {
		return keymap.Search
	}
	return own
}

var searchHints = []views.Hint{{Action: keymap.Confirm}, {Action: keymap.Back, Label: "clear"}}

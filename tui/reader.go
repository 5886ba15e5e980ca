package tui

import (
	"fmt"
	"math"
	"slices"

	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/keymap"
	"signoff/views"
)

// document is something to read.
type document struct {
	// name tells one document from another, which starts at the top.
	name string
	// version is all that its layout depends on.
	version version
	layout  func() views.Layout
}

// version is compared to learn whether a document has to be laid out again.
type version struct {
	entry       *approval.Entry
	context     *approval.Context
	result      journal.Result
	gone, draft string
	change      string
	exact       bool
	times       string
	handOver    *approval.HandOver
	// revision is for a document that is not an approval's.
	revision int
	// The reader sets these two.
	layoutRevision int
	pane           views.Size
}

func versionOf(s views.ApprovalState) version {
	v := version{entry: s.Entry, context: s.Context, gone: s.HowGone, exact: s.Exact, times: s.Times()}
	v.change = s.Change
	v.handOver = s.HandOver
	if s.Attempt.Item != nil {
		v.result = s.Attempt.Result
	}
	return v
}

// reader scrolls and searches a document. It lays out no more than has been looked at,
// so landing on a huge argument costs what a small one does.
type reader struct {
	display *display
	name    string
	version version
	layout  views.Layout
	doc     views.Doc
	// inner is the room for the document, and top the first line in it.
	inner views.Size
	top   int

	search  *lineInput
	index   *views.Index
	query   string
	matches []int
	match   int
}

// fit shows a document in a pane of this size. It is laid out again only if it is another, or has changed.
func (r *reader) fit(shown document, size views.Size) {
	r.inner = size.Inner()
	if r.search != nil {
		r.inner.Height--
	}
	shown.version.layoutRevision = r.display.layoutRevision
	shown.version.pane = size.Inner()
	if shown.name != r.name {
		r.top = 0
		r.query = ""
		r.matches = nil
	}
	if shown.name != r.name || shown.version != r.version {
		r.start(shown)
	}
	r.reach(r.top + r.inner.Height)
	r.top = max(min(r.top, len(r.doc.Lines)-r.inner.Height), 0)
}

func (r *reader) start(shown document) {
	r.name = shown.name
	r.version = shown.version
	r.layout = shown.layout()
	r.doc = views.Doc{Partial: true}
	r.index = nil
	if r.query != "" {
		r.find()
	}
}

func (r *reader) reach(line int) {
	if r.doc.Partial && len(r.doc.Lines) <= line {
		// Twice what is in view tells the length of a short document, and doubling keeps the total work linear.
		r.doc = r.layout(r.display.theme.InPane(r.version.pane.Height), r.inner.Width, 2*min(max(line, 30), math.MaxInt32/2))
	}
}

func (r *reader) find() {
	if r.index == nil {
		r.reach(math.MaxInt32)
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

// aboveChange is how many lines stay in view above a change that is jumped to.
const aboveChange = 2

// requestIsPartial reports whether some of what is being approved, and so maybe a change, is not laid out yet.
func (r *reader) requestIsPartial() bool {
	return r.doc.Partial && r.doc.RequestEnd == len(r.doc.Lines)
}

func (r *reader) nextChange() action {
	next, _ := slices.BinarySearch(r.doc.Changes, r.top+aboveChange+1)
	for next == len(r.doc.Changes) && r.requestIsPartial() {
		r.reach(len(r.doc.Lines))
		next, _ = slices.BinarySearch(r.doc.Changes, r.top+aboveChange+1)
	}
	atEnd := !r.doc.Partial && r.top+r.inner.Height >= len(r.doc.Lines)
	if next == len(r.doc.Changes) || atEnd {
		return say(views.Dim, "No further change is out of view.")
	}
	r.top = r.doc.Changes[next] - aboveChange
	return nil
}

func (r *reader) previousChange() action {
	next, _ := slices.BinarySearch(r.doc.Changes, r.top+aboveChange)
	r.top = 0
	if next > 0 {
		r.top = max(r.doc.Changes[next-1]-aboveChange, 0)
	}
	return nil
}

func (r *reader) startSearch() {
	from := r.top
	r.search = newLineInput("", func(text string) action {
		r.query = text
		r.find()
		next, _ := slices.BinarySearch(r.matches, from)
		r.jump(next)
		return nil
	})
}

// press scrolls and searches.
func (r *reader) press(pressed keymap.Action) action {
	by, moves := distance(pressed, r.inner.Height-1)
	switch {
	case moves:
		r.top = max(r.top+by, 0)
	case pressed == keymap.Find && r.layout != nil:
		r.startSearch()
	case pressed == keymap.Confirm && r.search != nil:
		r.search = nil
	case pressed == keymap.Back && (r.search != nil || r.query != ""):
		r.search = nil
		r.query = ""
		r.matches = nil
	case pressed == keymap.NextMatch && r.query == "":
		return r.nextChange()
	case pressed == keymap.PreviousMatch && r.query == "":
		return r.previousChange()
	case pressed == keymap.NextMatch:
		r.jump(r.match + 1)
	case pressed == keymap.PreviousMatch:
		r.jump(r.match - 1)
	default:
		return passOn{}
	}
	return nil
}

// draw shows the lines in view. x is where the pane starts on the screen.
func (r *reader) draw(size views.Size, x int, focused bool) body {
	lines := r.doc.InView(r.top, r.inner.Height)
	pane := views.Pane{
		Size: size, Focused: focused,
		Lines: views.Highlight(lines, r.query), Note: views.ScrollNote(r.doc, r.top, r.inner.Height),
	}
	if r.query != "" && len(r.matches) == 0 {
		pane.Note = views.Warn.Of("no match")
	} else if r.query != "" {
		pane.Note = append(views.Accent.Of(fmt.Sprintf("match %d of %d ", r.match+1, len(r.matches))), pane.Note...)
	}
	drawn := onePane(pane)
	if r.search != nil {
		drawn.cursor = r.search.drawTopLine(r.display.theme, drawn.first(), x, "/ ")
	}
	return drawn
}

// documentPage is embedded by the screens that are one document in full.
type documentPage struct{ reader reader }

func newDocumentPage(display *display) documentPage { return documentPage{reader{display: display}} }

func (p *documentPage) field() *field             { return p.reader.search.fieldIfOpen() }
func (p *documentPage) draw(size views.Size) body { return p.reader.draw(size, 0, true) }

func (p *documentPage) scope() keymap.Scope {
	if p.reader.search != nil {
		return keymap.Search
	}
	return keymap.Page
}

package tui

import (
	"slices"
	"time"

	"signoff/internal/inbox"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

// rowList shows the part of a list that is in view.
type rowList struct {
	display     *display
	deployments *deploymentSet
	list        *inbox.List
	window      window
	// lines is the rows in view.
	lines []views.Line
}

// move reports whether the key was one that moves the cursor.
func (l *rowList) move(pressed keymap.Action) bool {
	by, moves := distance(pressed, l.window.height)
	// Rows differ in height, so a page starts at the first row that was out of view, and none is skipped.
	switch {
	case pressed == keymap.PageDown && l.window.to < len(l.list.Shown()):
		by = l.window.to - l.list.Cursor()
		l.window.from = l.window.to
	case pressed == keymap.PageUp && l.window.from > 0:
		by = l.window.from - 1 - l.list.Cursor()
		l.window.from = max(l.window.from-l.window.height, 0)
	}
	if moves {
		l.list.Move(by)
	}
	return moves
}

// fitRows scrolls to the cursor, and lays out the whole rows that fit a pane.
func (l *rowList) fitRows(size views.Size, rows views.Rows) {
	shown, cursor, inner := l.list.Shown(), l.list.Cursor(), size.Inner()
	rows.Current = l.list.Current()
	rows.Contrast = l.list.Contrast()
	rows.Now = time.Now()
	rows.Named = l.deployments.several()
	rows.ByDeadline = l.list.Sort() == query.NearestDeadline
	most := max(inner.Height, 1)
	from := l.window.from
	if cursor < from || cursor >= from+most {
		from = max(cursor-min(l.window.height, most)/2, 0)
	}
	for {
		first := max(min(from, len(shown)-most), 0)
		rows.Rows = shown[first:min(from+most, len(shown))]
		lines, start, end := fitting(l.display.theme.Rows(rows, inner.Width+1), len(rows.Rows), from-first, inner.Height)
		if cursor < first+end || len(shown) == 0 {
			l.lines, l.window = lines, window{first + start, first + end, end - start}
			return
		}
		// Tall rows have pushed the cursor out. Half a window further, the next moves redraw little.
		from += (cursor - from + 1) / 2
	}
}

// fitting gives the rows from one on that fit in a height, with earlier ones where the list ends too soon.
func fitting(row func(int) []views.Line, count, from, height int) (lines []views.Line, start, end int) {
	start, end = from, from
	for end < count && (len(lines)+len(row(end)) <= height || end == start) {
		lines = append(lines, row(end)...)
		end++
	}
	for end == count && start > 0 && len(lines)+len(row(start-1)) <= height {
		start--
		lines = slices.Concat(row(start), lines)
	}
	return lines, start, end
}

func (l *rowList) drawRows(size views.Size, focused bool) body {
	note := views.PlaceNote(l.list.Cursor(), len(l.list.Shown()))
	return onePane(views.Pane{Size: size, Flush: true, Focused: focused, Lines: slices.Clip(l.lines), Note: note})
}

// The lines, with their borders, that a list and the detail under it need to be worth showing together.
const (
	leastList   = 7
	leastDetail = 9
)

// browser is a list of approvals with the current one's detail: beside it, or on a narrow screen under the
// list, and in its place while it has the focus.
type browser struct {
	rowList
	details *details
	reader  reader
	// choosable is true if rows can be chosen for a batch.
	choosable bool
	// A pane that is not shown has no size.
	listSize, detailSize views.Size
	// onDetail is true while the detail has the focus.
	onDetail bool
	search   *lineInput
	// setFilter is how the screen applies a filter.
	setFilter func(query.Filter) action
}

// newBrowser leaves the list and setFilter to the screen.
func newBrowser(display *display, deployments *deploymentSet, details *details) browser {
	rows := rowList{display: display, deployments: deployments}
	return browser{rowList: rows, details: details, reader: reader{display: display}}
}

func (b *browser) inView() shownApproval { return shownOf(b.list.Current()) }

func (b *browser) upNext() shownApproval {
	shown, next := b.list.Shown(), b.list.Cursor()+1
	if next >= len(shown) {
		return shownApproval{}
	}
	return shownOf(shown[next])
}

func (b *browser) field() *field {
	if b.search != nil {
		return &b.search.field
	}
	return b.reader.search.fieldIfOpen()
}

func (b *browser) scopeOr(own keymap.Scope) keymap.Scope {
	if b.field() != nil {
		return keymap.Search
	}
	return own
}

func (b *browser) setSearch(text string) action {
	filter := b.list.Filter()
	filter.Search = text
	return b.setFilter(filter)
}

func (b *browser) browse(pressed keymap.Action) action {
	if b.onDetail || scrolls(pressed) {
		answer := b.reader.press(pressed)
		if !passedOn(answer) {
			return answer
		}
	}
	moved := b.move(pressed)
	if moved {
		return nil
	}
	switch {
	case turnOf(pressed) != 0:
		return b.turn(turnOf(pressed))
	case pressed == keymap.Focus:
		b.onDetail = !b.onDetail && b.list.Current() != nil
	case pressed == keymap.Find:
		b.search = newLineInput(b.list.Filter().Search, b.setSearch)
	case pressed == keymap.Confirm:
		b.search = nil
	case pressed == keymap.Back && b.search != nil:
		b.search = nil
		return b.setSearch("")
	case pressed == keymap.Back && b.onDetail:
		b.onDetail = false
	default:
		return passOn{}
	}
	return nil
}

// turn goes to the next approval or the previous one, and leaves the focus where it is.
func (b *browser) turn(by int) action {
	from := b.list.Current()
	b.list.Move(by)
	switch {
	case b.list.Current() != from:
		return nil
	case from == nil:
		return say(views.Dim, "The list is empty.")
	case by < 0:
		return say(views.Dim, "This is the first in the list.")
	}
	return say(views.Dim, "This is the last in the list.")
}

func (b *browser) browsing() *browser { return b }

func (b *browser) fit(size views.Size) {
	current := b.list.Current()
	if current == nil {
		b.onDetail = false
		b.reader.search = nil
		return
	}
	var wide bool
	b.listSize, b.detailSize, wide = size.Split()
	if wide || !b.onDetail {
		b.fitList(wide)
	} else {
		b.listSize = views.Size{}
	}
	if b.detailSize.Height > 0 {
		b.reader.fit(b.details.detail(shownOf(current), current), b.detailSize)
	}
}

// fitList lays out the rows. On a narrow screen, the detail gets the lower half and whatever a short list leaves.
func (b *browser) fitList(wide bool) {
	room, kept := b.listSize, 0
	if half := max(room.Height/2, leastDetail); !wide && room.Height-half >= leastList {
		kept = half
	}
	room.Height -= kept
	if b.search != nil {
		room.Height--
	}
	b.fitRows(room, views.Rows{Choosable: b.choosable})
	if wide {
		return
	}
	b.detailSize.Height = kept
	if b.window.height == len(b.list.Shown()) {
		b.detailSize.Height += max(room.Inner().Height-len(b.lines), 0)
	}
	if b.detailSize.Height < leastDetail {
		b.detailSize = views.Size{}
	}
	b.listSize.Height -= b.detailSize.Height
}

// drawList draws the list and the detail. With no row to show, it says the empty paragraphs.
func (b *browser) drawList(size views.Size, empty func() []views.Text) body {
	current := b.list.Current()
	if current == nil {
		return b.withSearch(onePane(messagePane(b.display.theme, size, empty()...)))
	}
	list := b.withSearch(b.drawRows(b.listSize, !b.onDetail))
	if b.detailSize.Height == 0 {
		return list
	}
	detail := b.reader.draw(b.detailSize, size.Width-b.detailSize.Width, b.onDetail)
	pane := detail.first()
	pane.Title = b.deployments.label(current.Source)
	// These keys come and go with the row, which in the footer would shift all the others.
	pane.Note = views.NoteWithHints(pane.Note, b.scopeOr(keymap.Inbox), b.details.callHints(&b.reader, false))
	switch b.listSize.Width {
	case 0:
		pane.Title = views.DetailTitle(pane.Title, b.list.Cursor(), len(b.list.Shown()))
		return detail
	case size.Width:
		list.columns[0] = append(list.columns[0], *pane)
		return list
	}
	return list.beside(detail)
}

func (b *browser) withSearch(drawn body) body {
	if b.search != nil {
		drawn.cursor = b.search.drawTopLine(b.display.theme, drawn.first(), 0, "/ ")
	}
	return drawn
}

// hints are the browser's own where it is in a mode, and otherwise the screen's.
func (b *browser) hints(own ...keymap.Action) []views.Hint {
	_, _, wide := b.display.size.Split()
	hints := views.Hints(own...)
	switch {
	case b.onDetail:
		return append([]views.Hint{{Action: keymap.Focus, Label: "list"}, {Action: keymap.NextApproval}}, hints...)
	case !wide && b.list.Current() != nil:
		return append(views.Hints(keymap.Focus), hints...)
	}
	return hints
}

// clearedFilter drops the search, or else the other filters.
func clearedFilter(filter query.Filter) query.Filter {
	if filter.Search == "" {
		return query.Filter{}
	}
	filter.Search = ""
	return filter
}

func noMatch() []views.Text {
	hint := " " + keymap.Key(keymap.Back) + " clears it."
	return []views.Text{views.Plain.Of("Nothing passes the filter.").And(views.Dim, hint)}
}

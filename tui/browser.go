package tui

import (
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
}

// move reports whether the key was one that moves the cursor.
func (l *rowList) move(pressed keymap.Action) bool {
	by, moves := distance(pressed, l.window.height)
	if moves {
		l.list.Move(by)
	}
	return moves
}

func (l *rowList) fitRows(lines int) {
	l.window.follow(l.list.Cursor(), len(l.list.Shown()), lines/views.RowHeight)
}

func (l *rowList) drawRows(size views.Size, rows views.Rows, focused bool) body {
	shown := l.list.Shown()
	rows.Rows = shown[l.window.from:l.window.to]
	rows.Current = l.list.Current()
	rows.Contrast = l.list.Contrast()
	rows.Now = time.Now()
	rows.Named = l.deployments.several()
	rows.ByDeadline = l.list.Sort() == query.NearestDeadline
	return onePane(views.Pane{
		Size: size, Flush: true, Focused: focused,
		Lines: l.display.theme.Rows(rows, size.Inner().Width+1), Note: views.PlaceNote(l.list.Cursor(), len(shown)),
	})
}

// browser is a list of approvals with the current one's detail: beside it, or on a narrow screen in its place.
type browser struct {
	rowList
	details *details
	reader  reader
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

func (b *browser) fit(size views.Size) {
	listSize, detailSize, wide := size.Split()
	current := b.list.Current()
	if current == nil {
		b.onDetail = false
		b.reader.search = nil
		listSize = size
	}
	lines := listSize.Inner().Height
	if b.search != nil {
		lines--
	}
	b.fitRows(lines)
	if current != nil && (wide || b.onDetail) {
		b.reader.fit(b.details.detail(shownOf(current), current), detailSize)
	}
}

// drawList draws the list and the detail. With no row to show, it says the empty paragraphs.
func (b *browser) drawList(size views.Size, rows views.Rows, empty func() []views.Text) body {
	listSize, detailSize, wide := size.Split()
	current := b.list.Current()
	if current == nil {
		return b.withSearch(onePane(messagePane(b.display.theme, size, empty()...)))
	}
	if !wide && !b.onDetail {
		return b.withSearch(b.drawRows(listSize, rows, true))
	}
	detail := b.reader.draw(detailSize, size.Width-detailSize.Width, b.onDetail)
	pane := detail.first()
	pane.Title = b.deployments.label(current.Source)
	// These keys come and go with the row, which in the footer would shift all the others.
	pane.Note = views.NoteWithHints(pane.Note, b.scopeOr(keymap.Inbox), b.details.callHints(&b.reader, false))
	if !wide {
		return detail
	}
	return b.withSearch(b.drawRows(listSize, rows, !b.onDetail)).beside(detail)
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
	case b.field() != nil:
		return searchHints
	case b.onDetail:
		return append([]views.Hint{{Action: keymap.Focus, Label: "list"}}, hints...)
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

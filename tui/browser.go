package tui

import (
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// browser is a list of approvals with the current one's detail: beside it, or on a narrow screen in its place.
type browser struct {
	m      *model
	list   *inbox.List
	window window
	detail reader
	// onDetail is true while the detail has the focus.
	onDetail bool
	search   *field
}

func (b *browser) subject() *inbox.Entry {
	if row := b.list.Current(); row != nil {
		return row.Entry
	}
	return nil
}

func (b *browser) field() *field {
	if b.search != nil {
		return b.search
	}
	return b.detail.search
}

func (b *browser) scopeOr(own keymap.Scope) keymap.Scope {
	if b.field() != nil {
		return keymap.Search
	}
	return own
}

// revealDetail makes sure that the detail is in view.
func (b *browser) revealDetail() {
	_, _, wide := b.m.size.Split()
	b.onDetail = !wide
}

func (b *browser) setSearch(text string) {
	filter := b.list.Filter()
	filter.Search = text
	b.list.SetFilter(filter)
}

func (b *browser) act(action keymap.Action) bool {
	scrolls := action == keymap.ScrollDown || action == keymap.ScrollUp
	if (b.onDetail || scrolls) && b.detail.act(b.m, action) {
		return true
	}
	if by, moves := distance(action, b.window.height); moves {
		b.list.Move(by)
		return true
	}
	switch {
	case action == keymap.Focus:
		b.onDetail = !b.onDetail && b.list.Current() != nil
	case action == keymap.Find:
		b.search = newField(b.m, b.list.Filter().Search, true, b.setSearch)
	case action == keymap.Confirm:
		b.search = nil
	case action == keymap.Back && b.search != nil:
		b.search = nil
		b.setSearch("")
	case action == keymap.Back && b.onDetail:
		b.onDetail = false
	default:
		return false
	}
	return true
}

// listPane draws the rows in view.
func (b *browser) listPane(size views.Size, rows views.Rows, focused bool) body {
	shown, inner := b.list.Shown(), size.Inner()
	if b.search != nil {
		inner.Height--
	}
	from, to := b.window.around(b.list.Cursor(), len(shown), inner.Height/views.RowHeight)
	rows.Setting, rows.Rows, rows.Current = b.m.setting(), shown[from:to], b.list.Current()
	return onePane(views.Pane{
		Size: size, Flush: true, Focused: focused,
		Lines: b.m.theme.Rows(rows, inner.Width+1), Note: views.PlaceNote(b.list.Cursor(), len(shown)),
	})
}

// panes draws the list and the detail. With no row to show, it says the empty paragraphs.
func (b *browser) panes(size views.Size, rows views.Rows, empty []views.Text) body {
	listSize, detailSize, wide := size.Split()
	current := b.list.Current()
	if current == nil {
		b.onDetail, b.detail.search = false, nil
		return b.withSearch(onePane(b.m.messagePane(size, empty...)))
	}
	if !wide && !b.onDetail {
		return b.withSearch(b.listPane(listSize, rows, true))
	}
	b.m.showDetail(&b.detail, b.m.subjectOf(current.Entry, current), detailSize)
	detail := b.detail.pane(detailSize, size.Width-detailSize.Width, b.onDetail)
	if !wide {
		return detail
	}
	list := b.withSearch(b.listPane(listSize, rows, !b.onDetail))
	return list.beside(detail)
}

func (b *browser) withSearch(drawn body) body {
	if b.search != nil {
		drawn.cursor = b.search.topLine(drawn.first(), 0, "/ ")
	}
	return drawn
}

// hints are the browser's own where it is in a mode, and otherwise the screen's.
func (b *browser) hints(own ...keymap.Action) []views.Hint {
	if b.field() != nil {
		return searchHints
	}
	hints := views.Hints(own...)
	if b.onDetail {
		return append([]views.Hint{{Action: keymap.Focus, Label: "list"}}, hints...)
	} else if _, _, wide := b.m.size.Split(); !wide && b.list.Current() != nil {
		return append(views.Hints(keymap.Focus), hints...)
	}
	return hints
}

// clearFilter drops the search, or else the other filters. It reports whether there was any.
func clearFilter(filter inbox.Filter, set func(inbox.Filter)) bool {
	if filter.Search != "" {
		filter.Search = ""
		set(filter)
		return true
	}
	if filter != (inbox.Filter{}) {
		set(inbox.Filter{})
		return true
	}
	return false
}

func noMatch() []views.Text {
	return []views.Text{views.Plain.Of("Nothing passes the filter.").And(views.Dim, " "+keymap.Key(keymap.Back)+" clears it.")}
}

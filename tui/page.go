package tui

import (
	"context"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// pageScreen is one approval in full.
type pageScreen struct {
	m  *model
	id string
	// entry is nil until it has been read. row is its row in the inbox, if it has been open.
	entry   *inbox.Entry
	row     *inbox.Row
	problem string
	draft   string
	reading bool
	// gone is how its row had left when it was last read.
	gone   string
	reader reader
	// onOpen, if set, takes over when the approval turns out to be open.
	onOpen func()
}

func newPageScreen(m *model, id string, known *inbox.Entry) *pageScreen {
	s := &pageScreen{m: m, id: id, entry: known}
	s.hold(m.inbox.Row(id))
	s.reload()
	return s
}

// openFromCommandLine covers the list until the approval is read, so that no key lands on another.
func (m *model) openFromCommandLine() {
	page := newPageScreen(m, m.OpenID, nil)
	page.onOpen = func() {
		if m.top() == screen(page) {
			m.inbox.Select(page.row.ID)
			m.tabs[keymap.ShowInbox].(*inboxScreen).revealDetail()
			m.pop()
		}
	}
	m.push(page)
}

func (s *pageScreen) hold(row *inbox.Row) {
	if row != nil && row != s.row {
		s.close()
		s.row = row
		row.Watchers++
	}
}

func (s *pageScreen) close() {
	if s.row != nil {
		s.row.Watchers--
		s.row = nil
	}
}

func (s *pageScreen) reload() {
	m := s.m
	s.reading = true
	background(m, func(ctx context.Context) (*inbox.Entry, error) { return m.feed.Entry(ctx, s.id) }, func(entry *inbox.Entry, err error) {
		if s.reading, s.problem = false, ""; err != nil {
			s.problem = client.Explain(err)
			return
		}
		if s.entry == nil || string(s.entry.Wire) != string(entry.Wire) {
			s.entry = entry
		}
		if row := m.learn(s.entry); m.showing(s) {
			s.hold(row)
		}
		if s.follow(); s.onOpen != nil && s.row != nil && !entry.Status.Closed() {
			s.onOpen()
		}
		s.onOpen = nil
	})
}

// follow reads the approval again once its row has left, to show how it closed.
func (s *pageScreen) follow() {
	s.draft = s.m.writes.drafts.load(s.id)
	if s.row == nil || s.reading {
		return
	}
	if s.entry == nil || !s.entry.Status.Closed() {
		s.entry = s.row.Entry
	}
	if s.row.Gone != s.gone && !s.entry.Status.Closed() {
		s.gone = s.row.Gone
		s.reload()
	}
}

func (s *pageScreen) scope() keymap.Scope   { return s.reader.scope(keymap.Page) }
func (s *pageScreen) field() *field         { return s.reader.search }
func (s *pageScreen) subject() *inbox.Entry { return s.entry }

func (s *pageScreen) act(action keymap.Action) bool {
	verdict, decides := verdictOf(action)
	if !decides || s.entry == nil {
		return s.reader.act(s.m, action)
	}
	row := s.row
	if row == nil || s.entry.Status.Closed() {
		row = &inbox.Row{Gone: inbox.LeftUnread}
		s.m.inbox.Update(row, s.entry)
	}
	s.m.openSingleStep(row, verdict)
	return true
}

func (s *pageScreen) banners() []views.Text {
	banners := []views.Text{views.Strong.Of("Approval").And(views.Dim, " "+s.id)}
	if s.entry != nil && s.problem != "" {
		return append(banners, views.Warn.Of("▲ This may be out of date. ").And(views.Plain, s.problem))
	}
	return append(banners, views.StaleBanner(s.m.freshness(), s.m.setting().Now))
}

func (s *pageScreen) panes(size views.Size) body {
	if s.entry == nil {
		return onePane(s.m.messagePane(size, pending(s.problem, "Reading the approval…")))
	}
	page := views.Page{Subject: s.m.subjectOf(s.entry, s.row), Link: s.m.Link(s.entry.ID), Draft: s.draft, Keys: true}
	v := versionOf(page.Subject)
	v.other = s.draft
	s.reader.show(s.m, s.id, v, page.Layout, s.reader.room(size))
	return s.reader.pane(size, 0, true)
}

func (s *pageScreen) footer() (views.Text, []views.Hint) {
	switch {
	case s.reader.search != nil:
		return nil, searchHints
	case s.entry == nil:
		return nil, views.Hints(keymap.Back, keymap.Refresh)
	case s.entry.Status.Closed():
		return nil, views.Hints(keymap.Back, keymap.OpenRun, keymap.SaveBundle, keymap.CopyLink, keymap.Exact, keymap.Find)
	}
	return nil, views.Hints(keymap.Back, keymap.Approve, keymap.Reject, keymap.SendOn, keymap.Withdraw, keymap.Exact, keymap.Find, keymap.CopyLink)
}

package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// pageScreen is one approval in full.
type pageScreen struct {
	documentPage
	deployments *deploymentSet
	details     *details
	on          *deployment.Live
	key         inbox.Key
	// entry is nil until it has been read. row is its row in the inbox, if it has been open.
	entry *approval.Entry
	row   *inbox.Row
	// departure is how that row had left when the approval was last read.
	departure approval.Departure
	reading   bool
	problem   string
	// notFound, if set, is said in place of "no such approval", for one that is known to exist.
	notFound string
	// atStart marks the page for the approval that the command line names. It covers the list until that is read,
	// so that no key lands on another. An open one is then shown in the list.
	atStart bool
}

// entryMsg is an approval, read afresh for a page or for a step's target.
type entryMsg struct {
	asker follower
	entry *approval.Entry
	err   error
}

func readEntry(asker follower, on *deployment.Live, id string) action {
	return command(func() tea.Msg {
		entry, err := on.Entry(on.Context(), id)
		return entryMsg{asker, entry, err}
	})
}

func (s *pageScreen) reload() action {
	s.reading = true
	return readEntry(s, s.on, s.key.ID)
}

func (s *pageScreen) update(msg tea.Msg) action {
	read, isEntry := msg.(entryMsg)
	if !isEntry || read.asker != s {
		return nil
	}
	entry, err := read.entry, read.err
	s.reading = false
	s.problem = ""
	if err != nil {
		s.problem = client.Explain(err)
		if s.notFound != "" && client.AsError(err).Code == client.CodeApprovalNotFound {
			s.problem = s.notFound
		}
		return nil
	}
	if s.entry == nil || string(s.entry.Wire) != string(entry.Wire) {
		s.entry = entry
	}
	row := s.on.Learn(s.entry)
	if row != nil {
		s.row = row
	}
	atStart := s.atStart
	s.atStart = false
	if atStart && s.row != nil && !entry.Status.Closed() {
		s.key = s.row.Key()
		return showRow{s}
	}
	return s.follow(deployment.Event{})
}

// follow reads the approval again once its row has left, to show how it closed.
func (s *pageScreen) follow(deployment.Event) action {
	if s.row == nil || s.reading {
		return nil
	}
	if s.entry == nil || !s.entry.Status.Closed() {
		s.entry = s.row.Entry
	}
	if s.row.Departure == s.departure || s.entry.Status.Closed() {
		return nil
	}
	s.departure = s.row.Departure
	return s.reload()
}

func (s *pageScreen) uses(row *inbox.Row) bool { return row == s.row }

func (s *pageScreen) inView() shownApproval {
	if s.entry == nil {
		return shownApproval{}
	}
	return shownApproval{s.key.Source, s.entry}
}

func (s *pageScreen) press(pressed keymap.Action) action {
	verdict, decides := verdictOf(pressed)
	if !decides && pressed != keymap.Always || s.entry == nil {
		return s.reader.press(pressed)
	}
	row := s.row
	if row == nil || s.entry.Status.Closed() {
		row = inbox.NewRow(s.key.Source, s.entry)
	}
	if pressed == keymap.Always {
		return openAlwaysStep{row}
	}
	return openSingleStep{row, verdict}
}

func (s *pageScreen) banners() []views.Text {
	banners := []views.Text{s.deployments.about(s.key.Source, views.Strong.Of("Approval").And(views.Dim, " "+s.key.ID))}
	if s.entry != nil && s.problem != "" {
		return append(banners, views.Warn.Of("▲ This may be out of date. ").And(views.Plain, s.problem))
	}
	return append(banners, views.StaleBanner(s.on.Freshness(), time.Now()))
}

func (s *pageScreen) fit(size views.Size) {
	if s.entry == nil {
		return
	}
	page := views.Page{ApprovalState: s.details.describe(s.inView(), s.row), Link: s.on.Link(s.entry.ID), Keys: true}
	for _, draft := range draftsOn(s.on, s.entry.ID) {
		page.Draft = draft.text
	}
	version := versionOf(page.ApprovalState)
	version.draft = page.Draft
	s.reader.fit(document{s.key.ID, version, page.Layout}, size)
}

func (s *pageScreen) draw(size views.Size) body {
	if s.entry == nil {
		return onePane(messagePane(s.reader.display.theme, size, problemOr(s.problem, "Reading the approval…")))
	}
	return s.reader.draw(size, 0, true)
}

func (s *pageScreen) footer() (views.Text, []views.Hint) {
	switch {
	case s.entry == nil:
		return nil, views.Hints(keymap.Back, keymap.Refresh)
	case s.entry.Status.Closed():
		return nil, views.Hints(keymap.Back, keymap.NextApproval, keymap.OpenRun, keymap.SaveBundle,
			keymap.CopyLink, keymap.Exact, keymap.Find)
	}
	hints := views.Hints(offered(s.key.Source, keymap.Back, keymap.Approve, keymap.Reject, keymap.NextApproval,
		keymap.SendOn, keymap.Withdraw, keymap.Exact, keymap.Find, keymap.CopyLink)...)
	return nil, withAlwaysHint(s.inView(), hints)
}

package tui

import (
	"time"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// inboxScreen is what waits.
type inboxScreen struct{ browser }

func newInboxScreen(m *model) *inboxScreen {
	return &inboxScreen{browser{m: m, list: &m.inbox.List}}
}

func (s *inboxScreen) scope() keymap.Scope { return s.scopeOr(keymap.Inbox) }

func (s *inboxScreen) act(action keymap.Action) bool {
	m, in := s.m, s.m.inbox
	if s.browser.act(action) {
		return true
	}
	if verdict, decides := verdictOf(action); decides {
		s.decide(verdict)
		return true
	}
	switch current := in.Current(); action {
	case keymap.Choose:
		if why := in.Toggle(); why != "" {
			m.flash(views.Warn, why)
		}
	case keymap.ChooseAll:
		in.ToggleAll(func(*inbox.Row) bool { return true })
	case keymap.ChooseAlike:
		in.ToggleAll(func(row *inbox.Row) bool { return row.Alike(current.Entry) })
	case keymap.Filter:
		m.pickFilter(in.Filter(), true, s.setFilter)
	case keymap.Sort:
		s.toggleSort()
	case keymap.ReadOn:
		m.readOn()
	case keymap.Retry:
		m.retry("")
	case keymap.Back:
		_ = in.ClearChosen() || in.Filter().Search == "" && m.clearStatus() || clearFilter(in.Filter(), s.setFilter)
		in.Move(0)
	default:
		return false
	}
	return true
}

func (s *inboxScreen) setFilter(filter inbox.Filter) {
	in := s.m.inbox
	aboveTier := in.Viewer().Below(filter.Tier) || in.Viewer().Below(in.Filter().Tier)
	if in.SetFilter(filter); aboveTier || filter.Remote() && !in.FilterCovered() {
		s.m.poll()
	}
}

func (s *inboxScreen) toggleSort() {
	sort, name := inbox.NearestDeadline, "Sorted by nearest deadline."
	if s.list.Sort() == sort {
		sort, name = inbox.LongestWaiting, "Sorted by longest waiting."
	}
	s.list.SetSort(sort)
	s.m.flash(views.Dim, name)
}

// decide opens the step for the chosen or for the current row, and asks which where both could be meant.
func (s *inboxScreen) decide(verdict client.Verdict) {
	m, current := s.m, s.list.Current()
	if current == nil {
		m.flash(views.Dim, "No approval is shown to decide.")
		return
	}
	this := func() { m.openSingleStep(current, verdict) }
	if verdict != client.Approve && verdict != client.Reject || m.inbox.Tally().Chosen == 0 {
		this()
		return
	}
	selection := m.inbox.Batch(verdict, (*inbox.Row).Marked)
	chosen := func() { m.openStep(selection, verdict, "") }
	switch {
	case current.Marked() && len(selection.Rows) == 0:
		this()
	case current.Marked() && !current.Attempt.Unsettled():
		chosen()
	default:
		m.push(newWhichPrompt(m, verdict,
			choice{views.Option{Label: "The chosen", Detail: inbox.Count(len(selection.Rows), "approval")}, chosen},
			choice{views.Option{Label: "This one", Detail: views.Summary(current.Entry, m.size.Width)}, this}))
	}
}

func (s *inboxScreen) banners() []views.Text {
	m, now := s.m, time.Now()
	fresh := m.freshness()
	banners := []views.Text{views.Headline(m.inbox.Tally(), m.inbox.Coverage(), fresh, now)}
	if s.list.Sort() == inbox.NearestDeadline {
		banners[0] = banners[0].And(views.Dim, " · nearest deadline first")
	}
	// With no row to show, the pane has room to tell the problem in full.
	if s.list.Current() != nil {
		banners = append(banners, views.StaleBanner(fresh, now))
	}
	if viewer := m.inbox.Viewer(); !viewer.Known && m.who.problem != "" && !fresh.Stale() {
		banners = append(banners, views.Warn.Of("▲ Read-only until the runtime says who you are. ").And(views.Plain, m.who.problem))
	} else if m.who.Unsure() {
		banners = append(banners, views.Warn.Of("▲ The roster could not be read, so signoff cannot tell yet which are yours."))
	} else if why := viewer.WhyReadOnly(); viewer.Known && why != "" {
		banners = append(banners, views.Warn.Of(why))
	}
	return append(banners, views.FilterBanner(s.list), views.CutBanner(m.inbox, m.Limit, m.Limit < feed.MaxLimit))
}

func (s *inboxScreen) rows() views.Rows {
	return views.Rows{Choosable: true, ByDeadline: s.list.Sort() == inbox.NearestDeadline}
}

func (s *inboxScreen) panes(size views.Size) body {
	var empty []views.Text
	switch fresh := s.m.freshness(); {
	case s.list.Current() != nil:
	case fresh.Stale():
		again := "signoff tries again every " + s.m.Poll.String() + ". " + keymap.Key(keymap.Refresh) + " tries now."
		empty = []views.Text{views.StaleBanner(fresh, time.Now()), views.Dim.Of(again)}
	case len(s.list.All()) > 0:
		empty = noMatch()
	case s.m.inbox.Coverage() == inbox.Complete:
		empty = []views.Text{views.Good.Of("✓ All clear."), views.Dim.Of("New approvals appear here by themselves, within " + s.m.Poll.String() + ".")}
	}
	return s.browser.panes(size, s.rows(), empty)
}

func (s *inboxScreen) footer() (views.Text, []views.Hint) {
	if tally := s.m.inbox.Tally(); tally.Chosen > 0 && s.field() == nil {
		return views.ChosenBar(tally)
	}
	if s.list.Current() == nil {
		return nil, s.hints(keymap.Refresh, keymap.ShowHistory, keymap.Quit)
	}
	if s.onDetail {
		return nil, s.hints(keymap.Approve, keymap.Reject, keymap.Exact, keymap.Find, keymap.Open)
	}
	return nil, s.hints(keymap.Approve, keymap.Reject, keymap.Choose, keymap.Find, keymap.Open, keymap.SendOn, keymap.Withdraw, keymap.Filter, keymap.Quit)
}

package tui

import (
	"context"
	"fmt"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// historyScreen is what has closed, read a page at a time as the cursor nears the end.
type historyScreen struct {
	browser
	everyone bool
	// walk is nil until the viewer is known. A reply for another walk is dropped.
	walk               *feed.Search
	reading, done, gap bool
	problem            string
}

func newHistoryScreen(m *model) *historyScreen {
	return &historyScreen{browser: browser{m: m, list: inbox.NewList(inbox.LatestClosed)}}
}

func (s *historyScreen) scope() keymap.Scope { return s.scopeOr(keymap.History) }

func (s *historyScreen) reload() {
	viewer, filter := s.m.inbox.Viewer(), s.list.Filter()
	s.list = inbox.NewList(inbox.LatestClosed)
	s.list.Identify(viewer, s.m.inbox.Names())
	s.list.SetFilter(filter)
	if s.walk, s.reading, s.done, s.gap = nil, false, false, false; !viewer.Known {
		return
	}
	query := filter.Query()
	query.Statuses, query.Order, query.DecidedByMe = client.ClosedStatuses, client.NewestFirst, !s.everyone
	s.walk = s.m.feed.Search(query, viewer)
	s.more(1)
}

func (s *historyScreen) follow() {
	if s.walk == nil {
		s.reload()
	}
}

func (s *historyScreen) more(pages int) {
	walk := s.walk
	if walk == nil || s.reading || s.done {
		return
	}
	s.reading = true
	background(s.m, func(ctx context.Context) ([]*inbox.Entry, error) { return walk.More(ctx) }, func(entries []*inbox.Entry, err error) {
		if walk != s.walk {
			return
		}
		s.reading, s.done, s.gap, s.problem = false, walk.Done(), walk.Gap(), ""
		s.list.Identify(s.m.inbox.Viewer(), s.m.inbox.Names())
		if s.list.Add(entries...); err != nil {
			s.problem = client.Explain(err)
		} else if pages > 1 {
			s.more(pages - 1)
		}
	})
}

func (s *historyScreen) setFilter(filter inbox.Filter) {
	before := s.list.Filter()
	if s.list.SetFilter(filter); before.ProjectID != filter.ProjectID || before.Tier != filter.Tier {
		s.reload()
	}
}

func (s *historyScreen) act(action keymap.Action) bool {
	const nearEnd, pagesOnRequest = 10, 5
	if s.browser.act(action) {
		if _, moves := distance(action, 1); moves && !s.list.Filter().LocalOnly() && s.list.Cursor() >= len(s.list.Shown())-nearEnd {
			s.more(1)
		}
		return true
	}
	switch action {
	case keymap.Everyone:
		s.everyone = !s.everyone
		s.reload()
	case keymap.Filter:
		s.m.pickFilter(s.list.Filter(), false, s.setFilter)
	case keymap.ReadOn:
		s.more(pagesOnRequest)
	case keymap.Back:
		if !clearFilter(s.list.Filter(), s.setFilter) {
			s.m.showTab(keymap.ShowInbox)
		}
	default:
		return false
	}
	return true
}

func (s *historyScreen) banners() []views.Text {
	whose := "Your decisions"
	if s.everyone {
		whose = "Everyone's decisions"
	}
	headline, count := views.Strong.Of(whose), len(s.list.All())
	var banner views.Text
	switch {
	case s.problem != "":
		banner = views.Warn.Of("▲ The read failed, so this may be incomplete. ").And(views.Plain, s.problem)
	case s.gap:
		banner = views.Warn.Of("▲ This may be incomplete: the runtime stopped at approvals that you cannot read.")
	case s.done:
		headline = headline.And(views.Plain, fmt.Sprintf(": %d in all", count))
	case s.reading || s.walk == nil:
		headline = headline.And(views.Dim, ": reading…")
	default:
		headline = headline.And(views.Plain, fmt.Sprintf(": this covers the %d asked for last. ", count)).
			And(views.Accent, keymap.Key(keymap.ReadOn)).And(views.Dim, " reads on")
	}
	return []views.Text{headline, banner, views.FilterBanner(s.list)}
}

func (s *historyScreen) panes(size views.Size) body {
	var empty []views.Text
	switch {
	case s.walk == nil:
		empty = []views.Text{pending(s.m.who.problem, "")}
	case s.list.Filter() != inbox.Filter{} && !s.reading:
		empty = noMatch()
	case s.done && !s.gap && s.everyone:
		empty = []views.Text{views.Plain.Of("No approval has closed yet.")}
	case s.done && !s.gap:
		empty = []views.Text{views.Plain.Of("You have decided nothing yet.").And(views.Dim, " "+keymap.Key(keymap.Everyone)+" shows everyone's.")}
	}
	return s.browser.panes(size, views.Rows{}, empty)
}

func (s *historyScreen) footer() (views.Text, []views.Hint) {
	hints := s.hints(keymap.Everyone, keymap.Open, keymap.Find, keymap.Filter, keymap.OpenRun, keymap.SaveBundle)
	for i := range hints {
		if hints[i].Action == keymap.Everyone && s.everyone {
			hints[i].Label = "yours"
		}
	}
	return nil, hints
}

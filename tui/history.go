package tui

import (
	"fmt"
	"slices"

	"signoff/client"
	"signoff/internal/deployment"
	"signoff/internal/feed"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

const (
	// nearEnd is how close to the last row the cursor gets before the next page is read.
	nearEnd = 10
	// pagesOnRequest is how many pages the key for reading on reads.
	pagesOnRequest = 5
)

// historyScreen is what has closed, read a page at a time as the cursor nears the end.
type historyScreen struct {
	browser
	everyone bool
	walks    []*historyWalk
}

// historyWalk is how far one deployment's history has been read.
type historyWalk struct {
	on *deployment.Live
	// search is nil until the viewer is known.
	search             *feed.Search
	reading, done, gap bool
	problem            string
}

func newHistoryScreen(w *workspace) *historyScreen {
	s := &historyScreen{}
	s.browser = browser{rowList: rowList{workspace: w, list: inbox.NewList(inbox.LatestClosed)}, setFilter: s.filter}
	return s
}

func (s *historyScreen) scope() keymap.Scope { return s.scopeOr(keymap.History) }

func (s *historyScreen) reload() action {
	filter := s.list.Filter()
	s.list = inbox.NewList(inbox.LatestClosed)
	s.list.SetFilter(filter)
	s.walks = nil
	var reads sequence
	for _, d := range s.deployments {
		walk := &historyWalk{on: d}
		s.walks = append(s.walks, walk)
		reads = append(reads, s.begin(walk))
	}
	return reads
}

func (s *historyScreen) begin(walk *historyWalk) action {
	source := walk.on.Source
	if !source.Viewer.Known {
		return nil
	}
	filter, passes := source.Narrow(s.list.Filter())
	walk.done = !passes
	query := filter.Query()
	query.Statuses = client.ClosedStatuses
	query.Order = client.NewestFirst
	query.DecidedByMe = !s.everyone
	walk.search = walk.on.Feed.Search(query, source.Viewer).For(filter)
	return s.readPages(walk, 1)
}

// follow starts a deployment's walk once its viewer is known.
func (s *historyScreen) follow(event deployment.Event) action {
	if event.Renamed {
		s.list.Refilter()
	}
	for _, walk := range s.walks {
		if walk.on == event.From && walk.search == nil {
			return s.begin(walk)
		}
	}
	return nil
}

func (s *historyScreen) readMore(pages int) action {
	var reads sequence
	for _, walk := range s.walks {
		reads = append(reads, s.readPages(walk, pages))
	}
	return reads
}

func (s *historyScreen) readPages(walk *historyWalk, pages int) action {
	if walk.search == nil || walk.reading || walk.done || pages == 0 {
		return nil
	}
	walk.reading = true
	return fetch(walk.search.More, func(entries []*inbox.Entry, err error) action {
		if !slices.Contains(s.walks, walk) {
			return nil
		}
		*walk = historyWalk{on: walk.on, search: walk.search, done: walk.search.Done(), gap: walk.search.Gap()}
		s.list.Add(walk.on.Source, entries...)
		if err != nil {
			walk.problem = client.Explain(err)
			return nil
		}
		return s.readPages(walk, pages-1)
	})
}

func (s *historyScreen) filter(filter inbox.Filter) action {
	before := s.list.Filter()
	s.list.SetFilter(filter)
	unsearched := slices.ContainsFunc(s.sources(), func(source *inbox.Source) bool {
		return inbox.Unsearched(s.list.Entries(source), filter) > 0
	})
	if unsearched || filter.AsksOtherThan(before) {
		return s.reload()
	}
	return nil
}

func (s *historyScreen) press(pressed keymap.Action) action {
	answer := s.browse(pressed)
	_, moved := distance(pressed, 1)
	if moved && !s.list.Filter().LocalOnly() && s.list.Cursor() >= len(s.list.Shown())-nearEnd {
		return s.readMore(1)
	}
	if !passedOn(answer) {
		return answer
	}
	switch pressed {
	case keymap.Everyone:
		s.everyone = !s.everyone
		return s.reload()
	case keymap.Filter:
		return openScreen{newFilterPicker(s.workspace, s.list.Filter(), false, s.filter)}
	case keymap.ReadOn:
		return s.readMore(pagesOnRequest)
	case keymap.Back:
		if s.list.Filter() == (inbox.Filter{}) {
			return showTab{keymap.ShowInbox}
		}
		return s.filter(clearedFilter(s.list.Filter()))
	default:
		return passOn{}
	}
}

// whole reports whether every deployment's history has been read to its end.
func (s *historyScreen) whole() bool {
	return len(s.unopened) == 0 && !slices.ContainsFunc(s.walks, func(w *historyWalk) bool { return !w.done || w.gap })
}

func (s *historyScreen) reading() bool {
	return slices.ContainsFunc(s.walks, func(w *historyWalk) bool {
		return w.reading || w.search == nil && w.on.Directory().Problem == ""
	})
}

func (s *historyScreen) banners() []views.Text {
	headline := views.Strong.Of("Your decisions")
	if s.everyone {
		headline = views.Strong.Of("Everyone's decisions")
	}
	count := len(s.list.All())
	switch {
	case s.whole():
		headline = headline.And(views.Plain, fmt.Sprintf(": %d in all", count))
	case s.reading():
		headline = headline.And(views.Dim, ": reading…")
	case slices.ContainsFunc(s.walks, func(w *historyWalk) bool { return !w.done && w.search != nil }):
		headline = headline.And(views.Plain, fmt.Sprintf(": the latest %d. ", count)).
			And(views.Dim, "Press ").And(views.Accent, keymap.Key(keymap.ReadOn)).And(views.Dim, " for more.")
	}
	banners := []views.Text{headline}
	for _, why := range s.unopened {
		banners = append(banners, problemOr(why, ""))
	}
	for _, walk := range s.walks {
		banners = append(banners, s.about(walk.on.Source, walk.trouble()))
	}
	return append(banners, views.FilterBanner(s.list, s.sources()))
}

func (w *historyWalk) trouble() views.Text {
	problem := w.problem
	if w.search == nil {
		problem = w.on.Directory().Problem
	}
	switch {
	case problem != "":
		return views.Warn.Of("▲ The read failed, so this may be incomplete. ").And(views.Plain, problem)
	case w.gap:
		return views.Warn.Of("▲ This may be incomplete: the runtime stopped at approvals that you cannot read.")
	}
	return nil
}

func (s *historyScreen) draw(size views.Size) body { return s.drawList(size, views.Rows{}, s.whyEmpty) }

func (s *historyScreen) whyEmpty() []views.Text {
	switch {
	case s.list.Filter() != inbox.Filter{} && !s.reading():
		return noMatch()
	case !s.whole():
		return nil
	case s.everyone:
		return []views.Text{views.Plain.Of("No approval has closed yet.")}
	}
	hint := " " + keymap.Key(keymap.Everyone) + " shows everyone's."
	return []views.Text{views.Plain.Of("You have decided nothing yet.").And(views.Dim, hint)}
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

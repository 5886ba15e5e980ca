package tui

import (
	"fmt"

	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

const (
	// nearEnd is how close to the last row the cursor gets before the next page is read.
	nearEnd = 10
	// pagesOnRequest is how many pages the key for reading on reads.
	pagesOnRequest = 5
)

// historyScreen is what has closed. It asks for more as the cursor nears the end.
type historyScreen struct {
	browser
	history *deployment.History
}

var (
	_ reloader = (*historyScreen)(nil)
	_ follower = (*historyScreen)(nil)
)

func newHistoryScreen(empty browser) *historyScreen {
	s := &historyScreen{browser: empty}
	s.list = inbox.NewList(query.LatestClosed)
	s.setFilter = s.filter
	s.history = deployment.NewHistory(s.deployments.live, s.list, s.add)
	return s
}

func (s *historyScreen) scope() keymap.Scope { return s.scopeOr(keymap.History) }

func (s *historyScreen) reload() action {
	s.history.Reload()
	return nil
}

func (s *historyScreen) follow(event deployment.Event) action {
	s.history.Follow(event)
	return nil
}

func (s *historyScreen) filter(filter query.Filter) action {
	s.history.SetFilter(filter)
	return nil
}

// add leaves a cursor that is on the latest decision on the latest, so that none comes in above the view.
func (s *historyScreen) add(source *inbox.Source, entries []*approval.Entry) {
	onLatest := s.list.Cursor() == 0 && !s.onDetail
	s.list.Add(source, entries...)
	if onLatest {
		s.list.Move(-s.list.Cursor())
	}
}

func (s *historyScreen) press(pressed keymap.Action) action {
	answer := s.browse(pressed)
	_, moved := distance(pressed, 1)
	moved = moved || pressed == keymap.NextApproval
	if moved && !s.list.Filter().LocalOnly() && s.list.Cursor() >= len(s.list.Shown())-nearEnd {
		s.history.ReadMore(1)
	}
	if !passedOn(answer) {
		return answer
	}
	switch pressed {
	case keymap.Everyone:
		if s.history.ToggleEveryone() {
			return nil
		}
		return say(views.Dim, "The search says whose decisions these are. "+keymap.Key(keymap.Back)+" clears it.")
	case keymap.Filter:
		return openFilters{keymap.History, s.list.Filter(), s.filter}
	case keymap.ReadOn:
		s.history.ReadMore(pagesOnRequest)
		return nil
	case keymap.Back:
		if s.list.Filter() == (query.Filter{}) {
			return showTab{keymap.ShowInbox}
		}
		return s.filter(clearedFilter(s.list.Filter()))
	default:
		return passOn{}
	}
}

func (s *historyScreen) whole() bool { return len(s.deployments.unopened) == 0 && s.history.Whole() }

func (s *historyScreen) headline() views.Text {
	headline := views.Strong.Of("Your decisions")
	if s.history.Everyone() {
		headline = views.Strong.Of("Everyone's decisions")
	}
	count := len(s.list.Shown())
	switch {
	case s.whole():
		return headline.And(views.Plain, fmt.Sprintf(": %d in all", count))
	case s.history.Reading():
		return headline.And(views.Dim, ": reading…")
	}
	return headline.And(views.Plain, fmt.Sprintf(": %d found", count))
}

func (s *historyScreen) banners() []views.Text {
	banners := append([]views.Text{s.headline()}, lists.Map(s.deployments.unopened, views.Problem)...)
	for _, walk := range s.history.Walks {
		source := walk.On.Source
		var own, unreviewed views.Text
		if walk.OwnProblem() != "" {
			own = views.Warn.Of("▲ Some of your latest decisions could not be read. ").And(views.Plain, walk.OwnProblem())
		}
		if note := query.UnreviewedNote(s.list.Entries(source), s.list.Filter()); note != "" {
			unreviewed = views.Warn.Of("▲ " + note)
		}
		for _, text := range []views.Text{incomplete(walk), own, s.reach(walk), unreviewed} {
			banners = append(banners, s.deployments.about(source, text))
		}
	}
	sources := s.deployments.sources()
	return append(banners, views.FilterBanner(s.list, sources), views.SearchMistake(s.list, sources))
}

// incomplete says why a walk may have missed some.
func incomplete(walk *deployment.Walk) views.Text {
	switch {
	case walk.Problem() != "":
		return views.Warn.Of("▲ The read failed, so this may be incomplete. ").And(views.Plain, walk.Problem())
	case walk.Gap:
		return views.Warn.Of("▲ This may be incomplete: the runtime stopped at approvals that you cannot read.")
	}
	return nil
}

// reach says how far back a walk has looked, unless that is all the way.
func (s *historyScreen) reach(walk *deployment.Walk) views.Text {
	if walk.Done || walk.Pages == 0 {
		return nil
	}
	looked := "Not all has been read."
	if !walk.Reached.IsZero() {
		looked = "Looked back to those asked on " + walk.Reached.Local().Format("2006-01-02 at 15:04") + "."
	}
	text := views.Dim.Of(looked)
	switch {
	case walk.Reading:
		return text
	case s.history.MayLack(walk):
		text = views.Warn.Of("▲ More may have closed in that time. ").And(views.Plain, looked)
	}
	return text.And(views.Plain, " ").And(views.Accent, keymap.Key(keymap.ReadOn)).And(views.Dim, " looks further.")
}

func (s *historyScreen) draw(size views.Size) body { return s.drawList(size, s.whyEmpty) }

func (s *historyScreen) whyEmpty() []views.Text {
	filtered := s.list.Filter() != query.Filter{}
	everyonesHint := " " + keymap.Key(keymap.Everyone) + " shows everyone's."
	switch {
	case s.history.Reading():
		return nil
	case filtered && !s.whole():
		return []views.Text{views.Plain.Of("Nothing that has been read passes the filter.")}
	case filtered:
		return noMatch()
	case !s.whole():
		return nil
	case s.history.Everyone():
		return []views.Text{views.Plain.Of("No approval has closed yet.")}
	}
	return []views.Text{views.Plain.Of("You have decided nothing yet.").And(views.Dim, everyonesHint)}
}

func (s *historyScreen) footer() (views.Text, []views.Hint) {
	hints := s.hints(keymap.Everyone, keymap.Open, keymap.Find, keymap.Filter, keymap.OpenRun, keymap.SaveBundle)
	for i := range hints {
		if hints[i].Action == keymap.Everyone && s.history.Everyone() {
			hints[i].Label = "yours"
		}
	}
	return nil, hints
}

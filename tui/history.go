package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/journal"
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

// historyScreen is what has closed, read a page at a time as the cursor nears the end or as a filter needs it.
type historyScreen struct {
	browser
	// everyone is what the key has chosen. A search's terms can overrule it.
	everyone bool
	walks    []*historyWalk
	own      map[*deployment.Live]*ownDecisions
	// askedForPeople marks the deployments whose directory has been asked for, to find someone by their email.
	askedForPeople map[*deployment.Live]bool
}

// historyScope is the part of a search that the runtimes are asked.
type historyScope struct {
	everyone bool
	outcome  client.Status
}

type (
	// historyPageMsg is a page of a walk, after which so many more were asked for.
	historyPageMsg struct {
		walk    *historyWalk
		more    int
		entries []*approval.Entry
		err     error
	}
	// ownDecisionsMsg is those of the asked approvals that could be read.
	ownDecisionsMsg struct {
		on      *deployment.Live
		asked   []string
		entries []*approval.Entry
		err     error
	}
	// decidersMsg is a deployment's people, read to find a decider among them.
	decidersMsg struct {
		on     *deployment.Live
		people []client.Person
	}
)

func newHistoryScreen(empty browser) *historyScreen {
	s := &historyScreen{own: map[*deployment.Live]*ownDecisions{}, askedForPeople: map[*deployment.Live]bool{}}
	s.browser = empty
	s.list = inbox.NewList(query.LatestClosed)
	s.setFilter = s.filter
	for _, d := range s.deployments.live {
		s.own[d] = &ownDecisions{read: map[string]*approval.Entry{}}
	}
	return s
}

func (s *historyScreen) scope() keymap.Scope { return s.scopeOr(keymap.History) }

// terms is zero for a search with a mistake, which a banner explains and which no more reading would answer.
func (s *historyScreen) terms(now time.Time) query.HistoryTerms {
	terms, err := s.list.Filter().HistoryTerms(now)
	if err != nil {
		return query.HistoryTerms{}
	}
	return terms
}

func (s *historyScreen) asks() historyScope {
	// A time that is half typed changes nothing that the runtimes are asked.
	terms, _ := s.list.Filter().HistoryTerms(time.Now())
	beyondYours := len(terms.Deciders) > 0 || terms.Outcome == client.Expired
	return historyScope{everyone: !terms.Yours && (s.everyone || beyondYours), outcome: terms.Outcome}
}

func (s *historyScreen) reload() action {
	filter := s.list.Filter()
	s.list = inbox.NewList(query.LatestClosed)
	s.list.SetFilter(filter)
	s.walks = nil
	var reads sequence
	for _, d := range s.deployments.live {
		d.ReadClock()
		s.own[d].refresh()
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
	asks := s.asks()
	apiQuery := filter.Query()
	apiQuery.Statuses = client.ClosedStatuses
	if asks.outcome != "" {
		apiQuery.Statuses = []client.Status{asks.outcome}
	}
	apiQuery.Order = client.NewestFirst
	apiQuery.DecidedByMe = !asks.everyone
	walk.search = walk.on.Feed.Search(apiQuery, source.Viewer).For(filter)
	return s.readPages(walk, 1)
}

// follow starts a deployment's walk once its viewer is known, and takes in the viewer's decisions as they land.
func (s *historyScreen) follow(event deployment.Event) action {
	if event.Renamed {
		s.list.Refilter()
	}
	for _, walk := range s.walks {
		switch {
		case walk.on != event.From:
		case walk.search == nil:
			return s.begin(walk)
		case event.Tracked && !slices.ContainsFunc(walk.on.Batches(), (*journal.Batch).OnItsWay):
			return s.addOwnDecisions(walk.on)
		}
	}
	return nil
}

// readMore reads so many pages of each deployment, and then as many as the filter needs.
func (s *historyScreen) readMore(pages int) action {
	var reads sequence
	for _, walk := range s.walks {
		reads = append(reads, s.readPages(walk, pages))
	}
	return reads
}

func (s *historyScreen) readPages(walk *historyWalk, pages int) action {
	if walk.search == nil || walk.reading {
		return nil
	}
	terms := s.terms(walk.on.Source.AsOf)
	if walk.done || pages <= 0 && !walk.wantsMore(terms, len(s.list.Shown())) {
		return sequence{s.addOwnDecisions(walk.on), s.findPeople(walk.on, terms)}
	}
	walk.reading = true
	search := walk.search
	return command(func() tea.Msg {
		entries, err := search.More(walk.on.Context())
		return historyPageMsg{walk, pages - 1, entries, err}
	})
}

func (s *historyScreen) update(msg tea.Msg) action {
	switch msg := msg.(type) {
	case historyPageMsg:
		if !slices.Contains(s.walks, msg.walk) {
			return nil
		}
		msg.walk.note(msg.entries, msg.err)
		s.add(msg.walk.on.Source, msg.entries)
		if msg.err == nil {
			return s.readPages(msg.walk, msg.more)
		}
	case ownDecisionsMsg:
		if own := s.own[msg.on]; own != nil {
			own.note(msg.asked, msg.entries, msg.err)
			return s.addOwnDecisions(msg.on)
		}
	case decidersMsg:
		msg.on.KnowPeople(msg.people)
	}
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

// addOwnDecisions adds the viewer's latest decisions that the pages did not bring.
func (s *historyScreen) addOwnDecisions(d *deployment.Live) action {
	own, source := s.own[d], d.Source
	filter, passes := source.Narrow(s.list.Filter())
	if !passes || own.reading {
		return nil
	}
	known, unread := own.lacking(d, s.list)
	if len(known) > 0 {
		s.add(source, known)
	}
	if len(unread) == 0 || own.problem != "" {
		return nil
	}
	own.reading = true
	viewer := source.Viewer
	return command(func() tea.Msg {
		entries, err := d.Feed.Decided(d.Context(), unread, viewer, filter)
		return ownDecisionsMsg{d, unread, entries, err}
	})
}

// findPeople reads the directory for a tenant admin, once, if a name is not on the roster: it may be an email.
func (s *historyScreen) findPeople(d *deployment.Live, terms query.HistoryTerms) action {
	unknown := slices.ContainsFunc(terms.Deciders, func(name string) bool {
		matches, _ := d.Source.Names.FindPeople(name)
		return len(matches) == 0 && !query.MeansViewer(name)
	})
	if !unknown || !d.Source.Viewer.TenantAdmin || s.askedForPeople[d] {
		return nil
	}
	s.askedForPeople[d] = true
	return command(func() tea.Msg {
		people, err := d.API.People(d.Context())
		if err != nil {
			// Without the directory, the banner still says that nobody on the roster has the name.
			return nil
		}
		return decidersMsg{d, people.Items}
	})
}

func (s *historyScreen) filter(filter query.Filter) action {
	before, asked := s.list.Filter(), s.asks()
	s.list.SetFilter(filter)
	unsearched := slices.ContainsFunc(s.deployments.sources(), func(source *inbox.Source) bool {
		return query.Unsearched(s.list.Entries(source), filter) > 0
	})
	if unsearched || filter.AsksOtherThan(before) || s.asks() != asked {
		return s.reload()
	}
	return s.readMore(0)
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
		return s.toggleEveryone()
	case keymap.Filter:
		return openFilters{keymap.History, s.list.Filter(), s.filter}
	case keymap.ReadOn:
		return s.readMore(pagesOnRequest)
	case keymap.Back:
		if s.list.Filter() == (query.Filter{}) {
			return showTab{keymap.ShowInbox}
		}
		return s.filter(clearedFilter(s.list.Filter()))
	default:
		return passOn{}
	}
}

func (s *historyScreen) toggleEveryone() action {
	before := s.asks()
	s.everyone = !s.everyone
	if s.asks() == before {
		s.everyone = !s.everyone
		return say(views.Dim, "The search says whose decisions these are. "+keymap.Key(keymap.Back)+" clears it.")
	}
	return s.reload()
}

// whole reports whether every deployment's history has been read to its end.
func (s *historyScreen) whole() bool {
	return len(s.deployments.unopened) == 0 && !slices.ContainsFunc(s.walks, func(w *historyWalk) bool { return !w.done || w.gap })
}

func (s *historyScreen) reading() bool {
	return slices.ContainsFunc(s.walks, func(w *historyWalk) bool {
		return w.reading || s.own[w.on].reading || w.search == nil && w.on.Directory().Problem == ""
	})
}

func (s *historyScreen) headline() views.Text {
	headline := views.Strong.Of("Your decisions")
	if s.asks().everyone {
		headline = views.Strong.Of("Everyone's decisions")
	}
	count := len(s.list.Shown())
	switch {
	case s.whole():
		return headline.And(views.Plain, fmt.Sprintf(": %d in all", count))
	case s.reading():
		return headline.And(views.Dim, ": reading…")
	}
	return headline.And(views.Plain, fmt.Sprintf(": %d found", count))
}

func (s *historyScreen) banners() []views.Text {
	banners := []views.Text{s.headline()}
	for _, why := range s.deployments.unopened {
		banners = append(banners, views.Problem(why))
	}
	for _, walk := range s.walks {
		source := walk.on.Source
		reach := walk.reach(s.terms(source.AsOf).Period.Since)
		var unreviewed views.Text
		if note := query.UnreviewedNote(s.list.Entries(source), s.list.Filter()); note != "" {
			unreviewed = views.Warn.Of("▲ " + note)
		}
		for _, text := range []views.Text{walk.trouble(), s.own[walk.on].trouble(), reach, unreviewed} {
			banners = append(banners, s.deployments.about(source, text))
		}
	}
	return append(banners, views.FilterBanner(s.list, s.deployments.sources()), views.SearchMistake(s.list, s.deployments.sources()))
}

func (s *historyScreen) draw(size views.Size) body { return s.drawList(size, views.Rows{}, s.whyEmpty) }

func (s *historyScreen) whyEmpty() []views.Text {
	filtered := s.list.Filter() != query.Filter{}
	everyonesHint := " " + keymap.Key(keymap.Everyone) + " shows everyone's."
	switch {
	case s.reading():
		return nil
	case filtered && !s.whole():
		return []views.Text{views.Plain.Of("Nothing that has been read passes the filter.")}
	case filtered:
		return noMatch()
	case !s.whole():
		return nil
	case s.everyone:
		return []views.Text{views.Plain.Of("No approval has closed yet.")}
	}
	return []views.Text{views.Plain.Of("You have decided nothing yet.").And(views.Dim, everyonesHint)}
}

func (s *historyScreen) footer() (views.Text, []views.Hint) {
	hints := s.hints(keymap.Everyone, keymap.Open, keymap.Find, keymap.Filter, keymap.OpenRun, keymap.SaveBundle)
	for i := range hints {
		if hints[i].Action == keymap.Everyone && s.asks().everyone {
			hints[i].Label = "yours"
		}
	}
	return nil, hints
}

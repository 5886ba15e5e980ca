package tui

import (
	"slices"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/deployment"
	"signoff/internal/inbox"
	"signoff/internal/query"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// inboxScreen is what waits.
type inboxScreen struct {
	browser
	inbox    *inbox.Inbox
	overview *overview
}

func newInboxScreen(empty browser, in *inbox.Inbox, overview *overview) *inboxScreen {
	s := &inboxScreen{browser: empty, inbox: in, overview: overview}
	s.list = &in.List
	s.choosable = true
	s.setFilter = s.filter
	return s
}

func (s *inboxScreen) scope() keymap.Scope { return s.scopeOr(keymap.Inbox) }

// reveal puts the cursor on an approval, with its detail in view.
func (s *inboxScreen) reveal(key inbox.Key) {
	s.inbox.Select(key)
	_, _, wide := s.display.size.Split()
	s.onDetail = !wide
}

func (s *inboxScreen) press(pressed keymap.Action) action {
	answer := s.browse(pressed)
	if !passedOn(answer) {
		return answer
	}
	if verdict, decides := verdictOf(pressed); decides {
		return s.decide(verdict)
	}
	switch pressed {
	case keymap.Always:
		if s.list.Current() == nil {
			return say(views.Dim, "No approval is shown to decide.")
		}
		return openAlwaysStep{s.list.Current()}
	case keymap.Choose:
		obstacle := s.inbox.Toggle()
		if obstacle.Blocks() {
			return say(views.Warn, obstacle.String())
		}
	case keymap.ChooseAll:
		s.inbox.ToggleAll(func(*inbox.Row) bool { return true })
	case keymap.ChooseAlike:
		current := s.inbox.Current()
		s.inbox.ToggleAll(func(row *inbox.Row) bool { return row.Source == current.Source && row.Alike(current.Entry) })
	case keymap.Filter:
		return openFilters{keymap.Inbox, s.inbox.Filter(), s.filter}
	case keymap.Sort:
		s.toggleSort()
	case keymap.ReadOn:
		return s.readOn()
	case keymap.Back:
		return s.back()
	default:
		return passOn{}
	}
	return nil
}

// back clears one thing at a time: the chosen, then the search. The notices and the other filters come last.
func (s *inboxScreen) back() action {
	// This lets go of a row that has left.
	s.inbox.Move(0)
	switch {
	case s.inbox.Tally().Chosen > 0:
		s.inbox.ClearChosen()
		return nil
	case s.inbox.Filter().Search != "":
		return s.setSearch("")
	default:
		return passOn{}
	}
}

// filter narrows the inbox, and asks each runtime for what may pass and has not been read.
func (s *inboxScreen) filter(filter query.Filter) action {
	before := s.inbox.Filter()
	s.inbox.SetFilter(filter)
	for _, d := range s.deployments.live {
		d.Refiltered(before)
	}
	return nil
}

// toggleSort goes to the top, since whoever sorts wants the one that now comes first.
func (s *inboxScreen) toggleSort() {
	if s.list.Sort() == query.NearestDeadline {
		s.list.SetSort(query.LongestWaiting)
	} else {
		s.list.SetSort(query.NearestDeadline)
	}
	s.list.Move(-s.list.Cursor())
}

// readOn raises the limit of each list that is cut.
func (s *inboxScreen) readOn() action {
	cut := func(d *deployment.Live) bool { return d.Source.Coverage() == query.OverLimit }
	if !slices.ContainsFunc(s.deployments.live, cut) {
		return say(views.Dim, "There is no more to read.")
	}
	if !slices.ContainsFunc(s.deployments.live, (*deployment.Live).CanReadOn) {
		return say(views.Warn, "signoff lists no more than this. Filter by project or tier to reach the rest.")
	}
	for _, d := range s.deployments.live {
		if d.CanReadOn() {
			d.ReadOn()
		}
	}
	return nil
}

// decide opens the step for the chosen or for the current row, and asks which where both could be meant.
func (s *inboxScreen) decide(verdict client.Verdict) action {
	current := s.list.Current()
	if current == nil {
		return say(views.Dim, "No approval is shown to decide.")
	}
	thisOne := func() action { return openSingleStep{current, verdict} }
	if !approval.Batchable(verdict) || s.inbox.Tally().Chosen == 0 {
		return thisOne()
	}
	selection := selectTargets(s.inbox, s.deployments, verdict, (*inbox.Row).Marked)
	theChosen := func() action { return openStep{selection: selection, verdict: verdict} }
	switch {
	case current.Marked() && len(selection.Rows) == 0:
		return thisOne()
	case current.Marked() && !current.Attempt.Unsettled():
		return theChosen()
	}
	return openScreen{newWhichPrompt(s.display.theme, verdict,
		choice{views.Option{Label: "The chosen", Detail: wording.Count(len(selection.Rows), "approval")}, theChosen},
		choice{views.Option{Label: "This one", Detail: views.Summary(current.Entry, s.display.size.Width)}, thisOne})}
}

func (s *inboxScreen) banners() []views.Text {
	headline := s.overview.headline()
	if s.list.Sort() != query.NearestDeadline && s.inbox.Tally().NearDeadline(time.Now()) > 0 {
		// The list may be too long to show which these are.
		headline = slices.Concat(headline, views.InlineHints(s.scope(), keymap.Sort))
	}
	return slices.Concat([]views.Text{headline}, s.overview.troubles(), s.overview.limits())
}

func (s *inboxScreen) draw(size views.Size) body {
	return s.drawList(size, s.overview.whyEmpty)
}

func (s *inboxScreen) footer() (views.Text, []views.Hint) {
	tally := s.inbox.Tally()
	switch {
	case tally.Chosen > 0:
		return views.ChosenBar(tally)
	case s.list.Current() == nil:
		return nil, s.hints(keymap.Refresh, keymap.ShowHistory, keymap.Quit)
	case s.onDetail:
		return nil, withAlwaysHint(s.inView(),
			s.hints(keymap.Approve, keymap.Reject, keymap.Exact, keymap.Find, keymap.Open))
	}
	current := s.list.Current()
	hints := s.hints(offered(current.Source, keymap.Approve, keymap.Reject, keymap.Choose, keymap.ChooseAlike,
		keymap.Find, keymap.Open, keymap.Filter, keymap.SendOn, keymap.Withdraw)...)
	return nil, slices.Concat(withAlwaysHint(s.inView(), hints), takeHints(current), views.Hints(keymap.Quit))
}

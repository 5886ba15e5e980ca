package tui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"signoff/internal/inbox"
	"signoff/internal/query"
	"signoff/keymap"
	"signoff/views"
)

// agentsScreen lists the agents, above the detail of the one under the cursor.
type agentsScreen struct {
	display     *display
	deployments *deploymentSet
	inbox       *inbox.Inbox
	overview    *overview

	agents []*inbox.Agent
	// current keeps the cursor on its agent when the order changes.
	current inbox.AgentKey
	cursor  int
	window  window
	reader  reader
	// onDetail gives the detail the keys, and the whole screen.
	onDetail bool
}

func (s *agentsScreen) scope() keymap.Scope { return keymap.Agents }

func (s *agentsScreen) press(pressed keymap.Action) action {
	by, moves := distance(pressed, s.window.height)
	switch {
	case pressed == keymap.Back && !s.onDetail:
		return showTab{keymap.ShowInbox}
	case len(s.agents) == 0:
		return passOn{}
	case pressed == keymap.Back || pressed == keymap.Open:
		s.onDetail = !s.onDetail
	case moves && (s.onDetail || scrolls(pressed)):
		return s.reader.press(pressed)
	case moves:
		s.current = s.agents[within(s.cursor+by, len(s.agents))].Key()
	case pressed == keymap.Narrow:
		return narrowInbox{s.agents[s.cursor].Search()}
	case pressed == keymap.GoToPane:
		return goToPane(s.agents[s.cursor].Pane)
	default:
		return passOn{}
	}
	return nil
}

func (s *agentsScreen) banners() []views.Text {
	banners := []views.Text{s.overview.headline()}
	for _, d := range s.deployments.live {
		problem := sessionsProblem(d)
		switch fresh := d.Freshness(); {
		case problem != nil:
		case fresh.Stale():
			problem = views.StaleBanner(fresh, time.Now())
		case d.Source.Sessions.Cut || !fresh.ReadAt.IsZero() && d.Source.Coverage() != query.Complete:
			problem = views.Problem("There may be more agents than are listed.")
		}
		banners = append(banners, s.deployments.about(d.Source, problem))
	}
	return banners
}

func (s *agentsScreen) whyEmpty() []views.Text {
	reports := false
	for _, d := range s.deployments.live {
		viewer, problem := d.Source.Viewer, cmp.Or(d.Source.SessionsProblem, d.Freshness().Problem)
		if !viewer.Known || viewer.TellsSessions && d.Source.Sessions.Revision == "" || d.Freshness().ReadAt.IsZero() {
			return []views.Text{problemOr(cmp.Or(problem, viewer.WhyReadOnly()), "Reading…")}
		}
		reports = reports || viewer.TellsSessions
	}
	if !reports {
		return []views.Text{views.Plain.Of("No run has an open approval.")}
	}
	return []views.Text{
		views.Plain.Of("No agent is known to be at work."),
		views.Dim.Of("A coding agent appears here once `signoff hook install` has set it up."),
	}
}

// sizes gives the list what it needs, up to three fifths of the height.
func (s *agentsScreen) sizes(size views.Size) (list, detail views.Size) {
	const border = 2
	list, detail = size, size
	rows := min(len(s.agents), max((size.Height*3/5-border)/views.AgentLines, 1))
	list.Height = rows*views.AgentLines + border
	if !s.onDetail {
		detail.Height -= list.Height
	}
	return list, detail
}

func (s *agentsScreen) fit(size views.Size) {
	s.agents = s.inbox.Agents(s.deployments.sources())
	if len(s.agents) == 0 {
		s.onDetail = false
		return
	}
	if at := slices.IndexFunc(s.agents, func(a *inbox.Agent) bool { return a.Key() == s.current }); at >= 0 {
		s.cursor = at
	}
	s.cursor = within(s.cursor, len(s.agents))
	agent := s.agents[s.cursor]
	s.current = agent.Key()
	list, detail := s.sizes(size)
	s.window.follow(s.cursor, len(s.agents), list.Inner().Height/views.AgentLines)
	shown := document{name: fmt.Sprint(s.current), layout: func() views.Layout { return views.AgentDetail(agent) }}
	shown.version.draft = fmt.Sprint(agent.Session, agent.Requests)
	s.reader.fit(shown, detail)
}

func (s *agentsScreen) draw(size views.Size) body {
	theme := s.display.theme
	if len(s.agents) == 0 {
		return onePane(messagePane(theme, size, s.whyEmpty()...))
	}
	list, detail := s.sizes(size)
	drawn := s.reader.draw(detail, 0, s.onDetail)
	if !s.onDetail {
		shown, cursor := s.agents[s.window.from:s.window.to], s.cursor-s.window.from
		lines := theme.Agents(shown, cursor, s.deployments.several(), time.Now(), list.Inner().Width+1)
		drawn.columns[0] = slices.Insert(drawn.columns[0], 0, listPane(list, s.cursor, len(s.agents), lines))
	}
	return drawn
}

func (s *agentsScreen) footer() (views.Text, []views.Hint) {
	switch {
	case len(s.agents) == 0:
		return nil, views.Hints(keymap.Back)
	case s.onDetail:
		return nil, views.Hints(keymap.Back, keymap.Narrow, keymap.GoToPane)
	}
	return nil, views.Hints(keymap.Narrow, keymap.GoToPane, keymap.Open, keymap.Back)
}

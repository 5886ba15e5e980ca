package tui

import (
	"net/http"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/keymap"
	"signoff/views"
)

// runScreen is a run in full.
type runScreen struct {
	documentPage
	openRun
	deployments *deploymentSet
	run         *client.Run
	problem     string
	reads       int
}

// runMsg is a screen's run, read afresh.
type runMsg struct {
	screen *runScreen
	run    *client.Run
	err    error
}

func openRunScreen(display *display, deployments *deploymentSet, asked openRun) action {
	if asked.id == "" {
		return say(views.Dim, "No run is linked to it.")
	}
	return openScreen{&runScreen{documentPage: newDocumentPage(display), openRun: asked, deployments: deployments}}
}

func (s *runScreen) reload() action {
	on, id := s.deployments.of(s.from.source), s.id
	return command(func() tea.Msg {
		run, err := on.API.Run(on.Context(), id)
		return runMsg{s, run, err}
	})
}

func (s *runScreen) update(msg tea.Msg) action { //nolint:unparam // updater asks for an action
	read, isRun := msg.(runMsg)
	if !isRun || read.screen != s {
		return nil
	}
	s.run = read.run
	s.reads++
	switch {
	case read.err == nil:
		s.problem = ""
	case client.AsError(read.err).Status == http.StatusForbidden:
		s.problem = "This run is not yours to read. Ask for a role in its project."
	default:
		s.problem = client.Explain(read.err)
	}
	return nil
}

func (s *runScreen) press(pressed keymap.Action) action {
	if pressed == keymap.OpenRun && s.run != nil {
		return openRun{shownApproval{source: s.from.source}, s.run.ParentRunID}
	}
	return s.reader.press(pressed)
}

func (s *runScreen) banners() []views.Text {
	return []views.Text{s.deployments.about(s.from.source, views.Strong.Of("Run").And(views.Dim, " "+s.id))}
}

func (s *runScreen) fit(size views.Size) {
	if s.run != nil {
		layout := func() views.Layout { return views.RunPage(viewpoint(s.from.source), s.run, s.from.entry) }
		s.reader.fit(document{s.id, version{revision: s.reads}, layout}, size)
	}
}

func (s *runScreen) draw(size views.Size) body {
	if s.run == nil {
		return onePane(messagePane(s.reader.display.theme, size, problemOr(s.problem, "Reading the run…")))
	}
	return s.reader.draw(size, 0, true)
}

func (s *runScreen) footer() (views.Text, []views.Hint) {
	return nil, views.Hints(keymap.Back, keymap.Refresh)
}

package tui

import (
	"signoff/keymap"
	"signoff/views"
)

// sourcesScreen shows the messages and records behind what the detail says of a call.
type sourcesScreen struct {
	documentPage
	deployments *deploymentSet
	details     *details
	shown       shownApproval
}

func openSources(display *display, deployments *deploymentSet, details *details, shown shownApproval) action {
	if !shown.entry.IsCall() || shown.entry.ConversationID == "" {
		return say(views.Dim, "Only a tool call with a conversation has sources.")
	}
	return openScreen{&sourcesScreen{newDocumentPage(display), deployments, details, shown}}
}

func (s *sourcesScreen) inView() shownApproval { return s.shown }

func (s *sourcesScreen) press(pressed keymap.Action) action {
	if pressed == keymap.ShowSources {
		return closeScreen{s}
	}
	return s.reader.press(pressed)
}

func (s *sourcesScreen) banners() []views.Text {
	title := views.Strong.Of("Sources").And(views.Dim, " "+s.shown.entry.Phrase())
	return []views.Text{s.deployments.about(s.shown.source, title)}
}

func (s *sourcesScreen) fit(size views.Size) {
	described := s.details.describe(s.shown, nil)
	layout := func() views.Layout { return views.Sources(described) }
	s.reader.fit(document{s.shown.entry.ID, versionOf(described), layout}, size)
}

func (s *sourcesScreen) footer() (views.Text, []views.Hint) {
	return nil, views.Hints(keymap.Back, keymap.Find)
}

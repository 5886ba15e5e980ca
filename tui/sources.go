package tui

import (
	"signoff/keymap"
	"signoff/views"
)

// sourcesScreen shows the messages and records behind what the detail says of a call.
type sourcesScreen struct {
	deployments *deploymentSet
	details     *details
	shown       shownApproval
	reader      reader
}

func openSources(display *display, deployments *deploymentSet, details *details, shown shownApproval) action {
	if !shown.entry.IsCall() || shown.entry.ConversationID == "" {
		return say(views.Dim, "Only a tool call with a conversation has sources.")
	}
	return openScreen{&sourcesScreen{deployments, details, shown, reader{display: display}}}
}

func (s *sourcesScreen) scope() keymap.Scope   { return s.reader.scopeOr(keymap.Page) }
func (s *sourcesScreen) field() *field         { return s.reader.search.fieldIfOpen() }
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

func (s *sourcesScreen) draw(size views.Size) body { return s.reader.draw(size, 0, true) }

func (s *sourcesScreen) footer() (views.Text, []views.Hint) {
	if s.reader.search != nil {
		return nil, searchHints
	}
	return nil, views.Hints(keymap.Back, keymap.Find)
}

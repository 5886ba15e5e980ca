package tui

import (
	"signoff/keymap"
	"signoff/views"
)

// sourcesScreen shows the messages and records that a call's ids came from.
type sourcesScreen struct {
	*workspace
	shown  subject
	reader reader
}

func openSources(w *workspace, shown subject) action {
	if !shown.entry.IsCall() || shown.entry.ConversationID == "" {
		return say(views.Dim, "Only a tool call with a conversation has ids to trace.")
	}
	return openScreen{&sourcesScreen{workspace: w, shown: shown}}
}

func (s *sourcesScreen) scope() keymap.Scope { return s.reader.scopeOr(keymap.Page) }
func (s *sourcesScreen) field() *field       { return s.reader.search.fieldIfOpen() }
func (s *sourcesScreen) inView() subject     { return s.shown }

func (s *sourcesScreen) press(pressed keymap.Action) action {
	if pressed == keymap.ShowSources {
		return closeScreen{s}
	}
	return s.reader.press(pressed)
}

func (s *sourcesScreen) banners() []views.Text {
	title := views.Strong.Of("Where its ids came from").And(views.Dim, " "+s.shown.entry.Phrase())
	return []views.Text{s.about(s.shown.source, title)}
}

func (s *sourcesScreen) fit(size views.Size) {
	described := s.describe(s.shown, nil)
	layout := func() views.Layout { return views.Sources(described) }
	s.reader.fit(s.workspace, document{s.shown.entry.ID, versionOf(described), layout}, size)
}

func (s *sourcesScreen) draw(size views.Size) body { return s.reader.draw(size, 0, true) }

func (s *sourcesScreen) footer() (views.Text, []views.Hint) {
	if s.reader.search != nil {
		return nil, searchHints
	}
	return nil, views.Hints(keymap.Back, keymap.Find)
}

// callHints offers the keys that only some calls have a use for. The reader shows the call in view.
func (w *workspace) callHints(r *reader, canType bool) []views.Hint {
	var hints []views.Hint
	mayHaveMore := len(r.doc.Changes) > 1 || len(r.doc.Changes) == 1 && r.subjectIsPartial()
	if mayHaveMore && r.query == "" {
		hints = append(hints, views.Hint{Action: keymap.NextMatch, Label: "next change"})
	}
	if found := w.context.found; !canType && found != nil && len(found.Sources) > 0 {
		hints = append(hints, views.Hint{Action: keymap.ShowSources})
	}
	return hints
}

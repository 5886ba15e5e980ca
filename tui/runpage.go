package tui

import (
	"context"
	"net/http"

	"signoff/client"
	"signoff/keymap"
	"signoff/views"
)

// runScreen is a run in full.
type runScreen struct {
	*workspace
	id string
	// from has the run's source, and the approval that it was opened from, if any.
	from    subject
	run     *client.Run
	problem string
	reads   int
	reader  reader
}

func openRun(w *workspace, from subject, id string) action {
	if id == "" {
		return say(views.Dim, "No run is linked to it.")
	}
	return openScreen{&runScreen{workspace: w, id: id, from: from}}
}

func (s *runScreen) reload() action {
	api := s.deploymentOf(s.from.source).API
	read := func(ctx context.Context) (*client.Run, error) { return api.Run(ctx, s.id) }
	return fetch(read, func(run *client.Run, err error) action {
		s.run = run
		s.reads++
		switch {
		case err == nil:
			s.problem = ""
		case client.AsError(err).Status == http.StatusForbidden:
			s.problem = "This run is not yours to read. Ask for a role in its project."
		default:
			s.problem = client.Explain(err)
		}
		return nil
	})
}

func (s *runScreen) scope() keymap.Scope { return s.reader.scopeOr(keymap.Page) }
func (s *runScreen) field() *field       { return s.reader.search.fieldIfOpen() }

func (s *runScreen) press(pressed keymap.Action) action {
	if pressed == keymap.OpenRun && s.run != nil {
		return openRun(s.workspace, subject{source: s.from.source}, s.run.ParentRunID)
	}
	return s.reader.press(pressed)
}

func (s *runScreen) banners() []views.Text {
	return []views.Text{s.about(s.from.source, views.Strong.Of("Run").And(views.Dim, " "+s.id))}
}

func (s *runScreen) fit(size views.Size) {
	if s.run != nil {
		layout := func() views.Layout { return views.RunPage(viewpoint(s.from.source), s.run, s.from.entry) }
		s.reader.fit(s.workspace, document{s.id, version{revision: s.reads}, layout}, size)
	}
}

func (s *runScreen) draw(size views.Size) body {
	if s.run == nil {
		return onePane(s.messagePane(size, problemOr(s.problem, "Reading the run…")))
	}
	return s.reader.draw(size, 0, true)
}

func (s *runScreen) footer() (views.Text, []views.Hint) {
	if s.reader.search != nil {
		return nil, searchHints
	}
	return nil, views.Hints(keymap.Back, keymap.Refresh)
}

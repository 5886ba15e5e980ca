package tui

import (
	"cmp"
	"context"
	"net/http"

	"signoff/client"
	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// runScreen is a run in full.
type runScreen struct {
	plain
	m       *model
	id      string
	from    *inbox.Entry
	run     *client.Run
	problem string
	reads   int
	reader  reader
}

func (s *runScreen) reload() {
	background(s.m, func(ctx context.Context) (*client.Run, error) { return s.m.API.Run(ctx, s.id) }, func(run *client.Run, err error) {
		if s.problem = ""; client.AsError(err).Status == http.StatusForbidden {
			s.problem = "This run is not yours to read. Ask for a role in its project."
		} else if err != nil {
			s.problem = client.Explain(err)
		}
		s.run = run
		s.reads++
	})
}

func (s *runScreen) scope() keymap.Scope { return s.reader.scope(keymap.Page) }
func (s *runScreen) field() *field       { return s.reader.search }

func (s *runScreen) act(action keymap.Action) bool {
	if action == keymap.OpenRun {
		s.m.openRun(cmp.Or(s.run, &client.Run{}).ParentRunID, nil)
		return true
	}
	return s.reader.act(s.m, action)
}

func (s *runScreen) banners() []views.Text {
	return []views.Text{views.Strong.Of("Run").And(views.Dim, " "+s.id)}
}

func (s *runScreen) panes(size views.Size) body {
	if s.run == nil {
		return onePane(s.m.messagePane(size, pending(s.problem, "Reading the run…")))
	}
	s.reader.show(s.m, s.id, version{revision: s.reads}, func() views.Layout { return views.RunPage(s.m.setting(), s.run, s.from) }, s.reader.room(size))
	return s.reader.pane(size, 0, true)
}

func (s *runScreen) footer() (views.Text, []views.Hint) {
	if s.reader.search != nil {
		return nil, searchHints
	}
	return nil, views.Hints(keymap.Back, keymap.Refresh)
}

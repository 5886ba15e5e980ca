package tui

import (
	"signoff/keymap"
	"signoff/views"
)

// helpScreen lists every key, and says which login is in use.
type helpScreen struct {
	plain
	m      *model
	reader reader
}

func (s *helpScreen) scope() keymap.Scope { return keymap.Help }

func (s *helpScreen) act(action keymap.Action) bool {
	if action == keymap.ShowKeys || action == keymap.Quit {
		s.m.pop()
		return true
	}
	return s.reader.act(s.m, action)
}

func (s *helpScreen) banners() []views.Text {
	return []views.Text{views.Strong.Of("Keys").And(views.Dim, " · "+s.m.Origin)}
}

func (s *helpScreen) panes(size views.Size) body {
	s.reader.show(s.m, "keys", version{}, views.Help, size.Inner())
	return s.reader.pane(size, 0, true)
}

func (s *helpScreen) footer() (views.Text, []views.Hint) {
	return nil, views.Hints(keymap.Back, keymap.Down, keymap.Up)
}

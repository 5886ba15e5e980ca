package tui

import (
	"signoff/keymap"
	"signoff/views"
)

// helpScreen lists every key, and says which logins are in use.
type helpScreen struct {
	deployments *deploymentSet
	reader      reader
}

func newHelpScreen(display *display, deployments *deploymentSet) *helpScreen {
	return &helpScreen{deployments: deployments, reader: reader{display: display}}
}

func (s *helpScreen) scope() keymap.Scope { return keymap.Help }

func (s *helpScreen) press(pressed keymap.Action) action {
	if pressed == keymap.ShowKeys || pressed == keymap.Quit {
		return closeScreen{s}
	}
	return s.reader.press(pressed)
}

func (s *helpScreen) banners() []views.Text {
	if !s.deployments.several() {
		return []views.Text{views.Strong.Of("Keys").And(views.Dim, " · "+s.deployments.live[0].Origin)}
	}
	banners := []views.Text{views.Strong.Of("Keys")}
	for _, d := range s.deployments.live {
		banners = append(banners, s.deployments.about(d.Source, views.Dim.Of(d.Origin)))
	}
	return banners
}

func (s *helpScreen) footer() (views.Text, []views.Hint) {
	return nil, views.Hints(keymap.Back, keymap.Down, keymap.Up)
}

func (s *helpScreen) fit(size views.Size) {
	s.reader.fit(document{name: "keys", layout: views.Help}, size)
}

func (s *helpScreen) draw(size views.Size) body { return s.reader.draw(size, 0, true) }

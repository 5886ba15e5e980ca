package tui

import (
	"slices"

	"signoff/internal/inbox"
	"signoff/keymap"
	"signoff/views"
)

// forTeams is the actions that need a second reviewer.
var forTeams = []keymap.Action{
	keymap.SendOn, keymap.Take, keymap.OpenEarlier, keymap.OpenLater, keymap.ShowReviewers,
}

// offered leaves out the actions that are of no use on a deployment.
func offered(source *inbox.Source, actions ...keymap.Action) []keymap.Action {
	if !inbox.Alone(source) {
		return actions
	}
	return slices.DeleteFunc(actions, func(action keymap.Action) bool { return slices.Contains(forTeams, action) })
}

// helpScreen lists the keys of the screen beneath it, or all keys, and says which logins are in use.
type helpScreen struct {
	deployments *deploymentSet
	beneath     keymap.Scope
	all         bool
	reader      reader
}

func newHelpScreen(display *display, deployments *deploymentSet, beneath keymap.Scope) *helpScreen {
	return &helpScreen{deployments: deployments, beneath: beneath, reader: reader{display: display}}
}

func (s *helpScreen) scope() keymap.Scope { return keymap.Help }

func (s *helpScreen) press(pressed keymap.Action) action {
	if pressed == keymap.ShowKeys || pressed == keymap.Quit {
		return closeScreen{s}
	}
	if pressed == keymap.Focus {
		s.all = !s.all
		return nil
	}
	return s.reader.press(pressed)
}

func (s *helpScreen) title() string {
	if s.all {
		return "All keys"
	}
	return "Keys of this screen"
}

func (s *helpScreen) lists(binding keymap.Binding) bool {
	useless := slices.Contains(forTeams, binding.Action) && inbox.Alone(s.deployments.sources()...)
	return s.all || binding.Where&s.beneath != 0 && !useless
}

func (s *helpScreen) banners() []views.Text {
	if !s.deployments.several() {
		return []views.Text{views.Strong.Of(s.title()).And(views.Dim, " · "+s.deployments.live[0].Origin)}
	}
	banners := []views.Text{views.Strong.Of(s.title())}
	for _, d := range s.deployments.live {
		banners = append(banners, s.deployments.about(d.Source, views.Dim.Of(d.Origin)))
	}
	return banners
}

func (s *helpScreen) footer() (views.Text, []views.Hint) {
	other := views.Hint{Action: keymap.Focus}
	if s.all {
		other.Label = "only this screen's"
	}
	return nil, append([]views.Hint{{Action: keymap.Back}, other}, views.Hints(keymap.Down, keymap.Up)...)
}

func (s *helpScreen) fit(size views.Size) {
	s.reader.fit(document{name: s.title(), layout: func() views.Layout { return views.Help(s.lists) }}, size)
}

func (s *helpScreen) draw(size views.Size) body { return s.reader.draw(size, 0, true) }

package tui

import (
	"strings"
	"time"

	"signoff/internal/deployment"
	"signoff/keymap"
	"signoff/views"
)

// runOnScreen takes the typing that runs on from a rationale. No text leaves it: Enter only adds a line.
type runOnScreen struct {
	theme    *views.Theme
	drafts   *deployment.Drafts
	draftKey string
	input    *textArea
	// asKeys is the start of the text, which acted as keys.
	asKeys string
	// offer is the question of the step that those keys opened, or "".
	offer string
}

func newRunOnScreen(theme *views.Theme, drafts *deployment.Drafts, typed, asKeys, offer string) *runOnScreen {
	s := &runOnScreen{theme: theme, drafts: drafts, asKeys: asKeys, offer: offer}
	s.draftKey = deployment.KeyOf(time.Now().String())
	s.input = newTextArea(typed, s.keep)
	s.keep(typed)
	return s
}

func (s *runOnScreen) keep(text string) action {
	s.drafts.Keep(s.draftKey, deployment.Draft{Text: text})
	return nil
}

func (s *runOnScreen) scope() keymap.Scope { return keymap.RunOn }
func (s *runOnScreen) field() *field       { return &s.input.field }

func (s *runOnScreen) press(pressed keymap.Action) action {
	switch pressed {
	case keymap.NewLine:
		return s.input.paste("\n")
	case keymap.Back:
		return leaveRunOn{}
	case keymap.Focus:
		if s.offer == "" {
			return nil
		}
		s.keep("")
		return leaveRunOn{forStep: true, text: strings.TrimPrefix(s.input.text, s.asKeys)}
	default:
		return passOn{}
	}
}

func (s *runOnScreen) banners() []views.Text {
	return []views.Text{views.Warn.Of("▲ Enter ended your rationale, and your typing ran on.")}
}

func (s *runOnScreen) draw(size views.Size) body {
	box := views.Box{
		Title:    views.Warn.Of("Still typing?"),
		Question: "Enter has confirmed your decision. What you type here decides nothing, and is kept.",
		Effect:   "To add a line to a rationale, press " + keymap.Key(keymap.NewLine) + ".",
		Bar:      views.Warn, Focused: true,
	}
	if s.offer != "" {
		meant := keymap.Of(keymap.RunOn, keymap.Focus).Keys[0]
		box.Effect += " If this is for the next step, " + meant + " goes on to: " + s.offer
	}
	return s.input.drawAlone(s.theme, box, size)
}

func (s *runOnScreen) fit(size views.Size) {
	s.input.fit(s.theme, views.Size{Width: size.Inner().Width - views.FieldIndent, Height: size.Height / 3})
}

func (s *runOnScreen) footer() (views.Text, []views.Hint) {
	hints := []views.Hint{{Action: keymap.Back, Label: "keep it and go back"}}
	if s.offer != "" {
		hints = append(hints, views.Hint{Action: keymap.Focus})
	}
	return nil, hints
}

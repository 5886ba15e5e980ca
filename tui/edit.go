package tui

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/wording"
	"signoff/keymap"
	"signoff/views"
)

// edit opens the editor on a step's one call, or says why it cannot.
func (s *step) edit() action {
	if s.verdict != client.Approve {
		return say(views.Warn, "Only an approval can change the call.")
	}
	if s.single == nil {
		return say(views.Warn, "A call is changed on its own, not in a batch.")
	}
	if s.likeIt.on() || s.likeIt.reading {
		return say(
			views.Warn,
			"Calls like it are approved only as they are asked. "+keymap.Key(keymap.LikeIt)+" turns that off.",
		)
	}
	entry := s.single.whole()
	if why := approval.WhyNoChange(entry, s.single.row.Source.Viewer); why != "" {
		return say(views.Warn, why)
	}
	asked := views.Editable(entry.Details.Text)
	if utf8.RuneCountInString(asked) > decide.MaxRationale {
		const format = "Its arguments are past the %d characters that can be edited. Reject it, and say what to change."
		return say(views.Warn, fmt.Sprintf(format, decide.MaxRationale))
	}
	return openScreen{newEditScreen(s.display.theme, entry, asked, s.rationale)}
}

// editScreen changes a call's arguments. It decides nothing: the step below it shows the change, and records.
type editScreen struct {
	theme *views.Theme
	entry *approval.Entry
	// asked is the arguments as the agent gave them, laid out for editing.
	asked string
	draft *rationale
	input *textArea
}

func newEditScreen(theme *views.Theme, entry *approval.Entry, asked string, draft *rationale) *editScreen {
	s := &editScreen{theme: theme, entry: entry, asked: asked, draft: draft}
	text := draft.arguments
	if text == "" {
		text = asked
	}
	s.input = newTextArea(text, s.keep)
	s.input.model.MoveToBegin()
	return s
}

func (s *editScreen) keep(text string) action {
	_, err := approval.ReadChange(text)
	switch {
	case text == s.asked || err == nil && views.Editable(text) == s.asked:
		s.draft.setArguments("")
	case text == "":
		// An emptied field is a change that cannot be sent, and must not pass for no change.
		s.draft.setArguments("\n")
	default:
		s.draft.setArguments(text)
	}
	return nil
}

func (s *editScreen) scope() keymap.Scope { return keymap.Editor }
func (s *editScreen) field() *field       { return &s.input.field }
func (s *editScreen) close()              { s.input.settle() }

func (s *editScreen) press(pressed keymap.Action) action {
	switch pressed {
	case keymap.NewLine:
		return s.input.paste("\n")
	case keymap.Edit:
		return closeScreen{s}
	case keymap.Recall:
		s.input.show(s.asked)
		s.input.model.MoveToBegin()
		return s.keep(s.asked)
	default:
		return passOn{}
	}
}

func (s *editScreen) banners() []views.Text {
	return []views.Text{views.Strong.Of("Change the arguments").And(views.Dim, " of "+s.entry.Phrase())}
}

func (s *editScreen) fit(size views.Size) {
	// One line above the text says how it stands.
	s.input.fit(s.theme, views.Size{Width: size.Inner().Width - views.FieldIndent, Height: size.Inner().Height - 2})
}

func (s *editScreen) draw(size views.Size) body {
	box := views.Box{Bar: views.Accent, Focused: true}
	change, err := s.draft.change()
	err = cmp.Or(err, s.entry.CheckChange(change))
	switch {
	case err != nil:
		box.Obstacle = "▲ " + wording.Capital(err.Error())
	case s.draft.arguments == "":
		box.Effect = "As the agent asked."
	default:
		box.Effect = "Changed. The step shows the difference before anything runs."
	}
	return s.input.drawAlone(s.theme, box, size)
}

func (s *editScreen) footer() (views.Text, []views.Hint) {
	return nil, []views.Hint{
		{Action: keymap.Back, Label: "keep it and go to the step"}, {Action: keymap.Recall, Label: "undo all changes"},
	}
}

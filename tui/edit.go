package tui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/decide"
	"signoff/internal/inspect"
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
	if utf8.RuneCountInString(views.Editable(entry.Changeable())) > decide.MaxRationale {
		const format = "Its arguments are past the %d characters that can be edited. Reject it, and say what to change."
		return say(views.Warn, fmt.Sprintf(format, decide.MaxRationale))
	}
	editor := newEditScreen(s.display.theme, entry, s.rationale)
	if !entry.Rewordable() {
		return openScreen{editor}
	}
	editor.checking = true
	on := s.deployments.of(s.single.row.Source)
	return sequence{openScreen{editor}, command(func() tea.Msg {
		takes, err := on.API.TakesFactText(on.Context())
		return rewordingMsg{editor, takes, err}
	})}
}

// rewordingMsg says whether the runtime takes a reviewer's wording of a fact.
type rewordingMsg struct {
	editor *editScreen
	takes  bool
	err    error
}

func (s *editScreen) update(msg tea.Msg) action {
	answer, isAnswer := msg.(rewordingMsg)
	switch {
	case !isAnswer || answer.editor != s:
	case answer.err != nil:
		const problem = "The runtime did not say whether a fact can be reworded. "
		return sequence{closeScreen{s}, say(views.Warn, problem+client.Explain(answer.err))}
	case !answer.takes:
		return sequence{closeScreen{s}, say(views.Warn, approval.NoRewording)}
	default:
		s.checking = false
	}
	return nil
}

// editScreen changes a call's arguments, value by value or as JSON. It decides nothing: the step below it
// shows the change, and records.
type editScreen struct {
	theme *views.Theme
	entry *approval.Entry
	// asked is the arguments as the agent gave them.
	asked string
	draft *rationale
	// checking is true until the runtime has said that it takes the change.
	checking bool
	// One of these is nil.
	form *valueForm
	json *textArea
}

func newEditScreen(theme *views.Theme, entry *approval.Entry, draft *rationale) *editScreen {
	s := &editScreen{theme: theme, entry: entry, asked: entry.Changeable(), draft: draft}
	s.showValues()
	return s
}

// showValues starts on the amount, which is what is changed most. JSON that cannot be sent is shown as JSON.
func (s *editScreen) showValues() {
	s.form, s.json = nil, nil
	var amount string
	for _, piece := range s.entry.Headline() {
		if piece.Kind == inspect.AmountPiece {
			amount = cmp.Or(amount, piece.Key)
		}
	}
	text := cmp.Or(s.draft.arguments, s.asked)
	if _, err := approval.ReadChange(text); err == nil {
		s.form = newValueForm(s.asked, text, amount, s.keep)
	}
	if s.form == nil {
		s.showJSON()
	}
}

func (s *editScreen) showJSON() {
	text := cmp.Or(s.draft.arguments, s.asked)
	if json.Valid([]byte(text)) {
		text = views.Editable(text)
	}
	s.form = nil
	s.json = newTextArea(text, s.keep)
	s.json.model.MoveToBegin()
}

func (s *editScreen) keep(text string) action {
	switch {
	case json.Valid([]byte(text)) && views.Editable(text) == views.Editable(s.asked):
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

func (s *editScreen) field() *field {
	switch {
	case s.checking:
	case s.json != nil:
		return &s.json.field
	case s.form.input != nil:
		return &s.form.input.field
	}
	return nil
}

func (s *editScreen) close() {
	if field := s.field(); field != nil {
		field.settle()
	}
}

func (s *editScreen) press(pressed keymap.Action) action {
	switch {
	case s.checking:
		return passOn{}
	case pressed == keymap.Recall:
		s.keep(s.asked)
		s.show(s.json != nil)
	case pressed == keymap.Edit && s.form != nil && s.form.mistake != "":
		return say(views.Warn, s.form.mistake+".")
	case pressed == keymap.Edit:
		wasJSON := s.json != nil
		s.show(!wasJSON)
		if wasJSON && s.form == nil {
			return say(views.Warn, "The values are listed once the JSON has some, and can be sent.")
		}
	case s.form != nil:
		return s.form.press(pressed)
	case pressed == keymap.NewLine:
		return s.json.paste("\n")
	default:
		return passOn{}
	}
	return nil
}

func (s *editScreen) show(asJSON bool) {
	if asJSON {
		s.showJSON()
	} else {
		s.showValues()
	}
}

func (s *editScreen) banners() []views.Text {
	if s.entry.Rewordable() {
		return []views.Text{views.Strong.Of("Reword").And(views.Dim, " "+s.entry.Phrase())}
	}
	return []views.Text{views.Strong.Of("Change the arguments").And(views.Dim, " of "+s.entry.Phrase())}
}

func (s *editScreen) fit(size views.Size) {
	if s.form != nil {
		s.form.fit(s.theme, size)
		return
	}
	// One line above the text says how it stands.
	s.json.fit(s.theme, views.Size{Width: size.Inner().Width - views.FieldIndent, Height: size.Inner().Height - 2})
}

func (s *editScreen) draw(size views.Size) body {
	if s.checking {
		return onePane(messagePane(s.theme, size, views.Dim.Of("Asking the runtime whether a fact can be reworded…")))
	}
	box := views.Box{Bar: views.Accent, Focused: true}
	change, err := s.draft.change()
	err = cmp.Or(err, s.entry.CheckChange(change))
	switch {
	case s.form != nil && s.form.obstacle() != "":
		box.Obstacle = "▲ " + s.form.obstacle() + "."
	case err != nil:
		box.Obstacle = "▲ " + wording.Capital(err.Error())
	case s.draft.arguments == "":
		box.Effect = "As the agent asked."
	default:
		box.Effect = "Changed. The step shows the difference before you approve."
	}
	if s.form != nil {
		return s.form.draw(s.theme, views.Warn.Of(box.Obstacle).And(views.Plain, box.Effect), size)
	}
	return s.json.drawAlone(s.theme, box, size)
}

func (s *editScreen) footer() (views.Text, []views.Hint) {
	hints := []views.Hint{{Action: keymap.Back, Label: "done"}, {Action: keymap.Edit, Label: "values"}}
	if s.form != nil {
		hints = []views.Hint{hints[0], {Action: keymap.Focus}, {Action: keymap.Edit, Label: "whole JSON"}}
	}
	return nil, append(hints, views.Hint{Action: keymap.Recall, Label: "undo all changes"})
}

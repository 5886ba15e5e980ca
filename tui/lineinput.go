package tui

import (
	"slices"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"signoff/internal/console"
	"signoff/views"
)

// lineInput is a field of one line, such as a search, on Bubbles' text input.
type lineInput struct {
	field
	model textinput.Model
}

func newLineInput(text string, onChange func(string) action) *lineInput {
	l := &lineInput{model: textinput.New()}
	l.model.SetVirtualCursor(false)
	// This would read the clipboard of this machine, which over SSH is the wrong one.
	l.model.KeyMap.Paste.SetEnabled(false)
	l.model.Focus()
	l.model.SetValue(text)
	l.field = field{text: l.model.Value(), oneLine: true, update: l.updateModel, onChange: onChange}
	return l
}

func (l *lineInput) updateModel(msg tea.Msg) string {
	l.model, _ = l.model.Update(msg)
	return l.model.Value()
}

// fieldIfOpen is nil for a nil input.
func (l *lineInput) fieldIfOpen() *field {
	if l == nil {
		return nil
	}
	return &l.field
}

// drawTopLine draws the input as the first line of a pane that starts at x. The prompt is two cells wide.
func (l *lineInput) drawTopLine(theme *views.Theme, pane *views.Pane, x int, prompt string) *console.Position {
	if pane.Flush {
		prompt = " " + prompt
	}
	shown := theme.Field(views.FieldText{
		Rows:         []views.Text{views.Data.Of(l.text)},
		BeforeCursor: string([]rune(l.text)[:l.model.Position()]),
	}, views.Size{Width: pane.Inner().Width - views.FieldIndent, Height: 1})
	pane.Lines = slices.Insert(pane.Lines, 0, theme.Lead(views.Accent.Of(prompt), shown.Lines[0]))
	return cursorIn(shown, x, 0)
}

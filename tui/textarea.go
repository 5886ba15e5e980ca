package tui

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"signoff/internal/console"
	"signoff/views"
)

// textArea is a field of several lines. Bubbles' text area edits, wraps and scrolls it.
// Its View is not used, since that would not spell out hidden characters.
type textArea struct {
	field
	model textarea.Model
	// warning says how the model changed text that it was given. The next key clears it.
	warning string
	// replaced is how many bytes were selected before the latest key or paste.
	replaced int

	// inView is the rows in view at size. It has no Rows after a change.
	inView views.FieldText
	size   views.Size
	shown  views.Field
}

func newTextArea(text string, onChange func(string) action) *textArea {
	t := &textArea{model: textarea.New()}
	t.field = field{update: t.updateModel, onChange: onChange}
	t.model.Prompt = ""
	t.model.ShowLineNumbers = false
	t.model.MaxWidth = 0
	t.model.SetStyles(textarea.Styles{})
	t.model.SetVirtualCursor(false)
	keys := &t.model.KeyMap
	// These use the clipboard of this machine, which over SSH is the wrong one.
	keys.Paste.SetEnabled(false)
	keys.CopySelection.SetEnabled(false)
	// Ctrl+G also ends a terminal's reply. After a late one, the next letter would replace all the text.
	keys.SelectAll.SetEnabled(false)
	// The keymap says which keys add a line.
	keys.InsertNewline.SetEnabled(false)
	t.model.Focus()
	t.show(text)
	return t
}

// show replaces the text without counting as an edit, so that the draft stays what was typed.
func (t *textArea) show(text string) {
	// The model would drop the lines past its most, so they join the last.
	lines := strings.SplitN(lineEnds.Replace(text), "\n", maxFieldLines)
	last := len(lines) - 1
	lines[last] = strings.ReplaceAll(lines[last], "\n", " ")
	t.model.Reset()
	t.warning = ""
	t.text = t.updateModel(tea.PasteMsg{Content: strings.Join(lines, "\n")})
}

func (t *textArea) updateModel(msg tea.Msg) string {
	t.replaced = len(t.model.SelectedText())
	// MaxHeight is also how many wrapped lines the model caches. Fewer than it has make it slow,
	// and with no limit it keeps a copy of the paragraph for every key.
	const spareLines = 200
	t.model.MaxHeight = t.model.LineCount() + spareLines
	switch msg := msg.(type) {
	case tea.PasteMsg:
		t.warnOfChanges(msg.Content)
		t.model.MaxHeight += strings.Count(msg.Content, "\n")
	case tea.KeyPressMsg:
		t.warning = ""
		t.warnOfChanges(msg.Text)
		// Deleting a line's last character would take the line end too, unless the character is selected.
		if key.Matches(msg, t.model.KeyMap.DeleteCharacterForward) && !t.model.HasSelection() {
			t.model, _ = t.model.Update(tea.KeyPressMsg{Code: tea.KeyRight, Mod: tea.ModShift})
		}
	}
	t.model, _ = t.model.Update(msg)
	if !t.model.HasSelection() {
		// An empty selection would keep its start, for the next one to grow from.
		t.model.ClearSelection()
	}
	t.inView.Rows = nil
	return t.model.Value()
}

// warnOfChanges tells of what the model does not take as it is.
func (t *textArea) warnOfChanges(text string) {
	dropped := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' }
	var changes []string
	if strings.Contains(text, "\t") {
		changes = append(changes, "Each tab became four spaces.")
	}
	if strings.ContainsFunc(text, dropped) {
		changes = append(changes, "Control or broken characters were left out.")
	}
	if changes != nil {
		t.warning = strings.Join(changes, " ")
	}
}

// fit makes the area as tall as its text, up to the height of most, and scrolls to the cursor.
func (t *textArea) fit(theme *views.Theme, most views.Size) {
	most.Height = max(most.Height, 1)
	if t.inView.Rows == nil || most != t.size {
		t.resize(most)
		t.inView = t.rowsInView()
	}
	t.shown = theme.Field(t.inView, most)
}

func (t *textArea) resize(most views.Size) {
	// A cell is left for the cursor.
	width := most.Width - 1
	if width != t.model.Width() {
		t.model.SetWidth(width)
		// The model scrolls within the rows of its latest update.
		t.updateModel(nil)
	}
	// The height follows the text only here, since updateModel has another use for MaxHeight.
	t.model.MaxHeight = most.Height
	t.model.DynamicHeight = true
	t.model.SetWidth(width)
	t.model.DynamicHeight = false
	t.size = most
}

// rowsInView cuts the text where the model wraps it.
func (t *textArea) rowsInView() views.FieldText {
	lines := strings.Split(t.text, "\n")
	selectedFrom, selectedTo, _ := t.model.Selection()
	text := views.FieldText{CursorRow: t.model.Cursor().Y}
	start := t.model.PositionAt(0, 0)
	for y := range t.model.Height() {
		line := []rune(lines[start.Row])
		next := t.model.PositionAt(0, y+1)
		// column gives the place in this row that is nearest to a position.
		column := func(at textarea.Position, end int) int {
			switch {
			case at.Row < start.Row:
				return start.Col
			case at.Row > start.Row:
				return end
			}
			return min(max(at.Col, start.Col), end)
		}
		end := column(next, len(line))
		from, to := column(selectedFrom, end), column(selectedTo, end)
		row := views.Data.Of(string(line[start.Col:from])).
			And(views.Selected, string(line[from:to])).
			And(views.Data, string(line[to:end]))
		text.Rows = append(text.Rows, row)
		if y == text.CursorRow {
			text.BeforeCursor = string(line[start.Col:t.model.Column()])
		}
		start = next
	}
	return text
}

// asFieldOf gives the box with this area as its field.
func (t *textArea) asFieldOf(box views.Box) views.Box {
	box.Field = t.shown.Lines
	box.Length = utf8.RuneCountInString(t.text)
	if t.warning != "" {
		box.Warnings = append(box.Warnings, t.warning)
	}
	return box
}

// drawAlone fills a screen with a box that has this area as its field.
func (t *textArea) drawAlone(theme *views.Theme, box views.Box, size views.Size) body {
	pane, fieldTop := theme.Box(t.asFieldOf(box), size)
	pane.Height = size.Height
	drawn := onePane(pane)
	drawn.cursor = cursorIn(t.shown, 0, fieldTop)
	return drawn
}

// cursorIn is the terminal's own cursor, for a field that is top lines into a pane that starts at x.
func cursorIn(field views.Field, x, top int) *console.Position {
	const borderAndMargin, border = 2, 1
	return &console.Position{X: x + borderAndMargin + views.FieldIndent + field.CursorX, Y: top + border + field.CursorY}
}

package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"signoff/internal/console"
	"signoff/internal/decide"
	"signoff/views"
)

const (
	// A paste may overshoot the limit, so that it can be trimmed. Past this it is refused whole.
	maxFieldRunes = 2 * decide.MaxRationale
	// pasteGap is how long the keys of an unbracketed paste are gathered before they go in.
	pasteGap = 10 * time.Millisecond
	// lineEnd stands for a line end inside the input, which would turn a real one into a space.
	lineEnd = "\u2028"
)

// field is text that is being typed, and never cut silently. Bubbles' text input does the editing, and the
// field wraps the result: Bubbles' textarea styles all of its text anew for each key, which takes far longer.
type field struct {
	input    textinput.Model
	oneLine  bool
	onChange func(text string) action

	text string
	// waiting is pasted text that goes in at once, since each insertion costs as much as the whole text.
	waiting strings.Builder

	theme *views.Theme
	// wrapped is the text at width. It is nil after a change.
	wrapped []views.FieldLine
	width   int
	// top is the first line in view, and height the number of them.
	top, height int
}

func newField(text string, onChange func(string) action) *field {
	f := &field{input: textinput.New(), onChange: onChange}
	f.input.SetVirtualCursor(false)
	// This would read the clipboard of this machine, which over SSH is the wrong one.
	f.input.KeyMap.Paste.SetEnabled(false)
	f.input.Focus()
	f.show(text)
	return f
}

func newLineField(text string, onChange func(string) action) *field {
	f := newField(text, onChange)
	f.oneLine = true
	return f
}

func forInput(text string) string {
	return strings.NewReplacer("\r\n", lineEnd, "\r", lineEnd, "\n", lineEnd, "\t", "    ").Replace(text)
}

// read takes the text from the input, and reports whether it has changed.
func (f *field) read() bool {
	text := strings.ReplaceAll(f.input.Value(), lineEnd, "\n")
	if text == f.text {
		return false
	}
	f.text = text
	f.wrapped = nil
	return true
}

func (f *field) changed() action {
	differs := f.read()
	if !differs {
		return nil
	}
	return f.onChange(f.text)
}

// show replaces the text without counting as an edit, so that the draft stays what was typed.
func (f *field) show(text string) {
	f.input.SetValue(forInput(text))
	f.input.CursorEnd()
	f.read()
}

// at is the cursor's place in the text, in bytes.
func (f *field) at() int { return len(string([]rune(f.text)[:f.input.Position()])) }

func (f *field) moveTo(at int) { f.input.SetCursor(utf8.RuneCountInString(f.text[:at])) }

// press handles the keys that go by lines, of which the input knows nothing, and leaves it the rest.
func (f *field) press(pressed tea.KeyPressMsg) action {
	keys, at := f.input.KeyMap, f.at()
	start := strings.LastIndexByte(f.text[:at], '\n') + 1
	rest, _, _ := strings.Cut(f.text[at:], "\n")
	switch {
	case pressed.Code == tea.KeyUp:
		f.moveLines(-1)
	case pressed.Code == tea.KeyDown:
		f.moveLines(1)
	case key.Matches(pressed, keys.LineStart):
		f.moveTo(start)
	case key.Matches(pressed, keys.LineEnd):
		f.moveTo(at + len(rest))
	case key.Matches(pressed, keys.DeleteBeforeCursor):
		// At the edge of a line, these two take its line end.
		f.cut(max(min(start, at-1), 0), at)
	case key.Matches(pressed, keys.DeleteAfterCursor):
		f.cut(at, min(at+max(len(rest), 1), len(f.text)))
	default:
		f.input, _ = f.input.Update(pressed)
	}
	return f.changed()
}

func (f *field) cut(from, to int) {
	f.input.SetValue(forInput(f.text[:from] + f.text[to:]))
	f.moveTo(from)
}

// moveLines keeps the cursor as many characters into its new line as it was into the old one.
func (f *field) moveLines(by int) {
	if f.wrapped == nil {
		return
	}
	line, before := f.cursorLine()
	target := f.wrapped[within(line+by, len(f.wrapped))]
	runes := []rune(target.Text)
	column := min(utf8.RuneCountInString(before), len(runes))
	f.moveTo(target.Start + len(string(runes[:column])))
	if landed, _ := f.cursorLine(); landed > line+by && column > 0 {
		// The end of a wrapped line is the start of the next.
		f.input.SetCursor(f.input.Position() - 1)
	}
}

// cursorLine gives the wrapped line that the cursor is on, and the part of it before the cursor.
func (f *field) cursorLine() (line int, before string) {
	at := f.at()
	next, _ := slices.BinarySearchFunc(f.wrapped, at+1, func(l views.FieldLine, at int) int { return l.Start - at })
	return next - 1, f.text[f.wrapped[next-1].Start:at]
}

func (f *field) paste(text string) action {
	f.waiting.WriteString(text)
	return f.settle()
}

func (f *field) typeSoon(text string) action {
	first := f.waiting.Len() == 0
	f.waiting.WriteString(text)
	if first {
		return delayed{pasteGap, f.settle}
	}
	return nil
}

// settle inserts the text that waits.
func (f *field) settle() action {
	if f.waiting.Len() == 0 {
		return nil
	}
	text := forInput(f.waiting.String())
	f.waiting.Reset()
	if f.oneLine {
		text = strings.ReplaceAll(strings.Trim(text, lineEnd), lineEnd, " ")
	}
	if f.length()+utf8.RuneCountInString(text) > maxFieldRunes {
		const format = "That paste is far past the limit of %d characters, so it was left out. Paste less."
		return say(views.Bad, fmt.Sprintf(format, decide.MaxRationale))
	}
	f.input, _ = f.input.Update(tea.PasteMsg{Content: text})
	return f.changed()
}

func (f *field) length() int { return utf8.RuneCountInString(f.text) }

// fit makes the field as tall as its text, up to most lines, and scrolls to the cursor.
func (f *field) fit(theme *views.Theme, width, most int) {
	f.theme = theme
	if f.wrapped == nil || width != f.width {
		f.wrapped = theme.WrapField(f.text, width)
		f.width = width
	}
	f.height = min(len(f.wrapped), max(most, 1))
	line, _ := f.cursorLine()
	f.top = min(max(f.top, line-f.height+1), line, len(f.wrapped)-f.height)
}

// lines is the text in view.
func (f *field) lines() []string {
	var lines []string
	for _, line := range f.wrapped[f.top : f.top+f.height] {
		lines = append(lines, line.Text)
	}
	return lines
}

// cursor is the terminal's own cursor, for a field whose text starts at x and y.
func (f *field) cursor(x, y int) *console.Position {
	line, before := f.cursorLine()
	return &console.Position{X: x + f.theme.Cells(before), Y: y + line - f.top}
}

// promptCells is the room for what leads a one-line field, such as "/ ".
const promptCells = 2

// fitTopLine sizes a one-line field for the top of a pane.
func (f *field) fitTopLine(theme *views.Theme, pane views.Size) {
	f.fit(theme, pane.Inner().Width-promptCells, 1)
}

// drawTopLine draws a one-line field as the first line of a pane that starts at x.
func (f *field) drawTopLine(pane *views.Pane, x int, prompt string) *console.Position {
	margin := ""
	if pane.Flush {
		margin = " "
	}
	text := views.Accent.Of(margin+prompt).And(views.Data, f.lines()[0])
	pane.Lines = slices.Insert(pane.Lines, 0, f.theme.WithSecrets().Fit(text, pane.Inner().Width+len(margin)))
	return f.cursor(x+2+promptCells, 1)
}

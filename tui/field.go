package tui

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/console"
	"signoff/internal/decide"
	"signoff/views"
)

const (
	// A paste may overshoot the limit, so that it can be trimmed. Past this it is refused whole.
	maxFieldRunes = 2 * decide.MaxRationale
	// The textarea silently drops lines past its own limit.
	maxFieldLines = 9_000
	// pasteGap is how long the keys of an unbracketed paste are gathered before they go in.
	pasteGap = 10 * time.Millisecond
)

// field is a Bubbles textarea that never cuts text silently.
type field struct {
	area     textarea.Model
	oneLine  bool
	onChange func(text string) action

	text string
	// waiting is pasted text that goes in at once, since each insertion costs as much as the whole text.
	waiting strings.Builder
	// visible is the lines in view, for size. It is nil after a change.
	visible []string
	size    views.Size
}

func newField(text string, onChange func(string) action) *field {
	area := textarea.New()
	area.Prompt = ""
	area.ShowLineNumbers = false
	area.MaxHeight = 0
	area.MaxWidth = 0
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	// The clipboard keys would reach this machine's clipboard, which over SSH is the wrong one.
	// A selection is not drawn.
	keys := &area.KeyMap
	for _, binding := range []*key.Binding{
		&keys.Paste, &keys.CopySelection, &keys.InsertNewline, &keys.SelectAll, &keys.SelectLineUp, &keys.SelectLineDown,
		&keys.SelectCharacterForward, &keys.SelectCharacterBackward, &keys.SelectWordForward, &keys.SelectWordBackward,
	} {
		binding.SetEnabled(false)
	}
	area.Focus()
	area.SetValue(text)
	return &field{area: area, onChange: onChange, text: area.Value()}
}

func newLineField(text string, onChange func(string) action) *field {
	f := newField(text, onChange)
	f.oneLine = true
	return f
}

func (f *field) press(key tea.KeyPressMsg) action {
	f.area, _ = f.area.Update(key)
	return f.changed()
}

// show replaces the text without counting as an edit, so that the draft stays what was typed.
func (f *field) show(text string) {
	f.area.SetValue(text)
	f.text = f.area.Value()
	f.visible = nil
}

func (f *field) toStart() {
	f.area.MoveToBegin()
	f.visible = nil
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
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.waiting.String())
	f.waiting.Reset()
	if f.oneLine {
		text = strings.ReplaceAll(strings.Trim(text, "\n"), "\n", " ")
	}
	tooLong := f.length()+utf8.RuneCountInString(text) > maxFieldRunes
	if tooLong || f.area.LineCount()+strings.Count(text, "\n") > maxFieldLines {
		const format = "That paste is far past the limit of %d characters, so it was left out. Paste less."
		return say(views.Bad, fmt.Sprintf(format, decide.MaxRationale))
	}
	f.area.InsertString(text)
	f.area, _ = f.area.Update(nil) // scrolls to the cursor
	return f.changed()
}

func (f *field) changed() action {
	f.visible = nil
	if f.area.Value() == f.text {
		return nil
	}
	f.text = f.area.Value()
	return f.onChange(f.text)
}

func (f *field) length() int { return utf8.RuneCountInString(f.text) }

// fit makes the field as tall as its text, up to most lines.
func (f *field) fit(width, most int) {
	size := views.Size{Width: width, Height: max(most, 1)}
	if size != f.size {
		f.size = size
		f.area.DynamicHeight = true
		f.area.MinHeight = 1
		f.area.MaxHeight = size.Height
		f.area.MaxContentHeight = maxFieldRunes + maxFieldLines
		f.area.SetWidth(width)
		f.area, _ = f.area.Update(nil)
		f.visible = nil
	}
	if f.visible == nil {
		f.visible = strings.Split(ansi.Strip(f.area.View()), "\n")
	}
}

// lines is the visible text, without styles.
func (f *field) lines() []string { return f.visible }

// cursor is the terminal's own cursor, for a field whose text starts at x and y.
func (f *field) cursor(x, y int) *console.Position {
	at := f.area.Cursor()
	return &console.Position{X: x + at.X, Y: y + at.Y}
}

// promptCells is the room for what leads a one-line field, such as "/ ".
const promptCells = 2

// fitTopLine sizes a one-line field for the top of a pane.
func (f *field) fitTopLine(pane views.Size) { f.fit(pane.Inner().Width-promptCells, 1) }

// drawTopLine draws a one-line field as the first line of a pane that starts at x.
func (f *field) drawTopLine(theme *views.Theme, pane *views.Pane, x int, prompt string) *console.Position {
	margin := ""
	if pane.Flush {
		margin = " "
	}
	text := views.Accent.Of(margin+prompt).And(views.Data, strings.TrimRight(f.visible[0], " "))
	pane.Lines = append([]views.Line{theme.Fit(text, pane.Inner().Width+len(margin))}, pane.Lines...)
	return f.cursor(x+2+promptCells, 1)
}

package tui

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/decide"
	"signoff/views"
)

const (
	// A paste may overshoot the limit, so that it can be trimmed. Past this it is refused whole.
	maxFieldRunes = 2 * decide.MaxRationale
	// The textarea silently drops lines past its own limit.
	maxFieldLines = 9_000
)

// field is a Bubbles textarea that never cuts text silently.
type field struct {
	m        *model
	area     textarea.Model
	oneLine  bool
	onChange func(text string)

	text string
	// waiting is pasted text that goes in at once, since each insertion costs as much as the whole text.
	waiting strings.Builder
	drawn   []string
	size    views.Size
}

func newField(m *model, text string, oneLine bool, onChange func(string)) *field {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth = "", false, 0, 0
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	// The clipboard keys would reach this machine's clipboard, which over SSH is the wrong one. A selection is not drawn.
	keys := &area.KeyMap
	for _, binding := range []*key.Binding{
		&keys.Paste, &keys.CopySelection, &keys.InsertNewline, &keys.SelectAll, &keys.SelectLineUp, &keys.SelectLineDown,
		&keys.SelectCharacterForward, &keys.SelectCharacterBackward, &keys.SelectWordForward, &keys.SelectWordBackward,
	} {
		binding.SetEnabled(false)
	}
	area.Focus()
	area.SetValue(text)
	return &field{m: m, area: area, oneLine: oneLine, onChange: onChange, text: area.Value()}
}

func (f *field) press(key tea.KeyPressMsg) {
	f.area, _ = f.area.Update(key)
	f.changed()
}

// show replaces the text without counting as an edit, so that the draft stays what was typed.
func (f *field) show(text string) {
	f.area.SetValue(text)
	f.text, f.drawn = f.area.Value(), nil
}

func (f *field) paste(text string) {
	f.waiting.WriteString(text)
	f.settle()
}

func (f *field) typeSoon(text string) {
	if f.waiting.Len() == 0 {
		f.m.after(10*time.Millisecond, f.settle)
	}
	f.waiting.WriteString(text)
}

// settle inserts the text that waits.
func (f *field) settle() {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.waiting.String())
	if f.waiting.Reset(); text == "" {
		return
	}
	if f.oneLine {
		text = strings.ReplaceAll(strings.Trim(text, "\n"), "\n", " ")
	}
	if length := utf8.RuneCountInString(text); f.length()+length > maxFieldRunes || f.area.LineCount()+strings.Count(text, "\n") > maxFieldLines {
		f.m.flash(views.Bad, fmt.Sprintf("That paste is far past the limit of %d characters, so it was left out. Paste less.", decide.MaxRationale))
		return
	}
	f.area.InsertString(text)
	f.area, _ = f.area.Update(nil) // scrolls to the cursor
	f.changed()
}

func (f *field) changed() {
	f.drawn = nil
	if text := f.area.Value(); text != f.text {
		f.text = text
		f.onChange(text)
	}
}

func (f *field) length() int { return utf8.RuneCountInString(f.text) }

// lines is the visible text, without styles.
func (f *field) lines(size views.Size) []string {
	if size != f.size {
		f.size, f.drawn = size, nil
		f.area.SetWidth(size.Width)
		f.area.SetHeight(size.Height)
		f.area, _ = f.area.Update(nil)
	}
	if f.drawn == nil {
		f.drawn = strings.Split(ansi.Strip(f.area.View()), "\n")
	}
	return f.drawn
}

// cursor is the terminal's own cursor, for a field whose text starts at x and y.
func (f *field) cursor(x, y int) *uv.Position {
	at := f.area.Cursor()
	return &uv.Position{X: x + at.X, Y: y + at.Y}
}

// topLine draws a one-line field as the first line of a pane that starts at x.
func (f *field) topLine(pane *views.Pane, x int, label string) *uv.Position {
	width := pane.Inner().Width
	text := strings.TrimRight(f.lines(views.Size{Width: width - len(label), Height: 1})[0], " ")
	lead := " "
	if !pane.Flush {
		lead = ""
	}
	pane.Lines = append([]views.Line{f.m.theme.Fit(views.Accent.Of(lead+label).And(views.Data, text), width+len(lead))}, pane.Lines...)
	return f.cursor(x+2+len(label), 1)
}

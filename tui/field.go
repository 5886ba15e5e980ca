package tui

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"signoff/internal/decide"
	"signoff/views"
)

const (
	// A paste may overshoot the limit, so that it can be trimmed. Past this it is refused whole.
	maxFieldRunes = 2 * decide.MaxRationale
	// maxFieldLines is where Bubbles' text area would cut a paste.
	maxFieldLines = 10_000
	// pasteGap is how long the keys of an unbracketed paste are gathered before they go in.
	pasteGap = 10 * time.Millisecond
)

// lineEnds makes one line end of a CRLF, where Bubbles would make two.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// field is text that is being typed, in a textArea or a lineInput. The root sends it keys and pastes.
type field struct {
	text    string
	oneLine bool
	// update hands a message to the Bubbles component, and gives its text afterwards.
	update   func(tea.Msg) string
	onChange func(text string) action
	// waiting is pasted text that goes in at once, since each insertion costs as much as the whole text.
	waiting strings.Builder
}

func (f *field) send(msg tea.Msg) action {
	text := f.update(msg)
	if text == f.text {
		return nil
	}
	f.text = text
	return f.onChange(text)
}

func (f *field) paste(text string) action {
	f.waiting.WriteString(text)
	return f.settle()
}

// pasteEndedMsg says that pasteGap has passed.
type pasteEndedMsg struct{ field *field }

func (f *field) typeSoon(text string) action {
	first := f.waiting.Len() == 0
	f.waiting.WriteString(text)
	if first {
		return after(pasteGap, pasteEndedMsg{f})
	}
	return nil
}

// settle inserts the text that waits.
func (f *field) settle() action {
	if f.waiting.Len() == 0 {
		return nil
	}
	text := lineEnds.Replace(f.waiting.String())
	f.waiting.Reset()
	if f.oneLine {
		text = strings.Trim(text, "\n")
	}
	whole := f.text + text
	if utf8.RuneCountInString(whole) > maxFieldRunes || strings.Count(whole, "\n") >= maxFieldLines {
		const format = "That paste is far past the limit of %d characters, so it was left out. Paste less."
		return say(views.Bad, fmt.Sprintf(format, decide.MaxRationale))
	}
	return f.send(tea.PasteMsg{Content: text})
}

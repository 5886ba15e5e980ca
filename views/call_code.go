package views

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/internal/inspect"
	"signoff/internal/safetext"
	"signoff/internal/wording"
)

// tabMark keeps a tab's width, and still tells it from spaces.
const tabMark = "→   "

// styled is text with a style for each of its first bytes. A byte with none, or with Plain, takes a base style.
type styled struct {
	text   string
	styles []Style
}

// withColours takes the styles of a rendering of the start of the text, which may be nil.
func withColours(text string, colours Text) styled {
	code := styled{text: text}
	for _, span := range colours {
		for range len(span.Text) {
			code.styles = append(code.styles, span.Style)
		}
	}
	return code
}

func (s styled) slice(start, end int) styled {
	return styled{s.text[start:end], s.styles[min(start, len(s.styles)):min(end, len(s.styles))]}
}

func (s *styled) paint(start, end int, style Style) {
	if missing := end - len(s.styles); missing > 0 {
		s.styles = append(s.styles[:len(s.styles):len(s.styles)], make([]Style, missing)...)
	}
	for i := start; i < end; i++ {
		s.styles[i] = style
	}
}

func (s styled) styleAt(i int, base Style) Style {
	if i < len(s.styles) && s.styles[i] != Plain {
		return s.styles[i]
	}
	return base
}

// lines gives each line with its line end.
func (s styled) lines() iter.Seq[styled] {
	return func(yield func(styled) bool) {
		start := 0
		for line := range strings.Lines(s.text) {
			if !yield(s.slice(start, start+len(line))) {
				return
			}
			start += len(line)
		}
	}
}

// withoutEnd drops a line's LF or CRLF, and reports whether it was the latter.
func (s styled) withoutEnd() (line styled, crlf bool) {
	if strings.HasSuffix(s.text, "\r\n") {
		return s.slice(0, len(s.text)-2), true
	}
	return s.slice(0, len(strings.TrimSuffix(s.text, "\n"))), false
}

// spans turns one line into Text. Spaces that are not the ordinary one are spelled out, since they pass for it.
func (s styled) spans(base Style) Text {
	var text Text
	start := 0
	flush := func(end int) {
		if end > start {
			text = append(text, Span{s.text[start:end], s.styleAt(start, base)})
		}
		start = end
	}
	for i, r := range s.text {
		style := s.styleAt(i, base)
		switch {
		case r == '\t':
			flush(i)
			text = append(text, Span{tabMark, whitespaceStyle(style)})
			start++
		case r == ' ' && (style == removedSpace || style == addedSpace):
			flush(i)
			text = append(text, Span{"·", style})
			start++
		case r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r):
			flush(i)
			text = append(text, Span{safetext.Spell(r), whitespaceStyle(style)})
			start += utf8.RuneLen(r)
		case style != s.styleAt(start, base) && (r < utf8.RuneSelf || !mayAttach(s.text[:i], r)):
			flush(i)
		}
	}
	flush(len(s.text))
	return text
}

// mayAttach reports whether a character could be drawn as one with the text before it, and so must share its style.
func mayAttach(before string, r rune) bool {
	return before != "" && (before[len(before)-1] >= utf8.RuneSelf || !unicode.IsLetter(r))
}

// whitespaceStyle is for the mark that stands for a space of this style.
func whitespaceStyle(style Style) Style {
	switch style {
	case removedWord, removedSpace:
		return removedSpace
	case addedWord, addedSpace:
		return addedSpace
	}
	return border
}

// codeLine writes one line after a sign. A wrap is marked apart from a line's start.
func (w *writer) codeLine(indent int, sign, text Text) {
	first := w.gutter(indent, sign)
	w.hang(gutters{first, first, w.gutter(indent, border.Of("↳ "))}, text)
}

// codeView is for a file's new content, or a program.
func (w valueWriter) codeView(part inspect.Part) fittedView {
	text := part.Value.Text
	note := "  " + wording.Count(inspect.LineCount(text), "line")
	if strings.Contains(text, "\r\n") {
		note += " · CRLF"
	}
	return fittedView{note: Dim.Of(note), write: func(indent int) {
		for line := range withColours(text, w.call.rendered[coloursKey(part)]).lines() {
			if w.full() {
				return
			}
			line, _ = line.withoutEnd()
			w.codeLine(indent, border.Of("│ "), line.spans(Data))
		}
	}}
}

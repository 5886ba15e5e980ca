package views

import (
	"html"
	"slices"
	"strings"
	"unicode"

	"charm.land/glamour/v2"
	glamouransi "charm.land/glamour/v2/ansi"
	"github.com/charmbracelet/x/ansi"

	"signoff/internal/safetext"
)

// Glamour can take seconds on large input, and for ever on deep nesting.
const (
	maxProseBytes   = 8 << 10
	maxProseNesting = 12
	maxProseMarkup  = 400
)

const markup = "*_`#>[]()-+~\\"

// IsMarkdown reports whether text has anything for RenderProse to do, and is safe to give it.
func IsMarkdown(text string) bool {
	// Glamour passes control characters on, makes more of them from entities, and drops tags and table cells.
	if len(text) > maxProseBytes || !strings.ContainsAny(text, "*`#[") && !strings.Contains(text, "\n- ") ||
		strings.ContainsAny(text, "<|\t") || html.UnescapeString(text) != text || safetext.HasHidden(text) {
		return false
	}
	for line := range strings.Lines(text) {
		if len(line)-len(strings.TrimLeft(line, ">-*+ 0123456789.)")) > maxProseNesting {
			return false
		}
	}
	return strings.Count(text, "*")+strings.Count(text, "_")+strings.Count(text, "[") <= maxProseMarkup
}

// RenderProse renders Markdown. It gives nil where the literal text has to be shown, as when
// rendering would drop a word. It is too slow for the UI's goroutine.
func RenderProse(source string) Text {
	if !IsMarkdown(source) {
		return nil
	}
	// One renderer must not serve two goroutines.
	renderer, err := glamour.NewTermRenderer(
		glamour.WithStyles(proseStyles()), glamour.WithWordWrap(0), glamour.WithPreservedNewLines(),
	)
	if err != nil {
		return nil
	}
	rendered, err := renderer.Render(source)
	if err != nil || !keepsWords(source, ansi.Strip(rendered)) {
		return nil
	}
	return toSpans(strings.Trim(rendered, "\n"))
}

// proseStyles uses only what toSpans reads back: bold, italic, and one colour that stands for code.
func proseStyles() glamouransi.StyleConfig {
	type primitive = glamouransi.StylePrimitive
	block := func(style primitive) glamouransi.StyleBlock { return glamouransi.StyleBlock{StylePrimitive: style} }
	code := block(primitive{Color: new("1")})
	return glamouransi.StyleConfig{
		Heading:       block(primitive{Bold: new(true), BlockSuffix: "\n"}),
		BlockQuote:    glamouransi.StyleBlock{Indent: new(uint(1)), IndentToken: new("│ ")},
		List:          glamouransi.StyleList{LevelIndent: 2},
		Item:          primitive{BlockPrefix: "• "},
		Enumeration:   primitive{BlockPrefix: ". "},
		Task:          glamouransi.StyleTask{Ticked: "[x] ", Unticked: "[ ] "},
		Strong:        primitive{Bold: new(true)},
		Emph:          primitive{Italic: new(true)},
		Strikethrough: primitive{BlockPrefix: "~~", BlockSuffix: "~~"},
		Code:          code,
		CodeBlock:     glamouransi.StyleCodeBlock{StyleBlock: code},
	}
}

// toSpans keeps the text and three styles. Every other sequence, links included, is dropped.
func toSpans(rendered string) Text {
	var text Text
	var style Style
	var state byte
	for rendered != "" {
		sequence, _, size, next := ansi.DecodeSequence(rendered, state, nil)
		rendered, state = rendered[size:], next
		if sequence[0] != ansi.ESC {
			if last := len(text) - 1; last >= 0 && text[last].Style == style {
				text[last].Text += sequence
			} else {
				text = append(text, Span{sequence, style})
			}
		} else if ansi.HasCsiPrefix(sequence) {
			style = Plain
			for parameter := range strings.SplitSeq(strings.Trim(sequence, "\x1b[m"), ";") {
				style = max(style, map[string]Style{"1": Strong, "3": Italic, "31": literal}[parameter])
			}
		}
	}
	return text
}

// keepsWords reports whether every word and sign of the source, markup apart, is in the result, in order.
func keepsWords(source, result string) bool {
	kept := words(result)
	for _, word := range words(source) {
		at := slices.Index(kept, word)
		if at < 0 {
			return false
		}
		kept = kept[at+1:]
	}
	return true
}

func words(text string) []string {
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune(markup, r):
			spaced.WriteByte(' ')
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteString(" " + string(r) + " ")
		}
	}
	return strings.Fields(spaced.String())
}

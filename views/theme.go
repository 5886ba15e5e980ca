// Package views turns state into what the terminal shows. It does no I/O and reads no clock.
// All text goes through Theme.Fit or a writer, which is where remote text is made safe and secrets are masked.
package views

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Style is the role of some text. No state rests on a style alone.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Dim
	Strong
	Italic
	Accent
	Title
	Brand
	Good
	Warn
	Bad
	// Data is a string under review, which is never altered to suit the terminal.
	Data
	// Selected is Data that is selected in a field.
	Selected
	// The styles from here to addedWord are Data too, with a role in code or in a diff.
	codeKeyword
	codeName
	codeString
	codeNumber
	codeComment
	// factText is what the conversation says that an id names.
	factText
	removed
	added
	removedWord
	addedWord
	// removedSpace and addedSpace are for the marks that stand for changed whitespace.
	removedSpace
	addedSpace
	heading
	number
	literal
	flagged
	matched
	border
	// firstProfileStyle is followed by one for each further colour that a profile can have.
	firstProfileStyle
	styleCount = firstProfileStyle + Style(len(profileColours))
)

func (s Style) isData() bool { return s >= Data && s <= addedWord }

// Background is what is known of the terminal's own colour.
type Background uint8

// A terminal need not say, and signoff never waits for it to.
const (
	UnknownBackground Background = iota
	DarkBackground
	LightBackground
)

// Theme is how to draw for one terminal.
type Theme struct {
	// ASCII is for a locale that is not UTF-8.
	ASCII bool
	// Stream is for a pipe or a screen reader, where there are no borders to keep straight.
	Stream bool
	// Widths must measure text as the renderer does, or borders would shift.
	Widths ansi.Method

	showsSecrets bool
	// paneLines is how much of a document is seen without scrolling, or 0 where there is no pane.
	paneLines int

	background Background
	// greyText is true if the terminal's own text is as grey as a label, as in Solarized.
	greyText bool
	sgr      [styleCount]string
}

// InPane gives a theme for a pane that shows so many lines at once.
func (t *Theme) InPane(lines int) *Theme {
	inPane := *t
	inPane.paneLines = lines
	return &inPane
}

// SetForeground takes note of the colour of the terminal's own text.
func (t *Theme) SetForeground(foreground color.Color) {
	const darkest, lightest = 0x50, 0xb0
	grey := color.GrayModel.Convert(foreground).(color.Gray).Y
	t.greyText = grey > darkest && grey < lightest
	t.SetBackground(t.background)
}

// SetBackground picks the palette. The one for an unknown background is readable on black and on white.
func (t *Theme) SetBackground(background Background) {
	t.background = background
	for role, style := range t.styles() {
		// Rendering every span would slow each frame, so the sequence that starts a style is taken once.
		t.sgr[role], _, _ = strings.Cut(style.Render("x"), "x")
	}
}

// styles gives each role its look. Only colours and attributes count: the layout is done in cells, by Line.
func (t *Theme) styles() [styleCount]lipgloss.Style {
	plain := lipgloss.NewStyle()
	colour := func(unknown, dark, light string) lipgloss.Style {
		return plain.Foreground(lipgloss.Color([...]string{unknown, dark, light}[t.background]))
	}
	badge := func(style lipgloss.Style) lipgloss.Style { return style.Bold(true).Reverse(true) }
	dim, accent, bad := colour("244", "246", "243"), colour("32", "75", "25"), colour("167", "203", "160")
	good, warn := colour("29", "78", "28"), colour("166", "215", "130")
	purple, teal := colour("98", "183", "91"), colour("30", "80", "30")
	text := plain
	if t.greyText && t.background != UnknownBackground {
		text = colour("", "253", "234")
	}
	styles := [styleCount]lipgloss.Style{
		Plain: text, Data: text, Strong: text.Bold(true), Italic: plain.Italic(true),
		Dim: dim, heading: dim.Bold(true), border: colour("244", "240", "249"),
		Accent: accent, Title: accent.Bold(true), Brand: badge(accent),
		Good: good, Warn: warn, Bad: bad, number: purple, literal: teal,
		codeKeyword: accent, codeName: plain.Bold(true), codeString: teal, codeNumber: purple, codeComment: dim,
		factText: teal.Italic(true),
		removed:  bad, added: good, removedWord: badge(bad), addedWord: badge(good),
		removedSpace: bad.Reverse(true), addedSpace: good.Reverse(true),
		flagged: bad.Reverse(true), matched: plain.Reverse(true), Selected: plain.Reverse(true),
	}
	for i, c := range profileColours {
		styles[firstProfileStyle+Style(i)] = badge(colour(c.unknown, c.dark, c.light))
	}
	return styles
}

// asciiGlyphs stands in for signoff's own glyphs, cell for cell.
var asciiGlyphs = strings.NewReplacer(
	"·", "-", "…", "~", "▌", ">", "◉", "x", "○", ".", "●", "*", "▲", "!", "✓", "+", "✗", "x", "×", "x", "•", "*",
	"↵", "$", "←", "<", "→", ">", "↳", ">", "↓", "v", "↑", "^", "━", "#", "─", "-", "│", "|",
	"┊", ":",
)

func (t *Theme) border() lipgloss.Border {
	if t.ASCII {
		return lipgloss.ASCIIBorder()
	}
	return lipgloss.RoundedBorder()
}

// paint writes a line. The zero Theme writes plain text.
func (t *Theme) paint(out *strings.Builder, spans ...Span) {
	for _, span := range spans {
		sgr := t.sgr[span.Style]
		// Padding has no colour, so that the terminal can be told to erase it.
		if sgr != "" && (span.Style != Plain || strings.TrimSpace(span.Text) != "") {
			out.WriteString(sgr)
			out.WriteString(span.Text)
			out.WriteString(ansi.ResetStyle)
		} else {
			out.WriteString(span.Text)
		}
	}
}

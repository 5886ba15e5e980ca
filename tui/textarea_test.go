package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/views"
)

var (
	up        = tea.KeyPressMsg{Code: tea.KeyUp}
	left      = tea.KeyPressMsg{Code: tea.KeyLeft}
	del       = tea.KeyPressMsg{Code: tea.KeyDelete}
	backspace = tea.KeyPressMsg{Code: tea.KeyBackspace}
	letterX   = tea.KeyPressMsg{Code: 'x', Text: "x"}
)

func shift(code rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: code, Mod: tea.ModShift} }
func alt(code rune) tea.KeyPressMsg   { return tea.KeyPressMsg{Code: code, Mod: tea.ModAlt} }

func plainArea(text string) *textArea { return newTextArea(text, func(string) action { return nil }) }

func linesOf(area *textArea) []string {
	var lines []string
	for _, line := range area.shown.Lines {
		lines = append(lines, line.String())
	}
	return lines
}

func TestEditingKeysGoByLines(t *testing.T) {
	t.Parallel()
	for want, keys := range map[string][]tea.KeyPressMsg{
		"один два\n|three":  {ctrl('a')},
		"один |два\nthree":  {up},
		"один два|\nthree":  {up, ctrl('e')},
		"один |\nthree":     {up, ctrl('k')},
		"один |three":       {up, ctrl('k'), ctrl('k')},
		"один два\n|":       {ctrl('u')},
		"один два|":         {ctrl('u'), ctrl('u')},
		"один два|three":    {ctrl('a'), backspace},
		"один два\nthree|":  {up, down, ctrl('v')},
		"|один два\nthree":  {alt('b'), alt('b'), alt('b')},
		"один дв|\nthree":   {up, ctrl('e'), left, del},
		"один дв|three":     {up, ctrl('e'), left, del, del},
		"один x|":           {shift(tea.KeyUp), letterX},
		"один два\nthreex|": {ctrl('g'), del, letterX, letterX, shift(tea.KeyLeft), backspace},
	} {
		area := plainArea("один два\nthree")
		for _, key := range keys {
			area.fit(&views.Theme{}, views.Size{Width: 40, Height: 5})
			area.send(key)
		}
		area.paste("|")
		assert.Equal(t, want, area.text)
	}
}

func TestAFieldShowsAllItsTextAndKeepsItsCursorInView(t *testing.T) {
	t.Parallel()
	pieces := []string{
		"a", "word ", " ", "\n", "東京", "e\u0301", "\u200b", "👩\u200d👧", strings.Repeat("x", 30),
		"\u2028", "\u00a0", strings.Repeat("\u202e", 9), "\n\n\n",
	}
	keys := []tea.KeyPressMsg{
		down, up, left, backspace, del, ctrl('a'), ctrl('k'), ctrl('u'), ctrl('w'), ctrl('t'), alt('d'), alt('<'),
		shift(tea.KeyUp), shift(tea.KeyRight), {Code: tea.KeyPgUp}, {Code: tea.KeyPgDown},
	}
	rapid.Check(t, func(t *rapid.T) {
		theme := &views.Theme{ASCII: rapid.Bool().Draw(t, "ascii"), Widths: ansi.GraphemeWidth}
		low, tall := plainArea(""), plainArea("")
		for range 25 {
			width := rapid.SampledFrom([]int{32, 32, 32, 47}).Draw(t, "width")
			var msg tea.Msg = rapid.SampledFrom(keys).Draw(t, "key")
			if rapid.Bool().Draw(t, "types") {
				msg = tea.PasteMsg{Content: rapid.SampledFrom(pieces).Draw(t, "piece")}
			}
			low.send(msg)
			low.fit(theme, views.Size{Width: width, Height: 3})
			require.True(t, low.shown.CursorY >= 0 && low.shown.CursorY < len(low.shown.Lines))
			require.LessOrEqual(t, low.shown.CursorX, width)

			tall.show(low.text)
			tall.fit(theme, views.Size{Width: width, Height: 500})
			require.Len(t, low.shown.Lines, min(len(tall.shown.Lines), 3))
			var rows, want strings.Builder
			for _, row := range tall.inView.Rows {
				rows.WriteString(row[0].Text + row[1].Text + row[2].Text)
				want.WriteString(theme.Fit(row, 10_000).String())
			}
			require.Equal(t, strings.ReplaceAll(low.text, "\n", ""), rows.String())
			require.Equal(t, want.String(), strings.Join(linesOf(tall), ""))
			for _, line := range linesOf(tall) {
				require.LessOrEqual(t, ansi.StringWidth(line), width)
			}
		}
	})
}

func TestHiddenCharactersAreSpelledOutAndSurviveEditing(t *testing.T) {
	t.Parallel()
	area := plainArea("a\u202eb\u2028c\u200b")
	area.send(letterX)
	area.fit(&views.Theme{}, views.Size{Width: 20, Height: 5})
	assert.Equal(t, "a\u202eb\u2028c\u200bx", area.text)
	assert.Equal(t, []string{"a<U+202E>b<U+2028>c<", "U+200B>x"}, linesOf(area))
	assert.Equal(t, []int{8, 1}, []int{area.shown.CursorX, area.shown.CursorY})
}

func TestNoLineIsCutFromADraftOrAPaste(t *testing.T) {
	t.Parallel()
	area := plainArea(strings.Repeat("line\r\n", 300))
	area.paste("\n")
	assert.Equal(t, strings.Repeat("line\n", 300)+"\n", area.text)
	assert.Empty(t, area.warning)

	assert.IsType(t, flash{}, area.paste(strings.Repeat("\n", maxFieldLines)+"end"))
	assert.Equal(t, strings.Repeat("line\n", 300)+"\n", area.text)

	area.show(strings.Repeat("\n", maxFieldLines) + "the\nend")
	assert.Equal(t, strings.Repeat("\n", maxFieldLines-1)+" the end", area.text)
}

func TestAStepSaysHowAPasteWasChanged(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		s.types("r")
		s.messages <- tea.PasteMsg{Content: "one\ttwo\x07"}
		s.wait(s.pace).sees("Each tab became four spaces. Control or broken characters were left out.", "▌ one two")
		s.types("!").sees("one two!").seesNo("four spaces")
	})
}

func TestTextThatIsPastedOverCanBeRecalled(t *testing.T) {
	t.Parallel()
	withInbox(t, 1, func(s *testInbox, _ []client.Approval) {
		s.types("rAsk for a photo of it first").press(shift(tea.KeyUp))
		for range 7 {
			s.press(tea.KeyPressMsg{Code: tea.KeyLeft, Mod: tea.ModShift | tea.ModCtrl})
		}
		s.messages <- tea.PasteMsg{Content: "Something else, and longer than that was"}
		s.wait(s.pace).seesNo("photo")
		s.press(ctrl('r')).sees("Ask for a photo of it first")
	})
}

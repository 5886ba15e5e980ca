package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/views"
)

func plainField(text string) *field { return newField(text, func(string) action { return nil }) }

func TestEditingKeysGoByLines(t *testing.T) {
	up := tea.KeyPressMsg{Code: tea.KeyUp}
	for want, keys := range map[string][]tea.KeyPressMsg{
		"один два\n|three": {ctrl('a')},
		"один |два\nthree": {up},
		"один два|\nthree": {up, ctrl('e')},
		"один |\nthree":    {up, ctrl('k')},
		"один |three":      {up, ctrl('k'), ctrl('k')},
		"один два\n|":      {ctrl('u')},
		"один два|":        {ctrl('u'), ctrl('u')},
		"один два|three":   {ctrl('a'), {Code: tea.KeyBackspace}},
		"один два\nthree|": {up, down, ctrl('v')},
	} {
		f := plainField("один два\nthree")
		for _, key := range keys {
			f.fit(&views.Theme{}, 40, 5)
			f.press(key)
		}
		assert.Equal(t, want, f.text[:f.at()]+"|"+f.text[f.at():])
	}
}

func TestAFieldShowsAllItsTextAndKeepsItsCursorInView(t *testing.T) {
	pieces := []string{"a", "word ", " ", "\n", "東京", "e\u0301", "\u200b", "👩\u200d👧", strings.Repeat("x", 30)}
	keys := []tea.KeyPressMsg{
		down, {Code: tea.KeyUp}, {Code: tea.KeyLeft}, {Code: tea.KeyBackspace}, ctrl('a'), ctrl('k'), ctrl('u'), ctrl('w'),
	}
	rapid.Check(t, func(t *rapid.T) {
		theme := &views.Theme{ASCII: rapid.Bool().Draw(t, "ascii")}
		width := rapid.IntRange(32, 60).Draw(t, "width")
		f := plainField("")
		for range 25 {
			if rapid.Bool().Draw(t, "types") {
				f.paste(rapid.SampledFrom(pieces).Draw(t, "piece"))
			} else {
				f.press(rapid.SampledFrom(keys).Draw(t, "key"))
			}
			f.fit(theme, width, 3)
			var shown strings.Builder
			for _, line := range f.wrapped {
				require.Less(t, theme.Cells(line.Text), width)
				shown.WriteString(line.Text)
			}
			require.Equal(t, strings.ReplaceAll(f.text, "\n", ""), shown.String())
			require.True(t, f.cursor(0, 0).Y >= 0 && f.cursor(0, 0).Y < len(f.lines()))
		}
	})
}

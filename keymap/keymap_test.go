package keymap_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/keymap"
)

var update = flag.Bool("update", false, "write docs/keys.md")

var places = []struct {
	scope keymap.Scope
	name  string
}{
	{keymap.Inbox, "Inbox"}, {keymap.History, "History"}, {keymap.Reviewers, "Reviewers"}, {keymap.Page, "page"},
	{keymap.Outcomes, "outcomes"}, {keymap.Help, "keys"}, {keymap.Step, "rationale"}, {keymap.Review, "targets"},
	{keymap.Standing, "Standing"}, {keymap.RunOn, "run-on text"}, {keymap.Editor, "editor"},
	{keymap.Search, "search"}, {keymap.Picker, "menu"}, {keymap.Prompt, "question"},
}

func TestEveryKeyHasOneMeaningInAPlaceAndNoneIsALetterInAField(t *testing.T) {
	for _, group := range keymap.Groups {
		for _, binding := range group.Bindings {
			for _, place := range places {
				for _, key := range binding.Keys {
					if binding.Where&place.scope == 0 {
						continue
					}
					assert.Equal(t, binding.Action, keymap.Lookup(place.scope, key), "%s in %s", key, place.name)
					typing := place.scope&keymap.Typing != 0
					assert.False(t, typing && utf8.RuneCountInString(key) == 1, "%s in %s", key, place.name)
				}
			}
		}
	}
}

func where(scope keymap.Scope) string {
	var names []string
	for _, place := range places {
		if scope&place.scope != 0 {
			names = append(names, place.name)
		}
	}
	switch {
	case len(names) == len(places):
		return "everywhere"
	case len(names) == 1:
	case scope&keymap.Help != 0 && scope&keymap.Review != 0:
		return "wherever you are not typing"
	case scope&keymap.Help != 0:
		return "outside steps and menus"
	}
	return strings.Join(names, ", ")
}

func TestTheKeysPageIsUpToDate(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Keys\n\n<!-- Generated from keymap/table.go by: go test ./keymap -update -->\n\n" +
		"`?` shows the keys of the screen that you are on, and Tab then shows all.\n" +
		"No key decides by itself: it opens a step, and Enter records.\n" +
		"While a field has the focus, every letter is text, and the [editing keys](deciding.md#typing) apply.\n\n" +
		"To change keys, give the names below under `keys` in the [config file](config.md). " +
		"A key that two actions\nwould share is an error, except that `J`, `K` and `z` give way to yours, and move to " +
		"`alt+j`, `alt+k` and `alt+z`.\nEnter and Ctrl+C stay as they are.\n\n" +
		"```json\n" + `{"keys": {"approve": "A", "reject": ["R", "f2"], "refresh": "ctrl+l"}}` + "\n```\n")
	for _, group := range keymap.Groups {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Does | Where | Name |\n|---|---|---|---|\n", group.Title)
		for _, binding := range group.Bindings {
			keys := strings.Join(binding.Keys, "` `")
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", keys, binding.Label, where(binding.Where), binding.Name)
		}
	}
	if *update {
		require.NoError(t, os.WriteFile("../docs/keys.md", []byte(page.String()), 0o644))
	}
	written, err := os.ReadFile("../docs/keys.md")
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(written), "run: go test ./keymap -update")
}

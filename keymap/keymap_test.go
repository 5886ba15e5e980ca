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
	{keymap.Standing, "Standing"}, {keymap.Agents, "Agents"}, {keymap.RunOn, "run-on text"},
	{keymap.Editor, "editor"}, {keymap.Search, "search"}, {keymap.Picker, "menu"}, {keymap.Prompt, "question"},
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
	intro, err := os.ReadFile("testdata/intro.txt")
	require.NoError(t, err)
	var page strings.Builder
	page.Write(intro)
	for _, group := range keymap.Groups {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Does | Where | Name |\n|---|---|---|---|\n", group.Title)
		for _, binding := range group.Bindings {
			keys := strings.Join(binding.Keys, "` `")
			assert.NotEmpty(t, where(binding.Where), "the place of %s has no name", keys)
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

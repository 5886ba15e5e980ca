package keymap_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/keymap"
)

func TestKeysAreReadAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"A": "A", "Shift+a": "A", "Ctrl+L": "ctrl+l", "alt + ctrl+y": "ctrl+alt+y", "F5": "f5", " ": "space", "+": "+",
		"Del": "delete", "ф": "ф",
	} {
		table, err := keymap.Remapped(keymap.Groups, map[string][]string{"Approve": {written}})
		require.NoError(t, err, written)
		assert.Equal(t, []string{want}, table[0].Bindings[0].Keys)
	}
	assert.Equal(t, "a", keymap.Key(keymap.Approve), "the table that was passed in stays as it is")
}

func TestABadRemappingSaysWhy(t *testing.T) {
	for want, changes := range map[string]map[string][]string{
		`"approve" and "choose" both have the key x`: {"approve": {"x"}},
		`"aprove" is no action`:                      {"aprove": {"A"}},
		`"" is no action`:                            {"": {"A"}},
		`"quit" has no key`:                          {"quit": {}},
		`"hyper+a" is not a key`:                     {"approve": {"hyper+a"}},
		`"approve": enter always does`:               {"approve": {"ctrl+m"}},
		`"quit": ctrl+c always does`:                 {"quit": {"Ctrl+C"}},
		`"recall" works while you type`:              {"recall": {"z"}},
	} {
		_, err := keymap.Remapped(keymap.Groups, changes)
		require.ErrorContains(t, err, want)
	}
	_, err := keymap.Remapped(keymap.Groups, map[string][]string{"approve": {"r"}, "reject": {"a"}})
	assert.NoError(t, err, "two actions can swap keys")
}

func TestAUsersKeyWinsOverANewDefault(t *testing.T) {
	table, err := keymap.Remapped(keymap.Groups, map[string][]string{
		"scroll-down": {"J"}, "scroll-up": {"K", "alt+k"}, "sort": {"z"},
	})
	require.NoError(t, err)
	keys := map[string][]string{}
	for _, group := range table {
		for _, binding := range group.Bindings {
			keys[binding.Name] = binding.Keys
		}
	}
	assert.Equal(t, []string{"J"}, keys["scroll-down"])
	assert.Equal(t, []string{"alt+j"}, keys["next-approval"])
	assert.Equal(t, []string{"ctrl+alt+k"}, keys["previous-approval"])

	_, err = keymap.Remapped(keymap.Groups, map[string][]string{"sort": {"J"}, "Next approval": {"J"}})
	assert.ErrorContains(t, err, "both have the key J", "a clash between two of the user's own keys is still a mistake")
}

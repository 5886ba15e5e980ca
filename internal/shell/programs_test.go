package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheTableAgreesWithItself(t *testing.T) {
	var programs []usage
	for _, family := range families() {
		programs = append(programs, family...)
	}
	checkEntries(t, "", programs, nil)
}

// checkEntries looks for a name that is there twice, and for a condition on an option that no list has.
func checkEntries(t *testing.T, above string, entries []usage, inherited []*usage) {
	seen := map[string]bool{}
	for i := range entries {
		entry := &entries[i]
		title := above + entry.names
		for name := range strings.FieldsSeq(strings.ReplaceAll(entry.names, ",", " ")) {
			assert.False(t, seen[name], "%s%s is there twice", above, name)
			assert.Equal(t, strings.ToLower(name), name, title)
			seen[name] = true
		}
		options := map[string]bool{}
		for item := range strings.FieldsSeq(strings.Join(entry.optionLists(), " ")) {
			for name := range strings.SplitSeq(strings.TrimRight(item, "=?#"), ",") {
				assert.False(t, options[name], "%s has %s twice", title, name)
				assert.True(t, strings.HasPrefix(name, "-") || entry.style&pairs != 0, "%s: %s", title, name)
				options[name] = true
			}
		}
		r := reader{entries: append(inherited[:len(inherited):len(inherited)], entry)}
		terms := entry.instead + " " + entry.looks
		for _, special := range entry.cases {
			terms += " " + special.with + " " + special.and + " " + special.without
		}
		for term := range strings.FieldsSeq(terms) {
			name, _, _ := strings.Cut(term, "=")
			assert.True(t, !strings.HasPrefix(name, "-") || name == "--" || r.find(name) != nil, "%s lacks %s", title, name)
		}
		checkEntries(t, title+": ", entry.subcommands, r.entries)
	}
}

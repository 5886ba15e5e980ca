package query

import "strings"

// Term writes the search term that finds a name, such as agent:"deploy bot".
func Term(prefix, name string) string {
	// A search has no way to spell a quotation mark, so any text may stand there.
	name = strings.ReplaceAll(name, `"`, "*")
	if len(splitSearch(name)) > 1 {
		name = `"` + name + `"`
	}
	return prefix + ":" + name
}

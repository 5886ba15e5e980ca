package rules

import (
	"iter"

	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
)

// PathsIn gives the texts of a call that rules may take for paths. An asker follows their links.
func PathsIn(arguments jsonvalue.Value) iter.Seq[string] {
	return func(yield func(string) bool) { eachPath(arguments, "", yield) }
}

// eachPath hands a list's key on to its items. It reports whether to go on.
func eachPath(value jsonvalue.Value, key string, yield func(string) bool) bool {
	if value.Type == jsonvalue.String && (condition.NamesPath(key) || condition.MayBePath(key, value.Text)) {
		return yield(value.Text)
	}
	for item := range value.Items() {
		if value.Type == jsonvalue.Object {
			key = item.Key
		}
		if !eachPath(item, key, yield) {
			return false
		}
	}
	return true
}

package rules

import (
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
)

// Paths gives, from /, all that rules may take for a path in the call. An asker follows their links.
func (c Call) Paths() (paths []string) {
	subject := newSubject(c)
	for _, written := range pathsIn(subject.arguments, "") {
		if absolute, known := c.Place.Expand(written); known {
			paths = append(paths, absolute)
		}
	}
	line := subject.shell()
	add := func(written string) {
		if absolute, known := line.site.place.Expand(written); known {
			paths = append(paths, absolute)
		}
	}
	for _, command := range line.all() {
		for _, folder := range command.Folders {
			add(folder.Text)
		}
		for _, file := range command.Files {
			add(file.Text)
		}
	}
	return paths
}

// pathsIn hands a list's key on to its items.
func pathsIn(value jsonvalue.Value, key string) (paths []string) {
	if value.Type == jsonvalue.String && (condition.NamesPath(key) || condition.MayBePath(key, value.Text)) {
		return []string{value.Text}
	}
	for item := range value.Items() {
		if value.Type == jsonvalue.Object {
			key = item.Key
		}
		paths = append(paths, pathsIn(item, key)...)
	}
	return paths
}

package rules

import (
	"slices"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/rules/condition"
)

// Paths gives, from /, the folders in which the call runs something, and all else that rules may take for a path in it.
// An asker looks them up on its disk, and also what the call finds by itself.
func (c Call) Paths() (folders, files []string, looks []Look) {
	add := func(paths []string, from client.Place, written string) []string {
		if absolute, known := from.Expand(written); known {
			return append(paths, absolute)
		}
		return paths
	}
	judged := newJudgedCall(c)
	folders = add(folders, c.Place, ".")
	for _, written := range pathsIn(judged.arguments, "") {
		files = add(files, c.Place, written)
	}
	for _, file := range filesOfTool(judged) {
		files = add(files, c.Place, file.Text)
	}
	line := judged.shell()
	for _, bare := range line.bare {
		for _, file := range bare.Files {
			files = add(files, line.site.place, file.Text)
		}
	}
	for _, command := range line.all() {
		for _, folder := range command.Folders {
			folders = add(folders, line.site.place, folder.Text)
		}
		for _, file := range slices.Concat(command.Files, command.PossibleFiles()) {
			files = add(files, line.site.place, file.Text)
		}
	}
	slices.Sort(folders)
	slices.Sort(files)
	return slices.Compact(folders), slices.Compact(files), judged.looks()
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

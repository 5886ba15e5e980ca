package inspect

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/jsonvalue"
	"signoff/internal/shell"
)

// deletesOnlyScratch reports whether all that a shell call deletes recursively is folders straight under a
// scratch folder, of which none holds the folder that it runs in. Further down, a link could lead anywhere.
func deletesOnlyScratch(folder string, arguments jsonvalue.Value) bool {
	if arguments.Type != jsonvalue.Object || WorkingFolder(arguments) != "" {
		return false
	}
	parts, _ := Parts(arguments, "")
	deletes := false
	for _, part := range parts {
		if part.Kind != Shell {
			if part.Value.Container() || part.MayBeShell() {
				return false
			}
			continue
		}
		for _, command := range part.Script().Commands {
			// What is moved there first is no scratch.
			if command.Name() == "mv" {
				return false
			}
			if command.Harm != shell.RecursiveDelete {
				continue
			}
			isElsewhere := func(file shell.File) bool { return file.Text != "/dev/null" && !isScratch(file.Path, folder) }
			if command.Name() != "rm" || command.Via != "" || len(command.Files) == 0 ||
				slices.ContainsFunc(command.Files, isElsewhere) {
				return false
			}
			deletes = true
		}
	}
	return deletes
}

func isScratch(file shell.Path, folder string) bool {
	parent, name := path.Split(file.Text)
	scratch := shell.ScratchFolderOf(file.Text)
	return file.Known && scratch != "" && parent == scratch+"/" && !Among(name, ". ..") && name != "" &&
		!strings.Contains(folder+"/", "/"+name+"/")
}

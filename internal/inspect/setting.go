package inspect

import (
	"strings"

	"signoff/internal/jsonvalue"
)

// The keys that shell tools have beside their line, as PlainKey gives them.
const (
	// remarkKeys change nothing of what runs.
	remarkKeys = "description explanation justification timeout timeoutms timeoutseconds"
	folderKeys = "cwd workdir workingdirectory workingdir directory dir dirpath"
)

// WorkingFolder is the argument that tells a shell tool where to run its line, or "".
func WorkingFolder(arguments jsonvalue.Value) string {
	for value := range arguments.Items() {
		if value.Type == jsonvalue.String && value.Text != "" && Among(PlainKey(value.Key), folderKeys) {
			return value.Text
		}
	}
	return ""
}

// DescribesRun reports whether an argument beside a shell line is a remark on it, its folder or its sandbox.
func DescribesRun(argument jsonvalue.Value) bool {
	return Among(PlainKey(argument.Key), remarkKeys+" "+folderKeys) || leavesSandbox(argument)
}

// leavesSandbox reports whether an argument asks the host to run the call outside its sandbox.
func leavesSandbox(argument jsonvalue.Value) bool {
	switch PlainKey(argument.Key) {
	case "dangerouslydisablesandbox", "withescalatedpermissions":
		return !Among(argument.Text, "false null")
	case "sandboxpermissions":
		return !Among(argument.Text, "use_default null")
	}
	return false
}

// AsksToLeaveSandbox reports whether any argument of a call does.
func AsksToLeaveSandbox(arguments jsonvalue.Value) bool { return arguments.HasItem(leavesSandbox) }

func holdsCommand(value jsonvalue.Value) bool {
	return Among(PlainKey(value.Key), shellKeys) && (value.Type == jsonvalue.String || value.Type == jsonvalue.Array)
}

// dependsOnFolder reports whether an argument would make its call do something else in another folder.
func dependsOnFolder(argument jsonvalue.Value) bool {
	isPath := argument.Type == jsonvalue.String && Among(PlainKey(argument.Key), pathKeys+" "+folderKeys)
	return holdsCommand(argument) || isPath && strings.IndexAny(argument.Text, "/~") != 0
}

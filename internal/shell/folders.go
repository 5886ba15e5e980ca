package shell

import "slices"

// unknownFolder stands for a move that the line does not spell out.
var unknownFolder = []Path{{}}

// either gives the folders of two ways through a line.
func either(one, other []Path) []Path {
	const mostFolders = 8
	folders := slices.Clip(one)
	for _, folder := range other {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	if len(folders) > mostFolders {
		return unknownFolder
	}
	return folders
}

// destination gives the folders to which a cd, a pushd or a popd leads.
func (c Command) destination() []Path {
	switch {
	case len(c.Words) == 1 && c.Name() == "cd":
		return []Path{{Text: "~", Known: true}}
	case len(c.Operands) != 1 || c.Name() == "popd" || c.Has("-n"):
		return unknownFolder
	}
	// These name a folder that the shell was in before.
	if target := c.Operands[0]; target.Text != "-" && target.Text != "" && target.Text[0] != '+' {
		return from(c.Folders, target.Word)
	}
	return unknownFolder
}

// apart walks what runs in a process of its own, and so cannot move the shell.
func (w *walker) apart(walk func()) {
	before := w.folders
	walk()
	w.folders = before
}

// repeated walks a loop. If that moves, then its second round starts elsewhere, and so on.
func (w *walker) repeated(walk func()) {
	before := w.folders
	commands := w.collect(walk)
	if slices.Equal(before, w.folders) {
		return
	}
	w.folders = either(w.folders, unknownFolder)
	for i := range commands {
		command := &commands[i]
		command.Folders = either(command.Folders, unknownFolder)
		for j := range command.Files {
			command.Files[j].Known = false
		}
		for _, redirect := range command.Redirects {
			for j := range redirect.Paths {
				redirect.Paths[j].Known = redirect.Target.Text == nullDevice
			}
		}
	}
}

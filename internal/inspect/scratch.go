package inspect

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/shell"
)

// scratch knows the folders straight under /tmp, or the like, that hold nothing of a person's.
// Its zero value knows none.
type scratch struct {
	// folder is where the call runs. What holds it is no scratch.
	folder string
	// newRepos is where the line runs git init.
	newRepos []shell.Path
}

// in gives the scratch of one line.
func (s scratch) in(script shell.Script) scratch {
	if script.Err != nil {
		return scratch{}
	}
	for _, command := range script.Commands {
		switch operands := command.Operands; {
		case Among(command.Name(), "mv ln") || strings.Contains(command.Source, "GIT_"):
			// What is moved or linked there first is no scratch. A variable can lead git to another repository.
			return scratch{}
		case command.Name() == "git" && len(operands) > 0 && operands[0].Text == "init":
			for _, repo := range command.Folders {
				if len(operands) > 1 {
					repo.Text = path.Join(repo.Text, operands[1].Text)
				}
				s.newRepos = append(s.newRepos, repo)
			}
		}
	}
	return s
}

// bearsHarm reports whether all that a command destroys is scratch: whole folders, or work in a repository that
// the line has just made. Further down in a folder, a link could lead anywhere.
func (s scratch) bearsHarm(command shell.Command) bool {
	isElsewhere := func(file shell.File) bool { return file.Text != "/dev/null" && !s.isFolder(file.Path) }
	isOldRepo := func(repo shell.Path) bool { return !s.isFolder(repo) || !slices.Contains(s.newRepos, repo) }
	switch {
	case command.Via != "":
		return false
	case command.Name() == "git":
		return command.Does == shell.Changes && !command.Has("--git-dir") && !command.Has("--work-tree") &&
			!slices.ContainsFunc(command.Folders, isOldRepo)
	}
	return command.Name() == "rm" && len(command.Files) > 0 && !slices.ContainsFunc(command.Files, isElsewhere)
}

// holds reports whether a file is somewhere in a scratch folder.
func (s scratch) holds(file string) bool {
	if strings.Contains(file, "..") || strings.ContainsAny(strings.TrimPrefix(file, "$TMPDIR"), "$`*?[{(") {
		return false
	}
	for folder := path.Dir(file); len(folder) > 1; folder = path.Dir(folder) {
		if s.isFolder(shell.Path{Text: folder, Known: true}) {
			return true
		}
	}
	return false
}

func (s scratch) isFolder(file shell.Path) bool {
	parent, name := path.Split(file.Text)
	return s.folder != "" && file.Known && parent == shell.ScratchFolderOf(file.Text)+"/" && parent != "/" &&
		!Among(name, ". ..") && name != "" && !strings.Contains(s.folder+"/", "/"+name+"/")
}

package permission

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/locate"
	"signoff/internal/shell"
)

// maxFolders bounds how many folders a line is taken to run in.
const maxFolders = 16

var (
	readingTools = []string{"Read", "Grep", "Glob", "LSP"}
	writingTools = []string{"Edit", "Write", "MultiEdit", "NotebookEdit"}
	// scratch is where any program may write.
	scratch  = []string{"/dev/null", "/dev/stdout", "/dev/stderr", "/tmp", "/private/tmp", path.Clean(os.TempDir())}
	subshell = regexp.MustCompile(`(^|[\s;&|])[({]`)
)

// file is a path that a call names.
type file struct {
	// named is absolute, and real has its links followed too.
	named, real string
	// changed is true if the call may write or remove it.
	changed bool
}

func (c Call) follow(absolute string) string { return locate.Follow(&client.Place{}, absolute) }

func (i inspection) findFiles() []file {
	if i.line != "" {
		return i.filesOfLine()
	}
	changed := slices.Contains(writingTools, i.Tool)
	if !changed && !slices.Contains(readingTools, i.Tool) {
		return nil
	}
	keys := []string{"file_path", "filePath", "notebook_path", "path"}
	if i.Tool == "Glob" {
		keys = append(keys, "pattern")
	}
	var files []file
	for _, key := range keys {
		files = append(files, i.filesAt(i.Arguments.Get(key).Str, []string{i.Place.Folder}, changed)...)
	}
	return files
}

// filesAt gives what a path stands for in each of the folders.
func (c Call) filesAt(written string, folders []string, changed bool) []file {
	var files []file
	for _, folder := range folders {
		from := client.Place{Folder: folder, Home: c.Place.Home}
		if absolute, known := from.Expand(written); known && written != "" {
			files = append(files, file{named: path.Clean(absolute), real: c.follow(absolute), changed: changed})
		}
	}
	return files
}

func isCd(command shell.Command) bool { return command.Name() == "cd" || command.Name() == "pushd" }

// filesOfLine takes each command to run in any folder that the line has been in, since a cd may fail or be undone.
func (i inspection) filesOfLine() []file {
	var files []file
	folders := []string{i.Place.Folder}
	for _, command := range i.script.Commands {
		for _, redirect := range command.Redirects {
			if redirect.Kind == shell.Writes || redirect.Kind == shell.Reads {
				files = append(files, i.filesAt(redirect.Target.Text, folders, redirect.Kind == shell.Writes)...)
			}
		}
		for _, word := range command.Args() {
			_, value, _ := strings.Cut(word.Text, "=")
			named := append(i.filesAt(word.Text, folders, !isCd(command)), i.filesAt(value, folders, true)...)
			files = append(files, named...)
			if isCd(command) && len(named) > 0 && len(folders) < maxFolders {
				folders = append(folders, named[len(named)-1].real)
			}
		}
	}
	return files
}

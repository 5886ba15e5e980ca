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
		files = append(files, i.fileAt(i.Arguments.Get(key).Str, changed)...)
	}
	return files
}

// fileAt gives nothing for a path that does not say where it starts.
func (c Call) fileAt(written string, changed bool) []file {
	absolute, known := c.Place.Expand(written)
	if !known || written == "" {
		return nil
	}
	return []file{{named: path.Clean(absolute), real: c.follow(absolute), changed: changed}}
}

func isCd(command shell.Command) bool { return command.Name() == "cd" || command.Name() == "pushd" }

func (i inspection) filesOfLine() []file {
	var files []file
	for _, command := range i.script.Commands {
		for _, named := range command.Files {
			files = append(files, i.fileAt(named.Text, named.Use == shell.Written)...)
		}
		if command.OnlyReads() {
			continue
		}
		// Any word of another command may name a file that it changes.
		for _, word := range command.Args() {
			_, value, _ := strings.Cut(word.Text, "=")
			for _, folder := range command.Folders {
				files = append(files, i.fileAt(inFolder(folder, word.Text), true)...)
				files = append(files, i.fileAt(inFolder(folder, value), true)...)
			}
		}
	}
	return files
}

func inFolder(folder shell.Path, written string) string {
	if written == "" || strings.IndexAny(written, "/~$") == 0 || folder.Text == "" {
		return written
	}
	return folder.Text + "/" + written
}

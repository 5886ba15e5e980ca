package permission

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/lists"
	"signoff/internal/locate"
	"signoff/internal/shell"
)

var (
	readingTools    = []string{"Read", "Grep", "Glob", "LSP"}
	writingTools    = []string{"Edit", "Write", "MultiEdit", "NotebookEdit"}
	copyingPrograms = []string{"cp", "mv", "ln", "install"}
	streams         = []string{"/dev/null", "/dev/stdout", "/dev/stderr"}
	subshell        = regexp.MustCompile(`(^|[\s;&|])[({]`)
)

// file is a path that a call names.
type file struct {
	// named is absolute, and real has its links followed too. real is "" if only running the line would tell.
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
		if written := i.Arguments.Get(key).Str; written != "" {
			files = append(files, i.fileAt(written, changed))
		}
	}
	return files
}

func (c Call) fileAt(written string, changed bool) file {
	if rest, isScratch := strings.CutPrefix(written, "$TMPDIR"); isScratch {
		written = os.TempDir() + rest
	}
	absolute, known := c.Place.Expand(written)
	if !known || written == "" {
		return file{named: "/" + written, changed: changed}
	}
	// A stream is a link, and would lead to the hook's own output.
	if slices.Contains(streams, absolute) {
		return file{named: absolute, real: absolute, changed: changed}
	}
	return file{named: path.Clean(absolute), real: c.follow(absolute), changed: changed}
}

func (i inspection) filesOfLine() []file {
	var files []file
	for _, command := range i.script.Commands {
		for _, folder := range command.Folders {
			files = append(files, i.fileAt(folder.Text, false))
		}
		for _, used := range slices.Concat(command.Files, otherNames(command)) {
			isGuess := used.Use == shell.Named
			f := i.fileAt(used.Text, used.Use == shell.Written || isGuess && !command.OnlyReads())
			// An argument such as /api/users is seldom a file, and Claude Code does not limit where programs are.
			if used.Use != shell.Run && (!isGuess || startsOnDisk(f.real)) {
				files = append(files, f)
			}
		}
	}
	return files
}

// otherNames gives the arguments of a command that changes something, since any of them may be a file that it writes.
// For a copy they are the names that its sources would have inside the destination.
func otherNames(command shell.Command) []shell.File {
	if !command.Does.Any(shell.Changes) {
		return nil
	}
	names := lists.Map(command.Options, func(option shell.Option) string { return option.Value.Text })
	for _, operand := range command.Operands {
		name := operand.Text
		if slices.Contains(copyingPrograms, command.Name()) {
			name = command.Operands[len(command.Operands)-1].Text + "/" + path.Base(name)
		}
		names = append(names, name)
	}
	var files []shell.File
	for _, folder := range command.Folders {
		for _, name := range names {
			if strings.IndexAny(name, "/~$") != 0 {
				name = cmp.Or(folder.Text, "$PWD") + "/" + name
			}
			files = append(files, shell.File{Path: shell.Path{Text: name}, Use: shell.Named})
		}
	}
	return files
}

// startsOnDisk reports whether the first folder of an absolute path exists.
func startsOnDisk(absolute string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(absolute, "/"), "/")
	_, err := os.Lstat("/" + first)
	return absolute != "" && err == nil
}

package shell

import (
	"path"
	"strings"

	"github.com/tidwall/match"
)

const nullDevice = "/dev/null"

// Path is a file or a folder, after the moves that the line makes.
type Path struct {
	// Text is absolute, starts with ~ or $TMPDIR, or is relative to the folder in which the line starts.
	// It keeps its .., since what that means depends on links.
	Text string
	// Known is false if only running the line would tell. Text then holds the patterns and variables as written.
	Known bool
}

// here is the folder in which the line starts.
var here = Path{Text: ".", Known: true}

// File is a path that a command names, and what it does with it.
type File struct {
	Path
	Use Use
}

// Use is what a command does with a file.
type Use uint8

// The uses.
const (
	// Named is an argument of which the table knows nothing. It may be no file at all.
	Named Use = iota
	// Listed is looked at, but what it holds is not.
	Listed
	Read
	// Written is created, changed or removed.
	Written
	// Touched is created empty or gets other permissions.
	Touched
	// Run is code.
	Run
)

// pathOf reads a word as a path.
func pathOf(word Word) Path {
	if word.Literal && strings.HasPrefix(word.Text, "$") {
		return Path{Text: "./" + word.Text, Known: true}
	}
	if word.Literal {
		// ~- and ~name depend on the shell's state.
		return Path{Text: word.Text, Known: !strings.HasPrefix(word.Text, "~") || word.Text == "~" || word.Text[1] == '/'}
	}
	start, rest, _ := strings.Cut(strings.Replace(word.Text, "${TMPDIR:-/tmp}", "$TMPDIR", 1), "/")
	isPlain := word.Prefix == "" && !strings.ContainsAny(rest, "$`*?[{(")
	switch start {
	case "$HOME", "${HOME}":
		return Path{Text: strings.TrimSuffix("~/"+rest, "/"), Known: isPlain}
	case "$TMPDIR", "${TMPDIR}":
		return Path{Text: strings.TrimSuffix("$TMPDIR/"+rest, "/"), Known: isPlain}
	}
	return Path{Text: word.Text}
}

// from gives where a word leads from each of some folders.
func from(folders []Path, word Word) []Path {
	const longestFolder = 512
	file := pathOf(word)
	if strings.IndexAny(file.Text, "/~$") == 0 {
		return []Path{file}
	}
	paths := make([]Path, len(folders))
	for i, folder := range folders {
		switch {
		case folder == here:
			paths[i] = file
		case folder.Text == "" || len(folder.Text) > longestFolder:
			paths[i] = Path{Text: file.Text}
		default:
			paths[i] = Path{Text: strings.TrimSuffix(folder.Text, "/") + "/" + file.Text, Known: folder.Known && file.Known}
		}
	}
	return paths
}

func (c *Command) addFile(word Word, use Use) {
	// A long line must not make far longer paths.
	const mostFollowed = 1024
	if word.Text == "" || word.Text == "-" || word.IsPipe() {
		return
	}
	folders := c.Folders
	if len(c.Files) > mostFollowed {
		folders = []Path{{}}
	}
	for _, file := range from(folders, word) {
		c.Files = append(c.Files, File{file, use})
	}
}

// readOperands moves to the folder that the options name, and gives each operand its role and its file.
func (r *reader) readOperands() {
	for _, option := range r.Options {
		if option.Moves {
			r.Folders = from(r.Folders, option.Value)
		}
	}
	own := r.Operands[len(r.Operands)-r.counted:]
	takes := r.usage.takes
	switch {
	case r.replaced && takes == script:
		takes = filesRead
	case !r.replaced:
		own = own[min(r.usage.skips, len(own)):]
	}
	if r.hasRole(inPlaceOption) {
		takes = filesWritten
	}
	if takes == expression {
		own, takes = r.startingPoints(), filesListed
	}
	for i := range own {
		r.readOperand(own, i, takes)
		if r.refuses(own[i].Word) {
			r.offend(own[i].Word)
		}
	}
}

func (r *reader) readOperand(own []Operand, i int, takes operandKind) {
	operand := &own[i]
	switch takes {
	case filesRead:
		r.addFile(operand.Word, Read)
	case filesListed, newFolder:
		r.addFile(operand.Word, Listed)
	case filesRun:
		r.addFile(afterOptionName(operand.Word), Run)
	case filesWritten:
		operand.Role = Target
		r.addFile(operand.Word, Written)
	case filesTouched:
		operand.Role = Target
		r.addFile(operand.Word, Touched)
	case filesCopied:
		operand.Role = Target
		r.readCopied(own, i)
	case inputAndOutput:
		if i == 0 {
			r.addFile(operand.Word, Read)
		} else {
			r.addFile(operand.Word, Written)
			r.offend(operand.Word)
		}
	case fields:
		r.addFile(sentFile(operand.Word), Read)
	case targets:
		operand.Role = Target
	case tasks:
		// A number is no task, but the value of an option such as -j.
		if !operand.Literal || strings.Trim(operand.Text, "0123456789") != "" {
			operand.Role = NamedTask
		}
	case oneTask:
		if i == 0 && (r.Does.Any(Runs) || strings.Contains(operand.Text, "/")) {
			r.addFile(operand.Word, Run)
		} else if i > 0 {
			r.addFile(afterOptionName(operand.Word), Named)
		}
	default:
		if r.Does.Any(Unknown) {
			r.addFile(operand.Word, Named)
		}
	}
}

// afterOptionName gives the value of a word such as --config=file, which a program hands on to another.
func afterOptionName(word Word) Word {
	if !strings.HasPrefix(word.Prefix, "-") {
		return word
	}
	if at := strings.IndexByte(word.Prefix, '='); at >= 0 {
		return word.from(at + 1)
	}
	return Word{}
}

func (r *reader) readCopied(own []Operand, i int) {
	source, target := own[i].Word, own[len(own)-1].Word
	if host, _, _ := strings.Cut(source.Text, "/"); i < len(own)-1 && !strings.Contains(host, ":") {
		r.addFile(source, Read)
	}
	if i == 0 {
		return
	}
	// The target may be the folder that the file before this word goes into.
	if text := pathOf(target).Text; text == "~" || strings.HasSuffix(text, "/") {
		into := target
		into.Text = strings.TrimSuffix(into.Text, "/") + "/" + path.Base(own[i-1].Text)
		into.Literal = into.Literal && own[i-1].Literal
		r.addFile(into, Written)
	}
	if i == len(own)-1 {
		r.addFile(target, Written)
	}
}

func (r *reader) refuses(word Word) bool {
	for pattern := range strings.FieldsSeq(r.usage.refuses) {
		start, _, _ := strings.Cut(pattern, "*")
		startsAlike := strings.HasPrefix(start, word.Prefix) || strings.HasPrefix(word.Prefix, start)
		if !word.Literal && !word.IsPipe() && startsAlike || match.Match(word.Text, pattern) {
			return true
		}
	}
	return false
}

// readOptionValues adds the files that the options name, and what the options do.
func (r *reader) readOptionValues() {
	for _, option := range r.Options {
		switch option.role {
		case readsOption:
			r.addFile(option.Value, Read)
			if option.Value.Text != "" && r.refuses(option.Value) {
				r.offend(option.Value)
			}
		case sendsOption:
			r.addFile(sentFile(option.Value), Read)
		case writesOption:
			r.addFile(option.Value, Written)
			r.Does |= Changes
		case inPlaceOption, changesOption:
			r.Does |= Changes
		case runsOption:
			r.Does |= Runs
		case plainOption:
			if !option.Listed && r.Does.Any(Task|Unknown) {
				r.addFile(option.Value, Named)
			}
		default:
		}
	}
}

// sentFile finds the file in a value such as @file, name@file, name=@file;type=text or name=<file.
func sentFile(value Word) Word {
	at := strings.IndexAny(value.Text, "@<")
	if at < 0 || strings.ContainsAny(strings.TrimSuffix(value.Text[:at], "="), "={ :") {
		return Word{}
	}
	file := value.from(at + 1)
	file.Text, _, _ = strings.Cut(file.Text, ";")
	return file
}

func (c *Command) addRedirectedFiles() {
	for _, redirect := range c.Redirects {
		use := Read
		if redirect.Kind == Writes {
			use = Written
		}
		for _, file := range redirect.Paths {
			if file.Text != nullDevice && !redirect.Target.IsPipe() {
				c.Files = append(c.Files, File{file, use})
			}
		}
	}
}

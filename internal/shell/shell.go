// Package shell finds every command that a shell line would run, and says what each does.
// It only reads: nothing is expanded or run.
//
// The walker (walk.go) finds the commands. One reader (options.go) sorts the words of each by the table of programs,
// whose form is in table.go and whose entries are in programs_*.go.
package shell

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"signoff/internal/lists"
	"signoff/internal/wording"

	"mvdan.cc/sh/v3/syntax"
)

// The bounds on one script, with the scripts inside it.
const (
	maxBytes    = 256 << 10
	maxCommands = 2000
	maxNesting  = 8
	// maxWeight bounds the words of all commands together. Wrappers and groups hand the same words on many times.
	maxWeight = 8 << 20
)

var (
	errTooLong     = fmt.Errorf("it is longer than %d KiB", maxBytes>>10)
	errTooMany     = fmt.Errorf("it has more than %d commands, or too many words", maxCommands)
	errTooDeep     = fmt.Errorf("it wraps commands more than %d deep", maxNesting)
	errLineEndings = errors.New("it holds a carriage return or a NUL, which shells read in different ways")
)

// Script is what a line would run.
type Script struct {
	// Commands holds those in lists, pipes, loops and substitutions, and those that other commands run.
	// A wrapper such as sudo comes before the command that it runs, and both are listed.
	Commands []Command
	// Err says why Commands may be incomplete. They are still all that could be made out.
	Err error
}

// Redirect is a command's input or output sent elsewhere.
type Redirect struct {
	Kind RedirectKind
	// Target is a file, a descriptor, or the text of a here-document.
	Target Word
	// Paths is where a file may be.
	Paths []Path
}

// RedirectKind is what a redirect does.
type RedirectKind uint8

// The kinds of redirect.
const (
	// Reads a file.
	Reads RedirectKind = iota
	// Writes a file, which may be /dev/null.
	Writes
	// Duplicates or closes a descriptor, as 2>&1 does.
	Duplicates
	// Feeds the command a here-document or a here-string.
	Feeds
)

// Parse reads a line or a script as Bash would.
func Parse(source string) Script {
	w := walker{folders: []Path{here}}
	w.script(source, scope{})
	return w.Script
}

// ParseArgv reads a command that is given as a list of words, which no shell expands.
func ParseArgv(argv []string) Script {
	w := walker{folders: []Path{here}}
	w.run(Command{Words: lists.Map(argv, literal), Source: Join(argv)}, scope{})
	return w.Script
}

// Join writes words as a shell line that means the same.
func Join(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		// To Zsh, =ls is the path of ls. A rules file takes a bare long dash or curled quote for a slip.
		isOdd := strings.ContainsFunc(word, unicode.IsSpace) || strings.IndexAny(word, "=–—“‘") == 0
		if word == "" || isOdd || strings.ContainsAny(word, "'\"\\$`;&|<>()*?[]{}#~!") {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

// parse gives the statements up to the first mistake.
func parse(source string, options ...syntax.ParserOption) (statements []*syntax.Stmt, err error) {
	for statement, err := range syntax.NewParser(options...).StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			return statements, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

// textOf is a node's part of the source. Offsets are clamped, since a node cut off by a mistake has no end.
func textOf(source string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

// among reports whether a word is in a list that has spaces between its words.
func among(word, list string) bool { return wording.Lists(list, ' ', word) }

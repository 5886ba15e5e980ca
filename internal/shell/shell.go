// Package shell finds every command that a shell line would run. It only reads: nothing is expanded or run.
package shell

import (
	"errors"
	"fmt"
	"path"
	"strings"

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

// Command is one program or builtin with its arguments.
//
// Shell syntax that can run code or change what a name means is a command too: "[[", "((", "${", "let", "export",
// "function" and the like. Where what runs cannot be known, as with `sh -c "$x"`, the first word is not literal.
type Command struct {
	// Words is empty for a bare assignment or redirect.
	Words []Word
	// Assignments names the variables that are set for it.
	Assignments []string
	// Redirects includes those of the loops, groups and wrappers around it.
	Redirects []Redirect
	// Via names the command that runs it, such as "xargs", or is empty.
	Via string
	// Piped is the commands whose output it reads, and Substituted those whose output is in its words.
	Piped, Substituted []Command
	// Source is its text. Pipeline is that of the pipeline that it is part of, or else Source again.
	Source, Pipeline string
}

// Name is the program without its folder, or "" if there is none or it is not known.
// A rule that allows should compare Words[0].Text, since ./ls is not ls.
func (c Command) Name() string {
	if len(c.Words) == 0 || !c.Words[0].Literal {
		return ""
	}
	return path.Base(c.Words[0].Text)
}

// Args is the words after the first.
func (c Command) Args() []Word { return c.Words[min(1, len(c.Words)):] }

// Redirect is a command's input or output sent elsewhere.
type Redirect struct {
	Kind RedirectKind
	// Target is a file, a descriptor, or the text of a here-document.
	Target Word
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
	var w walker
	w.script(source, scope{})
	return w.Script
}

// ParseArgv reads a command that is given as a list of words, which no shell expands.
func ParseArgv(argv []string) Script {
	var w walker
	words := make([]Word, len(argv))
	for i, text := range argv {
		words[i] = literal(text)
	}
	w.run(Command{Words: words, Source: Join(argv)}, scope{})
	return w.Script
}

// Join writes words as a shell line that means the same.
func Join(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		if word == "" || strings.ContainsAny(word, " \t\r\n'\"\\$`;&|<>()*?[]{}#~!") {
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

package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	errBackquotes   = errors.New("it has an escape or a backquote inside backquotes, which shells read in different ways")
	errHereDocument = errors.New("shells disagree on where its here-document ends")
	errInsideBraces = errors.New("it has <( or =( inside ${ }, which shells read in different ways")
)

// disputed finds syntax in which a real shell can run a command that the parser takes for plain text.
func disputed(source string, statements []*syntax.Stmt) error {
	for node := range syntax.Preorder(&syntax.File{Stmts: statements}) {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			// A shell ends it at the next backquote, quoted or not, and removes escapes before it reads what is inside.
			written := textOf(source, node)
			if node.Backquotes && (strings.Count(written, "`") > 2 || containsAny(written, `\\`, `\$`, `\"`, "\\\n")) {
				return errBackquotes
			}
		case *syntax.ParamExp:
			if containsAny(strings.ReplaceAll(textOf(source, node), "\\\n", ""), "<(", ">(", "=(") {
				return errInsideBraces
			}
		case *syntax.Redirect:
			if (node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc) && mayEndEarly(source, node) {
				return errHereDocument
			}
		}
	}
	return nil
}

// mayEndEarly looks for two ways in which Bash ends a here-document: it joins continued lines before it compares
// them with the delimiter, and inside $( ) it stops at a line that only starts with the delimiter and has a ).
func mayEndEarly(source string, redirect *syntax.Redirect) bool {
	delimiter, written := readWord(source, redirect.Word, false), textOf(source, redirect.Word)
	if !delimiter.Literal || strings.ContainsAny(written, "$\n") {
		return true
	}
	end := len(source)
	if redirect.Hdoc != nil {
		end = min(int(redirect.Hdoc.End().Offset()), end)
	}
	body := source[min(int(redirect.Word.End().Offset()), end):end]
	for line := range strings.Lines(body) {
		if strings.HasPrefix(strings.TrimLeft(line, "\t"), delimiter.Text) && strings.Contains(line, ")") {
			return true
		}
	}
	_, isQuoted := quotedDocument(source, redirect)
	return !isQuoted && strings.Contains(body, "\\\n")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// walker collects the commands of a script and of the scripts inside it.
type walker struct {
	Script
	bytesRead, weight int
}

// scope is what a command takes over from the syntax and the wrappers around it.
type scope struct {
	source, pipeline, via string
	redirects             []Redirect
	piped, substituted    []Command
	nesting               int
}

func (w *walker) fail(err error) { w.Err = cmp.Or(w.Err, err) }

// exhausted reports whether the bounds leave no room for another command, and if so records it.
func (w *walker) exhausted() bool {
	if len(w.Commands) < maxCommands && w.weight < maxWeight {
		return false
	}
	w.fail(errTooMany)
	return true
}

func (w *walker) script(source string, in scope) {
	if room := maxBytes - w.bytesRead; len(source) > room {
		source = source[:room]
		w.fail(errTooLong)
	}
	w.bytesRead += len(source)
	if strings.ContainsAny(source, "\r\x00") {
		w.fail(errLineEndings)
	}
	statements, err := parse(source)
	if err != nil {
		w.fail(fmt.Errorf("it does not parse (%w)", err))
		// Another shell may well run it, so make out as much as possible.
		const guesses = 8
		lenient, _ := parse(source, syntax.Variant(syntax.LangZsh), syntax.RecoverErrors(guesses))
		if len(lenient) > len(statements) {
			statements = lenient
		}
	}
	w.fail(disputed(source, statements))
	in.source = source
	for _, statement := range statements {
		w.statement(statement, in)
	}
}

// collect gives the commands that walk adds.
func (w *walker) collect(walk func()) []Command {
	start := len(w.Commands)
	walk()
	return slices.Clip(w.Commands[start:])
}

func (w *walker) statement(statement *syntax.Stmt, in scope) {
	if w.exhausted() {
		return
	}
	command := Command{Source: strings.TrimRight(textOf(in.source, statement), " \t;")}
	if strings.HasSuffix(command.Source, `\`) {
		command.Source += ";" // the end of find's -exec
	}
	outer := in
	in.redirects = slices.Clip(in.redirects)
	command.Substituted = w.collect(func() {
		for _, redirect := range statement.Redirs {
			w.inside(redirect, outer)
			in.redirects = append(in.redirects, readRedirect(in.source, redirect))
			if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
				w.run(Command{Assignments: []string{strings.Trim(redirect.N.Value, "{}")}, Source: command.Source}, outer)
			}
		}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
			w.inside(call, outer)
		}
	})
	if w.exhausted() {
		return
	}

	switch node := statement.Cmd.(type) {
	case nil:
		w.run(command, in)
	case *syntax.CallExpr:
		for _, assignment := range node.Assigns {
			command.Assignments = append(command.Assignments, textOf(in.source, assignment.Name))
		}
		for _, word := range node.Args {
			command.Words = append(command.Words, readWord(in.source, word, false))
		}
		w.run(command, in)
	case *syntax.BinaryCmd:
		w.binary(node, in)
	default:
		// A group with nothing to run in it still opens its files.
		if len(statement.Redirs) > 0 {
			w.run(command, in)
		}
		w.inside(node, in)
	}
}

func (w *walker) binary(node *syntax.BinaryCmd, in scope) {
	isPipe := node.Op == syntax.Pipe || node.Op == syntax.PipeAll
	if isPipe {
		in.pipeline = cmp.Or(in.pipeline, textOf(in.source, node))
	}
	left := w.collect(func() { w.statement(node.X, in) })
	if isPipe {
		in.piped = left
	}
	w.statement(node.Y, in)
}

// inside finds the statements anywhere below a node, and the syntax that counts as a command.
func (w *walker) inside(root syntax.Node, in scope) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			w.statement(statement, in)
			return false
		}
		if loop, ok := node.(*syntax.WordIter); ok && loop.Name != nil {
			if name := loop.Name.Value; SteersPrograms(name) {
				w.run(Command{Assignments: []string{name}, Source: textOf(in.source, loop)}, in)
			}
		}
		if name := syntaxCommand(in.source, node); name != "" {
			w.run(Command{Words: []Word{literal(name), unknown("")}, Source: textOf(in.source, node)}, in)
		}
		return true
	})
}

// SteersPrograms reports whether a variable may change what programs do. By convention such a name has no lower-case
// letters. Zsh's path and curl's proxies are among the exceptions.
func SteersPrograms(name string) bool {
	return name == strings.ToUpper(name) || strings.HasSuffix(name, "_proxy") || strings.HasPrefix(name, "npm_") ||
		slices.Contains([]string{"path", "cdpath", "fpath", "manpath", "module_path"}, name)
}

// syntaxCommand names syntax that sets a name or can run code. Arithmetic can: it evaluates what a variable holds.
func syntaxCommand(source string, node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.DeclClause:
		return node.Variant.Value
	case *syntax.FuncDecl:
		return "function"
	case *syntax.CoprocClause:
		return "coproc"
	case *syntax.LetClause:
		return "let"
	case *syntax.TestClause:
		return "[["
	case *syntax.ArithmCmd, *syntax.CStyleLoop:
		return "(("
	case *syntax.ArithmExp:
		if strings.Trim(strings.TrimPrefix(textOf(source, node), "$"), "0123456789+-*/%() ") != "" {
			return "(("
		}
	case *syntax.ExtGlob:
		// The parser does not look into the pattern, and to Zsh *(e:code:) is code.
		return "${"
	case *syntax.ParamExp:
		if evaluates(source, node) {
			return "${"
		}
	}
	return ""
}

// evaluates reports whether a variable's expansion can do more than give text.
func evaluates(source string, node *syntax.ParamExp) bool {
	isArithmetic := func(expression syntax.ArithmExpr) bool {
		return expression != nil && strings.Trim(textOf(source, expression), "0123456789@*- ") != ""
	}
	// Whether single quotes protect a substitution in here depends on the quotes outside.
	written := textOf(source, node)
	hidesSubstitution := strings.Contains(written, "'") && strings.ContainsAny(written, "(`")
	assigns := node.Exp != nil &&
		slices.Contains([]syntax.ParExpOperator{syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.OtherParamOps},
			node.Exp.Op)
	return node.Excl || assigns || hidesSubstitution || isArithmetic(node.Index) ||
		node.Slice != nil && (isArithmetic(node.Slice.Offset) || isArithmetic(node.Slice.Length))
}

func readRedirect(source string, redirect *syntax.Redirect) Redirect {
	target := readWord(source, redirect.Word, false)
	switch redirect.Op {
	case syntax.RdrIn:
		return Redirect{Reads, target}
	case syntax.Hdoc, syntax.DashHdoc:
		return Redirect{Feeds, readWord(source, redirect.Hdoc, true)}
	case syntax.WordHdoc:
		return Redirect{Feeds, target}
	case syntax.DplIn, syntax.DplOut:
		// Anything but a descriptor after >& is a file.
		if target.Literal && strings.TrimLeft(strings.TrimSuffix(target.Text, "-"), "0123456789") == "" {
			return Redirect{Duplicates, target}
		}
	}
	return Redirect{Writes, target}
}

// run adds a command, and then whatever it would run in its turn.
func (w *walker) run(command Command, in scope) {
	if w.exhausted() {
		return
	}
	const wordWeight = 32
	for _, word := range command.Words {
		w.weight += wordWeight + len(word.Text)
	}
	for _, redirect := range in.redirects {
		w.weight += wordWeight + len(redirect.Target.Text)
	}
	command.Via, command.Redirects, command.Piped = in.via, in.redirects, in.piped
	command.Pipeline = cmp.Or(in.pipeline, command.Source)
	if len(command.Substituted) == 0 {
		command.Substituted = in.substituted
	}
	w.Commands = append(w.Commands, command)

	inner := runBy(command)
	if len(inner) > 0 && in.nesting == maxNesting {
		w.fail(errTooDeep)
		return
	}
	in.via, in.substituted = command.Name(), command.Substituted
	in.nesting++
	for _, job := range inner {
		if job.isScript {
			w.script(job.script, in)
		} else {
			w.run(Command{Words: job.words, Assignments: job.assignments, Source: command.Source}, in)
		}
	}
}

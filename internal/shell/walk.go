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
	// folders is each one that the shell may be in by now.
	folders []Path
}

// scope is what a command takes over from the syntax and the wrappers around it.
type scope struct {
	source, pipeline, via string
	redirects             []Redirect
	piped, substituted    []Command
	nesting               int
	launched              bool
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

// statement gives the folders that the shell may be in if the statement succeeds.
func (w *walker) statement(statement *syntax.Stmt, in scope) (onSuccess []Path) {
	if w.exhausted() {
		return w.folders
	}
	command := Command{Source: strings.TrimRight(textOf(in.source, statement), " \t;")}
	if strings.HasSuffix(command.Source, `\`) {
		command.Source += ";" // the end of find's -exec
	}
	outer := in
	in.redirects = slices.Clip(in.redirects)
	command.Substituted = w.collect(func() {
		for _, redirect := range statement.Redirs {
			in.redirects = append(in.redirects, w.redirect(redirect, outer))
		}
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
			w.inside(call, outer)
		}
	})

	switch node := statement.Cmd.(type) {
	case nil:
		w.run(command, in)
	case *syntax.CallExpr:
		onSuccess = w.call(node, command, in)
	case *syntax.BinaryCmd:
		onSuccess = w.binary(node, in)
	default:
		// A group with nothing to run in it still opens its files.
		if len(statement.Redirs) > 0 {
			w.run(command, in)
		}
		w.compound(node, in)
	}
	if onSuccess == nil || statement.Negated || statement.Background {
		return w.folders
	}
	return onSuccess
}

func (w *walker) call(node *syntax.CallExpr, command Command, in scope) (onSuccess []Path) {
	command.Assignments = readAssignments(in.source, node.Assigns)
	for _, word := range node.Args {
		command.Words = append(command.Words, readWord(in.source, word, false))
	}
	if len(node.Args) > 0 && command.Words[0].Literal && !isCommonName(in.source, node.Args[0]) {
		command.Words[0] = unknown(command.Words[0].Text)
	}
	if ran := w.run(command, in); ran != nil && ran.usage != nil && ran.usage.takes == newFolder {
		return ran.destination()
	}
	return nil
}

func readAssignments(source string, assignments []*syntax.Assign) []Assignment {
	var read []Assignment
	for _, node := range assignments {
		var assignment Assignment
		if node.Name != nil {
			assignment.Name = node.Name.Value
		}
		if !node.Append && !node.Naked && node.Index == nil && node.Array == nil {
			assignment.Value = readWord(source, node.Value, false)
		}
		read = append(read, assignment)
	}
	return read
}

func (w *walker) binary(node *syntax.BinaryCmd, in scope) (onSuccess []Path) {
	switch node.Op {
	case syntax.AndStmt:
		succeeded := w.statement(node.X, in)
		otherwise := w.folders
		w.folders = succeeded
		onSuccess = w.statement(node.Y, in)
		w.folders = either(otherwise, w.folders)
	case syntax.OrStmt:
		w.statement(node.X, in)
		w.statement(node.Y, in)
	default:
		in.pipeline = cmp.Or(in.pipeline, textOf(in.source, node))
		w.apart(func() { in.piped = w.collect(func() { w.statement(node.X, in) }) })
		// Zsh runs the last command of a pipeline itself.
		w.statement(node.Y, in)
	}
	return onSuccess
}

func (w *walker) compound(node syntax.Command, in scope) {
	walk := func() { w.inside(node, in) }
	switch node := node.(type) {
	case *syntax.Subshell:
		w.apart(walk)
	case *syntax.WhileClause, *syntax.ForClause:
		w.repeated(walk)
	case *syntax.DeclClause:
		assignments := readAssignments(in.source, node.Args)
		isHarmless := !slices.ContainsFunc(assignments, func(assignment Assignment) bool { return !assignment.Harmless() })
		if node.Variant.Value == "export" && len(assignments) > 0 && isHarmless {
			w.run(Command{Assignments: assignments, Source: textOf(in.source, node)}, in)
		} else {
			walk()
		}
	default:
		walk()
	}
}

// inside finds the statements anywhere below a node, and the syntax that counts as a command.
func (w *walker) inside(root syntax.Node, in scope) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			w.statement(node, in)
			return false
		case *syntax.CmdSubst:
			if _, isText := plainText(in.source, node); !isText {
				w.substitution(node.Stmts, in)
			}
			return false
		case *syntax.ProcSubst:
			w.substitution(node.Stmts, in)
			return false
		case *syntax.WordIter:
			if node.Name != nil && steersPrograms(node.Name.Value) {
				w.run(Command{Assignments: []Assignment{{Name: node.Name.Value}}, Source: textOf(in.source, node)}, in)
			}
		}
		w.syntaxCommand(syntaxName(in.source, node), node, in)
		return true
	})
}

func (w *walker) substitution(statements []*syntax.Stmt, in scope) {
	w.apart(func() {
		for _, statement := range statements {
			w.statement(statement, in)
		}
	})
}

func (w *walker) syntaxCommand(name string, node syntax.Node, in scope) {
	if name != "" {
		w.run(Command{Words: []Word{literal(name), unknown("")}, Source: textOf(in.source, node)}, in)
	}
}

// uncommonSyntax is the name that the table has for syntax which is not on the list of syntax.go.
const uncommonSyntax = "${"

// syntaxName names syntax that sets a name or can run code. Arithmetic can: it evaluates what a variable holds.
func syntaxName(source string, node syntax.Node) string {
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
	case *syntax.Word:
		if !isCommonWord(source, node, false) {
			return uncommonSyntax
		}
	}
	return ""
}

func (w *walker) redirect(node *syntax.Redirect, in scope) Redirect {
	w.inside(node.Word, in)
	if !isCommonRedirect(in.source, node) {
		w.syntaxCommand(uncommonSyntax, node, in)
	}
	target := readWord(in.source, node.Word, false)
	kind := Writes
	switch node.Op {
	case syntax.RdrIn:
		kind = Reads
	case syntax.Hdoc, syntax.DashHdoc:
		return Redirect{Kind: Feeds, Target: w.hereDocument(node, in)}
	case syntax.WordHdoc:
		return Redirect{Kind: Feeds, Target: target}
	case syntax.DplIn, syntax.DplOut:
		// Anything but a descriptor after >& is a file.
		if target.Literal && strings.TrimLeft(strings.TrimSuffix(target.Text, "-"), "0123456789") == "" {
			return Redirect{Kind: Duplicates, Target: target}
		}
	}
	if w.exhausted() {
		return Redirect{Kind: kind, Target: target}
	}
	paths := from(w.folders, target)
	w.weight += len(paths) * len(paths[0].Text)
	return Redirect{Kind: kind, Target: target, Paths: paths}
}

func (w *walker) hereDocument(node *syntax.Redirect, in scope) Word {
	if text, isQuoted := quotedDocument(in.source, node); isQuoted || node.Hdoc == nil {
		return literal(text)
	}
	if !isCommonWord(in.source, node.Hdoc, true) {
		w.syntaxCommand(uncommonSyntax, node.Hdoc, in)
	}
	for _, part := range node.Hdoc.Parts {
		w.inside(part, in)
	}
	return readWord(in.source, node.Hdoc, true)
}

// run adds a command, and then whatever it would run in its turn. It gives nil if there is no room for the command.
func (w *walker) run(command Command, in scope) *Command { return w.runAs(command, false, in) }

func (w *walker) runAs(command Command, isScript bool, in scope) *Command {
	if w.exhausted() {
		return nil
	}
	command.Via, command.Redirects, command.Piped, command.Launched = in.via, in.redirects, in.piped, in.launched
	command.Pipeline, command.Folders = cmp.Or(in.pipeline, command.Source), w.folders
	if len(command.Substituted) == 0 {
		command.Substituted = in.substituted
	}
	jobs := command.read(isScript)
	command.addRedirectedFiles()
	if len(command.Words) > 0 {
		command.addAssignedFolders()
	}
	w.weigh(command)
	index := len(w.Commands)
	w.Commands = append(w.Commands, command)
	if command.usage != nil && command.usage.takes == newFolder {
		w.folders = either(w.folders, command.destination())
	}
	if len(jobs) > 0 && in.nesting == maxNesting {
		w.fail(errTooDeep)
		return &command
	}

	in.via, in.substituted = command.Name(), command.Substituted
	in.nesting++
	for _, job := range jobs {
		if inner := w.runJob(job, command, in); inner != nil && command.Inner == nil && job.at > 0 {
			command.Inner = inner
		}
	}
	command.Nested = slices.Clip(w.Commands[index+1:])
	w.Commands[index] = command
	return &command
}

func (w *walker) runJob(job job, parent Command, in scope) (inner *Command) {
	in.launched = in.launched || job.launched
	walk := func() {
		if job.isLine {
			w.script(job.line, in)
			return
		}
		command := Command{Words: job.words, Assignments: job.assignments, Source: parent.Source, at: job.at}
		inner = w.runAs(command, job.isScript, in)
	}
	if parent.usage.style&inShell != 0 && parent.mayBeBuiltin() {
		walk()
		return inner
	}
	w.apart(func() {
		w.folders = parent.Folders
		if job.movesAway || parent.usage.style&elsewhere != 0 {
			w.folders = unknownFolder
		}
		walk()
	})
	return inner
}

func (w *walker) weigh(command Command) {
	const wordWeight = 32
	for _, word := range command.Words {
		w.weight += wordWeight + len(word.Text)
	}
	for _, redirect := range command.Redirects {
		w.weight += wordWeight + len(redirect.Target.Text)
	}
	for _, file := range command.Files {
		w.weight += len(file.Text)
	}
}

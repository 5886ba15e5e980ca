package shell

import (
	"slices"
	"strings"
	"unicode"

	"signoff/internal/lazy"
)

// Chore is the kind of everyday work that a command is. The built-in rule sets go by it.
type Chore uint8

// The chores.
const (
	// NoChore is all that the table does not vouch for.
	NoChore Chore = iota
	// Reading changes nothing, and runs no code.
	Reading
	// Working tests, builds, lints, formats or commits a project.
	Working

	// Only the table has these. What a wrapper runs is judged by itself. A launcher is as good as what it runs.
	wrapping
	launching
)

// A task is a chore if its name has one of taskWords, and otherwise only taskDetails.
const (
	taskWords = "test tests build compile assemble package lint fmt format check checks typecheck tsc vet clippy " +
		"verify coverage bench eslint prettier spotless checkstyle pytest mypy ktlint detekt"
	taskDetails = "all full ci unit integration e2e race short fast quick fix apply type types cover debug dev main " +
		"go js ts css py python rust java kotlin docs run watch web app ui api core lib client server frontend backend"
)

var wordOfTask = lazy.Regexp(`[A-Z]?[^A-Z:_-]+|[A-Z]`)

// Chore says what the command is with these arguments. Where its files and folders lie is for the caller to judge.
func (c Command) Chore() Chore {
	if c.isProjectScript() {
		return Working
	}
	if c.asksForVersion() {
		return Reading
	}
	if c.usage == nil || c.Harm != "" || c.Beyond != "" && !c.WritesResults || !c.isPlain() {
		return NoChore
	}
	isInstalled := !slices.ContainsFunc(c.Files, func(file File) bool { return file.Use == Run })
	switch chore := c.usage.chore; {
	case chore == Reading && c.OnlyReads(),
		chore == wrapping && isInstalled && (len(c.Nested) > 0 || c.Has("-v") && c.Name() == "command"):
		return Reading
	case chore == Working && (isInstalled || c.Does.Any(Task)) && c.namesChores(),
		chore == Reading && c.Beyond != "" && isInstalled,
		chore == launching && c.launchesChore():
		return Working
	}
	return NoChore
}

// asksForVersion knows the tools that answer without running any of the project's code.
func (c Command) asksForVersion() bool {
	const tools = "node npm bun deno python python3 pip pip3 uv poetry cargo rustc java javac ruby make gcc clang gh"
	return len(c.Words) == 2 && among(c.Words[0].Text, tools) && (c.Words[1].Text == "--version" ||
		among(c.Name()+c.Words[1].Text, "node-v npm-v python-V python3-V cargo-V rustc-V java-version javac-version"))
}

// isProjectScript knows the scripts with which Python projects usually run their tests, and enter their environment.
func (c Command) isProjectScript() bool {
	isDjangos := c.Name() == "manage.py" && len(c.Words) > 1 && c.Words[1].Text == "test"
	activates := len(c.Words) == 2 && among(c.Words[0].Text, "source .") &&
		strings.HasSuffix(c.Words[1].Text, "/bin/activate")
	return c.Does.Any(Runs) && c.Beyond == "" && (isDjangos || activates || among(c.Name(), "runtests.py run_tests.py"))
}

// FiltersVariables reports whether the command has a filter in jq's language that reads the environment's variables.
func (c Command) FiltersVariables() bool {
	if c.usage == nil || !c.usage.hasJQ {
		return false
	}
	readsVariables := func(word Word) bool {
		// Only an escape can put code inside a string.
		if !strings.Contains(word.Text, `\`) {
			word.Text = jqString().ReplaceAllString(word.Text, `""`)
		}
		return reachesOut(word)
	}
	if c.Name() == "jq" {
		return len(c.Operands) > 0 && readsVariables(c.Operands[0].Word)
	}
	return slices.ContainsFunc(c.Options, func(option Option) bool {
		return option.Is("--jq") && readsVariables(option.Value)
	})
}

var jqString = lazy.Regexp(`"[^"\n]*"`)

// reachesOut reports whether a word, read as jq's filter, uses variables or another file. A field starts with a dot.
func reachesOut(word Word) bool {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '.' }
	return slices.ContainsFunc(strings.FieldsFunc(word.Text, isGap), func(name string) bool {
		name, _, _ = strings.Cut(name, ".")
		return among(name, "env ENV import include")
	})
}

// isPlain reports whether the command has what its entry needs and none of its exceptions, and has only one reading.
func (c Command) isPlain() bool {
	r := reader{Command: &c, rest: len(c.Words), counted: len(c.ownOperands())}
	if _, found := r.findTerm(c.usage.needs, false); !found && c.usage.needs != "" {
		return false
	}
	if _, found := r.findTerm(c.usage.except, true); found {
		return false
	}
	if slices.ContainsFunc(c.Options, c.isUnclear) || c.usage.hasJQ && slices.ContainsFunc(c.Words, reachesOut) {
		return false
	}
	// `npm --cache test publish` runs no test.
	for i, operand := range c.Operands {
		if operand.Role == Subcommand && (operand.MayBeValue || i > 0 && c.Operands[i-1].Role != Subcommand) {
			return false
		}
	}
	return !c.Does.Any(Interactive | Interprets | RunsOutput | Unknown)
}

// isUnclear reports whether an option may mean more than it was read as.
func (c Command) isUnclear(option Option) bool {
	// In -f/etc/passwd, the letters after an option that the table lacks are a path.
	if !option.Listed && among(option.Names, "-/ -. -~") || c.usage.hasJQ && reachesOut(option.Value) {
		return true
	}
	// A shortened option has the full one's names after its own.
	isShortFor := func(term string) bool { return len(option.Names) > len("-x") && strings.HasPrefix(term, option.Names) }
	return !option.Listed &&
		(strings.Contains(option.Names, ",--") || slices.ContainsFunc(strings.Fields(c.usage.except), isShortFor))
}

// ownOperands leaves the subcommands out.
func (c Command) ownOperands() []Operand {
	return slices.DeleteFunc(slices.Clone(c.Operands), func(operand Operand) bool { return operand.Role == Subcommand })
}

// namesChores is true of a task runner if each task that it is given is a chore. A bare make builds.
func (c Command) namesChores() bool {
	own := c.ownOperands()
	switch c.usage.takes {
	case oneTask:
		own = own[min(c.usage.skips, len(own)):]
		return len(own) > 0 && !own[0].MayBeValue && isChoreTask(own[0].Word)
	case tasks:
		own = slices.DeleteFunc(own, func(operand Operand) bool { return operand.Role != NamedTask })
		isOther := func(task Operand) bool { return !isChoreTask(task.Word) }
		return (len(own) > 0 || len(c.Operands) == 0 && c.Name() == "make") && !slices.ContainsFunc(own, isOther)
	}
	return true
}

func (c Command) launchesChore() bool {
	if len(c.Nested) == 0 || slices.ContainsFunc(c.Options, func(option Option) bool { return !option.Listed }) {
		return false
	}
	inner := c.Nested[0]
	if c.reach == Package && (strings.Contains(inner.Words[0].Text, "/") || !inner.Does.Any(Task)) {
		// npx takes a/jest for a repository on GitHub.
		return false
	}
	// `yarn lint` runs the project's task of that name.
	return inner.Chore() == Working || inner.Chore() == Reading && inner.Name() == "pip" ||
		c.Does.Any(Task) && inner.usage == &unknownProgram && inner.Beyond == "" && isChoreTask(inner.Words[0])
}

func isChoreTask(task Word) bool {
	name := task.Text
	// Gradle writes the test of the project app as :app:test.
	if strings.HasPrefix(name, ":") {
		name = name[strings.LastIndexByte(name, ':'):]
	}
	isChore := false
	for _, word := range wordOfTask().FindAllString(name, -1) {
		if among(strings.ToLower(word), taskWords) {
			isChore = true
		} else if !among(strings.ToLower(word), taskDetails) {
			return false
		}
	}
	return isChore && task.Literal
}

// PossibleFiles gives the words that may be paths though the table does not say so: the shell's patterns, and the
// values of options that the table lacks.
func (c Command) PossibleFiles() []File {
	possible, use := Command{Folders: c.Folders}, Listed
	if c.Does.Any(Task|Runs) && c.usage.chore != wrapping {
		// It may be settings that hold code, or a place for results.
		use = Run
	}
	for _, option := range c.Options {
		if !option.Listed || !option.Value.Literal {
			possible.addFile(option.Value, use)
		}
	}
	for _, operand := range c.Operands {
		if operand.MayBeValue || operand.Several || use == Run {
			possible.addFile(operand.Word, use)
		}
	}
	return possible.Files
}

package rules

import (
	"errors"
	"path"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// prefix is the words that a command starts with.
type prefix []string

func (p prefix) String() string { return shell.Join(p) }

func parsePrefix(text string) (prefix, error) {
	isSpecial := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("'\"\\$`;&|<>()*?[]{}#!", r) }
	words := strings.Fields(text)
	switch {
	case len(words) == 0:
		return nil, errors.New("is empty")
	case strings.Contains(words[0], "="):
		return nil, errors.New("starts with a variable: write the command alone")
	case !strings.ContainsFunc(text, isSpecial):
		return words, nil
	}
	// With a harmless name in front, the words are not read as a wrapper and what it runs.
	script := shell.Parse(": " + text)
	if script.Err != nil || len(script.Commands) != 1 || len(script.Commands[0].Redirects) > 0 {
		return nil, errors.New("is not the start of one command: list each command by itself, with no redirect")
	}
	words = nil
	for _, word := range script.Commands[0].Args() {
		if !word.Literal {
			return nil, errors.New("holds a pattern or a variable: write only the words that the command starts with")
		}
		words = append(words, word.Text)
	}
	if len(words) == 0 {
		return nil, errors.New("is only a comment")
	}
	return words, nil
}

// startsWith is the test of a rule that allows: the same words, so ./ls is not ls.
func (c command) startsWith(p prefix) bool {
	if len(p) > len(c.words) || c.runsFile && len(p) < 2 {
		return false
	}
	for i, text := range p {
		if !c.words[i].Literal || c.words[i].Text != text {
			return false
		}
	}
	// `make test deploy` is also `make deploy`.
	namesTask := len(p) > 1 && c.runsTasks()
	return !namesTask || !slices.ContainsFunc(c.words[len(p):], mayBeTask)
}

// runsTasks reports whether each operand of the command is a job of its own.
func (c command) runsTasks() bool {
	switch path.Base(c.words[0].Text) {
	case "make", "gmake", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew":
		return true
	}
	return false
}

// mayBeTask is false for an option, and for a number such as that of -j 4.
func mayBeTask(word shell.Word) bool {
	return !word.Literal || !strings.HasPrefix(word.Text, "-") && strings.Trim(word.Text, "0123456789") != ""
}

// launched gives the words after a launcher such as npx or `uv run`, or nil if the command is none.
func (c command) launched() []shell.Word {
	args := c.words[1:]
	switch path.Base(c.words[0].Text) {
	case "npx", "bunx", "pnpx", "uvx", "pnpm", "yarn":
		return args
	case "npm", "bun", "uv", "poetry", "pipenv", "pipx", "pdm", "hatch", "conda", "bundle", "direnv", "mise",
		"python", "python3":
		if slices.ContainsFunc(args, func(arg shell.Word) bool { return inspect.Among(arg.Text, "run exec x -m") }) {
			return args
		}
	}
	return nil
}

// likeness is how sure it is that a command is one that a deny or ask rule means.
type likeness uint8

const (
	unlike likeness = iota
	// perhaps depends on what the line does not spell out, such as a variable.
	perhaps
	alike
)

// closest finds the prefix that is most like any command of the line.
func closest(prefixes []prefix, line *shellLine) (best likeness, found prefix) {
	for _, p := range prefixes {
		for _, c := range line.commands {
			if next := c.resembles(p); next > best {
				best, found = next, p
			}
		}
	}
	if best == unlike && line.partial {
		return perhaps, prefixes[0]
	}
	return best, found
}

// resembles is the test of a rule that denies or asks. The program's folder and the place of an option do not matter.
func (c command) resembles(p prefix) likeness {
	isProgram := func(word shell.Word) bool {
		return word.Literal && strings.EqualFold(path.Base(word.Text), path.Base(p[0]))
	}
	switch {
	case !c.words[0].Literal:
		return perhaps
	case !isProgram(c.words[0]):
		// Where a launcher's own options end is not known, so the program's name may be only an argument.
		launched := c.launched()
		if at := slices.IndexFunc(launched, isProgram); at >= 0 {
			return min(command{words: launched[at:]}.resembles(p), perhaps)
		}
		return unlike
	}
	result := alike
	args := c.words[1:]
	rest := args
	for _, wanted := range p[1:] {
		var next likeness
		switch {
		case strings.HasPrefix(wanted, "-"):
			next = hasOption(args, wanted)
		case strings.ContainsAny(wanted, "/.~"), c.runsTasks():
			next = hasOperand(args, wanted)
		default:
			next, rest = nextOperand(rest, wanted)
		}
		result = min(result, next)
	}
	return result
}

// nextOperand looks for a subcommand, past options and what may be their values. It gives the words after it.
func nextOperand(args []shell.Word, wanted string) (likeness, []shell.Word) {
	result, afterOption := unlike, false
	for i, arg := range args {
		isOption := strings.HasPrefix(arg.Prefix, "-") || strings.HasPrefix(arg.Prefix, "+")
		switch {
		case arg.Literal && arg.Text == wanted:
			return alike, args[i+1:]
		case !arg.Literal:
			result = perhaps
		case !isOption && !afterOption:
			return result, args
		}
		afterOption = isOption && !strings.Contains(arg.Prefix, "=") || !arg.Literal && arg.MayBeOption()
	}
	return result, args
}

// hasOperand looks for a path or a task, which may stand anywhere.
func hasOperand(args []shell.Word, wanted string) likeness {
	result := unlike
	for _, arg := range args {
		if !arg.Literal {
			result = perhaps
		} else if path.Clean(arg.Text) == path.Clean(wanted) {
			return alike
		}
	}
	return result
}

// hasOption also finds a long option that is shortened or has a value, and short ones in any order and grouping.
func hasOption(args []shell.Word, wanted string) likeness {
	var letters strings.Builder
	for _, arg := range args {
		name, _, _ := strings.Cut(arg.Prefix, "=")
		isLong := strings.HasPrefix(name, "--")
		isShortened := arg.Literal && isLong && name != "--" && strings.HasPrefix(wanted, name)
		if arg.Prefix == wanted || name == wanted || isShortened {
			return alike
		}
		if !isLong && strings.HasPrefix(name, "-") {
			letters.WriteString(name)
		}
	}
	// A longer one is a word, as find's -delete is.
	const longestGroup = len("-abcd")
	isMissing := func(letter rune) bool { return !strings.ContainsRune(letters.String(), letter) }
	switch {
	case len(wanted) <= longestGroup && !strings.HasPrefix(wanted, "--") && !strings.ContainsFunc(wanted, isMissing):
		return alike
	case slices.ContainsFunc(args, func(arg shell.Word) bool { return !arg.Literal && arg.MayBeOption() }):
		return perhaps
	}
	return unlike
}

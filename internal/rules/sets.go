package rules

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/shell"
)

// Builtin is a rule set that comes with signoff. A rules file turns it on with use.
type Builtin struct {
	Name string
	// Offer says in a sentence what turning it on means.
	Offer         string
	Allows, Never []string

	// upTo is the most that it allows.
	upTo shell.Chore
}

// Builtins is the built-in sets. Each allows all that those before it do.
var Builtins = []Builtin{{
	Name: "read", upTo: shell.Reading,
	Offer: "lets the agent read and search the repository unasked, and change nothing.",
	Allows: []string{
		"reading and searching in the repository, scratch folders and dependency caches",
		"git and gh commands that only read",
		"the agent's to-do list",
	},
	Never: []string{"a call that could show a file of credentials, or variables", "anything that writes or runs code"},
}, {
	Name: "work", upTo: shell.Working,
	Offer: "also lets it edit, test, build and commit there, so it can run code that it wrote, unasked.",
	Allows: []string{
		"all that read does",
		"edits and new folders in the repository, and output to a scratch file",
		"the repository's tests, builds, linters and formatters, which run code that the agent wrote",
		"git add and git commit",
	},
	Never: []string{
		"a push, an install, a delete, a rewrite of history, or other use of the network",
		"a task such as deploy",
		"a change to an agent's settings, git's own files, credentials or signoff's files",
	},
}}

// BuiltinNames gives the name of each built-in set.
func BuiltinNames() (names []string) {
	for _, builtin := range Builtins {
		names = append(names, builtin.Name)
	}
	return names
}

// Uses gives the names of the built-in sets that are on.
func (s *Set) Uses() []string {
	if s == nil {
		return nil
	}
	return s.uses
}

// shellTools is the hosts' names for the tool that runs a line.
const shellTools = "Bash run_shell_command shell shell_command exec_command"

// builtinRules gives a rule for each set that is on, and that allows the call apart from its commands.
func (s *Set) builtinRules(call *judgedCall) (candidates shortlist) {
	// An MCP server can give its tools any name.
	if len(s.uses) == 0 || call.Server != "" {
		return nil
	}
	line, chore := call.shell(), shell.NoChore
	switch {
	case len(line.commands) == 0 && call.Place.Caveat == "":
		chore = choreOfTool(call)
	case len(line.commands) > 0 && inspect.Among(call.Tool, shellTools):
		chore = shell.Reading
		// A redirect with no command still opens its file.
		for _, bare := range line.bare {
			chore = both(chore, line.site.choreOfFiles(bare))
		}
	}
	for i := range Builtins {
		if builtin := &Builtins[i]; slices.Contains(s.uses, builtin.Name) && builtin.allows(chore) {
			candidates = append(candidates, &rule{then: Allow, builtin: builtin})
		}
	}
	return candidates
}

func (b *Builtin) allows(chore shell.Chore) bool { return chore != shell.NoChore && chore <= b.upTo }

// both is the chore of doing two things.
func both(one, other shell.Chore) shell.Chore {
	if one == shell.NoChore || other == shell.NoChore {
		return shell.NoChore
	}
	return max(one, other)
}

// choreOf is what a command is, given where it runs and what it names.
func (s site) choreOf(c shell.Command) shell.Chore {
	chore := c.Chore()
	// Such a program takes settings from its folder, and those can name code to run.
	hasSettings := len(c.Operands) > 0 && c.Operands[0].Role == shell.Subcommand
	if (chore == shell.Working || hasSettings) && !all(c.Folders, s.isInRepository) {
		return shell.NoChore
	}
	chore = both(chore, s.choreOfFiles(c))
	for _, inner := range c.Nested {
		if inner.Launched {
			chore = both(chore, s.choreOfFiles(inner))
		}
	}
	return chore
}

// choreOfFiles is the least chore that lets a command use its folders and files.
func (s site) choreOfFiles(c shell.Command) shell.Chore {
	if !all(c.Folders, s.mayRead) || !all(c.Words, isSpelledOut) || slices.ContainsFunc(c.Filters(), aimsAtSecrets) {
		return shell.NoChore
	}
	if reach := c.Reach(); reach.Kind != shell.NoReach && (s.place.Caveat != "" || !all(reach.Paths, s.isOnDisk)) {
		return shell.NoChore
	}
	if !all(c.Redirects, func(redirect shell.Redirect) bool { return isSpelledOut(redirect.Target) }) {
		return shell.NoChore
	}
	for _, operand := range c.Operands {
		// `git cat-file` and `gh api` name files that are not on the disk.
		if c.Operands[0].Role == shell.Subcommand && operand.Role != shell.Subcommand && namesSecrets(operand.Text) {
			return shell.NoChore
		}
	}
	chore := shell.Reading
	for _, file := range slices.Concat(c.Files, c.PossibleFiles()) {
		// A virtual environment's python is a link to the system's.
		isProgram := file.Use == shell.Run && strings.HasSuffix(file.Text, c.Words[0].Text) && s.isEnvironmentTool(file.Path)
		if !isProgram {
			chore = both(chore, s.choreOfFile(file))
		}
	}
	return chore
}

// isSpelledOut is false for a word with a variable, which may hold a secret, and for one that another command fills in.
func isSpelledOut(word shell.Word) bool {
	text := strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(word.Text, "$?", "0"), "$HOME/"), "$TMPDIR/")
	isPattern := word.Several && strings.ContainsAny(text, "*?[")
	return word.Literal || word.IsPipe() || (isPattern || text != word.Text) && !strings.ContainsAny(text, "$`{(")
}

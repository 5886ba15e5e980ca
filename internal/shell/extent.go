package shell

import (
	"path"
	"slices"
	"strings"
)

// JobLength counts the words that name the command's job, whatever it is then given to work on. It is 0 if more words
// could make it another job, or give it more to act on.
func (c Command) JobLength() int {
	if c.usage == nil || c.usage.exact {
		return 0
	}
	length, first := 1, len(c.Operands)
	for i, operand := range slices.Backward(c.Operands) {
		if operand.Role == Subcommand || operand.Role == NamedTask {
			length = operand.At + 1
			break
		}
		first = i
	}
	switch takes := c.usage.takes; {
	case takes.startsCommand():
		return c.innerJobLength()
	case c.usage == &unknownProgram:
		return c.scriptJobLength()
	case c.Does.Any(Unknown | Elevates):
		return 0
	case takes == oneTask && first < len(c.Operands) && !c.Operands[first].MayBeValue:
		return c.Operands[first].At + 1
	case takes == oneTask, takes == tasks && length == 1, takes == targets, takes == filesWritten, takes == filesCopied,
		takes == filesTouched, len(c.usage.subcommands) > 0:
		return 0
	}
	return length
}

func (c Command) innerJobLength() int {
	if c.Inner == nil || c.usage.style&elsewhere != 0 {
		return 0
	}
	length := c.Inner.JobLength()
	if length == 0 && c.Does.Any(Task) && c.Inner.usage == &unknownProgram && isName(c.Inner.Words[0].Text) {
		// `yarn lint` runs the project's task of that name.
		length = 1
	}
	return c.throughInner(length)
}

// throughInner counts the words up to the end of the inner command's first few. None stays none.
func (c Command) throughInner(length int) int {
	if length == 0 {
		return 0
	}
	return c.Inner.at + length
}

// scriptJobLength takes a project's own script for a job. Such a script may have subcommands too.
func (c Command) scriptJobLength() int {
	name := c.Words[0].Text
	hasEnding := path.Ext(name) != ""
	switch {
	case c.Launched && c.Does.Any(Runs) && hasEnding:
		return 1
	case c.Launched, !strings.Contains(name, "/"), path.IsAbs(name) && !hasEnding:
		return 0
	case len(c.Words) > 1 && isName(c.Words[1].Text):
		return 2
	}
	return 1
}

// OpenLength counts the first words after which others would only give the command more of the same to do. It is 0
// where they might do more: `kubectl get` also gets secrets, and `./deploy.sh --dry-run` is not `./deploy.sh`.
func (c Command) OpenLength() int {
	length, isChore := c.JobLength(), c.Chore() != NoChore
	if length == 0 && c.usage != nil && c.usage.exact && c.OnlyReads() {
		// Such as `gh api`, whose other uses no prefix allows.
		length = c.SubcommandLength()
	}
	if length > 0 && c.Inner != nil && !c.Inner.Launched {
		return c.throughInner(c.Inner.OpenLength())
	}
	script := &c
	for script.Inner != nil {
		script = script.Inner
	}
	rest := c.Words[length:]
	// A script's first argument may say where it acts, as STAGING or a file of settings does.
	picksTarget := !isChore && len(rest) == len(script.Args()) && !script.takesAnyID()
	isOption := func(word Word) bool { return strings.HasPrefix(word.Text, "-") }
	switch {
	case length == 0, isChore && script.Name() != "manage.py":
		return length
	case script.usage != &unknownProgram, len(rest) == 0, !isChore && slices.ContainsFunc(rest, isOption):
		return 0
	case isName(rest[0].Text), picksTarget && rest[0].Literal:
		return length + 1
	case picksTarget:
		return 0
	}
	return length
}

// takesAnyID reports whether a script is given an id or a code, which will be another one next time.
// Where its name suggests harm, each one is worth a look.
func (c Command) takesAnyID() bool {
	const harms = "deploy release publish migrate delete remove drop destroy purge prune reset wipe refund send"
	args, name := c.Args(), strings.ToLower(c.Name())
	isID := len(args) > 0 && args[0].Literal && strings.ContainsAny(args[0].Text, "0123456789") &&
		!strings.ContainsAny(args[0].Text, "/.:=@")
	isInName := func(harm string) bool { return strings.Contains(name, harm) }
	return isID && !slices.ContainsFunc(strings.Fields(harms), isInName)
}

// SubcommandLength counts the words up to the last subcommand.
func (c Command) SubcommandLength() (length int) {
	for _, operand := range c.Operands {
		if operand.Role == Subcommand {
			length = operand.At + 1
		}
	}
	return length
}

// IsBareRunner reports whether the command is an interpreter or a wrapper that is given nothing to run.
func (c Command) IsBareRunner() bool {
	return len(c.Words) == 1 && c.usage != nil && c.usage.takes.startsCommand()
}

// isName reports whether a word reads as a subcommand or a task.
func isName(word string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return word != "" && strings.Contains(letters, word[:1]) && strings.Trim(word, letters+"0123456789:_-") == ""
}

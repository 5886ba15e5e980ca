package rules

import (
	"path"
	"slices"
	"strings"

	"signoff/internal/shell"
)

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
		for _, spelling := range p.spellings() {
			// A launcher may find another program under the same name.
			next := max(spelling.likenessTo(line.commands), min(spelling.likenessTo(line.launched), perhaps))
			if next > best {
				best, found = next, p
			}
		}
	}
	if best == unlike && line.partial {
		return perhaps, prefixes[0]
	}
	return best, found
}

// spellings adds docker-compose to docker compose, and the other way round.
func (p prefix) spellings() []prefix {
	if engine, isJoined := strings.CutSuffix(p[0], "-compose"); isJoined {
		return []prefix{p, append(prefix{engine, "compose"}, p[1:]...)}
	}
	if len(p) > 1 && p[1] == "compose" {
		return []prefix{p, append(prefix{p[0] + "-compose"}, p[2:]...)}
	}
	return []prefix{p}
}

func (p prefix) likenessTo(commands []command) (best likeness) {
	// The prefix is only read as a command if the line has its program.
	var wanted *shell.Command
	for _, c := range commands {
		switch {
		case c.mayHideCommand():
			best = max(best, perhaps)
		case shell.SameProgram(c.Words[0].Text, p[0]):
			if wanted == nil {
				wanted = &shell.ParseArgv(p).Commands[0]
			}
			best = max(best, c.resembles(wanted))
		}
	}
	return best
}

// mayHideCommand is true where the name is not spelled out, or where a shell may run a substitution that is in quotes.
func (c command) mayHideCommand() bool {
	return !c.Words[0].Literal || c.Does.Any(shell.Hides) && strings.Contains(c.Source, "'") &&
		(strings.Contains(c.Source, "$(") || strings.Contains(c.Source, "`"))
}

// resembles is the test of a rule that denies or asks, for a command of the rule's program. Both are read in the same
// way, so the place and the spelling of an option do not matter.
func (c command) resembles(wanted *shell.Command) likeness {
	result := alike
	for _, option := range wanted.Options {
		if !option.Doubtful && !c.hasUnsorted(wanted.Words[option.At].Text) {
			result = min(result, c.hasOption(wanted, option))
		}
	}
	rest := c.Operands
	for _, operand := range wanted.Operands {
		next := alike
		switch {
		case !operand.Literal, operand.Role == shell.ShellScript, c.hasUnsorted(operand.Text):
			// The first is what xargs adds, and the second is compared as the inner command.
		case standsAnywhere(operand):
			next = c.hasOperand(operand.Text)
		default:
			next, rest = nextOperand(rest, operand.Text)
			next = max(next, c.mayGainOperand())
		}
		result = min(result, next)
	}
	if wanted.Inner == nil {
		return result
	}
	return min(result, c.runs(wanted.Inner))
}

// standsAnywhere is true for a target, a task, a path or a value, and false for what may be a subcommand.
func standsAnywhere(operand shell.Operand) bool {
	return operand.Role != shell.Subcommand && (operand.Role != shell.Other || operand.MayBeValue ||
		strings.ContainsAny(operand.Text, "/.~=") || strings.HasPrefix(operand.Text, "-"))
}

// hasUnsorted looks for a word anywhere, if an option that the table lacks hides where a launcher's own words end.
func (c command) hasUnsorted(text string) bool {
	return c.Inner != nil && c.Inner.Launched &&
		slices.ContainsFunc(c.Options, func(option shell.Option) bool { return !option.Listed }) &&
		slices.ContainsFunc(c.Args(), func(word shell.Word) bool { return word.Text == text })
}

// runs looks for the wanted command among those that a wrapper runs. One wrapper may follow another.
func (c command) runs(wanted *shell.Command) likeness {
	program := wanted.Words[0].Text
	for inner := c.Inner; inner != nil; inner = inner.Inner {
		if !inner.Words[0].Literal {
			return perhaps
		}
		if shell.SameProgram(inner.Words[0].Text, program) {
			return command{*inner}.resembles(wanted)
		}
	}
	// The name may be part of an option, as in python -mpip.
	isValue := func(option shell.Option) bool { return option.Value.Text == program }
	if c.hasUnsorted(program) || slices.ContainsFunc(c.Options, isValue) {
		return perhaps
	}
	return unlike
}

// mayGainOperand is perhaps if an option before the first operand can become several words, as in git -C $x status.
func (c command) mayGainOperand() likeness {
	for _, option := range c.Options {
		isBefore := len(c.Operands) == 0 || option.At < c.Operands[0].At
		if isBefore && (option.Value.Several || c.Words[option.At].Several) {
			return perhaps
		}
	}
	return unlike
}

// nextOperand looks for a subcommand, past what may be the values of options. It gives the operands after it.
func nextOperand(operands []shell.Operand, wanted string) (likeness, []shell.Operand) {
	result, ifFound := unlike, alike
	for i, operand := range operands {
		switch {
		case !operand.Literal:
			result = perhaps
		case operand.Is(wanted):
			return ifFound, operands[i+1:]
		case operand.Omissible:
			ifFound = perhaps
		case !operand.MayBeValue:
			return result, operands
		case operand.Role == shell.Subcommand:
			// It follows an option that the table lacks, but it is far more likely a subcommand than a value.
			ifFound = perhaps
		}
	}
	return result, operands
}

// hasOperand looks for a path, a target or a task, which may stand anywhere.
func (c command) hasOperand(wanted string) likeness {
	result := c.mayGainOperand()
	for _, operand := range c.Operands {
		result = max(result, sameText(operand.Word, wanted))
	}
	for _, option := range c.Options {
		if !option.Listed && option.Value.Text != "" {
			result = max(result, sameText(option.Value, wanted))
		}
	}
	for _, file := range c.Files {
		if file.Known && strings.ContainsAny(wanted, "/.~") && path.Clean(file.Text) == path.Clean(wanted) {
			return alike
		}
	}
	return result
}

func sameText(word shell.Word, wanted string) likeness {
	switch {
	case !word.Literal:
		return perhaps
	case path.Clean(word.Text) == path.Clean(wanted):
		return alike
	}
	return unlike
}

// hasOption looks for an option under any of its names, and with its value if the rule gives one.
func (c command) hasOption(rule *shell.Command, wanted shell.Option) likeness {
	result := unlike
	written := rule.Words[wanted.At].Text
	for _, option := range c.Options {
		switch {
		case !isSameOption(option, c.Words[option.At], wanted, written):
		case option.Doubtful:
			result = max(result, perhaps)
		case wanted.Value.Text == "":
			return alike
		case option.Value.Text != "":
			result = max(result, sameText(option.Value, wanted.Value.Text))
		case !option.Listed && option.End < len(c.Words):
			result = max(result, sameText(c.Words[option.End], wanted.Value.Text))
		}
	}
	if c.MayHaveAnyOption {
		return max(result, perhaps)
	}
	return result
}

func isSameOption(option shell.Option, word shell.Word, wanted shell.Option, written string) bool {
	// Of a program that the table lacks, a longer group is a word, as -delete is.
	const longestGroup = len("-abcd")
	name, _, _ := strings.Cut(written, "=")
	given, _, _ := strings.Cut(word.Prefix, "=")
	switch {
	case !wanted.Listed && !strings.HasPrefix(name, "--") && len(name) > longestGroup:
		return strings.TrimLeft(given, "-") == strings.TrimLeft(name, "-")
	case !option.Listed && word.Literal && strings.HasPrefix(given, "--") && strings.HasPrefix(name, given):
		return true
	}
	return slices.ContainsFunc(strings.Split(wanted.Names, ","), option.Is)
}

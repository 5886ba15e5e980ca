package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/match"
)

// systemFolders is where the programs of the table live. One of the same name elsewhere may be any code.
const systemFolders = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/sbin /opt/homebrew/bin"

// read fills in all that follows from a command's words, and gives what it runs in its turn.
func (c *Command) read(isScript bool) []job {
	switch {
	case len(c.Words) == 0:
		return nil
	case c.Name() == "" && c.Via != "":
		c.Does, c.Beyond = Hides, fmt.Sprintf("what %s runs is not spelled out", c.Via)
		return nil
	case c.Name() == "":
		c.Does, c.Beyond = Hides, fmt.Sprintf("the command name %s is not literal", c.Words[0].Text)
		return nil
	}
	program := &unknownProgram
	if !isScript {
		program = c.program()
	}
	r := readWords(c, program)
	r.readOperands()
	r.readOptionValues()
	if name := c.Words[0]; isScript || strings.Contains(name.Text, "/") && !among(path.Dir(name.Text), systemFolders) {
		c.Does |= Runs
		r.addFile(name, Run)
	}
	r.applyCases()
	r.readCode()
	c.Beyond = r.beyond()
	c.WritesResults = c.Beyond != "" && !r.doesMoreThanWrite &&
		(r.usage.chore == Working && r.usage.takes != filesListed || r.usage.chore == Reading && r.hasRole(inPlaceOption))
	return r.jobs()
}

// program finds the command's entry. A project's own ./script or ./test is not the system's tool of that name.
// Other names keep their entries, since ./gradlew and ./terraform usually are what they say.
func (c Command) program() *usage {
	entry := usageOf(c.Name())
	if entry.takes == newFolder && !c.mayBeBuiltin() || c.isOwn() && isCommonTool(entry) {
		return &unknownProgram
	}
	return entry
}

// mayBeBuiltin is false for /usr/bin/cd, which cannot move the shell, and for CD, under which macOS finds that file.
func (c Command) mayBeBuiltin() bool { return c.Words[0].Text == strings.ToLower(c.Name()) }

// isOwn reports whether the program is named by a path that leads to no folder of installed programs.
func (c Command) isOwn() bool {
	name := c.Words[0].Text
	folder := path.Dir(name)
	return strings.Contains(name, "/") && (folder == "bin" || !among(path.Base(folder), "bin sbin .bin"))
}

// applyCases adds what the command does only with the arguments that it has.
func (r *reader) applyCases() {
	if _, found := r.findTerm(r.usage.looks, false); found {
		r.Does &^= Changes
	}
	switch isGroup := len(r.usage.subcommands) > 0 && r.rest == len(r.Words); {
	case isGroup && (len(r.Operands) == 0 || r.Operands[len(r.Operands)-1].Role == Subcommand):
		r.Does |= r.usage.bare
	case isGroup:
		// Its subcommand is among the words that may be values.
		r.Does |= Unknown | r.usage.bare
	}
	for _, entry := range slices.Backward(r.entries) {
		r.harms(entry.harm)
		for _, special := range entry.cases {
			cause, holds := r.meets(special)
			if !holds {
				continue
			}
			r.Does |= special.does
			r.reach = cmp.Or(r.reach, special.reach)
			if special.does.Any(Changes | Runs) {
				r.offend(cause)
			}
			r.harms(special.harm)
		}
	}
}

func (r *reader) harms(harm string) {
	if r.Harm == "" && harm != "" && !r.rehearses() {
		r.Harm = harm
	}
}

// readCode finds where an interpreter gets its code, if not from a file or from the line.
func (r *reader) readCode() {
	takes, rest := r.usage.takes, r.Words[r.rest:]
	isShell := takes == shellScript || r.styled(inShell)
	namesInput := len(rest) > 0 && among(rest[0].Text, "- /dev/stdin /dev/fd/0") || takes == shellScript && r.Has("-s")
	// BusyBox passes over --version, so that counts only where there is nothing else to run.
	onlyAsks := len(r.Words) == 2 && r.asksForHelp() && !r.isFed()
	hasCode := onlyAsks || r.replaced || r.launches != nil || takes == shellScript && r.Has("-c")
	if (takes == script || takes == shellScript) && !hasCode && (namesInput || len(rest) == 0) {
		r.Does |= Interprets | Interactive
		if isShell {
			r.Does |= Hides
		}
	}
	if r.isFed() || r.asksForHelp() {
		r.Does &^= Interactive
	}

	isExpansion := func(word Word) bool { return !word.Literal && word.Prefix == "" && word.Text != "" }
	runsRest := takes.startsCommand() && takes >= joinedLine && len(rest) > 0
	if runsRest && (isExpansion(rest[0]) || r.styled(inShell)) {
		r.Does |= RunsOutput
	}
	for _, option := range r.Options {
		if (option.role == runsOption || option.role == lineOption) && isExpansion(option.Value) && takes.startsCommand() {
			r.Does |= RunsOutput
		}
	}
}

// meets reports whether a case holds, and gives the word that it holds for.
func (r *reader) meets(special special) (cause Word, holds bool) {
	cause = r.Words[min(1, len(r.Words)-1)]
	if _, found := r.findTerm(special.without, false); found {
		return cause, false
	}
	for _, terms := range []string{special.and, special.with} {
		if terms == "" {
			continue
		}
		if cause, holds = r.findTerm(terms, true); !holds {
			return cause, false
		}
	}
	return cause, true
}

func (r *reader) findTerm(terms string, ifDoubtful bool) (Word, bool) {
	for term := range strings.FieldsSeq(terms) {
		name, pattern, hasPattern := strings.Cut(term, "=")
		switch {
		case term == "NONE" && r.counted == 0:
			return r.Words[0], true
		case term == "MORE" && r.rest < len(r.Words):
			return r.Words[r.rest], true
		case term == "MORE" && r.counted > r.usage.skips, term == "TWO" && r.counted > 1:
			return r.Operands[len(r.Operands)-1].Word, true
		case strings.HasPrefix(term, "-"):
			for _, option := range r.Options {
				hasValue := !hasPattern || match.MatchNoCase(option.Value.Text, pattern)
				if option.Is(name) && hasValue && (ifDoubtful || !option.Doubtful) {
					return r.Words[option.At], true
				}
			}
		default:
			for _, operand := range r.Operands {
				if operand.Role != Subcommand && match.MatchNoCase(operand.Text, term) {
					return operand.Word, true
				}
			}
		}
	}
	return Word{}, false
}

// rehearses reports whether the command only shows what it would do.
func (r *reader) rehearses() bool {
	rehearses := false
	for _, option := range r.Options {
		if option.role == rehearsesOption && !option.Doubtful {
			rehearses = !among(strings.ToLower(option.Value.Text), "none false f 0")
		} else if strings.HasPrefix(option.Names, "--no-dr") {
			rehearses = false
		}
	}
	return rehearses || r.asksForHelp()
}

// asksForHelp is false after an operand of a plain tool, where BSD takes --help for one more file.
func (r *reader) asksForHelp() bool {
	hasSubcommands := len(r.entries) > 1
	return slices.ContainsFunc(r.Options, func(option Option) bool {
		isFirst := len(r.Operands) == 0 || option.At < r.Operands[0].At
		return (option.Is("--help") || option.Is("-help")) && (isFirst || hasSubcommands) || option.Is("--version") && isFirst
	})
}

// isFed reports whether the command's input comes from the line, and not from whoever runs it.
func (c Command) isFed() bool {
	hasInput := func(redirect Redirect) bool {
		return redirect.Kind == Feeds || redirect.Kind == Reads && !among(redirect.Target.Text, "/dev/stdin /dev/tty")
	}
	if slices.ContainsFunc(c.Redirects, hasInput) {
		return true
	}
	// A bare cat hands on what is typed.
	return len(c.Piped) > 0 && (c.Piped[0].Name() != "cat" || len(c.Piped[0].Files) > 0 || c.Piped[0].isFed())
}

func (r *reader) beyond() string {
	name := r.Name()
	if r.usage.never != "" {
		return fmt.Sprintf("`%s` %s", r.Source, r.usage.never)
	}
	if r.usage.language != nil {
		if word, found := r.usage.language(r.Command); found {
			r.offend(word)
		}
	}
	if r.open != nil && r.unlisted() != inert {
		r.offend(*r.open)
	}
	switch word := r.offender; {
	case word == nil:
		return ""
	case word.Text == "" && !word.Literal:
		return fmt.Sprintf("what %s reads could make %s write or run something", r.Via, name)
	case !word.Literal:
		return fmt.Sprintf("%s could become something that makes %s write or run", word.Text, name)
	default:
		return fmt.Sprintf("%s with %s may write or run something", name, word.Text)
	}
}

// OnlyReads reports whether the command is known to change nothing, here or over the network.
// Its redirects and the commands that it runs are judged by themselves.
func (c Command) OnlyReads() bool { return c.Does&^Network == 0 && c.Beyond == "" && c.Harm == "" }

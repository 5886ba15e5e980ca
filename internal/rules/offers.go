package rules

import (
	"cmp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/secret"
	"signoff/internal/shell"
)

// mostCommands bounds the work on one line, and what a person has to read before Enter.
const mostCommands = 12

// creatingCommands make a new thing of the name that they are given, and so never come twice with the same words.
var creatingCommands = []prefix{{"git", "checkout", "-b"}, {"git", "switch", "-c"}, {"gh", "pr", "create"}}

// Offers is what "and calls like it" can mean for one call.
type Offers struct {
	// Scopes is narrowest first, and starts with the very call. Each allows the call.
	Scopes []Standing
	// Recurring is the index of the narrowest scope that later calls are likely to fall in.
	Recurring int
	// WhyLess is a sentence, set if there is no scope, or none that is likely to recur often.
	WhyLess string
	// Set names the first built-in set that would allow the call if it were on, or is "".
	Set string
}

// Offers works out the scopes of a call. The approve step and Suggest both go by it.
func (s *Set) Offers(call Call) Offers {
	judged := newJudgedCall(call)
	offers := s.offers(judged)
	allows := func(b Builtin) bool { return (&Set{uses: []string{b.Name}}).strictest(judged).Verdict == Allow }
	if at := slices.IndexFunc(Builtins, allows); at >= 0 && offers.Recurring > 0 {
		offers.Set = Builtins[at].Name
	}
	return offers
}

func (s *Set) offers(call *judgedCall) Offers {
	exact := scopeAround(call, client.Cover{})
	exact.Identity = call.identity()
	if ruling := s.strictest(call, exact); ruling.Verdict != Allow {
		if ruling.Rule != "" {
			return Offers{WhyLess: "No standing approval can cover this call, since " + ruling.Rule + " comes first."}
		}
		return Offers{WhyLess: "No standing approval can cover this call: " + ruling.Reason + "."}
	}
	offers := Offers{Scopes: []Standing{exact}}
	if s.strictest(call).Verdict == Allow {
		offers.WhyLess = "The rules have changed since it was asked, and now allow such calls."
		return offers
	}
	var narrow, wide client.Cover
	var whyNoNarrow string
	if len(call.shell().commands) > 0 {
		narrow, wide, whyNoNarrow = s.coversOfLine(call)
	} else {
		narrow, wide, whyNoNarrow = coversOfTool(call)
	}
	// The narrow one and the wide one can be the same.
	canAdd := func(cover client.Cover) bool {
		return !holdsSecret(cover) && s.isAllowedWith(call, cover) && !offers.Scopes[offers.Recurring].Equal(cover)
	}
	const onlyThis = "Only this very call is covered, since "
	switch scope := scopeAround(call, narrow); {
	case canAdd(narrow):
		offers.Scopes, offers.Recurring = append(offers.Scopes, scope), 1
		if narrow.Line != "" {
			offers.WhyLess = "Only this very line is covered, since " + whyNoNarrow + "."
		}
	case holdsSecret(narrow):
		offers.WhyLess = onlyThis + "anything more would have to spell out a secret."
	case !narrow.IsOneCall() && !scope.holdsFor(call):
		offers.WhyLess = onlyThis + "it runs something in another repository or folder."
	default:
		offers.WhyLess = onlyThis + whyNoNarrow + "."
	}
	if canAdd(wide) {
		offers.Scopes = append(offers.Scopes, scopeAround(call, wide))
	}
	return offers
}

// scopeAround gives a cover the call's repository. The very call, and one outside a repository, get its folder.
func scopeAround(call *judgedCall, cover client.Cover) Standing {
	scope := client.StandingScope{
		Agent: call.Agent, Project: call.Project, Server: call.Server, Tool: call.Tool, Cover: cover,
		Repo: call.Place.Repo, OutsideSandbox: call.OutsideSandbox,
	}
	if scope.Repo == "" || cover.IsOneCall() {
		scope.Repo, scope.Folder = "", call.Place.Folder
	}
	return Standing{StandingScope: scope}
}

func holdsSecret(cover client.Cover) bool {
	texts := slices.Concat(cover.Commands, cover.Exactly, []string{cover.Line, cover.Reads, cover.Site})
	return slices.ContainsFunc(texts, func(text string) bool { return secret.Find(text) != nil })
}

// coversOfLine gives two ways to cover the commands that no rule allows yet. whyNot holds if the first does not.
func (s *Set) coversOfLine(call *judgedCall) (narrow, wide client.Cover, whyNot string) {
	line := call.shell()
	if len(line.commands) > mostCommands {
		return narrow, wide, "the line has too many commands"
	}
	narrow = s.neededOf(call, command.narrowStart)
	wide = s.neededOf(call, command.wideStart)
	if line.beyond != "" && !s.isAllowedWith(call, narrow) {
		if !slices.ContainsFunc(line.all(), func(c command) bool { return c.isOneOff(line.site) }) {
			narrow = client.Cover{Line: call.arguments.Get("command").Text}
		}
		return narrow, wide, line.beyond
	}
	if slices.ContainsFunc(line.commands, func(c command) bool { return c.mayShowSecrets(line.site) }) {
		return narrow, wide, cmp.Or(call.Place.Caveat, client.CouldShow+"credentials")
	}
	if narrow.IsOneCall() {
		return narrow, wide, "no rule for `" + line.commands[0].String() + "` would be narrow"
	}
	return narrow, wide, s.strictest(call, scopeAround(call, narrow)).Reason
}

func (s *Set) isAllowedWith(call *judgedCall, cover client.Cover) bool {
	return !cover.IsOneCall() && s.strictest(call, scopeAround(call, cover)).Verdict == Allow
}

// neededOf lists the start of each command, and then drops each without which the line is allowed all the same.
func (s *Set) neededOf(call *judgedCall, startOf func(command, site) (start prefix, isWhole bool)) client.Cover {
	var cover client.Cover
	for _, c := range call.shell().commands {
		start, isWhole := startOf(c, call.shell().site)
		list := &cover.Commands
		if isWhole {
			list = &cover.Exactly
		}
		if len(start) > 0 && !slices.Contains(*list, start.String()) {
			*list = append(*list, start.String())
		}
	}
	for _, list := range []*[]string{&cover.Exactly, &cover.Commands} {
		for i := len(*list) - 1; i >= 0; i-- {
			before := *list
			*list = slices.Concat(before[:i], before[i+1:])
			if !s.isAllowedWith(call, cover) {
				*list = before
			}
		}
	}
	return cover
}

// narrowStart is the shortest start of a command that still says what it does. Where more words could give it more
// to act on, that is the whole command. It is nil for a bare interpreter or wrapper.
func (c command) narrowStart(at site) (start prefix, isWhole bool) {
	if c.isOpenEnded(at) || c.mayShowSecrets(at) {
		return nil, false
	}
	for _, start := range creatingCommands {
		if _, starts := c.startsWith(start, at); starts {
			return start, false
		}
	}
	if length := c.OpenLength(); length > 0 && !c.readsElsewhere(at) {
		return c.firstWords(length, at), false
	}
	return c.firstWords(len(c.Words), at), true
}

// readsElsewhere reports whether the command opens a file that no set would let it read. Leave to read one such file
// is not leave to read them all.
func (c command) readsElsewhere(at site) bool {
	return at.repository != "" && slices.ContainsFunc(c.Files, func(file shell.File) bool {
		// A pattern's folder is known, though its files are not.
		file.Known = file.Known || strings.ContainsAny(file.Text, patternSigns) && !strings.ContainsAny(file.Text, "$`")
		return file.Use == shell.Read && file.Known && !at.mayRead(file.Path)
	})
}

// wideStart leaves open what a script or a known program's subcommand acts on, as `npm install` does.
func (c command) wideStart(at site) (start prefix, isWhole bool) {
	start, isWhole = c.narrowStart(at)
	installs := slices.ContainsFunc(c.Operands, func(operand shell.Operand) bool {
		return operand.Role == shell.Subcommand && (operand.Is("install") || operand.Is("add") || operand.Is("get"))
	})
	runsAnything := c.Does.Any(shell.Unknown) || c.Does.Any(shell.Runs) && !installs || len(c.Nested) > 0
	length := c.JobLength()
	if length == 0 && !runsAnything {
		length = c.SubcommandLength()
	}
	if isWhole && length > 0 && !c.Does.Any(shell.SQL) {
		return c.firstWords(length, at), false
	}
	return start, isWhole
}

// firstWords leaves out the options that change nothing. It is nil if one of the words is filled in later.
func (c command) firstWords(length int, at site) (words prefix) {
	passable := c.passableWords(at)
	for i := 0; i < length; i++ {
		switch {
		case passable[i] && c.Words[i].Text != "--":
			i = c.afterOption(i) - 1
		case !c.Words[i].Literal:
			return nil
		default:
			words = append(words, c.Words[i].Text)
		}
	}
	return words
}

// isOpenEnded reports whether the command ends in a bare interpreter or wrapper, or runs a scratch file,
// which can change with nobody asked.
func (c command) isOpenEnded(at site) bool {
	runsScratch := func(file shell.File) bool { return file.Use == shell.Run && at.isInScratch(file.Path) }
	isDash := func(word shell.Word) bool { return word.Text == "-" }
	for inner := &c.Command; inner != nil; inner = inner.Inner {
		runsInput := inner.Does.Any(shell.Interprets) ||
			inner.Does.Any(shell.Runs) && slices.ContainsFunc(inner.Words, isDash)
		if inner.IsBareRunner() || runsInput || slices.ContainsFunc(inner.Files, runsScratch) {
			return true
		}
	}
	return false
}

// isOneOff reports whether a command keeps its line from being allowed for good, even word for word.
func (c command) isOneOff(at site) bool {
	holdsCode := c.Beyond != "" && c.Does.Any(shell.Runs) && !c.Does.Any(shell.Task)
	isLong := func(word shell.Word) bool { return strings.Contains(word.Text, "\n") }
	return holdsCode || c.isOpenEnded(at) || c.mayShowSecrets(at) || slices.ContainsFunc(c.Words, isLong)
}

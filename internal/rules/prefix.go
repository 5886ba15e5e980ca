package rules

import (
	"errors"
	"slices"
	"strings"

	"signoff/internal/shell"
)

// prefix is the words that a command starts with.
type prefix []string

func (p prefix) String() string { return shell.Join(p) }

func parsePrefix(text string) (prefix, error) {
	isSpecial := func(r rune) bool { return r < ' ' || strings.ContainsRune("'\"\\$`;&|<>()*?[]{}#!", r) }
	// A word processor turns -- into a dash and " into a curled quote. A rule that denies would then never match.
	isTypeset := func(word string) bool { return strings.IndexAny(word, "–—“‘") == 0 }
	words := strings.Fields(text)
	switch {
	case len(words) == 0:
		return nil, errors.New("is empty")
	case strings.Contains(words[0], "="):
		return nil, errors.New("starts with a variable: write the command alone")
	case !strings.ContainsFunc(text, isSpecial):
		if slices.ContainsFunc(words, isTypeset) {
			return nil, errors.New(`holds a long dash or a curled quote: write - and "`)
		}
		return words, nil
	}
	// With a harmless name in front, the words are not read as a wrapper and what it runs.
	script := shell.Parse(": " + text)
	if script.Err != nil || len(script.Commands) != 1 || len(script.Commands[0].Redirects) > 0 {
		return nil, errors.New("is not the start of one command: list each command by itself, with no redirect")
	}
	words, areLiteral := shell.Texts(script.Commands[0].Args())
	if !areLiteral {
		return nil, errors.New("holds a pattern or a variable: write only the words that the command starts with")
	}
	if len(words) == 0 {
		return nil, errors.New("is only a comment")
	}
	return words, nil
}

// startsWith is the test of a rule that allows: the same words, so ./ls is not ls. Options that change nothing
// may stand between them. It gives the index of the command's word after the prefix.
func (c command) startsWith(p prefix, at site) (end int, starts bool) {
	var passable []bool
	for _, text := range p {
		for end < len(c.Words) && (!c.Words[end].Literal || c.Words[end].Text != text) {
			if end == 0 {
				return 0, false
			}
			if passable == nil {
				passable = c.passableWords(at)
			}
			if !passable[end] {
				return 0, false
			}
			end = c.afterOption(end)
		}
		if end == len(c.Words) {
			return 0, false
		}
		end++
	}
	return end, true
}

// passableWords marks the words that hold only options which leave the command the same job on the same things.
func (c command) passableWords(at site) []bool {
	passable := make([]bool, len(c.Words))
	staysInside := slices.ContainsFunc(c.Options, movesCommand) && all(c.Folders, at.isInside)
	for i, option := range c.Options {
		isFirstOfWord := i == 0 || c.Options[i-1].At != option.At
		passable[option.At] = (isFirstOfWord || passable[option.At]) && (option.Neutral || option.Moves && staysInside)
	}
	return passable
}

func movesCommand(option shell.Option) bool { return option.Moves }

// afterOption gives the index of the word after a word of options, and after its value.
func (c command) afterOption(at int) int {
	next, _ := slices.BinarySearchFunc(c.Options, at+1, func(option shell.Option, at int) int { return option.At - at })
	return c.Options[next-1].End
}

// placeOptions send a command to another repository, machine or cluster.
var placeOptions = []string{"--repo", "--hostname", "--host", "--context"}

// addsNothing reports whether the words after a prefix leave the command what the prefix names.
func (c command) addsNothing(p prefix, end int, at site) bool {
	namesTarget := false
	for _, operand := range c.Operands {
		switch {
		case operand.At < end:
			namesTarget = namesTarget || operand.Role == shell.Target
		case operand.Role == shell.ShellScript:
			return false
		case operand.Role == shell.NamedTask && len(p) > 1:
			// `make test deploy` is also `make deploy`.
			return false
		}
	}
	if c.runsScratch(p, at) || c.opensSecrets(p, at) {
		return false
	}
	for _, option := range c.Options {
		leaves := option.Moves && !all(c.Folders, at.isInside)
		changesAnother := c.Does.Any(shell.Changes) && slices.ContainsFunc(placeOptions, option.Is)
		if option.At >= end && len(p) > 1 && (leaves || changesAnother) {
			return false
		}
	}
	return !namesTarget || c.endsAt(end, at)
}

// endsAt reports whether only options that change nothing follow.
func (c command) endsAt(end int, at site) bool {
	passable := c.passableWords(at)
	for ; end < len(c.Words); end = c.afterOption(end) {
		if !passable[end] {
			return false
		}
	}
	return true
}

// isExactly reports whether the command has these words and no others. Input could tell it to do anything else.
func (c command) isExactly(p prefix, at site) bool {
	isInput := func(redirect shell.Redirect) bool {
		return redirect.Kind == shell.Feeds || redirect.Kind == shell.Reads
	}
	takesInput := len(c.Piped) > 0 || slices.ContainsFunc(c.Redirects, isInput)
	end, starts := c.startsWith(p, at)
	return starts && c.endsAt(end, at) && (!takesInput || c.OnlyReads()) && !c.runsScratch(p, at)
}

// runsScratch reports whether the command takes its code from a scratch folder, in a way that the prefix does not name.
// Any rule lets a line write there, so `make test` in /tmp could be anything. A bare interpreter already can.
func (c command) runsScratch(p prefix, at site) bool {
	for inner := &c.Command; inner != nil && (inner == &c.Command || inner.Launched); inner = inner.Inner {
		if len(p) == 1 && !inner.Does.Any(shell.Task) {
			continue
		}
		isUnnamed := func(file shell.File) bool {
			mayBeCode := file.Use == shell.Run || file.Use == shell.Named && inner.Does.Any(shell.Task)
			return mayBeCode && at.isInScratch(file.Path) && !slices.Contains(p, file.Text)
		}
		isUnnamedFolder := func(folder shell.Path) bool { return at.isInScratch(folder) && !slices.Contains(p, folder.Text) }
		if slices.ContainsFunc(inner.Files, isUnnamed) ||
			inner.Does.Any(shell.Task) && slices.ContainsFunc(inner.Folders, isUnnamedFolder) {
			return true
		}
	}
	return false
}

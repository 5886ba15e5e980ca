package shell

import (
	"slices"
	"strings"
)

// Reach is what a call uses without naming it, so that only the disk can tell what that is.
type Reach struct {
	Kind ReachKind
	// Paths is the files and folders that it keeps to.
	Paths []Path
	// Filters picks files by name, and Patterns picks their lines. With none, all are picked.
	Filters, Patterns []string
}

// ReachKind is what a call finds by itself.
type ReachKind uint8

// The kinds of reach.
const (
	NoReach ReachKind = iota
	// VisibleFiles is those below a folder that are not hidden. AllFiles adds the hidden, and LinkedFiles follows links.
	VisibleFiles
	AllFiles
	LinkedFiles
	// MatchedFiles is those that the shell puts in place of a pattern.
	MatchedFiles
	// AddedFiles is those below a folder that `git add` would take.
	AddedFiles
	// TrackedFiles is those that git tracks, and GitSettings is the repository's config.
	TrackedFiles
	GitSettings
	// Package is a program that is downloaded unless the project has it.
	Package
)

// Reach says what the command finds by itself. Where a word has two readings, the wider one counts.
func (c Command) Reach() Reach {
	reach := Reach{Kind: c.reach}
	switch {
	case c.reach == NoReach:
		return reach
	case c.reach == Package && c.Inner != nil:
		reach.Paths = from(c.Folders, c.Inner.Words[0])
		return reach
	case c.usage.skips > 0:
		reach.Filters, reach.Patterns = c.Filters(), c.patterns()
	}
	own := c.ownOperands()
	if c.reach == TrackedFiles {
		isRevision := func(operand Operand) bool { return !strings.Contains(strings.TrimLeft(operand.Text, ":"), ":") }
		if c.Operands[0].Is("show") && len(own) > 0 && !slices.ContainsFunc(own, isRevision) {
			return Reach{}
		}
		// Before --, a word may be a revision.
		dashes := slices.IndexFunc(c.Words, func(word Word) bool { return word.Text == "--" })
		own = slices.DeleteFunc(own, func(operand Operand) bool { return dashes < 0 || operand.At < dashes })
	} else if !c.Has("-e") && !c.Has("-f") {
		own = own[min(c.usage.skips, len(own)):]
	}
	for _, operand := range own {
		reach.Paths = append(reach.Paths, from(c.Folders, operand.Word)...)
	}
	isRecursive := c.Name() == "rg" && !c.isFed() || c.Has("-r") || c.Has("-R") || c.Has("-d")
	if isRecursive && c.usage.skips > 0 && c.reach != TrackedFiles && (len(own) == 0 || c.hasDoubtfulOperand()) {
		// A search that names no path takes its folder.
		reach.Paths = append(reach.Paths, c.Folders...)
	}
	return reach
}

func (c Command) hasDoubtfulOperand() bool {
	return slices.ContainsFunc(c.Operands, func(operand Operand) bool { return operand.MayBeValue })
}

// patterns gives what a search looks for, or nothing if it may also print a file in which it finds none of that.
func (c Command) patterns() (patterns []string) {
	var words []Word
	for _, option := range c.Options {
		if option.Is("-e") {
			words = append(words, option.Value)
		} else if slices.ContainsFunc([]string{"-v", "-f", "--passthru", "--not"}, option.Is) {
			return nil
		}
	}
	for _, operand := range c.ownOperands() {
		if len(words) == 0 || c.hasDoubtfulOperand() {
			words = append(words, operand.Word)
		}
	}
	if patterns, areLiteral := Texts(words); areLiteral {
		return patterns
	}
	return nil
}

// Filters gives the patterns with which a search picks the files that it reads.
func (c Command) Filters() (patterns []string) {
	const languages = "go py python rust js ts typescript java kotlin c cpp ruby md markdown css html"
	for _, option := range c.Options {
		switch {
		case c.usage == nil || !slices.ContainsFunc(strings.Fields(c.usage.filters), option.Is):
		case option.Is("-t") && among(option.Value.Text, languages):
			patterns = append(patterns, "*."+option.Value.Text)
		case option.Is("-t"), option.Is("--exclude"), option.Is("--exclude-from"):
			// Other types have names such as .env. After --exclude, grep also reads what no --include picks.
			patterns = append(patterns, "*")
		default:
			patterns = append(patterns, option.Value.Text)
		}
	}
	return patterns
}

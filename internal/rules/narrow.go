package rules

import (
	"slices"

	"signoff/internal/shell"
)

// narrowPrefix is the shortest start of a command that still says what it does, or nil if none does.
// It is never a bare interpreter or wrapper, and more words never give it more to act on.
func (c command) narrowPrefix(at site) prefix {
	length := c.JobLength()
	isTarget := func(operand shell.Operand) bool { return operand.Role == shell.Target }
	if length == 0 && slices.ContainsFunc(c.Operands, isTarget) && !c.IsExact() {
		length = len(c.Words)
	}
	if c.isOpenEnded(at) {
		return nil
	}
	var words prefix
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
	for inner := &c.Command; inner != nil; inner = inner.Inner {
		if inner.IsBareRunner() || slices.ContainsFunc(inner.Files, runsScratch) {
			return true
		}
	}
	return false
}

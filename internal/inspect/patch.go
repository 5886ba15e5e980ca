package inspect

import (
	"iter"
	"strconv"
	"strings"
)

const codexPatchStart = "*** Begin Patch"

// isPatch reports whether text is a unified diff, or a patch in Codex's format.
func isPatch(text string) bool {
	const longestHeader = 4 << 10
	head := strings.TrimLeft(text[:min(len(text), longestHeader)], " \r\n")
	starts := func(prefix string) bool { return strings.HasPrefix(head, prefix) }
	hasHeader := starts("--- ") || starts("diff ") || starts("Index: ")
	return starts(codexPatchStart) || starts("diff --git ") || starts("@@ -") ||
		hasHeader && strings.Contains(head, "\n@@")
}

// LineKind is what a line of a patch does.
type LineKind uint8

// The kinds of line.
const (
	// Unchanged, Removed and Added lines start with a space, a minus and a plus.
	Unchanged LineKind = iota
	Removed
	Added
	// Header is every other line.
	Header
)

// PatchLine is one line of a patch, with its sign and its line end.
type PatchLine struct {
	Kind LineKind
	Text string
	// File is the path that a header names, if it names one.
	File string
}

// PatchLines gives every line of a patch, in order.
func PatchLines(patch string) iter.Seq[PatchLine] {
	return func(yield func(PatchLine) bool) {
		// Inside a hunk, "--- x" removes the line "-- x". Only its header's counts tell where a hunk ends.
		oldLeft, newLeft := 0, 0
		isCodex := strings.HasPrefix(strings.TrimSpace(patch), codexPatchStart)
		for text := range strings.Lines(patch) {
			line := PatchLine{Kind: Header, Text: text}
			inHunk := isCodex || oldLeft > 0 || newLeft > 0
			switch {
			case strings.HasPrefix(text, "@@"):
				oldLeft, newLeft = hunkLength(text, " -"), hunkLength(text, " +")
			case !inHunk && (strings.HasPrefix(text, "--- ") || strings.HasPrefix(text, "+++ ")):
				line.File, _, _ = strings.Cut(strings.TrimSpace(text[len("--- "):]), "\t")
			case text[0] == '-':
				line.Kind = Removed
				oldLeft--
			case text[0] == '+':
				line.Kind = Added
				newLeft--
			case text[0] == ' ' && (!isCodex || namedFile(text) == ""):
				line.Kind = Unchanged
				oldLeft--
				newLeft--
			default:
				line.File = namedFile(text)
			}
			if !yield(line) {
				return
			}
		}
	}
}

// hunkLength reads one of the two lengths in "@@ -1,4 +1,5 @@".
func hunkLength(header, sign string) int {
	_, rest, found := strings.Cut(header, sign)
	if !found {
		return 0
	}
	numbers, _, _ := strings.Cut(rest, " ")
	_, length, given := strings.Cut(numbers, ",")
	if !given {
		return 1
	}
	count, _ := strconv.Atoi(length) // a length that is no number counts as none
	return count
}

func namedFile(header string) string {
	header = strings.TrimSpace(header)
	for _, prefix := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ",
		"rename to ", "copy to "} {
		if file, found := strings.CutPrefix(header, prefix); found {
			return file
		}
	}
	return ""
}

package inspect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Range is a part of a text, in bytes.
type Range struct{ Start, End int }

// Of gives that part.
func (r Range) Of(text string) string { return text[r.Start:r.End] }

// Change is a range of an old text, and the range of the new one that takes its place. Either may be empty.
// Between the changes of a diff, the two texts are the same.
type Change struct{ Old, New Range }

// DiffLines gives the changes between two texts as whole lines, in order.
func DiffLines(before, after string) []Change {
	head, tail := commonEnds(before, after)
	if head == len(before) && head == len(after) {
		return nil
	}
	head = strings.LastIndexByte(before[:head], '\n') + 1
	// The common end counts from the first line that lies wholly in it, in both texts.
	startsLine := func(text string) bool { return len(text)-tail == head || text[len(text)-tail-1] == '\n' }
	if !startsLine(before) || !startsLine(after) {
		_, rest, _ := strings.Cut(before[len(before)-tail:], "\n")
		tail = len(rest)
	}
	old := slices.Collect(strings.Lines(before[head : len(before)-tail]))
	updated := slices.Collect(strings.Lines(after[head : len(after)-tail]))
	return toChanges(diffAnchored(old, updated), old, updated, head)
}

// LineCount also counts a last line that has no line end.
func LineCount(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// commonEnds measures what two texts share at their start, and then at their end.
func commonEnds(a, b string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// diffAnchored diffs between the lines that each text has exactly once. The library gives up after a hundred
// differences, and would call all that lies between the rest one change.
func diffAnchored(old, updated []string) []lcs.Diff {
	const small = 50
	if len(old)+len(updated) <= small {
		return lcs.DiffLines(old, updated)
	}
	var diffs []lcs.Diff
	var from anchor
	for _, to := range append(anchors(old, updated), anchor{len(old), len(updated)}) {
		a, b := old[from.old:to.old], updated[from.updated:to.updated]
		switch {
		case slices.Equal(a, b):
		case len(a) == 0 || len(b) == 0 || len(a)+len(b) == 2:
			diffs = append(diffs, lcs.Diff{Start: from.old, End: to.old, ReplStart: from.updated, ReplEnd: to.updated})
		default:
			for _, d := range lcs.DiffLines(a, b) {
				diffs = append(diffs, lcs.Diff{
					Start: from.old + d.Start, End: from.old + d.End,
					ReplStart: from.updated + d.ReplStart, ReplEnd: from.updated + d.ReplEnd,
				})
			}
		}
		from = anchor{to.old + 1, to.updated + 1}
	}
	return diffs
}

// anchor is the place of one line in both texts.
type anchor struct{ old, updated int }

// anchors gives the longest series of lines that are unique in both texts and come in the same order.
func anchors(old, updated []string) []anchor {
	type sighting struct{ inOld, inUpdated, at int }
	seen := make(map[string]sighting, len(old))
	for _, line := range old {
		seen[line] = sighting{inOld: seen[line].inOld + 1}
	}
	for i, line := range updated {
		if s, ok := seen[line]; ok {
			seen[line] = sighting{s.inOld, s.inUpdated + 1, i}
		}
	}
	// ends[n] is the candidate that ends the best series of length n+1, and previous links each series backwards.
	var candidates []anchor
	var ends, previous []int
	for i, line := range old {
		s := seen[line]
		if s.inOld != 1 || s.inUpdated != 1 {
			continue
		}
		length, _ := slices.BinarySearchFunc(ends, s.at, func(end, at int) int { return candidates[end].updated - at })
		link := -1
		if length > 0 {
			link = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, 0)
		}
		ends[length] = len(candidates)
		candidates = append(candidates, anchor{i, s.at})
		previous = append(previous, link)
	}
	if len(ends) == 0 {
		return nil
	}
	var series []anchor
	for at := ends[len(ends)-1]; at >= 0; at = previous[at] {
		series = append(series, candidates[at])
	}
	slices.Reverse(series)
	return series
}

// toChanges turns differences between pieces into ranges of bytes. Both lists of pieces start at offset.
func toChanges(diffs []lcs.Diff, old, updated []string, offset int) []Change {
	starts := func(pieces []string) []int {
		offsets := append(make([]int, 0, len(pieces)+1), offset)
		for i, piece := range pieces {
			offsets = append(offsets, offsets[i]+len(piece))
		}
		return offsets
	}
	oldAt, newAt := starts(old), starts(updated)
	changes := make([]Change, len(diffs))
	for i, d := range diffs {
		changes[i] = Change{Range{oldAt[d.Start], oldAt[d.End]}, Range{newAt[d.ReplStart], newAt[d.ReplEnd]}}
	}
	return changes
}

// DiffWords gives the changes between two short runs of lines as whole words and signs.
// Where the part that differs is long, it is one change.
func DiffWords(before, after string) []Change {
	const longestCompared = 16 << 10
	head, tail := commonEnds(before, after)
	if head == len(before) && head == len(after) {
		return nil
	}
	// Widen to whole words, but not through one that goes on for pages.
	const longestWord = 64
	for limit := head - longestWord; head > max(limit, 0) && joinsInEither(before, head, after, head); {
		head--
	}
	for limit := tail - longestWord; tail > max(limit, 0) &&
		joinsInEither(before, len(before)-tail, after, len(after)-tail); {
		tail--
	}
	whole := Change{Range{head, len(before) - tail}, Range{head, len(after) - tail}}
	if len(whole.Old.Of(before))+len(whole.New.Of(after)) > longestCompared {
		return []Change{whole}
	}
	old, updated := splitWords(whole.Old.Of(before)), splitWords(whole.New.Of(after))
	return toChanges(lcs.DiffLines(old, updated), old, updated, head)
}

func joinsInEither(a string, atA int, b string, atB int) bool { return joins(a, atA) || joins(b, atB) }

// joins reports whether the bytes on both sides of an offset are in one word, or in one operator such as !=.
func joins(text string, at int) bool {
	if at == 0 || at == len(text) {
		return false
	}
	if !utf8.RuneStart(text[at]) {
		return true
	}
	left, _ := utf8.DecodeLastRuneInString(text[:at])
	right, _ := utf8.DecodeRuneInString(text[at:])
	isOperator := func(r rune) bool { return strings.ContainsRune("!<=>&|+-", r) }
	return inWord(left) && inWord(right) || isOperator(left) && isOperator(right)
}

// inWord is false for the characters of scripts without spaces, so that one changed among them is marked alone.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordByte(byte(r))
	}
	return !unicode.In(r, unicode.Zs, unicode.P, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func splitWords(text string) []string {
	var words []string
	start := 0
	for at := 1; at <= len(text); at++ {
		if !joins(text, at) {
			words = append(words, text[start:at])
			start = at
		}
	}
	return words
}

package views

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"signoff/internal/inspect"
	"signoff/internal/wording"
	"signoff/keymap"
)

const (
	// contextLines is how many unchanged lines stay on each side of a change.
	contextLines = 2
	// contextBytes is how much of a very long line stays on each side of a change.
	contextBytes = 60
)

// diffWriter writes the lines of a diff.
type diffWriter struct {
	*writer
	indent int
	// whole turns folding off.
	whole bool
	file  *fileLines
}

// editView shows the new text, with what it replaces marked.
func (w valueWriter) editView(part inspect.Part) fittedView {
	before, after := part.Value.Text, part.With.Text
	changes := inspect.DiffLines(before, after)
	addedLines, removedLines := inspect.CountLines(before, after, changes)
	return fittedView{note: diffNote(len(changes), removedLines, addedLines), write: func(indent int) {
		d := diffWriter{writer: w.writer, indent: indent}
		d.diff(styled{text: before}, withColours(after, w.call.rendered[coloursKey(part)]), changes)
	}}
}

// diff writes the new text, with what each change takes out of the old one.
func (d diffWriter) diff(before, after styled, changes []inspect.Change) {
	// Where only one text ends in a line end, that is itself a change.
	endsDiffer := lacksEnd(before.text) != lacksEnd(after.text)
	done := 0
	for i, change := range changes {
		if d.full() {
			return
		}
		d.unchanged(after.slice(done, change.New.Start), i > 0, true)
		d.change(before.slice(change.Old.Start, change.Old.End), after.slice(change.New.Start, change.New.End), endsDiffer)
		done = change.New.End
	}
	// With no change at all, the start of the text still says what this is about.
	d.unchanged(after.slice(done, len(after.text)), true, false)
}

func lacksEnd(text string) bool { return text != "" && !strings.HasSuffix(text, "\n") }

func diffNote(changes, removedLines, addedLines int) Text {
	if changes == 0 {
		return Warn.Of("  no change")
	}
	note := Text{{fmt.Sprintf("  +%d", addedLines), Good}, {fmt.Sprintf(" -%d", removedLines), Bad}}
	if changes > 1 {
		return note.And(Dim, fmt.Sprintf(" in %d places", changes))
	}
	return note
}

// splitLines keeps the unchanged lines that are next to a change, and only counts those in the middle.
// It keeps all if folding is off, or would save next to nothing.
func (d diffWriter) splitLines(lines styled, keepHead, keepTail bool) (head, tail styled, folded int) {
	const fewestFolded = 3
	text := lines.text
	headEnd, tailStart := 0, len(text)
	for range contextLines {
		if keepHead && headEnd < tailStart {
			line, _, _ := strings.Cut(text[headEnd:], "\n")
			headEnd = min(headEnd+len(line)+1, len(text))
		}
		if keepTail && headEnd < tailStart {
			tailStart = strings.LastIndexByte(text[:tailStart-1], '\n') + 1
		}
	}
	folded = inspect.LineCount(text[headEnd:tailStart])
	if d.whole || folded < fewestFolded {
		return lines, styled{}, 0
	}
	return lines.slice(0, headEnd), lines.slice(tailStart, len(text)), folded
}

func (d diffWriter) unchanged(lines styled, keepHead, keepTail bool) {
	head, tail, folded := d.splitLines(lines, keepHead, keepTail)
	write := func(lines styled) {
		for line := range lines.lines() {
			if d.full() {
				return
			}
			sign := "│ "
			if line.isFromFile() {
				sign = asideMark
			}
			line, _ = line.withoutEnd()
			d.row(border.Of(sign), d.foldLine(line, Data, nil), 1)
		}
	}
	write(head)
	if folded > 0 {
		d.noteFold()
		d.row(border.Of("… "), Dim.Of(wording.Count(folded, "unchanged line")+d.foldHint()), folded)
	}
	write(tail)
}

func (d diffWriter) foldHint() string {
	if d.Stream {
		return " (show --json has all)"
	}
	return " (" + keymap.Key(keymap.Exact) + " shows all)"
}

// change writes the lines that go and those that come, with the words that differ marked.
func (d diffWriter) change(before, after styled, markEnd bool) {
	if d.full() {
		return
	}
	d.changes = append(d.changes, len(d.lines))
	oldSide := diffSide{code: before, sign: Bad.Of("- "), base: removed, word: removedWord, inFile: 1}
	newSide := diffSide{code: after, sign: Good.Of("+ "), base: added, word: addedWord}
	for _, change := range wordChanges(before.text, after.text) {
		isSpace := strings.TrimSpace(change.Old.Of(before.text)+change.New.Of(after.text)) == ""
		oldSide.marks = append(oldSide.marks, wordMark{change.Old, isSpace})
		newSide.marks = append(newSide.marks, wordMark{change.New, isSpace})
	}
	d.side(oldSide, markEnd)
	d.side(newSide, markEnd)
}

// wordChanges gives none where so much differs that marks would only be noise.
func wordChanges(before, after string) []inspect.Change {
	if before == "" || after == "" {
		return nil
	}
	// Lines that are changed one for one are compared one for one, as far as anyone will read.
	const mostPaired = 2000
	var changes []inspect.Change
	oldAt, newAt := 0, 0
	compare := func(old, updated string) {
		found := inspect.DiffWords(old, updated)
		if !isRewrite(old, updated, found) {
			for _, c := range found {
				changes = append(changes, inspect.Change{
					Old: inspect.Range{Start: oldAt + c.Old.Start, End: oldAt + c.Old.End},
					New: inspect.Range{Start: newAt + c.New.Start, End: newAt + c.New.End},
				})
			}
		}
		oldAt, newAt = oldAt+len(old), newAt+len(updated)
	}
	if inspect.LineCount(before) != inspect.LineCount(after) {
		compare(before, after)
		return changes
	}
	for i := 0; i < mostPaired && oldAt < len(before); i++ {
		compare(firstLine(before[oldAt:]), firstLine(after[newAt:]))
	}
	return changes
}

func firstLine(text string) string {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// isRewrite reports whether two texts keep under a third of the shorter one, spaces apart.
func isRewrite(before, after string, changes []inspect.Change) bool {
	solid := func(text string) int {
		return len(text) - strings.Count(text, " ") - strings.Count(text, "\t") - strings.Count(text, "\n")
	}
	kept := solid(before)
	for _, change := range changes {
		kept -= solid(change.Old.Of(before))
	}
	const short = 16
	shorter := min(solid(before), solid(after))
	return 3*kept < shorter && shorter > short
}

// diffSide is the removed or the added lines of one change.
type diffSide struct {
	code       styled
	marks      []wordMark
	sign       Text
	base, word Style
	// inFile is how many lines of the file each of these stands for: one that goes, or none.
	inFile int
}

// wordMark is a range that differs from the other side. isSpace is true if only whitespace does.
type wordMark struct {
	inspect.Range
	isSpace bool
}

func (d diffWriter) side(side diffSide, markEnd bool) {
	start, marks := 0, side.marks
	for whole := range side.code.lines() {
		if d.full() {
			return
		}
		line, crlf := whole.withoutEnd()
		line.styles = slices.Clone(line.styles)
		var marked []inspect.Range
		for len(marks) > 0 && marks[0].End < start {
			marks = marks[1:]
		}
		for _, mark := range marks {
			if mark.Start > start+len(line.text) {
				break
			}
			inLine := inspect.Range{Start: max(mark.Start-start, 0), End: min(mark.End-start, len(line.text))}
			marked = append(marked, inLine)
			if mark.isSpace {
				line.paint(inLine.Start, inLine.End, whitespaceStyle(side.word))
			} else {
				line.paint(inLine.Start, inLine.End, side.word)
			}
		}
		if solid := len(strings.TrimRight(line.text, " \t")); solid < len(line.text) {
			line.paint(solid, len(line.text), whitespaceStyle(side.word))
		}
		if marked == nil {
			// With nothing to compare it with, all of the line is a change.
			marked = []inspect.Range{{End: len(line.text)}}
		}
		text := d.foldLine(line, side.base, marked)
		if crlf {
			text = text.And(Dim, "<CR>")
		}
		if markEnd && lacksEnd(whole.text) {
			text = text.And(Dim, " (no line end)")
		}
		d.row(side.sign, text, side.inFile)
		start += len(whole.text)
	}
}

// foldLine leaves out the long stretches of a line that lie outside the changed ranges, and says how long they are.
func (d diffWriter) foldLine(line styled, base Style, changed []inspect.Range) Text {
	const shortestFolded = 200
	var text Text
	shown, unchangedFrom := 0, 0
	for _, next := range append(slices.Clip(changed), inspect.Range{Start: len(line.text), End: len(line.text)}) {
		from, to := unchangedFrom+contextBytes, next.Start-contextBytes
		if to-from >= shortestFolded && !d.whole {
			from, to = runeStart(line.text, from), runeStart(line.text, to)
			text = append(text, line.slice(shown, from).spans(base)...)
			text = append(text, Span{fmt.Sprintf(" … %d unchanged bytes … ", to-from), Dim})
			shown = to
			d.noteFold()
		}
		unchangedFrom = next.End
	}
	return append(text, line.slice(shown, len(line.text)).spans(base)...)
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, at int) int {
	for limit := max(at-utf8.UTFMax+1, 0); at > limit && at < len(text) && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}

package views

import (
	"fmt"
	"math"
	"slices"
	"time"

	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/internal/wording"
)

const (
	// markCells is the margin of a table's line, which holds the ▲ of a flagged target.
	markCells = 2
	// belowCells is the margin of what goes below a target's line.
	belowCells = 4
)

// Digest lays out a batch as one table for each tool. now is by this machine's clock.
// The flagged targets of every table come first, each with its findings. leftOut is flagged ones that the batch lacks.
func Digest(digest inbox.Digest, now time.Time, leftOut ...inbox.Target) Layout {
	return layout(func(w *writer) {
		total := 0
		tables := make([]*batchTable, len(digest.Groups))
		for i, group := range digest.Groups {
			total += len(group.Targets)
			tables[i] = &batchTable{writer: w, group: group}
		}
		if len(digest.Flagged) == 0 {
			w.leftOut(leftOut, now)
		} else {
			w.para(Warn.Of(fmt.Sprintf("▲ %d of %d flagged", len(digest.Flagged), total)))
			w.flaggedRows(tables, now)
		}
		w.otherRows(tables)
		w.requestEnd = len(w.lines)
		if len(digest.Flagged) > 0 {
			w.leftOut(leftOut, now)
		}
		w.unchecked(digest.Unchecked())
	})
}

// flaggedRows writes the top of each table that has flagged targets, and notes where their findings end.
func (w *writer) flaggedRows(tables []*batchTable, now time.Time) {
	for _, table := range tables {
		for _, target := range table.group.Targets[:table.group.Flagged] {
			if !w.full() {
				w.withSecrets(table.nextRow)
				w.targetFindings(target, now)
			}
		}
	}
	w.findingsEnd = len(w.lines)
	if w.full() {
		w.findingsEnd = math.MaxInt
	}
}

// otherRows goes on with the table that flaggedRows ended in, and then writes the rest of the others.
func (w *writer) otherRows(tables []*batchTable) {
	var open *batchTable
	for _, table := range tables {
		if table.written > 0 {
			open = table
		}
	}
	if open != nil {
		open.finish()
	}
	for _, table := range tables {
		if left := len(table.group.Targets) - table.written; left > 0 && table.written > 0 && !w.full() {
			w.gap()
			w.para(Title.Of(table.group.Name).And(Dim, fmt.Sprintf(", the other %d", left)))
			w.withSecrets(table.heading)
		}
		table.finish()
	}
}

// leftOut names the first few flagged targets that were dropped, and leaves the screen to what is decided.
func (w *writer) leftOut(targets []inbox.Target, now time.Time) {
	const named = 2
	if len(targets) == 0 {
		return
	}
	w.gap()
	heading := Warn.Of(fmt.Sprintf("▲ Left out: %d flagged", len(targets)))
	if len(targets) > named {
		heading = heading.And(Dim, ", among them")
	}
	w.para(heading)
	for _, target := range targets[:min(len(targets), named)] {
		w.put(w.Fit(slices.Concat(Plain.Of("  "), summary(target.Row.Entry, Strong)), w.width))
		target.Findings = target.Findings[:min(len(target.Findings), 1)]
		w.targetFindings(target, now)
	}
}

// targetFindings writes all that is marked on a target.
func (w *writer) targetFindings(target inbox.Target, now time.Time) {
	for _, warning := range warningsOf(target.Row.Entry) {
		w.labelled(nil, belowCells, Bad.Of(warning))
	}
	for _, finding := range target.Findings {
		// A quote of a whole value would only repeat the line above.
		for _, cell := range target.Cells {
			if finding.Quote == cell.Text {
				finding.Quote = ""
			}
		}
		w.labelled(nil, belowCells, findingLine(finding, target.Row.Source.Now(now)))
	}
}

// batchTable draws one group of a batch. No text is cut to fit: what has no room in a column goes below its line.
type batchTable struct {
	*writer
	group inbox.Group
	// widths is the cells of each column, or 0 for one that goes below.
	widths []int
	// written counts the targets that have their line.
	written int
}

// nextRow writes one more target. A lone one needs no line, since all of it holds for its group.
func (t *batchTable) nextRow() {
	if t.written == 0 {
		t.start()
	}
	if len(t.group.Targets) > 1 {
		t.row(t.group.Targets[t.written])
	}
	t.written++
}

func (t *batchTable) finish() {
	for t.written < len(t.group.Targets) && !t.full() {
		t.withSecrets(t.nextRow)
	}
}

// start writes what holds for the whole group, and the table's heading.
func (t *batchTable) start() {
	t.gap()
	title := Title.Of(t.group.Name)
	if len(t.group.Targets) > 1 {
		title = title.And(Dim, fmt.Sprintf(" ×%d", len(t.group.Targets)))
	} else if t.group.Flagged > 0 {
		title = slices.Concat(Warn.Of("▲ "), title)
	}
	// Who asks is the same for most batches, and takes no line of its own.
	shared := slices.DeleteFunc(slices.Clone(t.group.Shared), func(field inbox.Field) bool {
		if field.Path == inbox.AgentPath {
			title = slices.Concat(title, Dim.Of("  asked by "), cellText(field.Cell, Plain))
		}
		return field.Path == inbox.AgentPath
	})
	t.para(title)
	t.overview(shared)
	t.measure()
	t.heading()
}

func (t *batchTable) heading() {
	if slices.Max(append(t.widths, 0)) > 0 {
		t.put(t.line(nil, lists.Map(t.group.Columns, pathText)))
	}
}

// pathText sets signoff's own labels apart from the names of arguments.
func pathText(path string) Text {
	if label := inbox.Labels[path]; label != "" {
		return Dim.Of(label)
	}
	return Accent.Of(path)
}

func fieldText(path string, value Text) Text {
	return slices.Concat(pathText(path), Plain.Of("  "), value)
}

func (t *batchTable) overview(shared []inbox.Field) {
	const labelCells = 9
	sameLabel, margin := "for all", labelCells
	if len(t.group.Targets) == 1 {
		sameLabel, margin = "", markCells
	}
	fields := func(label string, fields []inbox.Field, style Style) {
		for _, field := range fields {
			t.labelled(Dim.Of(label), margin, fieldText(field.Path, cellText(field.Cell, style)))
			label = ""
		}
	}
	fields("total", t.group.Totals, Strong)
	fields(sameLabel, shared, Data)
	if t.group.Unread > 0 {
		unread := wording.Count(t.group.Unread, "value") + " too long to list whole"
		t.labelled(Warn.Of("unread"), labelCells, Warn.Of(unread))
	}
	if t.group.Partial > 0 {
		unread := "the later arguments of " + wording.Count(t.group.Partial, "target")
		t.labelled(Warn.Of("unread"), labelCells, Warn.Of(unread))
	}
}

// measure gives a column to each argument that fits, the narrow ones first. One more gets what room is left.
func (t *batchTable) measure() {
	const sampled, narrowest = 200, 12
	room := t.width - markCells
	wanted := make([]int, len(t.group.Columns))
	order := make([]int, len(wanted))
	for i, path := range t.group.Columns {
		order[i], wanted[i] = i, t.Fit(pathText(path), room).width
		for _, target := range t.group.Targets[:min(len(t.group.Targets), sampled)] {
			wanted[i] = max(wanted[i], t.Fit(cellText(target.Cells[i], Data), room).width)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return wanted[a] - wanted[b] })

	t.widths = make([]int, len(wanted))
	for _, i := range order {
		if wanted[i] <= room || room >= narrowest {
			t.widths[i] = min(wanted[i], room)
			room -= t.widths[i] + columnGap
		}
	}
}

func cellText(cell inbox.Cell, style Style) Text {
	switch {
	case cell.Absent:
		return Dim.Of("(none)")
	case cell.Cut:
		return unbroken(cell.Text, style).And(Warn, " (unread)")
	}
	return unbroken(cell.Text, style)
}

// line puts texts in their columns.
func (t *batchTable) line(mark Text, texts []Text) Line {
	line := t.Fit(mark, markCells)
	end := markCells
	for i, text := range texts {
		if t.widths[i] > 0 {
			line.pad(end)
			line = line.join(t.Fit(text, t.widths[i]))
			end += t.widths[i] + columnGap
		}
	}
	return line
}

func (t *batchTable) row(target inbox.Target) {
	var mark Text
	if target.Flagged() {
		mark = Warn.Of("▲")
	}
	texts := make([]Text, len(target.Cells))
	var below []Text
	for i, cell := range target.Cells {
		text := cellText(cell, Data)
		if _, fits := t.fill(text, t.widths[i]); fits {
			texts[i] = text
		} else if !cell.Absent && len(target.Cells) == 1 && t.widths[i] > 0 {
			below = append(below, text)
		} else if !cell.Absent {
			below = append(below, fieldText(t.group.Columns[i], text))
		}
	}
	inColumns := slices.ContainsFunc(texts, func(text Text) bool { return text != nil })
	if inColumns || len(below) == 0 {
		t.put(t.line(mark, texts))
	} else {
		// With nothing in the columns, the first of the rest starts the target's line. The hang shows where that ends.
		margin := blank(belowCells)
		t.hang(gutters{t.padded(mark, markCells), margin, margin}, below[0])
		below = below[1:]
	}
	for _, text := range below {
		t.labelled(nil, belowCells, text)
	}
}

package views

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"signoff/internal/inbox"
)

const (
	// markCells is the margin of a table's line, which holds the ▲ of a flagged target.
	markCells = 2
	idCells   = 8
)

// Digest lays out a batch as one table for each tool. The flagged targets of all of them come first.
// now is by this machine's clock.
func Digest(digest inbox.Digest, now time.Time) Layout {
	return layout(func(w *writer) {
		total := 0
		tables := make([]batchTable, len(digest.Groups))
		for i, group := range digest.Groups {
			tables[i] = batchTable{writer: w, group: group, now: now}
			total += len(group.Targets)
		}
		if len(digest.Flagged) > 0 {
			w.para(Warn.Of(fmt.Sprintf("▲ %d of %d flagged", len(digest.Flagged), total)))
		}

		last := -1
		for i := range tables {
			if flagged := tables[i].group.Flagged; flagged > 0 {
				tables[i].start()
				tables[i].rows(0, flagged)
				last = i
			}
		}
		switch {
		case last >= 0 && w.full():
			w.findingsEnd = math.MaxInt
		case last >= 0:
			w.findingsEnd = len(w.lines)
		}

		// The table that is on screen goes on, and the others follow.
		if last >= 0 {
			tables[last].rows(tables[last].group.Flagged, len(tables[last].group.Targets))
		}
		for i := range tables {
			group := tables[i].group
			if i != last && group.Flagged < len(group.Targets) {
				tables[i].start()
				tables[i].rows(group.Flagged, len(group.Targets))
			}
		}
		w.subjectEnd = len(w.lines)
		w.unchecked(digest.Unchecked())
	})
}

// batchTable draws one group of a batch. No text is cut to fit: what has no room in a column goes below its line.
type batchTable struct {
	*writer
	group inbox.Group
	now   time.Time
	// widths is the cells of each column, or 0 for one that goes below.
	widths  []int
	started bool
}

// start writes what holds for the whole group, and the table's heading.
func (t *batchTable) start() {
	if t.full() {
		return
	}
	t.gap()
	if t.started {
		t.para(Title.Of(t.group.Name).And(Dim, ", the rest"))
	} else {
		t.para(Title.Of(t.group.Name).And(Dim, fmt.Sprintf(" ×%d", len(t.group.Targets))))
		t.overview()
		t.measure()
	}
	t.started = true

	heading := make([]Text, len(t.group.Columns))
	for i, path := range t.group.Columns {
		heading[i] = Accent.Of(path)
	}
	if slices.Max(append(t.widths, 0)) > 0 {
		t.put(t.line(nil, heading, nil))
	}
}

func (t *batchTable) overview() {
	const labelCells = 7
	sameLabel := "same"
	if len(t.group.Targets) == 1 {
		sameLabel = ""
	}
	fields := func(label string, fields []inbox.Field, style Style) {
		for _, field := range fields {
			t.labelled(Dim.Of(label), labelCells, slices.Concat(Accent.Of(field.Path+"  "), cellText(field.Cell, style)))
			label = ""
		}
	}
	fields("total", t.group.Totals, Strong)
	fields(sameLabel, t.group.Shared, Data)
	if t.group.Unread > 0 {
		unread := inbox.Count(t.group.Unread, "value") + " too long to list whole"
		t.labelled(Warn.Of("unread"), labelCells, Warn.Of(unread))
	}
	if t.group.Partial > 0 {
		unread := "the later arguments of " + inbox.Count(t.group.Partial, "target")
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
		order[i], wanted[i] = i, t.Fit(Plain.Of(path), room).width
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
	case strings.Contains(cell.Text, "\n"):
		return unbroken(cell.Text, style)
	}
	return style.Of(cell.Text)
}

// line puts texts in their columns, and the id at the end if there is room.
func (t *batchTable) line(mark Text, texts []Text, id Text) Line {
	line := t.Fit(mark, markCells)
	end := markCells
	for i, text := range texts {
		if t.widths[i] > 0 {
			line.pad(end)
			line = line.join(t.Fit(text, t.widths[i]))
			end += t.widths[i] + columnGap
		}
	}
	if id != nil && end+idCells <= t.width {
		line.pad(end)
		line = line.join(t.Fit(id, idCells))
	}
	return line
}

func (t *batchTable) rows(from, to int) {
	for i := from; i < to && !t.full(); i++ {
		t.row(t.group.Targets[i])
	}
}

func (t *batchTable) row(target inbox.Target) {
	var mark Text
	if target.Flagged() {
		mark = Warn.Of("▲")
	}
	texts := make([]Text, len(target.Cells))
	var below []Text
	for i, cell := range target.Cells {
		texts[i] = cellText(cell, Data)
		_, fits := t.fill(texts[i], t.widths[i])
		if !fits && !cell.Absent {
			below = append(below, slices.Concat(Accent.Of(t.group.Columns[i]+"  "), texts[i]))
		}
	}
	t.put(t.line(mark, texts, Dim.Of(inbox.ShortID(target.Row.ID))))

	const indent = 2 * markCells
	for _, text := range below {
		t.labelled(nil, indent, text)
	}
	for _, warning := range warningsOf(target.Row.Entry) {
		t.labelled(nil, indent, Bad.Of(warning))
	}
	for _, finding := range target.Findings {
		t.labelled(nil, indent, findingLine(finding, target.Row.Source.Now(t.now)))
	}
}

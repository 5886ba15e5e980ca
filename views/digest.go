package views

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"signoff/internal/approval"
	"signoff/internal/inbox"
	"signoff/internal/wording"
)

const (
	// markCells is the margin of a table's line, which holds the ▲ of a flagged target.
	markCells = 2
	// belowCells is the margin of what goes below a target's line.
	belowCells = 4
	idCells    = 8
)

// Digest lays out a batch as one table for each tool. now is by this machine's clock.
// The findings come first: in the table if there is one alone, and otherwise in a list above them all.
func Digest(digest inbox.Digest, now time.Time) Layout {
	return layout(func(w *writer) {
		total := 0
		for _, group := range digest.Groups {
			total += len(group.Targets)
		}
		if len(digest.Flagged) > 0 {
			w.para(Warn.Of(fmt.Sprintf("▲ %d of %d flagged", len(digest.Flagged), total)))
			// It stays so until the last of them has been laid out.
			w.findingsEnd = math.MaxInt
		}
		oneTable := len(digest.Groups) == 1 && total > 1
		for i := 0; !oneTable && i < len(digest.Flagged) && !w.full(); i++ {
			target := digest.Flagged[i]
			asks := slices.Concat(Warn.Of("▲ "), summary(target.Row.Entry, Strong))
			w.put(w.Spread(asks, Dim.Of(approval.ShortID(target.Row.ID)), w.width))
			w.targetFindings(target, now, i == len(digest.Flagged)-1)
		}

		for _, group := range digest.Groups {
			if w.full() {
				return
			}
			table := batchTable{writer: w, group: group}
			w.withSecrets(table.start)
			for i := 0; len(group.Targets) > 1 && i < len(group.Targets) && !w.full(); i++ {
				w.withSecrets(func() { table.row(group.Targets[i]) })
				if oneTable {
					w.targetFindings(group.Targets[i], now, i == group.Flagged-1)
				}
			}
		}
		w.requestEnd = len(w.lines)
		w.unchecked(digest.Unchecked())
	})
}

// targetFindings writes all that is marked on a target. After the last flagged one it notes where the findings end.
func (w *writer) targetFindings(target inbox.Target, now time.Time, last bool) {
	for _, warning := range warningsOf(target.Row.Entry) {
		w.labelled(nil, belowCells, Bad.Of(warning))
	}
	for _, finding := range target.Findings {
		w.labelled(nil, belowCells, findingLine(finding, target.Row.Source.Now(now)))
	}
	if last && !w.full() {
		w.findingsEnd = len(w.lines)
	}
}

// batchTable draws one group of a batch. No text is cut to fit: what has no room in a column goes below its line.
type batchTable struct {
	*writer
	group inbox.Group
	// widths is the cells of each column, or 0 for one that goes below.
	widths []int
}

// start writes what holds for the whole group, and the table's heading.
func (t *batchTable) start() {
	t.gap()
	size := fmt.Sprintf(" ×%d", len(t.group.Targets))
	if len(t.group.Targets) == 1 {
		size = "  " + approval.ShortID(t.group.Targets[0].Row.ID)
	}
	t.para(Title.Of(t.group.Name).And(Dim, size))
	t.overview()
	t.measure()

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
	sameLabel, margin := "same", labelCells
	if len(t.group.Targets) == 1 {
		sameLabel, margin = "", markCells
	}
	fields := func(label string, fields []inbox.Field, style Style) {
		for _, field := range fields {
			t.labelled(Dim.Of(label), margin, slices.Concat(Accent.Of(field.Path+"  "), cellText(field.Cell, style)))
			label = ""
		}
	}
	fields("total", t.group.Totals, Strong)
	fields(sameLabel, t.group.Shared, Data)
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
	t.put(t.line(mark, texts, Dim.Of(approval.ShortID(target.Row.ID))))

	for _, text := range below {
		t.labelled(nil, belowCells, text)
	}
}

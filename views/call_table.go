package views

import (
	"math"
	"slices"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
)

// table is the columns for a list of like objects. No cell is ever cut: an object that does not fit is listed.
type table struct {
	w      valueWriter
	margin Line
	keys   []string
	widths []int
	// width is that of the widest row, after which the asides line up.
	width int
}

const (
	maxColumns = 12
	columnGap  = 2
)

// startTable writes the heading of a table, or gives nil if the first items of the list do not make one.
func (w valueWriter) startTable(list jsonvalue.Value, indent int, file string, meaning inspect.Meaning) *table {
	const sampled = 200
	items, _ := list.List(sampled)
	if len(items) == 0 {
		return nil
	}
	t := &table{w: w, margin: w.gutter(indent, nil)}
	cells := 0
	for i, item := range items {
		if !isFlat(item, file) {
			return nil
		}
		for member := range item.Items() {
			t.widen(member.Key, t.cell(member, meaning.Item(i)), w.width)
			cells++
		}
		if len(t.keys) > maxColumns {
			return nil
		}
	}
	t.width = t.margin.width + columnGap*(len(t.keys)-1)
	for _, width := range t.widths {
		t.width += width
	}
	// Objects that fill under two thirds of the cells are not alike.
	if t.width > w.width || cells == 1 || 3*cells < 2*len(items)*len(t.keys) {
		return nil
	}
	line, _ := t.line(lists.Map(t.keys, keyText))
	w.put(line)
	return t
}

// isFlat reports whether a value is an object of one-line values that need no view of their own.
func isFlat(item jsonvalue.Value, file string) bool {
	const longestRow = 2 << 10
	if item.Type != jsonvalue.Object || item.Empty() || len(item.Text) > longestRow || item.Repeats() != nil {
		return false
	}
	parts, _ := inspect.Parts(item, file)
	return !slices.ContainsFunc(parts, func(part inspect.Part) bool {
		hasView := slices.Contains([]inspect.Kind{inspect.Edit, inspect.Patch, inspect.Code, inspect.Shell}, part.Kind)
		return hasView || !part.Value.Empty() || multiline(part.Value)
	})
}

func (t *table) widen(key string, text Text, most int) {
	column := slices.Index(t.keys, key)
	if column < 0 {
		column = len(t.keys)
		t.keys = append(t.keys, key)
		t.widths = append(t.widths, t.w.Fit(keyText(key), math.MaxInt).width)
	}
	t.widths[column] = max(t.widths[column], t.w.Fit(text, most+1).width)
}

func (t *table) cell(member jsonvalue.Value, item inspect.Meaning) Text {
	return t.w.withOld(inspect.Part{Value: member}, meaningOf(member, item))
}

// write gives false for an item that has to be listed instead. So does a nil table.
func (t *table) write(item jsonvalue.Value, meaning inspect.Meaning) bool {
	if t == nil || !isFlat(item, "") {
		return false
	}
	cells := make([]Text, len(t.keys))
	for member := range item.Items() {
		column := slices.Index(t.keys, member.Key)
		if column < 0 {
			return false
		}
		cells[column] = t.cell(member, meaning)
	}
	line, fits := t.line(cells)
	if fits {
		t.w.put(line)
		t.asides(item, meaning)
	}
	return fits
}

func (t *table) line(cells []Text) (Line, bool) {
	line, start := t.margin, t.margin.width
	for i, text := range cells {
		cell, fits := t.w.fill(text, t.widths[i])
		if !fits {
			return Line{}, false
		}
		line = line.join(Line{})
		line.pad(start)
		line = line.join(cell)
		start += t.widths[i] + columnGap
	}
	return line, true
}

// asides says what becomes of a row, and what its cells name. Where several do, each is named on a line of its own.
func (t *table) asides(item jsonvalue.Value, meaning inspect.Meaning) {
	w, indent := t.w, t.margin.width+2
	var ofRow []Text
	if effect := w.effectText(meaning); effect != nil {
		ofRow = []Text{effect}
	}
	var named []jsonvalue.Value
	var asides [][]Text
	for member := range item.Items() {
		cell := meaningOf(member, meaning)
		if cell.Effect == inspect.Kept {
			// In a row that changes, the arrows say what does.
			cell.Effect = saidKept
		}
		if aside := w.aside(member, cell); len(aside) > 0 {
			named, asides = append(named, member), append(asides, aside)
		}
	}
	if len(asides) == 1 {
		w.addAside(append(ofRow, asides[0]...), t.width+columnGap, indent)
		return
	}
	w.addAside(ofRow, t.width+columnGap, indent)
	for i, aside := range asides {
		aside[0] = slices.Concat(codeComment.Of(named[i].Text+"  "), aside[0])
		w.asideBelow(aside, indent)
	}
}

package views

import (
	"math"
	"slices"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// table is the columns for a list of like objects. No cell is ever cut: an object that does not fit is listed.
type table struct {
	theme  *Theme
	margin Line
	keys   []string
	widths []int
}

const (
	maxColumns = 12
	columnGap  = 2
)

// startTable writes the heading of a table, or gives nil if the first items of the list do not make one.
func (w valueWriter) startTable(list jsonvalue.Value, indent int, file string) *table {
	const sampled = 200
	items, _ := list.List(sampled)
	if len(items) < 2 {
		return nil
	}
	t := &table{theme: w.Theme, margin: w.gutter(indent, nil)}
	cells := 0
	for _, item := range items {
		if !isFlat(item, file) {
			return nil
		}
		for member := range item.Items() {
			t.widen(member.Key, valueText(member), w.width)
			cells++
		}
		if len(t.keys) > maxColumns {
			return nil
		}
	}
	total := t.margin.width + columnGap*(len(t.keys)-1)
	for _, width := range t.widths {
		total += width
	}
	// Objects that fill under two thirds of the cells are not alike.
	if total > w.width || 3*cells < 2*len(items)*len(t.keys) {
		return nil
	}
	headings := make([]Text, len(t.keys))
	for i, key := range t.keys {
		headings[i] = keyText(key)
	}
	line, _ := t.line(headings)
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
		t.widths = append(t.widths, t.theme.Fit(keyText(key), math.MaxInt).width)
	}
	t.widths[column] = max(t.widths[column], t.theme.Fit(text, most+1).width)
}

// row gives false for an item that has to be listed instead. So does a nil table.
func (t *table) row(item jsonvalue.Value) (Line, bool) {
	if t == nil || !isFlat(item, "") {
		return Line{}, false
	}
	cells := make([]Text, len(t.keys))
	for member := range item.Items() {
		column := slices.Index(t.keys, member.Key)
		if column < 0 {
			return Line{}, false
		}
		cells[column] = valueText(member)
	}
	return t.line(cells)
}

func (t *table) line(cells []Text) (Line, bool) {
	line, start := t.margin, t.margin.width
	for i, text := range cells {
		cell, fits := t.theme.fill(text, t.widths[i])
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

// tableRow writes a row, with where its ids came from beside it or, if there is no room, below it.
func (w valueWriter) tableRow(line Line, item jsonvalue.Value, indent int) {
	var sources []inspect.Source
	for member := range item.Items() {
		if source, ok := w.call.sourceOf(member); ok {
			sources = append(sources, source)
		}
	}
	if len(sources) == 1 {
		origin, fits := w.fill(slices.Concat(Plain.Of("  "), originText(sources[0])), w.width-line.width)
		if fits {
			w.put(line.join(origin))
			return
		}
	}
	w.put(line)
	for _, source := range sources {
		w.originLine(source, indent+2)
	}
}

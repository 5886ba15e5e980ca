package views

import (
	"iter"
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

func valueText(v jsonvalue.Value) Text {
	switch {
	case v.Type == jsonvalue.Number:
		return number.Of(v.Text)
	case v.Type == jsonvalue.Literal:
		return literal.Of(v.Text)
	case v.Container() && v.Empty():
		return Dim.Of(v.Text)
	case v.Type == jsonvalue.String && v.NeedsQuotes():
		return quoted(v.Text)
	}
	return Data.Of(v.Text)
}

func quoted(text string) Text { return Text{{`"`, Dim}, {text, Data}, {`"`, Dim}} }

// keyText quotes a key that could pass for a key and its value, or for a list's dash.
func keyText(key string) Text {
	if key == "" || key == "-" || strings.ContainsAny(key, ` ="`) {
		return Text{{`"`, Dim}, {key, Dim}, {`"`, Dim}}
	}
	return Dim.Of(key)
}

// value lays out JSON for a person, in its own order. markRepeats costs a pass over each object, so it is asked for.
func (w *writer) value(v jsonvalue.Value, indent int, markRepeats bool) {
	valueWriter{writer: w, markRepeats: markRepeats}.value(v, indent, "", inspect.Meaning{})
}

// valueWriter lays out JSON. With a call, its arguments get the order and the views that fit them.
type valueWriter struct {
	*writer
	markRepeats bool
	call        *callView
}

// value lays out what is below a key. file is the path that an object around it names.
func (w valueWriter) value(v jsonvalue.Value, indent int, file string, meaning inspect.Meaning) {
	if multiline(v) {
		w.quote(Data.Of(v.Text), indent)
		return
	}
	if v.Empty() {
		w.hang(beside(blank(min(indent, w.width/2))), valueText(v))
		return
	}
	indent = min(indent, w.width/3)
	if v.Type == jsonvalue.Array {
		w.list(v, indent, file, meaning)
		return
	}
	var repeats map[string]bool
	if w.markRepeats {
		repeats = v.Repeats()
	}
	members, column := w.members(v, file, indent)
	at := columns{indent: indent, value: column, aside: w.asideColumn(meaning, column)}
	for part := range members {
		if w.full() {
			return
		}
		label := partLabel(part)
		if repeats[part.Value.Key] || part.With.Type != jsonvalue.Absent && repeats[part.With.Key] {
			label = label.And(Bad, " ▲ repeated key")
		}
		w.member(label, part, at, meaningOf(part.Value, meaning))
	}
}

// members gives an object's members in the order to show them, and the column in which their values start.
func (w valueWriter) members(object jsonvalue.Value, file string, indent int) (iter.Seq[inspect.Part], int) {
	if w.call != nil {
		parts, all := inspect.Parts(object, file)
		if all {
			return slices.Values(parts), w.valueColumn(slices.Values(parts), indent)
		}
	}
	literally := func(yield func(inspect.Part) bool) {
		for item := range object.Items() {
			if !yield(inspect.Part{Value: item}) {
				return
			}
		}
	}
	return literally, w.valueColumn(literally, indent)
}

func (w valueWriter) list(list jsonvalue.Value, indent int, file string, meaning inspect.Meaning) {
	var rows *table
	if w.call != nil {
		rows = w.startTable(list, indent, file, meaning)
	}
	at := columns{indent: indent, value: indent + 2, aside: w.asideColumn(meaning, indent+2)}
	index := 0
	for item := range list.Items() {
		if w.full() {
			return
		}
		itemMeaning := within(meaning, meaning.Item(index))
		index++
		part := inspect.Part{Value: item}
		if w.call != nil {
			part = inspect.ItemPart(item, list.Key, file)
		}
		if !rows.write(item, itemMeaning) {
			w.member(Dim.Of("-"), part, at, itemMeaning)
		}
	}
}

// columns is where the labels, the values and the asides of an object or a list start.
type columns struct{ indent, value, aside int }

// member writes a value beside its label if it is one line of text, and otherwise below it.
func (w valueWriter) member(label Text, part inspect.Part, at columns, meaning inspect.Meaning) {
	indent := at.indent
	margin := Plain.Of(strings.Repeat(" ", indent))
	first, fits := w.fill(slices.Concat(margin, label), at.value-1)
	first.pad(at.value)
	below := func(note Text) { w.hang(beside(w.Fit(margin, indent)), slices.Concat(label, note)) }
	aside := w.aside(part.Value, meaning)

	fitted, isFitted := w.fittedView(part)
	switch {
	case isFitted && fits && fitted.inline != nil:
		w.hang(beside(first), fitted.inline)
	case isFitted:
		below(fitted.note)
		fitted.write(indent)
	case fits && part.Value.Empty() && !multiline(part.Value):
		w.hang(beside(first), w.withOld(part, meaning))
		w.addAside(aside, at.aside, indent+2)
	case part.Value.Empty() && !multiline(part.Value):
		below(nil)
		w.hang(beside(w.gutter(indent+2, nil)), w.withOld(part, meaning))
		w.addAside(aside, 0, indent+2)
	default:
		below(nil)
		w.addAside(aside, at.aside, indent+2)
		w.value(part.Value, indent+2, part.File, meaning)
	}
	w.dropped(meaning, indent+2)
	w.linkOrigins(part.Value, indent+2)
}

// valueColumn lines an object's values up after the keys that are not too long for it.
func (w *writer) valueColumn(members iter.Seq[inspect.Part], indent int) int {
	const sampled, longestKey = 64, 24
	widest, seen := 0, 0
	for part := range members {
		key, fits := w.fill(keyText(part.Value.Key), min(longestKey, w.width/2-indent-2))
		if fits && part.Value.Empty() && part.With.Type == jsonvalue.Absent {
			widest = max(widest, key.width)
		}
		seen++
		if seen == sampled {
			break
		}
	}
	return indent + widest + 2
}

func multiline(v jsonvalue.Value) bool {
	return v.Type == jsonvalue.String && strings.Contains(v.Text, "\n")
}

// quote puts a bar before each line, so that none can pass for signoff's own, and marks wraps apart from line ends.
func (w *writer) quote(text Text, indent int) {
	bar := w.gutter(indent, border.Of("│ "))
	w.hang(gutters{bar, bar, w.gutter(indent, border.Of("↳ "))}, text)
}

// gutter is a sign that starts each line of a block, after a margin.
func (w *writer) gutter(indent int, sign Text) Line {
	return w.Fit(slices.Concat(Plain.Of(strings.Repeat(" ", min(indent, w.width/3))), sign), w.width/2)
}

package views

import (
	"slices"
	"strings"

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
		return Text{{`"`, Dim}, {v.Text, Data}, {`"`, Dim}}
	}
	return Data.Of(v.Text)
}

// keyText quotes a key that could pass for a key and its value, or for a list's dash.
func keyText(key string) Text {
	if key == "" || key == "-" || strings.ContainsAny(key, ` ="`) {
		return Text{{`"`, Dim}, {key, Dim}, {`"`, Dim}}
	}
	return Dim.Of(key)
}

// value lays out JSON for a person. markRepeats costs a pass over each object, so it is asked for.
func (w *writer) value(v jsonvalue.Value, indent int, markRepeats bool) {
	if v.Empty() {
		w.scalar(v, indent)
		return
	}
	indent = min(indent, w.width/3)
	margin := Plain.Of(strings.Repeat(" ", indent))
	column := indent + 2
	if v.Type == jsonvalue.Object {
		column = w.valueColumn(v, indent)
	}
	var repeats map[string]bool
	if markRepeats {
		repeats = v.Repeats()
	}
	for item := range v.Items() {
		if w.full() {
			return
		}
		label := margin.And(Dim, "-")
		if v.Type == jsonvalue.Object {
			label = slices.Concat(margin, keyText(item.Key))
		}
		if repeats[item.Key] {
			label = label.And(Bad, " ▲ repeated key")
		}
		first, fits := w.fill(label, column-1)
		if fits && item.Empty() && !multiline(item) {
			first.pad(column)
			w.hang(beside(first), valueText(item))
		} else {
			w.hang(beside(w.Fit(margin, indent)), label[1:])
			w.value(item, indent+2, markRepeats)
		}
	}
}

// valueColumn lines an object's values up after the keys that are not too long for it.
func (w *writer) valueColumn(object jsonvalue.Value, indent int) int {
	const sampled, longestKey = 64, 24
	items, _ := object.List(sampled)
	widest := 0
	for _, item := range items {
		key, fits := w.fill(keyText(item.Key), min(longestKey, w.width/2-indent-2))
		if fits && item.Empty() {
			widest = max(widest, key.width)
		}
	}
	return indent + widest + 2
}

func multiline(v jsonvalue.Value) bool {
	return v.Type == jsonvalue.String && strings.Contains(v.Text, "\n")
}

func (w *writer) scalar(v jsonvalue.Value, indent int) {
	if multiline(v) {
		w.quote(Data.Of(v.Text), indent)
		return
	}
	var margin Line
	margin.pad(min(indent, w.width/2))
	w.hang(beside(margin), valueText(v))
}

// quote puts a bar before each line, so that none can pass for signoff's own, and marks wraps apart from line ends.
func (w *writer) quote(text Text, indent int) {
	margin := Plain.Of(strings.Repeat(" ", min(indent, w.width/3)))
	bar := w.Fit(margin.And(border, "│ "), w.width/2)
	wrap := w.Fit(margin.And(border, "↳ "), w.width/2)
	w.hang(gutters{bar, bar, wrap}, text)
}

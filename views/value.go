package views

import (
	"slices"
	"strings"

	"signoff/internal/inbox"
)

func valueText(v inbox.Value) Text {
	switch {
	case v.Type == inbox.Number:
		return number.Of(v.Text)
	case v.Type == inbox.Literal:
		return literal.Of(v.Text)
	case v.Container() && len(v.Items) == 0:
		return Dim.Of(v.Text)
	case v.Type == inbox.String && v.NeedsQuotes():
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

// preview is the start of a value for one line.
func preview(v inbox.Value) Text {
	if v.Type != inbox.Object {
		return valueText(v)
	}
	const most = 12
	var text Text
	for _, item := range v.Items[:min(len(v.Items), most)] {
		text = append(append(text, keyText(item.Key)...), Span{"=", Dim})
		text = append(append(text, valueText(item)...), Span{" ", Plain})
	}
	if len(v.Items) > most {
		return append(text, Span{"…", Dim})
	}
	return text[:max(len(text)-1, 0)]
}

// value lays out JSON for a person. markRepeats costs a pass over each object, so it is asked for.
func (w *writer) value(v inbox.Value, indent int, markRepeats bool) {
	if len(v.Items) == 0 {
		w.scalar(v, indent)
		return
	}
	indent = min(indent, w.width/3)
	margin := Plain.Of(strings.Repeat(" ", indent))
	column := indent + 2
	if v.Type == inbox.Object {
		column = w.valueColumn(v.Items, indent)
	}
	var repeats map[string]bool
	if markRepeats {
		repeats = v.Repeats()
	}
	for _, item := range v.Items {
		if w.full() {
			return
		}
		label := margin.And(Dim, "-")
		if v.Type == inbox.Object {
			label = slices.Concat(margin, keyText(item.Key))
		}
		if repeats[item.Key] {
			label = label.And(Bad, " ▲ repeated key")
		}
		if first, fits := w.fill(label, column-1); fits && len(item.Items) == 0 && !multiline(item) {
			first.pad(column)
			w.hang(beside(first), valueText(item))
		} else {
			w.hang(beside(w.Fit(margin, indent)), label[1:])
			w.value(item, indent+2, markRepeats)
		}
	}
}

// valueColumn lines values up after the keys that are not too long for it.
func (w *writer) valueColumn(items []inbox.Value, indent int) int {
	const sampled, longestKey = 64, 24
	widest := 0
	for _, item := range items[:min(len(items), sampled)] {
		if key, fits := w.fill(keyText(item.Key), min(longestKey, w.width/2-indent-2)); fits && len(item.Items) == 0 {
			widest = max(widest, key.width)
		}
	}
	return indent + widest + 2
}

func multiline(v inbox.Value) bool { return v.Type == inbox.String && strings.Contains(v.Text, "\n") }

func (w *writer) scalar(v inbox.Value, indent int) {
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
	bar, wrap := w.Fit(margin.And(border, "│ "), w.width/2), w.Fit(margin.And(border, "↳ "), w.width/2)
	w.hang(gutters{bar, bar, wrap}, text)
}

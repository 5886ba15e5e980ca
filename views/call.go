package views

import (
	"slices"
	"strings"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// callView is a call's arguments, and what is known about them.
type callView struct {
	arguments   jsonvalue.Value
	markRepeats bool
	// findings has its destructive commands picked out, and sources says where its ids came from.
	findings []inspect.Finding
	sources  []inspect.Source
	// rendered holds the colours of its code, once they have been worked out.
	rendered map[string]Text
}

// call lays out every argument, the short and decisive ones first, each in the view that fits it.
func (w *writer) call(call callView) {
	values := valueWriter{writer: w, markRepeats: call.markRepeats, call: &call}
	if fitted, ok := values.fittedView(inspect.ItemPart(call.arguments, "", "")); ok {
		fitted.write(0)
		return
	}
	values.value(call.arguments, 0, "")
}

// fittedView is how to show an argument that has a view of its own.
type fittedView struct {
	// inline is set if it can stand beside its key. Otherwise note follows the key, and write puts it below.
	inline, note Text
	write        func(indent int)
}

// fittedView gives false for an argument that is shown literally, as is any that does not parse.
func (w valueWriter) fittedView(part inspect.Part) (fittedView, bool) {
	switch part.Kind {
	case inspect.Edit:
		return w.editView(part), true
	case inspect.Patch:
		return w.patchView(part), true
	case inspect.Code:
		return w.codeView(part), part.Value.Text != ""
	case inspect.Shell:
		return w.shellView(part)
	case inspect.SQL:
		return w.sqlView(part.Value.Text)
	}
	return fittedView{}, false
}

func partLabel(part inspect.Part) Text {
	label := keyText(part.Value.Key)
	switch {
	case part.Kind == inspect.Edit:
		return slices.Concat(label, Dim.Of(" → "), keyText(part.With.Key))
	case part.With.Type != jsonvalue.Absent:
		return slices.Concat(label, Dim.Of(" + "), keyText(part.With.Key))
	}
	return label
}

// argumentText sets off what says where a call acts.
func argumentText(part inspect.Part) Text {
	text := valueText(part.Value)
	if part.Kind == inspect.Path || part.Kind == inspect.Recipient || part.Kind == inspect.Subject {
		for i := range text {
			if text[i].Style == Data {
				text[i].Style = codeName
			}
		}
	}
	return text
}

// sourceOf finds where a value came from, if it is an id. A nil callView knows of none.
func (c *callView) sourceOf(value jsonvalue.Value) (inspect.Source, bool) {
	if c == nil {
		return inspect.Source{}, false
	}
	for _, source := range c.sources {
		// The same digits may be an id under one key and an amount under another.
		if source.Value == value.Text && (value.Type == jsonvalue.String || strings.HasSuffix(source.Path, value.Key) ||
			value.Key == "") {
			return source, true
		}
	}
	return inspect.Source{}, false
}

// origin goes beside an id.
func (c *callView) origin(value jsonvalue.Value) Text {
	if source, ok := c.sourceOf(value); ok {
		return slices.Concat(Plain.Of("  "), originText(source))
	}
	return nil
}

func originText(source inspect.Source) Text {
	if !source.Found {
		return Bad.Of("▲ " + source.Origin())
	}
	return Dim.Of("← " + source.Origin())
}

// linkOrigins says where the links and addresses inside a longer text came from.
func (w valueWriter) linkOrigins(value jsonvalue.Value, indent int) {
	if w.call == nil || value.Type != jsonvalue.String || w.full() {
		return
	}
	for _, source := range w.call.sources {
		isLink := strings.Contains(source.Value, "://") || strings.Contains(source.Value, "@")
		if isLink && source.Value != value.Text && strings.Contains(value.Text, source.Value) {
			w.originLine(source, indent)
		}
	}
}

// originLine repeats an id that has no room beside it for where it came from.
func (w *writer) originLine(source inspect.Source, indent int) {
	w.hang(beside(w.gutter(indent, nil)), slices.Concat(codeComment.Of(source.Value), Plain.Of("  "), originText(source)))
}

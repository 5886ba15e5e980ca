package views

import (
	"slices"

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
	meaning  inspect.Meaning
	// rendered holds the colours of its code, once they have been worked out.
	rendered map[string]Text
	// edits is those still to be shown, if the asker looked at their files.
	edits []inspect.FileEdit
}

// call lays out every argument, the short and decisive ones first, each in the view that fits it.
func (w *writer) call(call callView) {
	values := valueWriter{writer: w, markRepeats: call.markRepeats, call: &call}
	if fitted, ok := values.fittedView(inspect.ItemPart(call.arguments, "", "")); ok {
		fitted.write(0)
		return
	}
	values.value(call.arguments, 0, "", call.meaning)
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
		return w.replaceView(part), true
	case inspect.Patch:
		return w.patchView(part), true
	case inspect.Code:
		return w.writeView(part)
	case inspect.Shell:
		return w.shellView(part)
	case inspect.SQL:
		return w.sqlView(part.Value.Text)
	}
	if w.call != nil && isPlan(part) {
		return w.planView(part.Value)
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
func (w valueWriter) argumentText(part inspect.Part) Text {
	text := valueText(part.Value)
	if w.call != nil && w.mimicsAside(part.Value) {
		text = quoted(part.Value.Text)
	}
	if part.Kind == inspect.Path || part.Kind == inspect.Recipient || part.Kind == inspect.SubjectLine {
		for i := range text {
			if text[i].Style == Data {
				text[i].Style = codeName
			}
		}
	}
	return text
}

package views

import (
	"strings"

	"github.com/tidwall/pretty"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// Editable is JSON laid out for a person to change. It has the same digits, key order and repeated keys,
// and escapes every character that a text field would hide or drop.
func Editable(json string) string {
	laidOut := pretty.PrettyOptions(safetext.JSON([]byte(json)), &pretty.Options{Indent: "  "})
	return strings.TrimSpace(strings.ReplaceAll(string(laidOut), "\ufffd", `\ufffd`))
}

// changedArguments is what runs in place of the call's own arguments, or "".
func (s ApprovalState) changedArguments() string {
	if s.Change != "" {
		return s.Change
	}
	return string(s.Whole().Extras.Arguments)
}

// changedCall shows a reviewer's change as a diff, and then the call as it runs.
func (w *writer) changedCall(s ApprovalState) {
	asked, changed := s.Whole().Details.Text, s.changedArguments()
	heading, result := "Your change", "What will run"
	if s.Status.Closed() {
		heading, result = "The reviewer changed the call", "What was approved"
	}
	diff := valueWriter{writer: w, call: &callView{}}.editView(inspect.Part{
		Kind: inspect.Edit, Value: jsonvalue.OfString(Editable(asked)), With: jsonvalue.OfString(Editable(changed)),
	})
	w.para(append(Warn.Of(heading), diff.note...))
	diff.write(0)
	w.section(result)
	if s.Exact {
		w.para(Data.Of(changed))
	} else {
		w.call(callView{arguments: jsonvalue.Parse(changed), markRepeats: true})
	}
}

package views

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"signoff/internal/approval"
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
	return cmp.Or(s.Change, string(s.Whole().Extras.Arguments))
}

// rewordedFact shows a reviewer's wording as a diff from the agent's, and then as it is kept.
func (w *writer) rewordedFact(s ApprovalState) {
	kept := approval.Reworded(s.Change)
	w.difference(Warn.Of("Your change"), s.Whole().Text, kept)
	w.section("What will be kept")
	w.quote(Data.Of(kept), 0)
}

func (w *writer) difference(heading Text, before, after string) {
	diff := valueWriter{writer: w, call: &callView{}}.editView(inspect.Part{
		Kind: inspect.Edit, Value: jsonvalue.OfString(before), With: jsonvalue.OfString(after),
	})
	w.para(append(heading, diff.note...))
	diff.write(0)
}

// changedValues shows each value that differs as its own text, so that a body's change is in its lines.
// It writes nothing, and gives false, unless the two are the same in all but those values.
func (w *writer) changedValues(heading, asked, changed string) bool {
	const largest = 64 << 10
	if len(asked)+len(changed) > largest {
		return false
	}
	before, after := jsonvalue.Leaves(asked), jsonvalue.Leaves(changed)
	if len(before) != len(after) {
		return false
	}
	var differing []int
	rebuilt := asked
	for i, leaf := range slices.Backward(before) {
		if leaf.Type != after[i].Type {
			return false
		}
		if leaf.Raw != after[i].Raw {
			rebuilt = leaf.Replace(rebuilt, after[i].Raw)
		}
		if leaf.Text != after[i].Text {
			differing = append(differing, i)
		}
	}
	if len(differing) == 0 || Editable(rebuilt) != Editable(changed) {
		return false
	}
	w.para(Warn.Of(heading))
	for _, i := range slices.Backward(differing) {
		if multiline(before[i].Value) || multiline(after[i].Value) {
			w.difference(Dim.Of(before[i].Path), before[i].Text, after[i].Text)
			continue
		}
		w.para(Dim.Of(before[i].Path+"  ").And(removed, before[i].Shown()).And(Dim, " → ").And(added, after[i].Shown()))
	}
	return true
}

// changedCall shows a reviewer's change as a diff, and then the call as it runs.
func (w *writer) changedCall(s ApprovalState) {
	asked, changed := s.Whole().Details.Text, s.changedArguments()
	heading, result := "Your change", "What will run"
	if s.Status.Closed() {
		heading, result = "The reviewer changed the call", "What was approved"
	}
	if s.Exact || !w.changedValues(heading, asked, changed) {
		w.difference(Warn.Of(heading), Editable(asked), Editable(changed))
	}
	w.section(result)
	if s.Exact {
		w.para(Data.Of(changed))
		return
	}
	arguments := jsonvalue.Parse(changed)
	edits := inspect.ChangedEdits(arguments, s.Whole().Edits)
	if edits == nil && s.Whole().Edits != nil {
		w.asideWhole(Warn.Of("The file was not read for these arguments."), 0)
	}
	w.call(callView{arguments: arguments, markRepeats: true, edits: edits})
}

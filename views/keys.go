package views

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"signoff/internal/inbox"
	"signoff/internal/lists"
	"signoff/keymap"
)

// Hint is a key in the footer. Label and Key default to the keymap's.
type Hint struct {
	Action     keymap.Action
	Label, Key string
}

// Hints makes default hints.
func Hints(actions ...keymap.Action) []Hint {
	return lists.Map(actions, func(action keymap.Action) Hint { return Hint{Action: action} })
}

// text is nil where the key does not work.
func (h Hint) text(where keymap.Scope) Text {
	binding := keymap.Of(where, h.Action)
	if binding.Keys == nil {
		return nil
	}
	return Accent.Of(cmp.Or(h.Key, binding.Keys[0])).And(Dim, " "+cmp.Or(h.Label, binding.Hint))
}

// InlineHints follows a sentence with keys.
func InlineHints(where keymap.Scope, actions ...keymap.Action) Text {
	var text Text
	for _, hint := range Hints(actions...) {
		if hint := hint.text(where); hint != nil {
			text = slices.Concat(text, Plain.Of("  "), hint)
		}
	}
	return text
}

// NoteWithHints puts keys before a pane's note.
func NoteWithHints(note Text, where keymap.Scope, hints []Hint) Text {
	parts := lists.Map(hints, func(hint Hint) Text { return hint.text(where) })
	return dotted(append(parts, note)...)
}

// ChosenBar counts the chosen, and gives what can be done with them.
func ChosenBar(tally inbox.Tally) (Text, []Hint) {
	lead := Title.Of(fmt.Sprintf("%d chosen", tally.Chosen))
	if tally.ChosenHidden > 0 {
		lead = lead.And(Warn, fmt.Sprintf(" (%d hidden)", tally.ChosenHidden))
	}
	var hints []Hint
	offer := func(action keymap.Action, verb string, count int) {
		switch {
		case count == tally.Chosen:
			hints = append(hints, Hint{Action: action, Label: fmt.Sprintf("%s %d", verb, count)})
		case count > 0:
			hints = append(hints, Hint{Action: action, Label: fmt.Sprintf("%s %d of them", verb, count)})
		}
	}
	offer(keymap.Approve, "approve", tally.Approvable)
	offer(keymap.Reject, "reject", tally.Rejectable)
	switch {
	case tally.Approvable == 0 && tally.Rejectable == 0:
		lead = lead.And(Plain, ", none can be decided now")
	case tally.Approvable == 0:
		lead = lead.And(Plain, ", none can be approved")
	}
	return lead, append(hints, Hint{Action: keymap.Back, Label: "clear"}, Hint{Action: keymap.Choose},
		Hint{Action: keymap.ChooseAlike})
}

// Footer shows as many whole hints as fit, and the key for all the others where it works.
func (t *Theme) Footer(where keymap.Scope, lead Text, hints []Hint, width int) Line {
	more := Hint{Action: keymap.ShowKeys}.text(where)
	room := width - t.Fit(more, width).width - 2
	for _, hint := range hints {
		longer := dotted(lead, hint.text(where))
		if _, fits := t.fill(longer, room); !fits {
			break
		}
		lead = longer
	}
	return t.Spread(lead, more, width)
}

// Help lists the keys that pass a test, in two columns where there is room.
func Help(listed func(keymap.Binding) bool) Layout {
	return func(t *Theme, width, _ int) Doc {
		const leastColumn = 38
		count := min(max(width/leastColumn, 1), 2)
		var groups [][]Line
		total := 0
		for _, group := range keymap.Groups {
			bindings := lists.Filter(group.Bindings, listed)
			if len(bindings) > 0 {
				groups = append(groups, t.keyGroup(group.Title, bindings, width/count-1))
				total += len(groups[len(groups)-1])
			}
		}
		var left, right []Line
		for _, group := range groups {
			if count == 1 || right == nil && len(left)+len(group)/2 <= total/2 {
				left = append(left, group...)
			} else {
				right = append(right, group...)
			}
		}
		lines := slices.Concat(left, make([]Line, max(len(right)-len(left), 0)))
		for y, line := range right {
			lines[y].pad(width - width/2 + 1)
			lines[y] = lines[y].join(line)
		}
		return Doc{Lines: lines[:max(len(lines)-1, 0)]}
	}
}

// keyGroup ends in a blank line. An action's further keys are named as far as there is room.
func (t *Theme) keyGroup(title string, bindings []keymap.Binding, width int) []Line {
	const longestLabel = 41
	keyCells := min(max(width-longestLabel, len("ctrl+d")), 16)
	w := t.writer(width, math.MaxInt)
	w.section(title)
	for _, binding := range bindings {
		names := binding.Keys[:1]
		for len(names) < len(binding.Keys) && len(strings.Join(binding.Keys[:len(names)+1], " ")) <= keyCells {
			names = binding.Keys[:len(names)+1]
		}
		w.labelled(Accent.Of(strings.Join(names, " ")), max(keyCells, len(names[0]))+2, Plain.Of(binding.Label))
	}
	return append(w.lines, Line{})
}

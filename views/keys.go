package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/internal/inbox"
	"signoff/keymap"
)

// Hint is a key in the footer. Label and Key default to the keymap's.
type Hint struct {
	Action     keymap.Action
	Label, Key string
}

// Hints makes default hints.
func Hints(actions ...keymap.Action) []Hint {
	hints := make([]Hint, len(actions))
	for i, action := range actions {
		hints[i].Action = action
	}
	return hints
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
	var parts []Text
	for _, hint := range hints {
		parts = append(parts, hint.text(where))
	}
	return dotted(append(parts, note)...)
}

// ChosenBar counts the chosen, and gives what can be done with them.
func ChosenBar(tally inbox.Tally) (Text, []Hint) {
	lead := Title.Of(fmt.Sprintf("%d chosen", tally.Chosen))
	if tally.ChosenHidden > 0 {
		lead = lead.And(Warn, fmt.Sprintf(" (%d hidden)", tally.ChosenHidden))
	}
	return lead, []Hint{
		{Action: keymap.Approve, Label: fmt.Sprintf("approve %d", tally.Approvable)},
		{Action: keymap.Reject, Label: fmt.Sprintf("reject %d", tally.Rejectable)},
		{Action: keymap.Back, Label: "clear"}, {Action: keymap.Choose}, {Action: keymap.ChooseAlike},
	}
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

// Help lists every key, in two columns where there is room.
func Help() Layout {
	return func(t *Theme, width, _ int) Doc {
		const keyCells, columnWidth = 16, 56
		columns := make([]*writer, min(max(width/columnWidth, 1), 2))
		for i := range columns {
			columns[i] = t.writer(width/len(columns)-1, 1000)
		}
		for _, group := range keymap.Groups {
			w := slices.MinFunc(columns, func(a, b *writer) int { return cmp.Compare(len(a.lines), len(b.lines)) })
			w.section(group.Title)
			for _, binding := range group.Bindings {
				names := binding.Keys[:1]
				for len(names) < len(binding.Keys) && len(strings.Join(binding.Keys[:len(names)+1], " ")) < keyCells+1 {
					names = binding.Keys[:len(names)+1]
				}
				w.labelled(Accent.Of(strings.Join(names, " ")), keyCells+2, Plain.Of(binding.Label))
			}
		}
		lines := columns[0].lines
		for _, right := range columns[1:] {
			lines = append(lines, make([]Line, max(len(right.lines)-len(lines), 0))...)
			for y, line := range right.lines {
				lines[y].pad(width - right.width)
				lines[y] = lines[y].join(line)
			}
		}
		return Doc{Lines: lines}
	}
}

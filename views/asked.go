package views

import (
	"slices"

	"signoff/internal/inspect"
)

// The lines that the user's words take. Between these bounds they get what the call leaves of the first screen.
const (
	fewestAskedLines = 3
	mostAskedLines   = 9
	// mostRequestLines is for the words before the proposal, which says much the same.
	mostRequestLines = 2
)

const askedLabel = "Asked  "

// turn is one of the messages that lead a call.
type turn struct {
	role string
	inspect.Said
}

// turnsOf gives the messages in the order in which they were said.
func turnsOf(asked inspect.Asked) []turn {
	turns := []turn{{"user", asked.Request}, {"agent", asked.Proposal}, {"user", asked.Last}}
	return slices.DeleteFunc(turns, func(t turn) bool { return t.Text == "" })
}

// Asked is what the user wanted. It is empty until the conversation has been read, for the list or with the context.
func (s ApprovalState) Asked() inspect.Asked {
	if asked := s.WithContext(s.Context).Insight().Conversation.Asked; asked != nil {
		return *asked
	}
	return inspect.Asked{}
}

// askedRoom is how many lines the user's words may take on a first screen of which so many are taken.
func (w *writer) askedRoom(taken int) int {
	if w.paneLines == 0 {
		return mostAskedLines
	}
	return min(max(w.paneLines-taken, min(fewestAskedLines, w.paneLines/4), 1), max(w.paneLines/2, 1), mostAskedLines)
}

// askedAndBody writes what is being approved, below the words that led to it. The body is laid out first, since it
// has the first claim on the room. Its asides arrive later, and would move it if they counted. They get a share.
func (w *writer) askedAndBody(s ApprovalState) {
	start := len(w.lines)
	w.withSecrets(func() { w.body(s) })
	const gap = 1
	literal := len(w.lines) - start - w.asideLines
	asked := w.asked(s.Asked(), w.askedRoom(start+gap+literal+literal/3))
	if len(asked) == 0 || start >= w.limit {
		return
	}
	w.lines = slices.Insert(w.lines, start, append(asked, Line{})...)
	for i := range w.changes {
		w.changes[i] += len(asked) + gap
	}
}

// asked lays out the turns on at most so many lines.
func (w *writer) asked(asked inspect.Asked, room int) []Line {
	turns := turnsOf(asked)
	turns = turns[max(len(turns)-room, 0):]
	indent := len(askedLabel) + roleCells
	if w.width < 2*indent+len(askedLabel) {
		indent = roleCells
	}
	width := max(w.width-indent, 2)

	// Each turn gets a line. The others go round, from the last words back, to those that can use them.
	shares := slices.Repeat([]int{1}, len(turns))
	wanted := make([]int, len(turns))
	for i, t := range turns {
		wanted[i] = len(w.saidLines(t, width, room))
		if t.Said == asked.Request {
			wanted[i] = min(wanted[i], mostRequestLines)
		}
	}
	left := room - len(turns)
	for range left {
		for i := range slices.Backward(turns) {
			if left > 0 && shares[i] < wanted[i] {
				shares[i]++
				left--
			}
		}
	}

	var lines []Line
	for i, t := range turns {
		for y, said := range w.saidLines(t, width, shares[i]) {
			var label, role Text
			if y == 0 {
				role = roleText(t.role)
			}
			if len(lines) == 0 {
				label = heading.Of(askedLabel)
			}
			lines = append(lines, said.after(w.padded(label, indent-roleCells).join(w.padded(role, roleCells))))
		}
	}
	return lines
}

// saidLines wraps as much of a message as fits on so many lines.
func (w *writer) saidLines(t turn, width, most int) []Line {
	// Wrapping wastes cells and a character can take several, so it may take a few tries.
	for characters := width * most; ; characters -= max(characters/12, 1) {
		words := w.writer(width, most+1)
		words.para(markedAt(t.Within(characters), "…", "…", Data))
		if !words.full() || characters <= 1 {
			return words.lines[:min(len(words.lines), most)]
		}
	}
}

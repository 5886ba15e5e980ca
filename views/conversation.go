package views

import (
	"slices"
	"strings"

	"signoff/internal/approval"
	"signoff/internal/wording"
)

// The pane shows the very end of a conversation. The page shows all that was read.
const (
	paneMessages     = 8
	paneMessageLines = 4
)

const roleCells = 7

// conversationEnd leaves out the call itself, and the messages at either end that stand above it under Asked.
func (w *writer) conversationEnd(s ApprovalState) {
	c := s.Context
	isAsked := func(at int) bool {
		return slices.ContainsFunc(turnsOf(s.Asked()), func(t turn) bool { return t.Message == c.Earlier+at })
	}
	saysNothingNew := func(at int) bool {
		isOther := func(call approval.MadeCall) bool { return !call.UnderReview }
		message := c.Messages[at]
		return (isAsked(at) || message.Text == "" && message.Outcome == nil) && !slices.ContainsFunc(message.Calls, isOther)
	}
	end := len(c.Messages)
	for end > 0 && saysNothingNew(end-1) {
		end--
	}
	start := max(end-paneMessages, 0)
	hidden := c.Earlier + start
	for start < end && saysNothingNew(start) {
		start++
	}
	if start == end {
		return
	}
	w.section("Conversation")
	if hidden > 0 {
		w.para(Dim.Of(wording.Count(c.Earlier+start, "earlier message") + w.showsMore(s)))
	}
	for at := start; at < end; at++ {
		lines := paneMessageLines
		if isAsked(at) {
			lines = 1
		}
		w.message(s, c.Messages[at], lines)
	}
}

// conversation starts with the words that Asked has from further back than the other messages reach.
func (w *writer) conversation(s ApprovalState) {
	c := s.Context
	w.section("Conversation")
	if s.Extras.ConversationCut {
		w.para(Dim.Of("Not all of it came with the request."))
	}
	next := 0
	skipTo := func(message int) {
		if message > next {
			w.para(Dim.Of(wording.Count(message-next, "earlier message") + " not shown"))
		}
		next = message + 1
	}
	for _, t := range turnsOf(c.Explanation.Asked) {
		if t.Message < c.Earlier {
			skipTo(t.Message)
			w.labelled(roleText(t.role), roleCells, Data.Of(t.Text))
		}
	}
	skipTo(c.Earlier)
	for _, message := range c.Messages {
		w.message(s, message, w.limit)
	}
}

// message writes at most so many lines of its words, and sums up its calls or its result. The limit cuts nothing.
func (w *writer) message(s ApprovalState, message approval.Message, lines int) {
	role := roleText(message.Role)
	summaryLines := 1
	if lines >= w.limit {
		summaryLines = lines
	}
	switch outcome := message.Outcome; {
	case outcome != nil && !s.Exact && outcome.Failed:
		w.labelledStart(role, Bad.Of("✗ ").And(Data, outcome.Text), lines)
	case outcome != nil && !s.Exact && outcome.Text == "":
		w.labelledStart(role, Dim.Of("an empty result"), 1)
	case outcome != nil && !s.Exact:
		w.labelledStart(role, codeComment.Of(outcome.Text), summaryLines)
	case message.Prose && message.Text != "" && lines < w.limit:
		w.labelledStart(role, runOn(s.prose(message.Text)), lines)
	case message.Prose && message.Text != "":
		w.labelledStart(role, s.prose(message.Text), lines)
	case message.Text != "":
		w.labelledStart(role, Data.Of(message.Text), lines)
	}
	for i, call := range message.Calls {
		if i > 0 || message.Text != "" {
			role = nil
		}
		what := headlineText(call.Headline)
		if call.UnderReview {
			what = Dim.Of("this call")
		}
		w.labelledStart(role, slices.Concat(Dim.Of("→ "), Data.Of(call.Tool+"  "), what), summaryLines)
	}
}

// runOn joins the lines of some prose, so that its first few on the screen say more.
func runOn(text Text) Text {
	const longest = 4 << 10
	joined := slices.Clone(text.clipped(longest))
	for i, span := range joined {
		joined[i].Text = strings.ReplaceAll(strings.ReplaceAll(span.Text, "\n\n", " "), "\n", " ")
	}
	return joined
}

func roleText(role string) Text {
	if role == "user" {
		return Accent.Of(role)
	}
	return Dim.Of(role)
}

// labelledStart writes the first lines of a text beside a role, with a mark if there are more.
func (w *writer) labelledStart(role, text Text, lines int) {
	if lines >= w.limit {
		w.labelled(role, roleCells, text)
		return
	}
	cells := min(roleCells, w.width/2)
	wrapped := []Line{w.Fit(text, w.width-cells)}
	if lines > 1 {
		wrapped = w.Wrap(text, w.width-cells, lines)
	}
	for _, line := range wrapped {
		w.put(line.after(w.padded(role, cells)))
		role = nil
	}
}

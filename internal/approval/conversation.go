package approval

import (
	"slices"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// keptMessages is how much of a conversation's end is shown.
const keptMessages = 50

// Check compares a call with its conversation. The entry must have its body.
func (e *Entry) Check(conversation *inspect.Conversation) inspect.Report {
	return conversation.Check(e.Tool, e.Details, e.CallID, !e.Extras.ConversationCut)
}

// ChecksOf is the part of a report that is kept for every call that waits.
func ChecksOf(report inspect.Report) Checks {
	return Checks{Findings: report.Findings, Unchecked: report.Unchecked, Asked: report.Asked.Short()}
}

// ReadConversation takes in the messages that led to an approval: their end, and all that they say about its call.
// It is too slow for the UI's goroutine.
func (c *Context) ReadConversation(e *Entry, messages []client.Message) {
	c.Earlier = max(len(messages)-keptMessages, 0)
	for _, message := range messages[c.Earlier:] {
		c.Messages = append(c.Messages, readMessage(message, e))
	}
	// Models use an id again, so only the last call that has it is the one under review.
	isLast := true
	for _, message := range slices.Backward(c.Messages) {
		for i, call := range slices.Backward(message.Calls) {
			message.Calls[i].UnderReview = call.UnderReview && isLast
			isLast = isLast && !call.UnderReview
		}
	}
	if e.IsCall() && e.HasBody() {
		conversation := inspect.NewConversation(messages)
		report := e.Check(conversation)
		c.Checks, c.Sources = new(ChecksOf(report)), report.Sources
		c.Explanation = conversation.Explain(e.Tool, e.Details, e.CallID)
	}
}

func readMessage(wire client.Message, e *Entry) Message {
	content := jsonvalue.ParseBytes(wire.Content)
	message := Message{Role: wire.Role, Text: content.Text, Prose: content.Type == jsonvalue.String}
	text, calls := content.Get("text"), content.Get("toolCalls")
	switch {
	case wire.Role == "tool":
		message.Prose, message.Outcome = false, new(inspect.SumUp(content))
	case wire.Role == "agent" && (text.Type == jsonvalue.String || calls.Type == jsonvalue.Array):
		message.Text, message.Prose = text.Text, true
		for call := range calls.Items() {
			tool := call.Get("name").Text
			message.Calls = append(message.Calls, MadeCall{
				Tool:        tool,
				Headline:    inspect.HeadlineOf(tool, inspect.ArgumentsOf(call), e.Setting.Place),
				UnderReview: e.CallID != "" && call.Get("id").Text == e.CallID,
			})
		}
	}
	return message
}

// HasSources reports whether the conversation has anything on the call: an id, a record, or the user's words.
func (c *Context) HasSources() bool {
	return len(c.Sources) > 0 || c.Explanation.Asked.Last.Text != ""
}

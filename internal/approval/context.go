package approval

import (
	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// Context is what surrounds an approval. A part that could not be read is left empty, with a line in Notes.
type Context struct {
	// Whole is the approval with its body, if the entry lacks that.
	Whole     *Entry
	Tool      *client.Tool
	Run       *client.Run
	Promotion *client.Promotion
	HandOver  *HandOver
	// Requester names whoever asked, if the roster does not and the directory does.
	Requester string
	// Waiting is the message that a session gate holds back.
	Waiting jsonvalue.Value
	// Messages is the end of the conversation that led here, and Earlier counts those before it.
	Messages []Message
	Earlier  int
	// Result is the tool's answer to the call, once it has run.
	Result *client.Message
	// Checks is nil unless a call was compared with its conversation. Sources is where its ids came from.
	Checks  *Checks
	Sources []inspect.Source
	// Explanation is what that conversation says that the call is for, and what its arguments mean.
	Explanation inspect.Explanation
	Notes       []string
}

// Message is one turn of a conversation.
type Message struct {
	Role, Text string
	Calls      []MadeCall
	// Outcome sums up a tool's result, and is nil for any other message.
	Outcome *inspect.Outcome
	// Prose is false for text that a program wrote, which is shown literally.
	Prose bool
}

// MadeCall is a call in a conversation.
type MadeCall struct {
	Tool     string
	Headline inspect.Headline
	// UnderReview is true for the call that the approval is about.
	UnderReview bool
}

package inbox

import "signoff/client"

// Context is what surrounds an approval. A part that could not be read is left empty, with a line in Notes.
type Context struct {
	Tool      *client.Tool
	Run       *client.Run
	Promotion *client.Promotion
	// Requester names whoever asked, if the roster does not and the directory does.
	Requester string
	// Waiting is the message that a session gate holds back.
	Waiting Value
	// Messages is the end of the conversation that led here, and Earlier counts those before it.
	Messages []Message
	Earlier  int
	Notes    []string
}

// Message is one turn of a conversation.
type Message struct {
	Role, Text string
	// Calls names the tools that the message calls.
	Calls []string
	// Prose is false for text that a program wrote, which is shown literally.
	Prose bool
}

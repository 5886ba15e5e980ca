package store

import (
	"net/http"

	"signoff/client"
)

// maxOutlinedBytes keeps a short outline from standing for more than a request could hold.
const maxOutlinedBytes = 2 << 20

// Lacking picks the digests that name neither a message nor a passage of this agent's.
func (tx *Tx) Lacking(agent string, digests []client.Digest) ([]client.Digest, error) {
	if len(digests) > client.MaxTranscriptMessages {
		return nil, BadInput("digests holds more than the %d that a conversation can have", client.MaxTranscriptMessages)
	}
	const query = `SELECT 1 FROM passages WHERE digest = ?1 UNION ALL SELECT 1 FROM messages WHERE digest = ?1`
	lacking := []client.Digest{}
	for _, digest := range digests {
		if _, known := one[int](tx, query, agentKey(agent, digest)); !known {
			lacking = append(lacking, digest)
		}
	}
	return lacking, nil
}

// FillOutline gives the whole conversation that an agent sent as an outline.
func (tx *Tx) FillOutline(agent string, outlined client.Transcript) (*client.Transcript, error) {
	sent := map[client.Digest][]client.Message{}
	for _, message := range outlined.Messages {
		sent[message.Digest()] = []client.Message{message}
	}
	whole := &client.Transcript{Whole: outlined.Whole}
	size := 0
	for _, digest := range outlined.Outline {
		messages, isNew := sent[digest]
		if !isNew {
			messages = tx.sentBefore(agent, digest)
		}
		if len(messages) == 0 {
			return nil, Refuse(http.StatusConflict, client.CodeMessagesUnknown, nil,
				"The outline names messages that this runtime does not have: send the whole conversation")
		}
		for _, message := range messages {
			size += len(message.Content) + len(message.ToolCall.ToolID) + len(message.ToolCall.InvocationID)
		}
		whole.Messages = append(whole.Messages, messages...)
		if len(whole.Messages) > client.MaxTranscriptMessages || size > maxOutlinedBytes {
			return nil, BadInput("The outline stands for more than a conversation may have: send its end")
		}
	}
	return whole, nil
}

// sentBefore reads the passage, or the one message, that a digest names.
func (tx *Tx) sentBefore(agent string, digest client.Digest) []client.Message {
	return documents[client.Message](tx, `
		SELECT doc FROM (
			SELECT key, doc FROM passages, json_each(passages.messages) JOIN messages ON messages.id = value
			WHERE passages.digest = ?1
			UNION ALL SELECT 0, doc FROM messages WHERE digest = ?1)
		ORDER BY key`, agentKey(agent, digest))
}

package store

import (
	"database/sql"
	"net/http"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/lists"
)

// Each request of an agent brings much the same conversation. So a conversation is a short list of passages,
// a passage is a list of messages, and each passage and message is stored once for its agent.

// Conversation is the exchange that an agent's turns belong to.
type Conversation struct {
	ID           string    `json:"id"`
	TenantID     string    `json:"tenantId"`
	ProjectID    string    `json:"projectId,omitempty"`
	AgentID      string    `json:"agentId"`
	AgentVersion string    `json:"agentVersion"`
	Title        string    `json:"title"`
	Scope        struct{}  `json:"scope"`
	Status       string    `json:"status"`
	OpenedAt     time.Time `json:"openedAt"`
	TurnCount    int       `json:"turnCount"`
	// RemovedAt is when a prune took its messages.
	RemovedAt time.Time `json:"signoffRemovedAt,omitzero"`
}

// AddConversation stores a conversation with its messages, and returns its id. Every message reads as older than
// now, whatever the agent's clock says: a reader takes later ones for what happened after the decision.
func (tx *Tx) AddConversation(c Conversation, messages []client.Message) string {
	latest := tx.Now.Add(-time.Millisecond)
	c.ID = uuid.NewString()
	c.TenantID = tx.Tenant.ID
	c.Status = "open"
	c.OpenedAt = noLaterThan(latest, c.OpenedAt)
	const insert = `INSERT INTO conversations (id, doc, passages, latest) VALUES (?, ?, ?, ?)`
	tx.exec(insert, c.ID, tx.packed(c), tx.doc(tx.addPassages(c.AgentID, messages)), latest.UnixMicro())
	return c.ID
}

// noLaterThan also stands in for a missing time. It applies when a message is read, so that the stored one is the
// same for every request.
func noLaterThan(latest, at time.Time) time.Time {
	if at.IsZero() || at.After(latest) {
		return latest
	}
	return at
}

// addTranscript stores the conversation that came with a request.
func (tx *Tx) addTranscript(agent, projectID string, messages []client.Message) (conversationID string) {
	turns := lists.Count(messages, func(message client.Message) bool { return message.Role == "user" })
	return tx.AddConversation(Conversation{
		ProjectID: projectID, AgentID: agent, AgentVersion: "0.0.0", Title: "Conversation with " + agent,
		OpenedAt: messages[0].CreatedAt, TurnCount: turns,
	}, messages)
}

// addPassages stores what the agent has not sent before, and gives the ids of all the passages.
func (tx *Tx) addPassages(agent string, messages []client.Message) []int64 {
	ids := []int64{}
	for _, passage := range client.Passages(messages) {
		key := agentKey(agent, passage.Digest)
		id, known := one[int64](tx, `SELECT id FROM passages WHERE digest = ?`, key)
		if !known {
			list := tx.doc(tx.addMessages(agent, passage))
			id, _ = one[int64](tx, `INSERT INTO passages VALUES (NULL, ?, ?) RETURNING id`, key, list)
		}
		ids = append(ids, id)
	}
	return ids
}

func (tx *Tx) addMessages(agent string, passage client.Passage) (ids []int64) {
	for i, message := range passage.Messages {
		key := agentKey(agent, passage.Digests[i])
		id, known := one[int64](tx, `SELECT id FROM messages WHERE digest = ?`, key)
		if !known {
			message.Sequence = 0
			id, _ = one[int64](tx, `INSERT INTO messages VALUES (NULL, ?, ?) RETURNING id`, key, tx.packed(message))
		}
		ids = append(ids, id)
	}
	return ids
}

// agentKey is a digest column. It differs between agents, so that none can use or detect another's message.
func agentKey(agent string, of client.Digest) []byte {
	const length = 16
	return digest(agent + "\n" + string(of))[:length]
}

// Conversation reads one conversation.
func (tx *Tx) Conversation(id string) (*Conversation, error) {
	return found(document[Conversation](tx, `SELECT doc FROM conversations WHERE id = ?`, id), "conversation", id)
}

// MessageRef is a message in its place in a conversation, not yet read.
type MessageRef struct {
	id       int64
	sequence int
	latest   sql.NullInt64
}

// MessageRefs lists a conversation's messages, oldest first. It refuses one that was pruned.
func (tx *Tx) MessageRefs(conversationID string) (refs []MessageRef, err error) {
	conversation, err := tx.Conversation(conversationID)
	if err != nil {
		return nil, err
	}
	if !conversation.RemovedAt.IsZero() {
		return nil, Refuse(http.StatusGone, client.CodeConversationRemoved, Details{"conversationId": conversationID},
			"The conversation was removed by signoff prune on %s", conversation.RemovedAt.Format(time.DateOnly))
	}
	const query = `
		SELECT message.value, latest
		FROM conversations, json_each(conversations.passages) AS passage
		JOIN passages ON passages.id = passage.value, json_each(passages.messages) AS message
		WHERE conversations.id = ? ORDER BY passage.key, message.key`
	var ref MessageRef
	for range tx.rows(query, []any{conversationID}, &ref.id, &ref.latest) {
		ref.sequence = len(refs)
		refs = append(refs, ref)
	}
	return refs, nil
}

// Messages reads messages as their conversation has them.
func (tx *Tx) Messages(refs []MessageRef) []client.Message {
	messages := make([]client.Message, len(refs))
	for i, ref := range refs {
		doc, _ := one[[]byte](tx, `SELECT doc FROM messages WHERE id = ?`, ref.id)
		messages[i] = decode[client.Message](tx, doc)
		messages[i].Sequence = ref.sequence
		if ref.latest.Valid {
			messages[i].CreatedAt = noLaterThan(fromMicros(ref.latest.Int64), messages[i].CreatedAt)
		}
	}
	return messages
}

package store

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"signoff/client"
)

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
}

// AddConversation stores a conversation with its messages, and returns its id.
func (tx *Tx) AddConversation(c Conversation, messages []client.Message) string {
	c.ID = uuid.NewString()
	c.TenantID = tx.Tenant.ID
	c.Status = "open"
	tx.exec(`INSERT INTO conversations VALUES (?, ?)`, c.ID, tx.doc(c))
	for i, message := range messages {
		message.Sequence = i
		tx.exec(`INSERT INTO messages VALUES (?, ?, ?)`, c.ID, i, tx.doc(message))
	}
	return c.ID
}

// Conversation reads one conversation.
func (tx *Tx) Conversation(id string) (*Conversation, error) {
	return found(document[Conversation](tx, `SELECT doc FROM conversations WHERE id = ?`, id), "conversation", id)
}

// Messages reads a conversation's messages, oldest first.
func (tx *Tx) Messages(conversationID string) []client.Message {
	const query = `SELECT doc FROM messages WHERE conversation_id = ? ORDER BY sequence`
	return documents[client.Message](tx, query, conversationID)
}

// PublishTool puts a version of a tool in the registry.
func (tx *Tx) PublishTool(tool client.Tool) {
	tx.exec(`INSERT OR REPLACE INTO tools VALUES (?, ?, NULL, ?)`, tool.ID, tool.Version, tx.toolDoc(tool))
}

// pinTool stores a tool as one agent describes it, and returns its version. A version is never
// rewritten, so no agent can change what a reviewer reads about another's call, or about its own earlier one.
func (tx *Tx) pinTool(agent string, tool client.Tool) string {
	sum := digest(agent + "\n" + tx.toolDoc(tool))
	version, known := one[string](tx, `SELECT version FROM tools WHERE digest = ?`, sum)
	if known {
		return version
	}
	serial, _ := one[int](tx, `SELECT coalesce(max(rowid), 0) + 1 FROM tools`)
	tool.Version = fmt.Sprintf("0.0.%d", serial)
	tx.exec(`INSERT INTO tools VALUES (?, ?, ?, ?)`, tool.ID, tool.Version, sum, tx.toolDoc(tool))
	return tool.Version
}

// toolDoc fills in what the contract requires.
func (tx *Tx) toolDoc(tool client.Tool) string {
	if tool.Description == "" {
		tool.Description = "The tool has no description."
	}
	for _, schema := range []*json.RawMessage{&tool.Input, &tool.Output} {
		if len(*schema) == 0 {
			*schema = json.RawMessage(`{}`)
		}
	}
	return tx.doc(tool)
}

// Tool reads one version of a tool, or the latest published one if version is empty.
func (tx *Tx) Tool(id, version string) (*client.Tool, error) {
	if version == "" {
		const latest = `SELECT doc FROM tools WHERE id = ? AND digest IS NULL ORDER BY rowid DESC LIMIT 1`
		return found(document[client.Tool](tx, latest, id), "tool", id)
	}
	const exact = `SELECT doc FROM tools WHERE id = ? AND version = ?`
	return found(document[client.Tool](tx, exact, id, version), "tool", id)
}

// AddPromotion stores a promotion that waits for its approval.
func (tx *Tx) AddPromotion(p client.Promotion) {
	p.ID = uuid.NewString()
	p.Action = "promote"
	p.Status = "pending-approval"
	p.CreatedAt = tx.Now
	tx.exec(`INSERT INTO promotions VALUES (?, ?, ?, ?)`, p.ID, p.AgentID, p.ApprovalID, tx.doc(p))
}

// Promotions reads an agent's promotions, newest first.
func (tx *Tx) Promotions(agentID string) []client.Promotion {
	return documents[client.Promotion](tx, `SELECT doc FROM promotions WHERE agent = ? ORDER BY rowid DESC`, agentID)
}

func (tx *Tx) resolvePromotion(closed *client.Approval) {
	p := document[client.Promotion](tx, `SELECT doc FROM promotions WHERE approval_id = ?`, closed.ID)
	if p == nil {
		return
	}
	switch closed.Status {
	case client.Escalated:
		p.ApprovalID = closed.EscalatedTo
	case client.Approved:
		p.Status = "promoted"
	case client.Expired:
		p.Status = "expired"
	default:
		p.Status = "rejected"
	}
	tx.exec(`UPDATE promotions SET approval_id = ?, doc = ? WHERE id = ?`, p.ApprovalID, tx.doc(p), p.ID)
}

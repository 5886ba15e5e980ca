package store

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"

	"signoff/client"
)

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

// emptyUnusedTools takes the text of each pinned tool that no call names any more.
// Its row stays, under a digest that nothing matches, so that its version is not given out again.
func (tx *Tx) emptyUnusedTools() {
	tx.exec(`
		UPDATE tools SET digest = version, doc = json_object('id', id, 'version', version)
		WHERE digest != version AND version NOT IN (SELECT tool_version FROM approvals WHERE tool_version NOT NULL)`)
}

// toolDoc fills in what the contract requires.
func (tx *Tx) toolDoc(tool client.Tool) string {
	tool.Description = cmp.Or(tool.Description, client.NoDescription)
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

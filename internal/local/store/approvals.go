package store

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"signoff/client"
)

// DefaultDeadline is how long each tier has to decide, unless the asker says otherwise.
const DefaultDeadline = 24 * time.Hour

// OpenApproval files a new approval from the asker's fields of draft, and suspends the run that waits on it.
func (tx *Tx) OpenApproval(draft client.Approval, deadline time.Duration) *client.Approval {
	approval := tx.insert(draft, cmp.Or(deadline, DefaultDeadline))
	event := Event{Kind: EventAsked, Actor: approval.RequestedBy}
	if rule := approval.Extras.HeldBy; rule != nil {
		event.Rule = rule.Name
	}
	tx.recordAbout(approval, event)
	if approval.RunWaits() {
		tx.suspend(approval)
	}
	return approval
}

const insertApproval = `
	INSERT INTO approvals (
		created_at, id, chain_id, open, status, tier, project_id, assigned_to, run_id, wait_token, expires_at,
		decided_by, conversation_id, tool_version, doc, has_excerpts)
	VALUES (?1, ?2, coalesce((SELECT chain_id FROM approvals WHERE id = ?3), ?2),
		?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)
	ON CONFLICT (created_at) DO NOTHING`

// insert stores a new approval, which is open unless it comes with a decision.
func (tx *Tx) insert(a client.Approval, deadline time.Duration) *client.Approval {
	a.ID = uuid.NewString()
	a.TenantID = tx.Tenant.ID
	a.RequiredRole = cmp.Or(a.RequiredRole, client.Standard)
	a.Status = client.Pending
	if a.AssignedTo != "" {
		a.Status = client.Assigned
	}
	if a.Decision != nil {
		a.Status = a.Decision.Verdict.Status()
		a.DecidedAt = tx.Now
	}
	if len(a.SubjectRef) == 0 {
		a.SubjectRef = json.RawMessage(`{}`)
	}
	conversationID := optional(gjson.GetBytes(a.SubjectRef, "conversationId").Str)
	toolVersion := optional(gjson.GetBytes(a.SubjectRef, "toolVersion").Str)
	// The time is the key, so one that is taken moves on by a microsecond.
	for a.CreatedAt = tx.Now; ; a.CreatedAt = a.CreatedAt.Add(time.Microsecond) {
		a.UpdatedAt = a.CreatedAt
		a.ExpiresAt = a.CreatedAt.Add(deadline.Truncate(time.Microsecond))
		inserted := tx.exec(insertApproval,
			a.CreatedAt.UnixMicro(), a.ID, a.EscalatedFrom, !a.Status.Closed(), a.Status, a.RequiredRole.Rank(),
			optional(a.ProjectID), optional(a.AssignedTo), optional(a.Provenance.RunID), optional(a.WaitTokenID),
			a.ExpiresAt.UnixMicro(), deciderOf(&a), conversationID, toolVersion, tx.approvalDoc(&a), hasExcerpts(&a))
		if inserted > 0 || tx.err != nil {
			tx.noteChange(&a)
			tx.raiseSession(&a)
			return &a
		}
	}
}

// Approval reads one approval, whatever its tier.
func (tx *Tx) Approval(id string) (*client.Approval, error) {
	return found(document[client.Approval](tx, `SELECT doc FROM approvals WHERE id = ?`, id), "approval", id)
}

// storedApproval reads one that the store itself refers to. If that fails the transaction does, and it is zero.
func (tx *Tx) storedApproval(id string) *client.Approval {
	approval, err := tx.Approval(id)
	tx.check(err)
	return cmp.Or(approval, &client.Approval{})
}

// ApprovalUpTo reads one approval. One above the tier looks like one that does not exist.
func (tx *Tx) ApprovalUpTo(tier client.Role, id string) (*client.Approval, error) {
	approval, err := tx.Approval(id)
	if err == nil && approval.RequiredRole.Rank() > tier.Rank() {
		return nil, NotFound("approval", id)
	}
	return approval, err
}

// approvalDoc leaves an approval unpacked while someone waits for it, since it is then read often.
func (tx *Tx) approvalDoc(approval *client.Approval) driver.Value {
	if !approval.Status.Closed() || approval.Extras.Delivery == client.DeliveryAwaited {
		return tx.doc(approval)
	}
	return tx.packed(approval)
}

// deciderOf is the decided_by column.
func deciderOf(approval *client.Approval) sql.NullString {
	if approval.Decision == nil {
		return sql.NullString{}
	}
	return optional(approval.Decision.ReviewerID)
}

// save writes an approval that has closed, or has changed since.
func (tx *Tx) save(approval *client.Approval) {
	tx.exec(`UPDATE approvals SET open = FALSE, status = ?, decided_by = ?, doc = ? WHERE created_at = ?`,
		approval.Status, deciderOf(approval), tx.approvalDoc(approval), approval.CreatedAt.UnixMicro())
	tx.noteChange(approval)
}

// close is the one way in which an approval stops waiting, so none does without its audit event.
func (tx *Tx) close(approval *client.Approval, status client.Status, event Event) {
	approval.Status = status
	approval.UpdatedAt = tx.Now
	if approval.Decision != nil {
		approval.DecidedAt = tx.Now
	}
	tx.save(approval)
	event.Outcome = string(status)
	tx.recordAbout(approval, event)
	if approval.SubjectKind == client.KindPromotion {
		tx.resolvePromotion(approval)
	}
}

// escalate closes an approval and opens its twin at the tier above, with as long again to decide.
func (tx *Tx) escalate(approval *client.Approval, tier client.Role, event Event) *client.Approval {
	twin := *approval
	twin.RequiredRole = tier
	twin.EscalatedFrom = approval.ID
	twin.AssignedTo = ""
	twin.Extras.Taken = nil
	twin.Extras.Review = nil
	twin.Decision = nil
	next := tx.insert(twin, approval.ExpiresAt.Sub(approval.CreatedAt))
	approval.EscalatedTo = next.ID
	event.EscalatedTo = next.ID
	tx.close(approval, client.Escalated, event)
	return next
}

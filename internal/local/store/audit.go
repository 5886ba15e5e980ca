package store

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// EventKind is what an audit event tells of.
type EventKind string

// The kinds of event.
const (
	EventAsked     EventKind = "asked"
	EventDecided   EventKind = "decided"
	EventDeadline  EventKind = "deadline"
	EventWithdrawn EventKind = "withdrawn" // by its run; a reviewer's withdrawal is a decision
	EventToolCall  EventKind = "tool-call"
	EventRoster    EventKind = "roster"
	EventToken     EventKind = "token"
)

// Event is one entry of the audit trail, written in the same transaction as the change it tells of.
type Event struct {
	At      time.Time `json:"at"`
	Kind    EventKind `json:"kind"`
	Outcome string    `json:"outcome,omitempty"`
	Agent   string    `json:"agent,omitempty"`
	// About is the tool, the question, the approval's title, or whom a roster row or token is for.
	About       string      `json:"about,omitempty"`
	ApprovalID  string      `json:"approvalId,omitempty"`
	RunID       string      `json:"runId,omitempty"`
	Role        client.Role `json:"role,omitempty"`
	Actor       string      `json:"actor,omitempty"`
	ActorName   string      `json:"actorName,omitempty"`
	Rationale   string      `json:"rationale,omitempty"`
	Batch       string      `json:"batch,omitempty"`
	Because     string      `json:"because,omitempty"`
	EscalatedTo string      `json:"escalatedTo,omitempty"`
	TokenID     string      `json:"tokenId,omitempty"`
	DurationMs  int64       `json:"durationMs,omitempty"`
	// An asked event takes these from its approval when it is read.
	SubjectKind string          `json:"subjectKind,omitempty"`
	SubjectRef  json.RawMessage `json:"subjectRef,omitempty"`
	ExpiresAt   time.Time       `json:"expiresAt,omitzero"`
}

func (tx *Tx) record(event Event) {
	if event.At.IsZero() {
		event.At = tx.Now
	}
	tx.exec(`INSERT INTO events VALUES (NULL, ?, ?, (SELECT chain_id FROM approvals WHERE id = ?), ?, ?, ?)`,
		event.At.UnixMicro(), optional(strings.ToLower(event.Agent)), event.ApprovalID, optional(event.RunID),
		optional(strings.ToLower(event.Batch)), tx.doc(event))
}

func (tx *Tx) recordAbout(approval *client.Approval, event Event) {
	event.ApprovalID, event.RunID, event.Role = approval.ID, approval.Provenance.RunID, approval.RequiredRole
	event.Agent, event.About = gjson.GetBytes(approval.SubjectRef, "agentId").Str, approval.Title
	switch approval.SubjectKind {
	case client.KindToolCall:
		event.About = gjson.GetBytes(approval.SubjectRef, "toolId").Str
	case client.KindQuestion:
		event.About = gjson.GetBytes(approval.SubjectRef, "question").Str
	}
	tx.record(event)
}

// batchOf reads the id from a rationale that ends "Decided in a batch of N (batch ID).".
func batchOf(rationale string) string {
	start := strings.LastIndex(rationale, "Decided in a batch of ")
	if start < 0 {
		return ""
	}
	_, rest, _ := strings.Cut(strings.TrimSpace(rationale[start:]), " (batch ")
	if id, ends := strings.CutSuffix(rest, ")."); ends {
		return id
	}
	return ""
}

// EventFilter picks audit events. A zero field does not filter, and letter case does not matter.
type EventFilter struct {
	Since, Until time.Time
	Agent, Batch string
	// ApprovalID stands for its whole escalation chain.
	ApprovalID string
}

// Events hands over the matching events in the order they were written, until visit returns false.
func (tx *Tx) Events(filter EventFilter, visit func(Event) bool) {
	var where conditions
	where.add(!filter.Since.IsZero(), "at >= ?", filter.Since.UnixMicro())
	where.add(!filter.Until.IsZero(), "at < ?", filter.Until.UnixMicro())
	where.add(filter.Agent != "", "agent = ?", strings.ToLower(filter.Agent))
	where.add(filter.Batch != "", "batch = ?", strings.ToLower(filter.Batch))
	where.add(filter.ApprovalID != "", "chain_id = (SELECT chain_id FROM approvals WHERE id = ?)", strings.ToLower(filter.ApprovalID))
	var doc []byte
	tx.scan("SELECT doc FROM events WHERE "+where.String()+" ORDER BY id", where.args, func() bool {
		var event Event
		if tx.ok(json.Unmarshal(doc, &event)) && event.Kind == EventAsked {
			if approval, err := tx.Approval(event.ApprovalID); tx.ok(err) {
				event.SubjectKind, event.SubjectRef, event.ExpiresAt = approval.SubjectKind, approval.SubjectRef, approval.ExpiresAt
			}
		}
		return tx.err == nil && visit(event)
	}, &doc)
}

// ApprovalIDs finds up to two ids that start with prefix: enough to tell whether it is unique.
func (tx *Tx) ApprovalIDs(prefix string) []string {
	return column[string](tx, `SELECT id FROM approvals WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2`, strings.ToLower(prefix))
}

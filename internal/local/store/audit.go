package store

import (
	"encoding/json"
	"iter"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"signoff/client"
)

// EventKind is what an audit event tells of.
type EventKind string

// The kinds of event.
const (
	EventAsked      EventKind = "asked"
	EventDecided    EventKind = "decided"
	EventDeadline   EventKind = "deadline"
	EventWithdrawn  EventKind = "withdrawn" // by its run; a reviewer's withdrawal is a decision
	EventAssignment EventKind = "assignment"
	EventToolCall   EventKind = "tool-call"
	EventRoster     EventKind = "roster"
	EventStanding   EventKind = "standing"
	EventPrune      EventKind = "prune"
	EventToken      EventKind = "token"
)

// Event is one entry of the audit trail, written in the same transaction as the change it tells of.
type Event struct {
	// Position is the event's place in the trail.
	Position int64 `json:"-"`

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
	// Rule is the rule or standing approval that decided a call, or that sent it to a person.
	Rule       string `json:"rule,omitempty"`
	StandingID string `json:"standingId,omitempty"`
	// Standing is the standing approval as it stood when it was made or ended.
	Standing *client.Standing `json:"standing,omitempty"`
	Pruned   *Pruned          `json:"pruned,omitempty"`
	// Message is a tool's error, or why a call did not run.
	Message string `json:"message,omitempty"`
	// Arguments is what a reviewer approved in place of the arguments that were asked about.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Mode is the one that a reviewer picked with a plan.
	Mode client.Mode `json:"mode,omitempty"`
	// Review is what the reviewer was shown.
	Review *client.Review `json:"review,omitempty"`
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
		optional(strings.ToLower(event.Batch)), tx.packed(event))
}

func (tx *Tx) recordAbout(approval *client.Approval, event Event) {
	event.ApprovalID = approval.ID
	event.RunID = approval.Provenance.RunID
	event.Role = approval.RequiredRole
	event.Agent = gjson.GetBytes(approval.SubjectRef, "agentId").Str
	event.About = approval.Title
	switch approval.SubjectKind {
	case client.KindToolCall:
		event.About = gjson.GetBytes(approval.SubjectRef, "toolId").Str
	case client.KindQuestion:
		event.About = gjson.GetBytes(approval.SubjectRef, "question").Str
	}
	tx.record(event)
}

// EventFilter picks audit events. A zero field does not filter, and letter case does not matter.
type EventFilter struct {
	// After is the Position of the last event that is not wanted.
	After        int64
	Since, Until time.Time
	Agent, Batch string
	// ApprovalID stands for its whole escalation chain.
	ApprovalID string
}

// Events reads the matching events in the order they were written.
func (tx *Tx) Events(filter EventFilter) iter.Seq[Event] {
	var where conditions
	where.add(filter.After > 0, "id > ?", filter.After)
	where.add(!filter.Since.IsZero(), "at >= ?", filter.Since.UnixMicro())
	where.add(!filter.Until.IsZero(), "at < ?", filter.Until.UnixMicro())
	where.add(filter.Agent != "", "agent = ?", strings.ToLower(filter.Agent))
	where.add(filter.Batch != "", "batch = ?", strings.ToLower(filter.Batch))
	const inChain = "chain_id = (SELECT chain_id FROM approvals WHERE id = ?)"
	where.add(filter.ApprovalID != "", inChain, strings.ToLower(filter.ApprovalID))
	return func(yield func(Event) bool) {
		var position int64
		var doc []byte
		for range tx.rows("SELECT id, doc FROM events WHERE "+where.String()+" ORDER BY id", where.args, &position, &doc) {
			event := decode[Event](tx, doc)
			event.Position = position
			if event.Kind == EventAsked {
				asked := tx.storedApproval(event.ApprovalID)
				event.SubjectKind = asked.SubjectKind
				event.SubjectRef = asked.SubjectRef
				event.ExpiresAt = asked.ExpiresAt
			}
			if tx.err != nil || !yield(event) {
				return
			}
		}
	}
}

// ApprovalIDs finds up to two ids that start with prefix: enough to tell whether it is unique.
func (tx *Tx) ApprovalIDs(prefix string) []string {
	const query = `SELECT id FROM approvals WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2`
	return column[string](tx, query, strings.ToLower(prefix))
}

package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"
	"unique"
)

// Role is a reviewer's tier, or the tier that an approval needs.
type Role string

// The tiers, lowest first.
const (
	Standard Role = "standard"
	Senior   Role = "senior"
	Admin    Role = "admin"
)

// Roles lists the tiers, lowest first.
var Roles = []Role{Standard, Senior, Admin}

// Rank orders the tiers from 1. It is 0 for no role, or one this version does not know.
func (r Role) Rank() int { return slices.Index(Roles, r) + 1 }

// Next is the tier above. There is none above admin or an unknown tier.
func (r Role) Next() (Role, bool) {
	if rank := r.Rank(); rank > 0 && rank < len(Roles) {
		return Roles[rank], true
	}
	return "", false
}

// Status is where an approval stands.
type Status string

// The first three statuses are open, the rest closed.
const (
	Pending   Status = "pending"
	Assigned  Status = "assigned"
	InReview  Status = "in_review"
	Approved  Status = "approved"
	Rejected  Status = "rejected"
	Escalated Status = "escalated"
	Expired   Status = "expired"
	Withdrawn Status = "withdrawn"
)

// The statuses to list by.
var (
	OpenStatuses   = []Status{Pending, Assigned, InReview}
	ClosedStatuses = []Status{Approved, Rejected, Escalated, Expired, Withdrawn}
)

// Closed reports whether the approval is known to wait no more. An unknown status is not closed.
func (s Status) Closed() bool { return slices.Contains(ClosedStatuses, s) }

// Verdict is one of the four decisions.
type Verdict string

// The four decisions.
const (
	Approve  Verdict = "approve"
	Reject   Verdict = "reject"
	Escalate Verdict = "escalate"
	Withdraw Verdict = "withdraw"
)

// Status is what the verdict makes of an approval, or "" for an unknown verdict.
func (v Verdict) Status() Status { return statusOfVerdict[v] }

var statusOfVerdict = map[Verdict]Status{Approve: Approved, Reject: Rejected, Escalate: Escalated, Withdraw: Withdrawn}

// Verb is the verdict as an order: "approve", "send on".
func (v Verdict) Verb() string {
	if v == Escalate {
		return "send on"
	}
	return string(v)
}

// Past is the verdict as something done: "approved", "sent on".
func (v Verdict) Past() string {
	if v == Escalate {
		return "sent on"
	}
	return cmp.Or(string(v.Status()), "decided")
}

// Subject kinds. The set is open, and Kindgi 0.4.0 renames two of them.
const (
	KindToolCall    = "tool-call:pending"
	KindSessionGate = "agent-turn:session-hitl-gate"
	KindPromotion   = "agent-promotion"
	KindPin         = "agent-pin"
	KindMemoryFact  = "memory-fact"
	KindFact        = "fact"
	// KindQuestion is signoff's own. Its subjectRef holds agentId, question and, optionally, context.
	KindQuestion = "signoff:question"
)

// Why a run withdrew its approval.
const (
	BecauseRunCancelled = "run-cancelled"
	BecauseRunEnded     = "run-ended"
)

// Approval is one request for a person's decision.
type Approval struct {
	ID          string `json:"id"`
	TenantID    string `json:"tenantId"`
	ProjectID   string `json:"projectId,omitempty"`
	SubjectKind string `json:"subjectKind"`
	// SubjectRef and Context stay raw, since a map loses digits, key order and repeated keys.
	SubjectRef   json.RawMessage `json:"subjectRef"`
	Context      json.RawMessage `json:"context,omitempty"`
	RequiredRole Role            `json:"requiredRole"`
	Status       Status          `json:"status"`
	// AssignedTo is a roster row's id, not a user's.
	AssignedTo       string     `json:"assignedTo,omitempty"`
	Title            string     `json:"title,omitempty"`
	Description      string     `json:"description,omitempty"`
	Provenance       Provenance `json:"provenanceRef,omitzero"`
	WaitTokenID      string     `json:"waitTokenId,omitempty"`
	CreatedAt        time.Time  `json:"createdAt"`
	UpdatedAt        time.Time  `json:"updatedAt"`
	DecidedAt        time.Time  `json:"decidedAt,omitzero"`
	ExpiresAt        time.Time  `json:"expiresAt,omitzero"`
	Decision         *Decision  `json:"decision,omitempty"`
	RequestedBy      string     `json:"requestedBy,omitempty"`
	SeparateApprover bool       `json:"separateApprover"`
	WithdrawnBecause string     `json:"withdrawnBecause,omitempty"`
	EscalatedFrom    string     `json:"escalatedFrom,omitempty"`
	EscalatedTo      string     `json:"escalatedTo,omitempty"`
	// Approver, on runtimes after 0.1.10, names the only person who may decide.
	Approver Approver `json:"approver,omitzero"`
	// Connection, on runtimes after 0.1.10, is the account that a call acts as. Its shape differs between them.
	Connection json.RawMessage `json:"connection,omitempty"`
	Extras     Extras          `json:"signoff,omitzero"`

	// Wire is the approval as the runtime sent it, unknown fields included.
	Wire json.RawMessage `json:"-"`
}

// wireKeeper is given the bytes that it was decoded from. An UnmarshalJSON would scan them twice more.
type wireKeeper interface{ keepWire(data []byte) }

// keepWire points the raw fields into the wire, so that a large subject is held once.
func (a *Approval) keepWire(data []byte) {
	a.Wire = data
	for _, raw := range []*json.RawMessage{&a.SubjectRef, &a.Context} {
		at := bytes.Index(data, *raw)
		if at >= 0 && *raw != nil {
			*raw = slices.Clip(data[at : at+len(*raw)])
		}
	}
	// Most approvals of a list have these in common, so one copy serves them all.
	for _, text := range []*string{&a.TenantID, &a.ProjectID, &a.SubjectKind, &a.Title, &a.Description} {
		*text = unique.Make(*text).Value()
	}
}

// RunWaits reports whether a run is suspended on the approval, as opposed to merely being its origin.
func (a *Approval) RunWaits() bool { return a.WaitTokenID != "" && a.Provenance.RunID != "" }

// Provenance names the run that an approval came from.
type Provenance struct {
	RunID string `json:"runId"`
}

// Approver is a named person.
type Approver struct {
	UserID string `json:"userId"`
}

// Decision is a recorded decision. ID and ApprovalID come only in a Completion;
// DecidedBy, DeciderName and SessionProvider only on an Approval.
type Decision struct {
	ID              string    `json:"id,omitempty"`
	ApprovalID      string    `json:"approvalId,omitempty"`
	Verdict         Verdict   `json:"decision"`
	Rationale       string    `json:"rationale,omitempty"`
	ReviewerID      string    `json:"reviewerId"`
	ReviewerRole    Role      `json:"reviewerRoleAtDecision"`
	DecidedAt       time.Time `json:"decidedAt"`
	DecidedBy       string    `json:"decidedBy,omitempty"`
	DeciderName     string    `json:"deciderName,omitempty"`
	SessionProvider string    `json:"sessionProvider,omitempty"`
	// FactText, on runtimes after 0.1.10, is the reviewer's own wording of a fact that they approved.
	FactText string `json:"factText,omitempty"`
}

// Completion is the answer to a decision that was recorded.
type Completion struct {
	Kind              string    `json:"kind"`
	Approval          Approval  `json:"approval"`
	Decision          Decision  `json:"decision"`
	WaitpointResolved bool      `json:"waitpointResolved"`
	NextApproval      *Approval `json:"nextApproval,omitempty"`
	RunStatus         RunStatus `json:"runStatus,omitempty"`
	Resume            *Resume   `json:"resume,omitempty"`
	// Standing is the standing approval that ApproveWith made.
	Standing *Standing `json:"standing,omitempty"`
}

// Resume says how the run fared when it went on inside the call. Kind is "ok" or "failed".
type Resume struct {
	Kind    string `json:"kind"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
}

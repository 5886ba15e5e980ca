package client

import (
	"context"
	"encoding/json"
	"net/url"
	"time"
)

// RunStatus is where a run stands.
type RunStatus string

// The last three statuses are final.
const (
	RunPending   RunStatus = "pending"
	RunRunning   RunStatus = "running"
	RunSuspended RunStatus = "suspended"
	RunCompleted RunStatus = "completed"
	RunFailed    RunStatus = "failed"
	RunCancelled RunStatus = "cancelled"
)

// Ended reports whether the status is final.
func (s RunStatus) Ended() bool { return s == RunCompleted || s == RunFailed || s == RunCancelled }

// Failure codes that are a review's outcome, not an error.
const (
	FailureRejected  = "hitl-rejected"
	FailureWithdrawn = "hitl-withdrawn"
	FailureTimedOut  = "hitl-cancelled"
)

// Failure codes of a run that ended because a tool failed. Kindgi has had the second since 0.7.
const (
	FailureToolInvocation = "tool-invocation-failed"
	FailureTool           = "tool-failed"
)

// Run is one turn of an agent, or one execution of a flow.
type Run struct {
	ID          string      `json:"id"`
	TenantID    string      `json:"tenantId"`
	ProjectID   string      `json:"projectId,omitempty"`
	FlowID      string      `json:"flowId"`
	FlowVersion string      `json:"flowVersion"`
	Status      RunStatus   `json:"status"`
	DryRun      bool        `json:"dryRun"`
	CreatedAt   time.Time   `json:"createdAt"`
	UpdatedAt   time.Time   `json:"updatedAt"`
	CompletedAt time.Time   `json:"completedAt,omitzero"`
	ParentRunID string      `json:"parentRunId,omitempty"`
	Agent       *RunAgent   `json:"agent,omitempty"`
	Failure     *RunFailure `json:"failure,omitempty"`
	WaitingFor  *WaitingFor `json:"waitingFor,omitempty"`
}

// RunAgent is the agent whose turn a run is.
type RunAgent struct {
	ID             string `json:"id"`
	Version        string `json:"version"`
	ConversationID string `json:"conversationId"`
}

// RunFailure is why a run failed.
type RunFailure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Reason  string `json:"reason,omitempty"`
}

// ByTool reports whether there is a failure, and a tool was its cause.
func (f *RunFailure) ByTool() bool {
	return f != nil && (f.Code == FailureTool || f.Code == FailureToolInvocation)
}

// WaitingFor is what a suspended run waits for.
type WaitingFor struct {
	Approvals []AwaitedApproval `json:"approvals"`
	Other     []OtherWait       `json:"other"`
}

// AwaitedApproval may be an escalated one, listed beside its successor.
type AwaitedApproval struct {
	ApprovalID   string    `json:"approvalId"`
	Status       Status    `json:"status"`
	RequiredRole Role      `json:"requiredRole"`
	SubjectKind  string    `json:"subjectKind"`
	Title        string    `json:"title,omitempty"`
	CreatedAt    time.Time `json:"createdAt"`
	ExpiresAt    time.Time `json:"expiresAt,omitzero"`
}

// OtherWait is a wait that is not an open approval.
type OtherWait struct {
	What       string `json:"what"`
	ChildRunID string `json:"childRunId,omitempty"`
}

// JournalEntry is one event of a run. The first is run.started, whose payload holds the input.
type JournalEntry struct {
	Sequence  int             `json:"sequence"`
	Kind      string          `json:"kind"`
	Payload   json.RawMessage `json:"payload,omitempty"`
	Timestamp string          `json:"timestamp"`
}

// Run reads one run.
func (c *Client) Run(ctx context.Context, id string) (*Run, error) {
	return get[Run](ctx, c, "/v1/runs/"+url.PathEscape(id), nil)
}

// RunInput reads what a run was started with, or nil if its journal does not say.
// For an agent's turn that is the user's message.
func (c *Client) RunInput(ctx context.Context, id string) (json.RawMessage, error) {
	page, err := get[Page[JournalEntry]](ctx, c, "/v1/runs/"+url.PathEscape(id)+"/journal", url.Values{"limit": {"1"}})
	if err != nil || len(page.Data) == 0 || page.Data[0].Kind != "run.started" {
		return nil, err
	}
	var payload struct {
		Input json.RawMessage `json:"input"`
	}
	_ = json.Unmarshal(page.Data[0].Payload, &payload) // a payload of another shape holds no input
	return payload.Input, nil
}

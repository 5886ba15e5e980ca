package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// These routes are signoff's own. Kindgi has no way to create an approval over HTTP.
const (
	requestsPath = "/signoff/v1/requests"
	callsPath    = "/signoff/v1/calls"
)

// NewRequest asks a person either a question, or to approve a call.
type NewRequest struct {
	// ID is a UUID of the asker's choosing, so that sending the request again opens nothing new.
	ID       string          `json:"id,omitempty"`
	Question string          `json:"question,omitempty"`
	Context  json.RawMessage `json:"context,omitempty"`
	Call     *HeldCall       `json:"call,omitempty"`

	Project string `json:"project,omitempty"`
	Role    Role   `json:"requiredRole,omitempty"`
	// DeadlineMs is the time that each tier has.
	DeadlineMs int64 `json:"deadlineMs,omitempty"`
	// LeaseMs is how long the request outlives the asker's last Follow.
	LeaseMs int64 `json:"leaseMs,omitempty"`
}

// HeldCall is a tool call that waits for approval, with what its server says of the tool.
type HeldCall struct {
	Tool        string          `json:"tool"`
	Arguments   json.RawMessage `json:"arguments"`
	Description string          `json:"description,omitempty"`
	Mutating    *bool           `json:"mutating,omitempty"`
	Effects     []Effect        `json:"effects,omitempty"`
}

// Request is where a request stands. Its status is pending, approved, rejected, withdrawn or expired:
// an escalation only changes ApprovalID, Role and ExpiresAt.
type Request struct {
	ID         string    `json:"id"`
	Status     Status    `json:"status"`
	ApprovalID string    `json:"approvalId"`
	Role       Role      `json:"requiredRole"`
	ExpiresAt  time.Time `json:"expiresAt"`
	// Answer is the rationale that the reviewer typed.
	Answer           string `json:"answer,omitempty"`
	DeciderName      string `json:"deciderName,omitempty"`
	WithdrawnBecause string `json:"withdrawnBecause,omitempty"`
}

// Notice tells of a new request, with a tool or a question. It holds no arguments and no context.
type Notice struct {
	ApprovalID, Agent, Project string
	Tool, Question             string
	Role                       Role
}

// CallStatus is how a proxied call ended.
type CallStatus string

// The ways a call ends.
const (
	CallSucceeded CallStatus = "ok"
	CallFailed    CallStatus = "error"
	// CallCancelled was given up while it ran, so it may have had its effect.
	CallCancelled CallStatus = "cancelled"
	CallNotRun    CallStatus = "not-run"
)

// CallReport tells the audit trail of one proxied call.
type CallReport struct {
	Tool       string     `json:"tool"`
	Status     CallStatus `json:"status"`
	DurationMs int64      `json:"durationMs,omitempty"`
	// AgeMs is how long ago the call ended. Unlike a time, it does not depend on the agent's clock.
	AgeMs int64 `json:"ageMs,omitempty"`
	// RequestID is set for a call that was held.
	RequestID string `json:"requestId,omitempty"`
}

// CallReports is a batch of reports.
type CallReports struct {
	Calls []CallReport `json:"calls"`
}

func (c *Client) request(ctx context.Context, id string, k call) (*Request, error) {
	request, err := send[Request](ctx, c, k)
	if err == nil && (request.Status == "" || id != "" && request.ID != id) {
		return nil, notTheAPI(http.StatusOK, "JSON that is not this request")
	}
	return request, err
}

// Ask opens a request. With an ID it is safe to repeat.
func (c *Client) Ask(ctx context.Context, request NewRequest) (*Request, error) {
	return c.request(ctx, request.ID, call{method: http.MethodPost, path: requestsPath, body: request})
}

// Follow renews a request's lease and reads it. It waits up to wait for the request to move on from approvalID.
func (c *Client) Follow(ctx context.Context, id, approvalID string, wait time.Duration) (*Request, error) {
	return c.request(ctx, id, call{
		method: http.MethodGet, path: requestsPath + "/" + url.PathEscape(id), timeout: wait + ReadTimeout,
		query: url.Values{"after": {approvalID}, "waitMs": {strconv.FormatInt(wait.Milliseconds(), 10)}},
	})
}

// Cancel withdraws a request that still waits, and reads how it stands then.
func (c *Client) Cancel(ctx context.Context, id string) (*Request, error) {
	return c.request(ctx, id, call{method: http.MethodPost, path: requestsPath + "/" + url.PathEscape(id) + "/cancel", body: struct{}{}})
}

// ReportCalls adds calls to the audit trail. A repeat under the same key adds nothing.
func (c *Client) ReportCalls(ctx context.Context, calls []CallReport, idempotencyKey string) error {
	_, err := send[struct{}](ctx, c, call{method: http.MethodPost, path: callsPath, body: CallReports{calls}, idempotencyKey: idempotencyKey})
	return err
}

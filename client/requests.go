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
	rulingsPath  = "/signoff/v1/rulings"
	callsPath    = "/signoff/v1/calls"
)

// Error codes of the routes for asking.
const (
	// CodeKeyTaken refuses another question under a durable request's key.
	CodeKeyTaken = "request-key-taken"
	// CodeAnswerMissed refuses to hand over an answer that the audit trail already records as never taken.
	CodeAnswerMissed = "answer-missed"
)

// NewRequest asks a person either a question, or to approve a call.
type NewRequest struct {
	// ID is a UUID of the asker's choosing, so that sending the request again opens nothing new.
	ID string `json:"id,omitempty"`
	// Key takes the place of ID, and makes the request durable: it has no lease,
	// and asking again under the key finds it, open or closed.
	Key string `json:"key,omitempty"`

	Question string   `json:"question,omitempty"`
	Choices  []string `json:"choices,omitempty"`
	// Several lets the answer be a list of choices, as JoinChoices writes it.
	Several bool `json:"several,omitempty"`
	// Place is where the agent that has a question works. A call has its own.
	Place Place `json:"place,omitzero"`

	Call         *HeldCall       `json:"call,omitempty"`
	Context      json.RawMessage `json:"context,omitempty"`
	Conversation *Transcript     `json:"conversation,omitempty"`

	// Host is the program that the agent runs in.
	Host string `json:"host,omitempty"`
	// Session tells one run of an agent from another. A standing approval covers one session.
	Session  string `json:"session,omitempty"`
	Subagent string `json:"subagent,omitempty"`
	Asker    Asker  `json:"asker,omitzero"`

	Project string `json:"project,omitempty"`
	Role    Role   `json:"requiredRole,omitempty"`
	// DeadlineMs is the time that each tier has.
	DeadlineMs int64 `json:"deadlineMs,omitempty"`
	// LeaseMs is how long the request outlives the asker's last Follow.
	LeaseMs int64 `json:"leaseMs,omitempty"`
}

// Asker is what the program that asks will do with the answer.
type Asker struct {
	// Takes promises a Take before the answer is acted on.
	Takes bool `json:"takes,omitempty"`
	// Reports promises a CallReport of how an approved call ended.
	Reports bool `json:"reports,omitempty"`
	// CarriesNote is true if the rationale of an approval reaches the model.
	CarriesNote bool `json:"carriesNote,omitempty"`
	// CarriesChange is true if the asker runs Request.Arguments in place of its own.
	CarriesChange bool `json:"carriesChange,omitempty"`
	// KeepsArguments is true if such a change can add and alter arguments, but not remove one.
	KeepsArguments bool `json:"keepsArguments,omitempty"`
	// SetsMode is true if the call is a plan, after which its agent goes on in Request.Mode.
	SetsMode bool `json:"setsMode,omitempty"`
}

// HeldCall is a tool call that waits for approval, with what its server says of the tool.
type HeldCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Server    string          `json:"server,omitempty"`
	// Context is another place for the request's.
	Context     json.RawMessage `json:"context,omitempty"`
	Description string          `json:"description,omitempty"`
	Mutating    *bool           `json:"mutating,omitempty"`
	Effects     []Effect        `json:"effects,omitempty"`
	// AlwaysAsk keeps every rule and standing approval from allowing the call. A rule can still deny it.
	AlwaysAsk bool `json:"alwaysAsk,omitempty"`
	Setting
	// Files is what the asker found in the files that the call edits.
	Files *FileReading `json:"files,omitempty"`
}

// Setting is what a coding agent's hook knows of a call besides its text.
type Setting struct {
	Place Place `json:"place,omitzero"`
	// OutsideSandbox is true if an approval lets the call leave its host's sandbox.
	OutsideSandbox bool `json:"outsideSandbox,omitempty"`
	// HostReason says why the host asks, where that is no routine prompt. No rule allows such a call.
	HostReason string `json:"hostReason,omitempty"`
}

// Request is where a request stands. Its status is pending, approved, rejected, withdrawn or expired:
// an escalation only changes ApprovalID, Role and ExpiresAt.
type Request struct {
	ID         string    `json:"id"`
	Status     Status    `json:"status"`
	ApprovalID string    `json:"approvalId"`
	Role       Role      `json:"requiredRole"`
	ExpiresAt  time.Time `json:"expiresAt"`
	// Answer is the rationale that the reviewer typed, or a rule's reason.
	Answer string `json:"answer,omitempty"`
	// Choice is set if the answer is one of the question's choices.
	Choice           string `json:"choice,omitempty"`
	DeciderName      string `json:"deciderName,omitempty"`
	WithdrawnBecause string `json:"withdrawnBecause,omitempty"`
	// Rule is set if a rule or a standing approval decided, and no person.
	Rule *Rule `json:"rule,omitempty"`
	// Arguments is set if the reviewer changed the call. Only these were approved.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Mode is set if the reviewer picked one with a plan.
	Mode     Mode     `json:"mode,omitempty"`
	Delivery Delivery `json:"delivery,omitempty"`
}

// Notice tells of a new request. Of what a model wrote it holds only the tool's name, and none for a question.
type Notice struct {
	ApprovalID, Agent, Project string
	Tool                       string
	Role                       Role
}

// CallStatus is how a call ended.
type CallStatus string

// The ways a call ends.
const (
	CallSucceeded CallStatus = "ok"
	CallFailed    CallStatus = "error"
	// CallCancelled was given up while it ran, so it may have had its effect.
	CallCancelled CallStatus = "cancelled"
	CallNotRun    CallStatus = "not-run"
)

// CallReport tells the audit trail of one call.
// With CallNotRun and a RequestID it also gives up an answer, a question's too, that was not taken.
type CallReport struct {
	Tool   string     `json:"tool"`
	Status CallStatus `json:"status"`
	// Message is the tool's error, or why the call did not run. The runtime keeps its start.
	Message    string `json:"message,omitempty"`
	DurationMs int64  `json:"durationMs,omitempty"`
	// AgeMs is how long ago the call ended. Unlike a time, it does not depend on the agent's clock.
	AgeMs int64 `json:"ageMs,omitempty"`
	// RequestID is set for a call that was held.
	RequestID string `json:"requestId,omitempty"`
}

// CallReports is a batch of reports.
type CallReports struct {
	Calls []CallReport `json:"calls"`
}

// Ruling is what the rules make of a call.
type Ruling struct {
	// Request is nil if a person has to be asked.
	Request *Request `json:"request,omitempty"`
}

func requestPath(id string) string { return requestsPath + "/" + url.PathEscape(id) }

func (c *Client) request(ctx context.Context, id string, spec call) (*Request, error) {
	request, err := send[Request](ctx, c, spec)
	if err == nil && (request.Status == "" || id != "" && request.ID != id) {
		return nil, notTheAPI(http.StatusOK, "JSON that is not this request")
	}
	return request, err
}

// Ask opens a request, which a rule may close at once. With an ID or a Key it is safe to repeat.
// Of its conversation it sends only what the runtime lacks.
func (c *Client) Ask(ctx context.Context, request NewRequest) (*Request, error) {
	ask := func(conversation *Transcript) (*Request, error) {
		body := request
		body.Conversation = conversation
		return c.request(ctx, request.ID, call{method: http.MethodPost, path: requestsPath, body: body})
	}
	if abridged := c.abridge(ctx, request.Conversation); abridged != nil {
		opened, err := ask(abridged)
		// A prune may have come between the two.
		if AsError(err).Code != CodeMessagesUnknown {
			return opened, err
		}
	}
	return ask(request.Conversation)
}

// AskRules is Ask for a call that a rule decides. For any other it opens nothing and returns nil,
// so that the asker need gather a conversation only for a person to read.
func (c *Client) AskRules(ctx context.Context, request NewRequest) (*Request, error) {
	ruling, err := post[Ruling](ctx, c, rulingsPath, request)
	if err != nil {
		return nil, err
	}
	return ruling.Request, nil
}

// Follow renews a request's lease and reads it. It waits up to wait for the request to move on from approvalID.
// A decided request is returned at once, and keeps its lease until the answer is taken.
func (c *Client) Follow(ctx context.Context, id, approvalID string, wait time.Duration) (*Request, error) {
	query := url.Values{"after": {approvalID}, "waitMs": {strconv.FormatInt(wait.Milliseconds(), 10)}}
	spec := call{method: http.MethodGet, path: requestPath(id), query: query, timeout: wait + ReadTimeout}
	return c.request(ctx, id, spec)
}

// Take tells the runtime that the asker has the answer, and acts on it now. It is safe to repeat.
// It is due when the request's Delivery is DeliveryAwaited. After an error the answer must not be acted on.
func (c *Client) Take(ctx context.Context, id string) (*Request, error) {
	return c.request(ctx, id, call{method: http.MethodPost, path: requestPath(id) + "/take", body: struct{}{}})
}

// ReportCalls adds calls to the audit trail. A repeat under the same key adds nothing.
func (c *Client) ReportCalls(ctx context.Context, calls []CallReport, idempotencyKey string) error {
	spec := call{method: http.MethodPost, path: callsPath, body: CallReports{calls}, idempotencyKey: idempotencyKey}
	_, err := send[struct{}](ctx, c, spec)
	return err
}

package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"signoff/client"
)

// The limits of a request.
const (
	MaxQuestionLength = 10_000
	// MaxOpenRequests is for each agent, so that one in a loop cannot shut the others out.
	MaxOpenRequests = 1000
	MinWait         = time.Second
	MaxWait         = 365 * 24 * time.Hour
	DefaultLease    = 30 * time.Second
)

// requestFlow marks the run that stands for a waiting agent.
const requestFlow = "signoff.request"

type requestSubject struct {
	AgentID     string          `json:"agentId"`
	Question    string          `json:"question,omitempty"`
	Context     json.RawMessage `json:"context,omitempty"`
	ToolID      string          `json:"toolId,omitempty"`
	ToolVersion string          `json:"toolVersion,omitempty"`
	Arguments   json.RawMessage `json:"arguments,omitempty"`
}

// Ask opens an agent's request. It returns no approval for a repeat of one that it has already.
func (tx *Tx) Ask(agent string, request client.NewRequest) (id string, opened *client.Approval, err error) {
	if err := checkRequest(&request); err != nil {
		return "", nil, err
	}
	sum := digest(agent + "\n" + tx.doc(request))
	if earlier, repeated := one[[]byte](tx, `SELECT digest FROM requests WHERE id = ?`, request.ID); repeated && bytes.Equal(earlier, sum) {
		return request.ID, nil, nil
	} else if tx.run(request.ID) != nil {
		return "", nil, Refuse(http.StatusConflict, "request-id-taken", nil, "Another request has this id: choose a new one")
	}
	if tx.atLimit(agent) {
		return "", nil, Refuse(http.StatusConflict, "approvals-pending-limit", nil,
			"Agent %s has its limit of %d open requests: wait for answers, or cancel some", agent, MaxOpenRequests)
	}
	project, err := tx.EnsureProject(request.Project)
	if err != nil {
		return "", nil, err
	}
	draft := client.Approval{
		ProjectID: project.ID, RequiredRole: request.Role, RequestedBy: Caller{Agent: agent}.Actor(),
		Provenance: client.Provenance{RunID: request.ID}, WaitTokenID: uuid.NewString(),
		SubjectKind: client.KindQuestion, Title: "Question from " + agent,
	}
	subject := requestSubject{AgentID: agent, Question: request.Question, Context: request.Context}
	if call := request.Call; call != nil {
		draft.SubjectKind, draft.Title = client.KindToolCall, "Call of "+call.Tool
		subject.ToolID, subject.Arguments = call.Tool, call.Arguments
		subject.ToolVersion = tx.pinTool(agent, client.Tool{ID: call.Tool, Description: call.Description, Mutating: call.Mutating, Effects: call.Effects})
	}
	draft.SubjectRef = tx.JSON(subject)

	lease := cmp.Or(time.Duration(request.LeaseMs)*time.Millisecond, DefaultLease)
	tx.exec(`INSERT INTO requests VALUES (?, ?, ?, ?, ?)`, request.ID, agent, sum, lease.Microseconds(), tx.Now.Add(lease).UnixMicro())
	tx.StartRun(client.Run{ID: request.ID, ProjectID: project.ID, FlowID: requestFlow}, nil)
	return request.ID, tx.OpenApproval(draft, time.Duration(request.DeadlineMs)*time.Millisecond), nil
}

// atLimit counts leases first, which is cheaper. But an approved call keeps its lease until its result is reported.
func (tx *Tx) atLimit(agent string) bool {
	const leased = `SELECT count(*) FROM requests WHERE agent = ? AND lease_ends IS NOT NULL`
	count, _ := one[int](tx, leased, agent)
	if count >= MaxOpenRequests {
		count, _ = one[int](tx, leased+` AND EXISTS (SELECT 1 FROM approvals INDEXED BY approvals_run WHERE run_id = requests.id AND open)`, agent)
	}
	return count >= MaxOpenRequests
}

// checkRequest also gives the request its id, in the usual form.
func checkRequest(r *client.NewRequest) error {
	id, err := uuid.Parse(cmp.Or(r.ID, uuid.NewString()))
	r.ID, r.Question = id.String(), strings.TrimSpace(r.Question)
	if string(r.Context) == "null" {
		r.Context = nil
	}
	inRange := func(ms int64) bool { return ms == 0 || ms >= MinWait.Milliseconds() && ms <= MaxWait.Milliseconds() }
	switch {
	case err != nil:
		return BadInput("id must be a UUID")
	case r.Role != "" && r.Role.Rank() == 0:
		return BadInput("requiredRole must be standard, senior or admin")
	case !inRange(r.DeadlineMs) || !inRange(r.LeaseMs):
		return BadInput("deadlineMs and leaseMs must be between a second and 365 days")
	case r.Call != nil && (r.Question != "" || r.Context != nil):
		return BadInput("A request holds a question or a call, not both")
	case r.Call != nil:
		return checkCall(r.Call)
	case r.Question == "":
		return BadInput("The question is empty: say what a person should decide")
	case utf8.RuneCountInString(r.Question) > MaxQuestionLength:
		return BadInput("The question is longer than %d characters: move the details to its context", MaxQuestionLength)
	case r.Context != nil && !isObject(r.Context):
		return BadInput("The context must be a JSON object")
	}
	return nil
}

// checkCall keeps a tool's name as it is, hidden characters and all: the reviewer must see what runs.
func checkCall(call *client.HeldCall) error {
	if call.Tool == "" || utf8.RuneCountInString(call.Tool) > MaxNameLength {
		return BadInput("A tool's name must have 1 to %d characters", MaxNameLength)
	}
	if !isObject(call.Arguments) {
		return BadInput("A call's arguments must be a JSON object")
	}
	return nil
}

func isObject(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("{")) }

// Request reads how an agent's own request stands. Another's looks like one that does not exist.
func (tx *Tx) Request(agent, id string) (*client.Request, error) {
	approval, err := found(document[client.Approval](tx, `
		SELECT doc FROM requests JOIN approvals ON run_id = requests.id
		WHERE requests.id = ? AND agent = ? ORDER BY tier DESC LIMIT 1`, id, agent), "request", id)
	if err != nil {
		return nil, err
	}
	request := &client.Request{
		ID: id, Status: approval.Status, ApprovalID: approval.ID, Role: approval.RequiredRole,
		ExpiresAt: approval.ExpiresAt, WithdrawnBecause: approval.WithdrawnBecause,
	}
	if approval.Decision != nil {
		request.Answer, request.DeciderName = approval.Decision.Rationale, approval.Decision.DeciderName
	}
	return request, nil
}

// Cancel withdraws an agent's request if it still waits. A decision that came first stands.
func (tx *Tx) Cancel(agent, id string) (*client.Request, error) {
	request, err := tx.Request(agent, id)
	if err != nil || request.Status.Closed() {
		return request, err
	}
	tx.ok(tx.EndRun(id, client.RunCancelled, nil))
	return tx.Request(agent, id)
}

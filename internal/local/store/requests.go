package store

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/rules"
)

const (
	// MaxOpenRequests is for each agent, so that one in a loop cannot shut the others out.
	MaxOpenRequests = 1000
	// DefaultLease is how long a request outlives its asker, unless that says otherwise.
	DefaultLease = 30 * time.Second
	// requestFlow marks the run that stands for a waiting agent.
	requestFlow = "signoff.request"
)

// incoming is a request that has been checked, and has its id.
type incoming struct {
	client.NewRequest
	agent   string
	project *client.Project
	// digest is equal for two requests that may share an id or a key.
	digest []byte
}

// Ask opens an agent's request. It returns no approval if nobody has to be told of it:
// it repeats one that the store has already, or a rule has decided it.
func (tx *Tx) Ask(agent string, request client.NewRequest) (id string, opened *client.Approval, err error) {
	in, repeated, err := tx.receive(agent, request)
	if err != nil || repeated {
		return in.ID, nil, err
	}
	ruling := tx.judge(in)
	if ruling.Verdict != rules.Ask {
		tx.fileRuled(in, ruling)
		return in.ID, nil, nil
	}
	if tx.atLimit(agent) {
		tx.awaitBacklog() // which may close some
		return "", nil, Refuse(http.StatusConflict, "approvals-pending-limit", nil,
			"Agent %s has its limit of %d open requests: wait for answers, or cancel some", agent, MaxOpenRequests)
	}
	opened = tx.fileHeld(in, ruling)
	tx.notice = &client.Notice{ApprovalID: opened.ID, Agent: agent, Project: in.project.Name, Role: opened.RequiredRole}
	if in.Call != nil {
		tx.notice.Tool = in.Call.Tool
	}
	return in.ID, opened, nil
}

// AskRules is Ask for a call that a rule decides. For any other new request it opens nothing, and gives nil.
func (tx *Tx) AskRules(agent string, request client.NewRequest) (*client.Request, error) {
	in, repeated, err := tx.receive(agent, request)
	if err != nil {
		return nil, err
	}
	if repeated {
		return tx.Deliver(agent, in.ID)
	}
	ruling := tx.judge(in)
	if ruling.Verdict == rules.Ask {
		return nil, nil
	}
	return requestOf(tx.fileRuled(in, ruling)), nil
}

// receive checks a request, and reports whether it has come before.
func (tx *Tx) receive(agent string, request client.NewRequest) (in incoming, repeated bool, err error) {
	if err := checkRequest(&request); err != nil {
		return in, false, err
	}
	id, err := uuid.Parse(cmp.Or(request.ID, uuid.NewString()))
	if err != nil {
		return in, false, BadInput("id must be a UUID")
	}
	if request.Key != "" {
		id = uuid.NewSHA1(uuid.NameSpaceOID, []byte(tx.Tenant.ID+"\n"+agent+"\n"+request.Key))
	}
	request.ID = id.String()
	in = incoming{NewRequest: request, agent: agent, digest: digest(agent + "\n" + tx.doc(essence(request)))}

	earlier, known := one[[]byte](tx, `SELECT digest FROM requests WHERE id = ?`, in.ID)
	switch {
	case known && bytes.Equal(earlier, in.digest):
		return in, true, nil
	case known && request.Key != "":
		return in, false, Refuse(http.StatusConflict, client.CodeKeyTaken, nil,
			"The key %q is that of another question, call, project or tier: choose a new key", request.Key)
	case tx.run(in.ID) != nil:
		return in, false, Refuse(http.StatusConflict, "request-id-taken", nil,
			"Another request has this id: choose a new one")
	}
	in.project, err = tx.EnsureProject(request.Project)
	return in, false, err
}

// essence is what a repeat of a request must share with it. A rerun under a key is another process,
// so only what is asked, and of whom, has to be the same.
func essence(r client.NewRequest) client.NewRequest {
	if r.Key == "" {
		r.Conversation = nil
		return r
	}
	kept := client.NewRequest{
		Question: r.Question, Choices: r.Choices, Several: r.Several, Context: r.Context,
		Project: client.ProjectSlug(r.Project), Role: cmp.Or(r.Role, client.Standard),
		// An asker that cannot carry a change must not collect an approval that has one.
		Asker: client.Asker{CarriesChange: r.Asker.CarriesChange, KeepsArguments: r.Asker.KeepsArguments},
	}
	if r.Call != nil {
		kept.Call = &client.HeldCall{Tool: r.Call.Tool, Arguments: r.Call.Arguments, Server: r.Call.Server}
	}
	return kept
}

// atLimit counts leases first, which is cheaper. But an approved call keeps its lease until its result is reported.
func (tx *Tx) atLimit(agent string) bool {
	const leased = `SELECT count(*) FROM requests WHERE agent = ? AND lease_ends IS NOT NULL`
	const open = ` AND EXISTS (SELECT 1 FROM approvals INDEXED BY approvals_run WHERE run_id = requests.id AND open)`
	count, _ := one[int](tx, leased, agent)
	if count >= MaxOpenRequests {
		count, _ = one[int](tx, leased+open, agent)
	}
	return count >= MaxOpenRequests
}

// latestApproval is the last of a request's escalation chain.
func (tx *Tx) latestApproval(requestID string) *client.Approval {
	return document[client.Approval](tx, `
		SELECT doc FROM approvals
		WHERE created_at = (SELECT created_at FROM approvals WHERE run_id = ? ORDER BY tier DESC LIMIT 1)`, requestID)
}

// requestApproval reads how an agent's own request stands. Another's looks like one that does not exist.
func (tx *Tx) requestApproval(agent, id string) (*client.Approval, error) {
	_, own := one[int](tx, `SELECT 1 FROM requests WHERE id = ? AND agent = ?`, id, agent)
	if !own {
		return nil, NotFound("request", id)
	}
	if tx.behind && tx.isOverdue(id) {
		tx.awaitBacklog()
	}
	return found(tx.latestApproval(id), "request", id)
}

// requestOf is an approval as its asker sees it.
func requestOf(approval *client.Approval) *client.Request {
	request := &client.Request{
		ID: approval.Provenance.RunID, Status: approval.Status, ApprovalID: approval.ID, Role: approval.RequiredRole,
		ExpiresAt: approval.ExpiresAt, WithdrawnBecause: approval.WithdrawnBecause, Delivery: approval.Extras.Delivery,
	}
	if !approval.Status.Closed() {
		request.Status = client.Pending // an asker need not know who is looking at it
	}
	if missedApproval(approval) {
		// The audit trail says that the call did not run, so an asker that comes back late must not run it.
		request.Status = client.Withdrawn
		request.WithdrawnBecause = client.BecauseRunEnded
		return request
	}
	if approval.Decision == nil {
		return request
	}
	request.Answer = approval.Decision.Rationale
	request.DeciderName = approval.Decision.DeciderName
	request.Rule = approval.Extras.DecidedBy
	request.Arguments = approval.Extras.Arguments
	request.Mode = approval.Extras.Mode
	typed, _ := client.SplitMarker(request.Answer)
	for _, choice := range gjson.GetBytes(approval.SubjectRef, "choices").Array() {
		if choice.Str == strings.TrimSpace(typed) && approval.Status == client.Approved {
			request.Choice = typed
		}
	}
	return request
}

package decide

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/inbox"
)

const (
	noteFateUnseen = "No word came of its run: open the run to see how it went."
	noteEnded      = "signoff ended before its turn."
	lookFirst      = " Look at it before you decide it again."
)

// judge turns answers and reads into outcomes. It does no I/O of its own.
type judge struct {
	verdict client.Verdict
	viewer  inbox.Viewer
	names   inbox.Names
}

// refusal is an error that the API raises before it records anything.
type refusal struct {
	status int
	// retry is true if it may pass later, and halts if the next decision would meet it too.
	retry, halts bool
	advice       string
}

// refusalOf knows only the errors documented to precede recording. Some other 4xx answers follow it.
func (j judge) refusalOf(answer *client.Error) (refusal, bool) {
	var r refusal
	switch answer.Code {
	case "tenant-suspended", "tenant-closing":
		r = refusal{http.StatusConflict, true, true, "The tenant is frozen: ask its operator."}
	case "tenant-state-unavailable", "idempotency-store-unavailable":
		r = refusal{status: http.StatusServiceUnavailable, retry: true}
	case "read-only-key":
		r = refusal{http.StatusForbidden, true, true, "Use a key that can write."}
	case "reviewer-deactivated":
		r = refusal{http.StatusConflict, true, true, "Ask a tenant admin to put you back on the roster."}
	case "reviewer-not-found":
		r = refusal{http.StatusNotFound, true, true, "Ask a tenant admin to put you on the roster."}
	case client.CodePermissionDenied, "key-project-mismatch", client.CodeSeparateApprover, "insufficient-role", "named-approver-required":
		r.status = http.StatusForbidden
	case client.CodeBadInput:
		r.status = http.StatusBadRequest
	case client.CodeApprovalNotFound:
		r = refusal{status: http.StatusNotFound, advice: "It may be above your tier, or in a project you cannot read."}
	case client.CodeApprovalTerminal, client.CodeAlreadyDecided, client.CodeInvalidTransition, "idempotency-key-body-mismatch":
		r.status = http.StatusConflict
	case client.CodeRunAlreadyTerminal:
		if !j.viewer.OldRuntime {
			r.status = http.StatusConflict
		}
	}
	switch answer.Status {
	case http.StatusUnauthorized:
		r = refusal{answer.Status, true, true, "Get a new token, then start signoff again."}
	case http.StatusRequestEntityTooLarge:
		r = refusal{status: answer.Status, advice: "Shorten the rationale."}
	}
	return r, r.status != 0 && r.status == answer.Status
}

// rateLimited takes a 429 without a code for a gateway's, which also turns a request away unread.
func rateLimited(err error) (wait time.Duration, limited bool) {
	answer := client.AsError(err)
	return answer.RetryAfter, answer.Status == http.StatusTooManyRequests && (answer.Code == client.CodeRateLimited || answer.Code == "")
}

// answer judges what a call brought, reading the approval back where that alone proves too little.
// halt, if set, is why the rest of a batch should not be sent.
func (j judge) answer(got answer, earlierUnsettled bool, readBack func() (*client.Approval, error)) (result inbox.Result, halt string) {
	if got.err == nil {
		return j.completion(got.completion), ""
	}
	if client.NeverLeft(got.err) {
		return inbox.Result{Outcome: inbox.Refused, Retry: true, Note: "It never left this machine. " + client.Explain(got.err)},
			"The batch stopped, as the runtime cannot be reached."
	}
	answer := client.AsError(got.err)
	r, refused := j.refusalOf(answer)
	if refused && r.halts {
		halt = fmt.Sprintf("The batch stopped: %v. %s", got.err, r.advice)
	}
	closed := answer.Code == client.CodeApprovalTerminal || answer.Code == client.CodeAlreadyDecided
	if refused && !earlierUnsettled {
		result = inbox.Result{Outcome: inbox.Refused, Retry: r.retry, Closed: closed}
		result.Note = strings.TrimSpace(fmt.Sprintf("Nothing was recorded: %v. %s", got.err, r.advice))
		if answer.Code == client.CodeRunAlreadyTerminal {
			status := inbox.ParseValue(string(answer.Details)).Get("status").Text
			result.Note = fmt.Sprintf("Its run had already ended (%s), so nothing was recorded.", status)
		} else if closed {
			if approval, err := readBack(); err == nil && approval.Status.Closed() {
				result.Note = j.closedFirst(approval)
			}
		}
		return result, halt
	}

	approval, err := readBack()
	if err != nil {
		if status := client.AsError(err).Status; halt == "" && status != http.StatusNotFound {
			halt = "The batch stopped, as the runtime cannot be read: " + err.Error() + "."
		}
		return inbox.Result{Outcome: inbox.NotKnown, Note: fmt.Sprintf("The call failed: %v. So did reading it back.", got.err) + lookFirst}, halt
	}
	switch result = j.read(approval); {
	case result.Outcome == inbox.Recorded && approval.RunWaits() && result.NextID == "":
		result = j.lateError(result, got.err)
	case !result.Closed:
		result.Note = fmt.Sprintf("The call failed: %v. It was still open then, but the decision could yet land.", got.err) + lookFirst
	}
	return result, halt
}

// read judges by the approval alone. One that is still open proves nothing: the request may yet arrive.
func (j judge) read(a *client.Approval) inbox.Result {
	if !a.Status.Closed() {
		return inbox.Result{Outcome: inbox.NotKnown}
	}
	result := inbox.Result{Closed: true}
	switch sameKind := a.Status == j.verdict.Status(); {
	case j.viewer.Made(a.Decision) && a.Decision.Verdict == j.verdict:
		result.Outcome, result.NextID = inbox.Recorded, a.EscalatedTo
		if a.RunWaits() && j.verdict != client.Escalate {
			result.Note = noteFateUnseen
		}
	case sameKind && j.unattributed(a):
		result.Outcome, result.Note = inbox.NotKnown, fmt.Sprintf("It was %s, but the runtime does not say by whom.", inbox.Past(j.verdict))
	default:
		result.Outcome, result.Note = inbox.Refused, j.closedFirst(a)
	}
	return result
}

// unattributed reports whether a closed approval could be the viewer's doing, though it does not say so.
func (j judge) unattributed(a *client.Approval) bool {
	if a.Decision != nil {
		return a.Decision.DecidedBy == "" && j.viewer.ReviewerID == ""
	}
	// Only a person approves or rejects. Early runtimes kept no decision on the approval at all.
	return a.Status == client.Approved || a.Status == client.Rejected || j.viewer.OldRuntime && a.WithdrawnBecause == ""
}

func (j judge) closedFirst(a *client.Approval) string {
	return "It closed first: " + inbox.HowClosed(a, j.viewer, j.names) + ". This decision was not recorded."
}

// lateError adds the run's fate to a decision that a read proved, though its call failed.
func (j judge) lateError(recorded inbox.Result, err error) inbox.Result {
	recorded.Resuming = false
	answer := client.AsError(err)
	_, refused := j.refusalOf(answer)
	if _, limited := rateLimited(err); refused || limited || answer.Code == "idempotency-key-in-flight" {
		recorded.Note = "An earlier attempt of yours recorded it."
	} else if answer.Code != "" {
		recorded.Note, recorded.RunTrouble = fmt.Sprintf("Recorded, but the run was not released: %v.", err), true
	} else {
		// A cut connection or a gateway's error says nothing of what the runtime went on to do.
		recorded.Note = noteFateUnseen
	}
	return recorded
}

// completion reports a 200: the decision is recorded, whatever became of the run.
func (j judge) completion(done *client.Completion) inbox.Result {
	result := inbox.Result{Outcome: inbox.Recorded, Closed: true}
	failed := done.Resume != nil && done.Resume.Kind == "failed"
	switch {
	case done.NextApproval != nil:
		result.NextID = done.NextApproval.ID
		result.Note = "A new approval waits for " + inbox.AReviewer(done.NextApproval.RequiredRole) + "."
	case j.verdict == client.Escalate:
		result.NextID = done.Approval.EscalatedTo
	case failed && (j.verdict == client.Approve || !strings.HasPrefix(done.Resume.Code, "hitl-")):
		result.RunTrouble = true
		result.Note = fmt.Sprintf("Recorded, but the run failed to resume: %s (%s).", clip(done.Resume.Message), clip(done.Resume.Code))
	case done.RunStatus.Ended():
		result.Note = fmt.Sprintf("Its run had just ended (%s), so nothing resumed.", done.RunStatus)
		result.RunTrouble = j.verdict == client.Approve
	case done.WaitpointResolved:
		result.Note = map[client.Verdict]string{
			client.Approve: "The run continues.", client.Reject: "The run was told no.", client.Withdraw: "The run has ended.",
		}[j.verdict]
	case done.Approval.RunWaits():
		result.Note, result.RunTrouble = "Recorded, but the run was not released.", true
	}
	return result
}

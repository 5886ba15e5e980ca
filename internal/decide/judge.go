package decide

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/journal"
	"signoff/internal/jsonvalue"
)

const (
	noteFateUnseen = "No word came of its run: open the run to see how it went."
	noteEnded      = "signoff ended before sending."
	lookFirst      = " Look at it before you decide it again."
)

// judge turns answers and reads into outcomes. It does no I/O of its own.
type judge struct {
	verdict client.Verdict
	viewer  approval.Viewer
	names   approval.Names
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
	case client.CodePermissionDenied, "key-project-mismatch", client.CodeSeparateApprover,
		"insufficient-role", "named-approver-required":
		r.status = http.StatusForbidden
	case client.CodeBadInput:
		r.status = http.StatusBadRequest
	case client.CodeApprovalNotFound:
		r = refusal{status: http.StatusNotFound, advice: "It may be above your tier, or in a project you cannot read."}
	case client.CodeApprovalTerminal, client.CodeAlreadyDecided, client.CodeInvalidTransition,
		"idempotency-key-body-mismatch":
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
	unread := answer.Code == client.CodeRateLimited || answer.Code == ""
	return answer.RetryAfter, answer.Status == http.StatusTooManyRequests && unread
}

// refusedForNow is a refusal that may pass another time.
func refusedForNow(note string) journal.Result {
	return journal.Result{Outcome: journal.Refused, Retry: true, Note: note}
}

// leftToRun reports whether a run waited on the approval, and only that run can tell what came next.
func leftToRun(a *client.Approval) bool { return a.RunWaits() && a.Extras.Delivery == "" }

type readFunc func() (*client.Approval, error)

// answer judges what a call brought, reading the approval back where that alone proves too little.
// halt, if set, is why the rest of a batch should not be sent.
func (j judge) answer(got answer, earlierUnsettled bool, readBack readFunc) (result journal.Result, halt string) {
	if got.err == nil {
		return j.completion(got.completion), ""
	}
	if client.NeverLeft(got.err) {
		result = refusedForNow("It never left this machine. " + client.Explain(got.err))
		return result, "The batch stopped, as the runtime cannot be reached."
	}
	r, refused := j.refusalOf(client.AsError(got.err))
	if refused && r.halts {
		halt = fmt.Sprintf("The batch stopped: %v. %s", got.err, r.advice)
	}
	if refused && !earlierUnsettled {
		return j.refused(got.err, r, readBack), halt
	}

	failed := fmt.Sprintf("Sending it failed: %v. ", got.err)
	wire, err := readBack()
	if err != nil {
		if halt == "" && client.AsError(err).Status != http.StatusNotFound {
			halt = "The batch stopped, as the runtime cannot be read: " + err.Error() + "."
		}
		note := failed + "signoff could not check whether it arrived." + lookFirst
		return journal.Result{Outcome: journal.NotKnown, Note: note}, halt
	}
	result = j.read(wire)
	switch {
	case result.Outcome == journal.Recorded && leftToRun(wire) && result.NextID == "":
		result = j.lateError(result, got.err)
	case !result.Closed:
		result.Note = failed + "It was still open then, but the decision could yet land." + lookFirst
	}
	return result, halt
}

// refused words an error that came before anything was recorded.
func (j judge) refused(failure error, r refusal, readBack readFunc) journal.Result {
	answer := client.AsError(failure)
	result := journal.Result{Outcome: journal.Refused, Retry: r.retry}
	result.Note = strings.TrimSpace(fmt.Sprintf("Nothing was recorded: %v. %s", failure, r.advice))
	switch answer.Code {
	case client.CodeRunAlreadyTerminal:
		status := jsonvalue.ParseBytes(answer.Details).Get("status").Text
		result.Note = fmt.Sprintf("Its run had already ended (%s), so nothing was recorded.", status)
	case client.CodeApprovalTerminal, client.CodeAlreadyDecided:
		result.Closed = true
		wire, err := readBack()
		if err == nil && wire.Status.Closed() {
			result.Note = j.closedFirst(wire)
		}
	}
	return result
}

// read judges by the approval alone. One that is still open proves nothing: the request may yet arrive.
func (j judge) read(a *client.Approval) journal.Result {
	switch {
	case !a.Status.Closed():
		return journal.Result{Outcome: journal.NotKnown}
	case j.viewer.Made(a.Decision) && a.Decision.Verdict == j.verdict:
		result := j.recorded(a)
		result.NextID = a.EscalatedTo
		if leftToRun(a) && j.verdict != client.Escalate {
			result.Note = noteFateUnseen
		}
		return result
	case a.Status == j.verdict.Status() && j.unattributed(a):
		note := fmt.Sprintf("It was %s, but the runtime does not say by whom.", j.verdict.Past())
		return journal.Result{Outcome: journal.NotKnown, Closed: true, Note: note}
	}
	return journal.Result{Outcome: journal.Refused, Closed: true, Note: j.closedFirst(a)}
}

// recorded is a recorded decision, with what the approval says of its call, or where that is to be read later.
func (j judge) recorded(a *client.Approval) journal.Result {
	result := journal.Result{Outcome: journal.Recorded, Closed: true}
	if a.Extras.Delivery != "" {
		result.Follow = journal.FollowApproval
		return withFate(result, approval.FateOf(a))
	}
	if j.verdict == client.Approve && a.RunWaits() {
		result.Follow = journal.FollowRun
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
	return "It closed first: " + approval.HowClosed(a, j.viewer, j.names) + ". This decision was not recorded."
}

// lateError adds the run's fate to a decision that a read proved, though its call failed.
func (j judge) lateError(recorded journal.Result, err error) journal.Result {
	recorded.Resuming = false
	answer := client.AsError(err)
	_, refused := j.refusalOf(answer)
	_, limited := rateLimited(err)
	switch {
	case refused || limited || answer.Code == "idempotency-key-in-flight":
		recorded.Note = "An earlier attempt of yours recorded it."
	case answer.Code != "":
		recorded.Note, recorded.RunTrouble = fmt.Sprintf("Recorded, but the run was not released: %v.", err), true
	default:
		// A cut connection or a gateway's error says nothing of what the runtime went on to do.
		recorded.Note = noteFateUnseen
	}
	return recorded
}

// completion reports a 200: the decision is recorded, whatever became of the run.
func (j judge) completion(done *client.Completion) journal.Result {
	result := j.recorded(&done.Approval)
	failed := done.Resume != nil && done.Resume.Kind == "failed"
	switch {
	case done.NextApproval != nil:
		result.NextID = done.NextApproval.ID
		result.Note = "A new approval waits for " + approval.AReviewer(done.NextApproval.RequiredRole) + "."
	case j.verdict == client.Escalate:
		result.NextID = done.Approval.EscalatedTo
	case failed && (j.verdict == client.Approve || !strings.HasPrefix(done.Resume.Code, "hitl-")):
		const format = "Recorded, but the run failed to resume: %s (%s)."
		result.Note = fmt.Sprintf(format, clip(done.Resume.Message), clip(done.Resume.Code))
		result.RunTrouble, result.Follow = true, ""
	case done.Approval.Extras.Delivery != "":
		// The approval has said whether its asker took the answer.
	case done.RunStatus.Ended():
		result.Note = fmt.Sprintf("Its run had just ended (%s), so nothing resumed.", done.RunStatus)
		result.RunTrouble, result.Follow = j.verdict == client.Approve, ""
	case done.WaitpointResolved:
		result.Note = approval.RunGoesOn(j.verdict)
	case done.Approval.RunWaits():
		result.Note, result.RunTrouble = "Recorded, but the run was not released.", true
	}
	if done.Standing != nil && done.Standing.RuleAt != "" {
		result.Note = strings.TrimSpace(result.Note + " The rule was added at " + done.Standing.RuleAt + ".")
	}
	return result
}

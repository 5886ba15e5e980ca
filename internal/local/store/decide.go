package store

import (
	"cmp"
	"net/http"

	"github.com/google/uuid"

	"signoff/client"
)

// Decide records a reviewer's decision, and applies it to the run that waits.
func (tx *Tx) Decide(caller Caller, id string, verdict client.Verdict, rationale string) (*client.Completion, error) {
	approval, err := tx.decidable(caller, id, verdict)
	if err != nil {
		return nil, err
	}
	decision := client.Decision{
		Verdict: verdict, Rationale: rationale, DecidedAt: tx.Now,
		ReviewerID: caller.Reviewer.ID, ReviewerRole: caller.Reviewer.Role,
	}
	done := &client.Completion{Kind: "terminal", Decision: decision}
	done.Decision.ID, done.Decision.ApprovalID = uuid.NewString(), id
	decision.DecidedBy, decision.DeciderName = caller.Actor(), cmp.Or(caller.Reviewer.DisplayName, caller.Person.DisplayName)
	approval.Decision = &decision

	event := Event{Kind: EventDecided, Actor: decision.DecidedBy, ActorName: decision.DeciderName, Rationale: rationale, Batch: batchOf(rationale)}
	if verdict == client.Escalate {
		tier, _ := approval.RequiredRole.Next()
		done.Kind, done.NextApproval = "escalated", tx.escalate(approval, tier, event)
	} else if tx.close(approval, verdict.Status(), event); approval.RunWaits() {
		done.WaitpointResolved, done.Resume = true, tx.release(approval)
	}
	done.Approval = *approval
	return done, nil
}

// decidable reads the approval, unless a rule forbids the decision.
func (tx *Tx) decidable(caller Caller, id string, verdict client.Verdict) (*client.Approval, error) {
	if caller.Reviewer.ID == "" {
		return nil, Denied("Only a reviewer on the roster may decide")
	}
	if verdict.Status() == "" {
		return nil, BadInput("decision must be approve, reject, escalate or withdraw")
	}
	approval, err := tx.ApprovalUpTo(caller.Reviewer.Role, id)
	if err != nil {
		return nil, err
	}
	details := Details{"approvalId": id}
	if verdict == client.Approve && approval.SeparateApprover && approval.RequestedBy == caller.Actor() {
		return nil, Refuse(http.StatusForbidden, client.CodeSeparateApprover, details, "Whoever asked for approval %s may not approve it", id)
	}
	if approval.Status.Closed() {
		details["status"] = string(approval.Status)
		return nil, Refuse(http.StatusConflict, client.CodeApprovalTerminal, details, "Approval %s no longer waits: it is %s", id, approval.Status)
	}
	if ended := tx.endedRunAround(approval); ended != nil {
		return nil, Refuse(http.StatusConflict, client.CodeRunAlreadyTerminal, Details{"runId": ended.ID, "status": string(ended.Status)},
			"Run %s has ended as %s, so nothing waits for this decision", ended.ID, ended.Status)
	}
	if _, higher := approval.RequiredRole.Next(); verdict == client.Escalate && !higher {
		return nil, Refuse(http.StatusConflict, client.CodeInvalidTransition, details, "Approval %s is at the top tier, so it cannot be escalated", id)
	}
	return approval, nil
}

// endedRunAround finds the waiting run, or one that it is a step of, if that has ended.
func (tx *Tx) endedRunAround(approval *client.Approval) *client.Run {
	if !approval.RunWaits() {
		return nil
	}
	run := tx.run(approval.Provenance.RunID)
	for run != nil && !run.Status.Ended() {
		run = tx.run(run.ParentRunID)
	}
	return run
}

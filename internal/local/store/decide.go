package store

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"signoff/client"
)

// Decide records a reviewer's decision, and applies it to the run that waits.
func (tx *Tx) Decide(caller Caller, id string, verdict client.Verdict, rationale string) (*client.Completion, error) {
	return tx.DecideWith(caller, id, verdict, client.Approving{Rationale: rationale})
}

// DecideWith also records what the reviewer was shown. An approval may change the call, or make a standing approval.
func (tx *Tx) DecideWith(
	caller Caller, id string, verdict client.Verdict, with client.Approving,
) (*client.Completion, error) {
	approval, err := tx.decidable(caller, id, verdict)
	if err != nil {
		return nil, err
	}
	var standing *client.Standing
	switch {
	case with.Mode != "" && !approval.Extras.Asker.SetsMode:
		err = BadInput("Only a plan whose host can be told of it is approved with a mode")
	case with.Mode != "" && !slices.Contains(client.Modes, with.Mode):
		err = BadInput("mode must be default, acceptEdits or auto")
	case with.Arguments != nil && with.Standing != nil:
		err = BadInput("A changed call cannot also make a standing approval")
	case with.Arguments != nil:
		err = tx.changeCall(caller, approval, tx.JSON(with.Arguments))
	case with.Standing != nil:
		standing, err = tx.makeStanding(caller, approval, *with.Standing)
	}
	if err != nil {
		return nil, err
	}
	approval.Extras.Review, approval.Extras.Mode = with.Review, with.Mode
	done := tx.decide(caller, approval, verdict, with.Rationale)
	done.Standing = standing
	return done, nil
}

func (tx *Tx) decide(by Caller, a *client.Approval, verdict client.Verdict, rationale string) *client.Completion {
	decision := client.Decision{
		Verdict: verdict, Rationale: rationale, DecidedAt: tx.Now,
		ReviewerID: by.Reviewer.ID, ReviewerRole: by.Reviewer.Role,
	}
	done := &client.Completion{Kind: "terminal", Decision: decision}
	done.Decision.ID = uuid.NewString()
	done.Decision.ApprovalID = a.ID
	decision.DecidedBy = by.Actor()
	decision.DeciderName = by.name()
	a.Decision = &decision

	_, marker := client.SplitMarker(rationale)
	event := Event{
		Kind: EventDecided, Actor: decision.DecidedBy, ActorName: decision.DeciderName,
		Rationale: rationale, Batch: marker.Batch, Arguments: a.Extras.Arguments, Review: a.Extras.Review,
		Mode: a.Extras.Mode,
	}
	switch {
	case verdict == client.Escalate:
		tier, _ := a.RequiredRole.Next()
		done.Kind = "escalated"
		done.NextApproval = tx.escalate(a, tier, event)
	case verdict != client.Withdraw && tx.isRequest(a):
		// The run goes on only when its asker takes the answer.
		a.Extras.Delivery = client.DeliveryAwaited
		tx.close(a, verdict.Status(), event)
	default:
		tx.close(a, verdict.Status(), event)
		if a.RunWaits() {
			done.WaitpointResolved = true
			done.Resume = tx.release(a)
		}
	}
	done.Approval = *a
	return done
}

// name is how a person signs a decision.
func (c Caller) name() string { return cmp.Or(c.Reviewer.DisplayName, c.Person.DisplayName) }

// decidable reads the approval, unless the decision is forbidden.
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
		return nil, Refuse(http.StatusForbidden, client.CodeSeparateApprover, details,
			"Whoever asked for approval %s may not approve it", id)
	}
	if approval.Status.Closed() {
		details["status"] = string(approval.Status)
		return nil, Refuse(http.StatusConflict, client.CodeApprovalTerminal, details,
			"Approval %s no longer waits: it is %s", id, approval.Status)
	}
	// It is open past its deadline only while that is deferred for an earlier decision.
	if !tx.Now.Before(approval.ExpiresAt) {
		return nil, Refuse(http.StatusConflict, client.CodeApprovalTerminal, details,
			"The deadline of approval %s has passed", id)
	}
	if ended := tx.endedRunOf(approval); ended != nil {
		details = Details{"runId": ended.ID, "status": string(ended.Status)}
		return nil, Refuse(http.StatusConflict, client.CodeRunAlreadyTerminal, details,
			"Run %s has ended as %s, so nothing waits for this decision", ended.ID, ended.Status)
	}
	_, higher := approval.RequiredRole.Next()
	if verdict == client.Escalate && !higher {
		return nil, Refuse(http.StatusConflict, client.CodeInvalidTransition, details,
			"Approval %s is at the top tier, so it cannot be escalated", id)
	}
	return approval, nil
}

// endedRunOf finds the waiting run, or one that it is a step of, if that has ended.
func (tx *Tx) endedRunOf(approval *client.Approval) *client.Run {
	if !approval.RunWaits() {
		return nil
	}
	run := tx.run(approval.Provenance.RunID)
	for run != nil && !run.Status.Ended() {
		run = tx.run(run.ParentRunID)
	}
	return run
}

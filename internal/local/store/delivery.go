package store

import (
	"net/http"

	"signoff/client"
)

// isRequest tells an agent's request from an approval that a Kindgi agent would have opened.
func (tx *Tx) isRequest(approval *client.Approval) bool {
	_, found := one[int](tx, `SELECT 1 FROM requests WHERE id = ?`, approval.Provenance.RunID)
	return found
}

// Take records that the asker has the answer and acts on it. Repeating it changes nothing.
func (tx *Tx) Take(agent, id string) (*client.Request, error) {
	approval, err := tx.requestApproval(agent, id)
	if err != nil {
		return nil, err
	}
	switch {
	case missedApproval(approval):
		return nil, Refuse(http.StatusConflict, client.CodeAnswerMissed, nil,
			"The approval was not taken in time, and is recorded as not run: ask again")
	case !approval.Status.Closed():
		return nil, Refuse(http.StatusConflict, client.CodeInvalidTransition, nil,
			"The request still waits, so there is no answer to take")
	case approval.Extras.Delivery == client.DeliveryAwaited:
		tx.deliver(approval, client.DeliveryTaken)
	case approval.Extras.Delivery == client.DeliverySent:
		approval.Extras.Delivery = client.DeliveryTaken
		tx.save(approval)
	}
	return requestOf(approval), nil
}

// Deliver reads a request for its asker. An asker that has not promised to take its answer
// may act on what it reads, so from here on nobody can say that the call did not run.
func (tx *Tx) Deliver(agent, id string) (*client.Request, error) {
	approval, err := tx.requestApproval(agent, id)
	if err != nil {
		return nil, err
	}
	if awaitsReading(approval) {
		tx.deliver(approval, client.DeliverySent)
	}
	return requestOf(approval), nil
}

// Request is Deliver for a transaction that cannot write. If ready is false, it must not reach the asker.
func (tx *Tx) Request(agent, id string) (request *client.Request, ready bool, err error) {
	approval, err := tx.requestApproval(agent, id)
	if err != nil {
		return nil, false, err
	}
	return requestOf(approval), !awaitsReading(approval), nil
}

func awaitsReading(approval *client.Approval) bool {
	return approval.Extras.Delivery == client.DeliveryAwaited && !approval.Extras.Asker.Takes
}

func missedApproval(approval *client.Approval) bool {
	return approval.Status == client.Approved && approval.Extras.Delivery == client.DeliveryMissed
}

// deliver lets the run of a decided request go on.
func (tx *Tx) deliver(approval *client.Approval, how client.Delivery) {
	approval.Extras.Delivery = how
	tx.save(approval)
	tx.release(approval)
}

// expectsReport is also true of an asker that has said nothing about itself.
func expectsReport(approval *client.Approval) bool {
	asker := approval.Extras.Asker
	approvedCall := approval.SubjectKind == client.KindToolCall && approval.Status == client.Approved
	return approvedCall && (asker.Reports || !asker.Takes)
}

// missAnswer records that a request's run ended with its answer not taken.
func (tx *Tx) missAnswer(runID string) {
	approval := tx.latestApproval(runID)
	if approval == nil || approval.Extras.Delivery != client.DeliveryAwaited {
		return
	}
	approval.Extras.Delivery = client.DeliveryMissed
	if approval.Status == client.Approved {
		const why = "The agent never took the answer"
		approval.Extras.Result = &client.CallResult{Status: client.CallNotRun, Message: why, At: tx.Now}
		tx.recordAbout(approval, Event{Kind: EventToolCall, Outcome: string(client.CallNotRun), Message: why})
	}
	tx.save(approval)
}

// untracedAnswer finds a decided request whose asker may have read the answer without leaving a trace. That is a
// process of the first release, which goes on reading the file after an upgrade. Only its leases have no keeper.
func (tx *Tx) untracedAnswer(runID string) *client.Approval {
	_, noKeeper := one[int](tx, `SELECT 1 FROM requests WHERE id = ? AND keeper IS NULL`, runID)
	if !noKeeper {
		return nil
	}
	approval := tx.latestApproval(runID)
	if approval == nil || !awaitsReading(approval) {
		return nil
	}
	return approval
}

// recordNotKnown ends the wait for an asker that may or may not have acted on its answer.
func (tx *Tx) recordNotKnown(approval *client.Approval) {
	tx.endLease(approval.Provenance.RunID)
	tx.deliver(approval, client.DeliverySent)
	if approval.Status == client.Approved {
		const why = "The asker is of an earlier release, which does not say whether it took the answer"
		tx.recordAbout(approval, Event{Kind: EventToolCall, Outcome: "not-known", Message: why})
	}
}

package store

import (
	"slices"

	"signoff/client"
	"signoff/internal/safetext"
)

// Leave withdraws an agent's request if it still waits. A decision that came first stands, unless the asker says why
// it leaves: an answer that it has not taken is then given up too.
func (tx *Tx) Leave(agent, id string, why client.Leaving) (*client.Request, error) {
	silent := why == client.Leaving{}
	if !silent && !slices.Contains(client.LeavingReasons, why.Because) {
		return nil, BadInput("because must be one of %v", client.LeavingReasons)
	}
	approval, err := tx.requestApproval(agent, id)
	if err != nil {
		return nil, err
	}
	if silent {
		if !approval.Status.Closed() {
			tx.check(tx.EndRun(id, client.RunCancelled, nil))
		}
		return tx.Deliver(agent, id)
	}
	why.Message = safetext.Clip(why.Message, maxResultLength)
	switch {
	case !approval.Status.Closed():
		approval.WithdrawnBecause = why.Because
		tx.close(approval, client.Withdrawn, Event{Kind: EventWithdrawn, Because: why.Because, Rationale: why.Message})
	case approval.Extras.Delivery == client.DeliveryAwaited:
		tx.giveUpAnswer(approval, why)
	default:
		return requestOf(approval), nil
	}
	status := client.RunCancelled
	if client.AnsweredAtHost(why.Because) || why.Because == client.BecauseLeftToHost {
		status = client.RunCompleted // the agent goes on, and only has no more to ask here
	}
	return requestOf(approval), tx.EndRun(id, status, nil)
}

func (tx *Tx) giveUpAnswer(approval *client.Approval, why client.Leaving) {
	approval.Extras.Delivery = client.DeliveryMissed
	approval.Extras.MissedBecause = why.Because
	event := Event{Kind: EventToolCall, Outcome: string(client.CallNotRun), Because: why.Because, Message: why.Message}
	switch why.Because {
	case client.BecauseAllowedAtHost, client.BecauseAnsweredAtHost, client.BecauseLeftToHost:
		// The host may run the call all the same.
		event.Outcome = "not-known"
	default:
		if approval.Status == client.Approved {
			approval.Extras.Result = &client.CallResult{Status: client.CallNotRun, Message: why.Message, At: tx.Now}
		}
	}
	tx.save(approval)
	tx.recordAbout(approval, event)
}

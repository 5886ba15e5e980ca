package store

import (
	"cmp"
	"net/http"

	"signoff/client"
)

// TakeApproval assigns an open approval to the caller, so that the others see who is dealing with it.
func (tx *Tx) TakeApproval(caller Caller, id string) (*client.Approval, error) {
	approval, err := tx.takeable(caller, id)
	if err != nil || approval.Extras.Taken != nil {
		return approval, err
	}
	approval.Extras.Taken = &client.Taken{By: caller.Actor(), Name: caller.name(), At: tx.Now, From: approval.AssignedTo}
	approval.AssignedTo = caller.Reviewer.ID
	approval.Status = client.InReview
	tx.reassign(approval, Event{Outcome: "taken", Actor: caller.Actor(), ActorName: caller.name()})
	return approval, nil
}

// GiveBack leaves an approval that the caller has taken as it was before.
func (tx *Tx) GiveBack(caller Caller, id string) (*client.Approval, error) {
	approval, err := tx.takeable(caller, id)
	if err != nil || approval.Extras.Taken == nil {
		return approval, err
	}
	tx.giveBack(approval, Event{Actor: caller.Actor(), ActorName: caller.name()})
	return approval, nil
}

// giveBackBeyond gives back what a reviewer has taken and, after a change to the roster, can no longer decide.
func (tx *Tx) giveBackBeyond(reviewer *client.Reviewer, change Event) {
	rank := reviewer.Role.Rank()
	if !reviewer.Active() {
		rank = 0
	}
	const query = `SELECT doc FROM approvals WHERE open AND assigned_to = ? AND tier > ?`
	for _, approval := range documents[client.Approval](tx, query, reviewer.ID, rank) {
		if approval.Extras.Taken != nil {
			tx.giveBack(&approval, Event{Actor: change.Actor, ActorName: change.ActorName})
		}
	}
}

func (tx *Tx) giveBack(approval *client.Approval, event Event) {
	approval.AssignedTo = approval.Extras.Taken.From
	approval.Extras.Taken = nil
	approval.Status = client.Pending
	if approval.AssignedTo != "" {
		approval.Status = client.Assigned
	}
	event.Outcome = "given-back"
	tx.reassign(approval, event)
}

// takeable reads an approval that the caller could decide, and that nobody else has taken.
func (tx *Tx) takeable(caller Caller, id string) (*client.Approval, error) {
	approval, err := tx.decidable(caller, id, client.Reject)
	if err != nil {
		return nil, err
	}
	taken := approval.Extras.Taken
	if taken != nil && taken.By != caller.Actor() {
		return nil, Refuse(http.StatusConflict, client.CodeTakenByAnother, Details{"approvalId": id, "takenBy": taken.By},
			"%s has taken approval %s", cmp.Or(taken.Name, "Another reviewer"), id)
	}
	return approval, nil
}

func (tx *Tx) reassign(approval *client.Approval, event Event) {
	approval.UpdatedAt = tx.Now
	tx.exec(`UPDATE approvals SET status = ?, assigned_to = ?, doc = ? WHERE created_at = ?`,
		approval.Status, optional(approval.AssignedTo), tx.doc(approval), approval.CreatedAt.UnixMicro())
	tx.noteChange(approval)
	event.Kind = EventAssignment
	tx.recordAbout(approval, event)
}

package approval

import (
	"fmt"

	"signoff/client"
	"signoff/internal/journal"
)

// Reason is why a decision may not be sent.
type Reason uint8

// The reasons, in the order in which they are checked.
const (
	// None means that it may be sent.
	None Reason = iota
	NoLongerWaiting
	SendingElsewhere
	SendingHere

	// The next five hold for every approval.
	ViewerUnknown
	AdminOffRoster
	OffRoster
	NotAPerson
	ReadOnlyKey

	TierTooLow
	NamesAnother
	OwnRequest
	// NamesViewer and TopTier keep an approval from being sent on.
	NamesViewer
	TopTier

	// Changed is an approval that no longer asks what the person was shown.
	Changed
	// MayHaveBeenSent is an earlier attempt whose outcome is not known.
	MayHaveBeenSent
	AnswerAlone
	// NotShown is an approval whose arguments have not been read.
	NotShown
)

// Proposal is a verdict that someone wants to give on one approval.
type Proposal struct {
	Viewer  Viewer
	Verdict client.Verdict
	// Entry is the latest reading of the approval.
	Entry *Entry
	// Names is used to say who closed it.
	Names Names
	// Departure is set for one that is known to wait no more, even if Entry does not show it closed.
	// HowGone has the words for it.
	Departure Departure
	HowGone   string
	// Attempt is the viewer's earlier decision on it, if any.
	Attempt journal.Attempt
	// Shown is the reading that the person is looking at. It is nil where nobody is shown one.
	Shown   *Entry
	InBatch bool
	// Again says that the approval was read afresh, and that the person knows of the earlier attempt.
	Again bool
}

// Obstacle is what stands in a proposal's way. The zero Obstacle is none.
type Obstacle struct {
	Reason Reason

	howGone     string
	needed, own client.Role
}

// Check answers "may this be sent?" for the Inbox, the commands and the engine.
func (p Proposal) Check() Obstacle {
	obstacle := Obstacle{Reason: p.reason(), needed: p.Entry.RequiredRole, own: p.Viewer.Role, howGone: p.HowGone}
	if p.Departure == StillWaiting && p.Entry.Status.Closed() {
		obstacle.howGone = HowClosed(p.Entry.Approval, p.Viewer, p.Names)
	}
	return obstacle
}

func (p Proposal) reason() Reason {
	lacking := p.Viewer.lacks(p.Entry.Approval, p.Verdict)
	switch {
	case p.Departure != StillWaiting || p.Entry.Status.Closed():
		return NoLongerWaiting
	case p.Attempt.Busy() && p.Attempt.Batch.Elsewhere:
		return SendingElsewhere
	case p.Attempt.Busy():
		return SendingHere
	case lacking != None:
		return lacking
	case p.Shown != nil && !p.Shown.SameSubject(p.Entry):
		return Changed
	case p.Attempt.Unsettled() && (p.InBatch || !p.Again):
		return MayHaveBeenSent
	case p.InBatch && p.Entry.Kind.Answered:
		return AnswerAlone
	case p.Verdict == client.Approve && p.Shown != nil && !p.Shown.HasBody():
		return NotShown
	}
	return None
}

// readOnly is why the viewer can decide nothing at all.
func (v Viewer) readOnly() Reason {
	switch {
	case !v.Known:
		return ViewerUnknown
	case v.Role == "" && v.TenantAdmin:
		return AdminOffRoster
	case v.Role == "":
		return OffRoster
	case v.UserID == "":
		return NotAPerson
	case v.ReadOnly:
		return ReadOnlyKey
	}
	return None
}

// lacks is why the runtime would refuse the viewer this verdict on an open approval.
func (v Viewer) lacks(a *client.Approval, verdict client.Verdict) Reason {
	named := a.Approver.UserID
	_, hasNext := a.RequiredRole.Next()
	switch {
	case v.readOnly() != None:
		return v.readOnly()
	case v.Below(a.RequiredRole):
		return TierTooLow
	case named != "" && !v.Is(named):
		return NamesAnother
	case verdict == client.Approve && a.SeparateApprover && v.Asked(a):
		return OwnRequest
	case verdict == client.Escalate && named != "":
		return NamesViewer
	case verdict == client.Escalate && !hasNext:
		return TopTier
	}
	return None
}

// Blocks reports whether there is an obstacle.
func (o Obstacle) Blocks() bool { return o.Reason != None }

// Refusal is the outcome of a decision that this obstacle kept from being sent.
func (o Obstacle) Refusal() journal.Result {
	return journal.Result{Outcome: journal.Refused, Note: o.String(), Closed: o.Reason == NoLongerWaiting}
}

var obstacleSentences = [...]string{
	SendingElsewhere: "Another signoff of yours is deciding it right now.",
	SendingHere:      "Your decision on it is already on its way.",
	ViewerUnknown:    "The runtime has not said who you are yet, so no decision is offered.",
	AdminOffRoster: "Read-only: you are a tenant admin but not on the reviewer roster. " +
		"Add yourself under Reviewers to decide.",
	OffRoster:       "You are not on the reviewer roster, so you cannot decide. Ask a tenant admin to add you.",
	NotAPerson:      "Read-only: this token belongs to no person. Use your own token to decide.",
	ReadOnlyKey:     "Read-only: this key cannot write. Use a key that can to decide.",
	NamesAnother:    "Only the person it names may decide it.",
	OwnRequest:      "You asked for it, so another reviewer has to approve it.",
	NamesViewer:     "It names you as its approver, so it cannot be sent on.",
	TopTier:         "No tier is above this one, so it cannot be sent on.",
	Changed:         "It has changed since this step opened. Leave, and look at it again.",
	MayHaveBeenSent: "An earlier attempt may have landed. Look at it, then decide it alone.",
	AnswerAlone:     "A question is answered on its own, not in a batch.",
	NotShown:        "It is too large to keep in memory, and cannot be approved until it has been read and shown.",
}

// String gives the obstacle in whole sentences, or "" for none.
func (o Obstacle) String() string {
	switch o.Reason {
	case NoLongerWaiting:
		return "No longer waiting: " + o.howGone + "."
	case TierTooLow:
		const format = "Read-only: it needs %s, and you are %s. A tenant admin can raise your role."
		return fmt.Sprintf(format, AReviewer(o.needed), o.own)
	default:
		return obstacleSentences[o.Reason]
	}
}

// LeftOut completes "Leaves out 2 …" for the approvals that a batch cannot take, or is "" for None.
func (r Reason) LeftOut() string {
	switch r {
	case None:
		return ""
	case NoLongerWaiting:
		return "no longer waiting"
	case SendingElsewhere, SendingHere:
		return "already being decided"
	case OwnRequest:
		return "you asked for, which another reviewer has to approve"
	case Changed:
		return "that changed while the step was open"
	case MayHaveBeenSent:
		return "with an outcome that is not known: decide each alone"
	case AnswerAlone:
		return "asking a question: answer each alone"
	case NotShown:
		return "too large to show together: approve each alone"
	default:
		return "that you may not decide"
	}
}

// Batchable reports whether a verdict can be given on several approvals at once.
func Batchable(verdict client.Verdict) bool {
	return verdict == client.Approve || verdict == client.Reject
}

package approval

import (
	"time"

	"signoff/client"
)

// HandOver is how an approval came to its tier. It never changes once made.
type HandOver struct {
	// Earlier is the approvals that it was sent on from, the latest first, without what they ask.
	Earlier []*client.Approval
	// Whole is false if the chain goes on to one that the viewer cannot read.
	Whole bool
}

// HandedOver reports whether the approval waits, and was sent on from an earlier one.
func (e *Entry) HandedOver() bool { return e.EscalatedFrom != "" && !e.Status.Closed() }

// FirstAsked is when the agent began to wait, as far as a hand-over tells. That may be nil.
func (e *Entry) FirstAsked(handOver *HandOver) time.Time {
	if handOver == nil || len(handOver.Earlier) == 0 {
		return e.CreatedAt
	}
	return handOver.Earlier[len(handOver.Earlier)-1].CreatedAt
}

// HowSentOn says who sent an earlier approval on, or that its time ran out.
func HowSentOn(earlier *client.Approval, viewer Viewer, names Names) string {
	if earlier.Decision == nil {
		return "sent on, as its time with " + string(earlier.RequiredRole) + " reviewers ran out"
	}
	return HowClosed(earlier, viewer, names)
}

// The runtime answers "not found" for an approval above the viewer's tier. These say why a link led to one.
const (
	SentOutOfReach = "It was sent on to a tier above yours, where you cannot read it. " +
		"A reviewer of that tier decides it."
	SentFromOutOfReach = "It was sent on from an approval that you cannot read."
)

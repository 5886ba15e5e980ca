package approval

import (
	"cmp"
	"time"

	"signoff/client"
	"signoff/internal/wording"
)

// DeadlineWarning is how close a deadline is when it starts to stand out.
const DeadlineWarning = 15 * time.Minute

// Urgent reports whether the deadline is close or past.
func Urgent(a *client.Approval, now time.Time) bool {
	return !a.ExpiresAt.IsZero() && a.ExpiresAt.Sub(now) <= DeadlineWarning
}

// Deadline says what happens if nobody decides, and when.
func Deadline(a *client.Approval, now time.Time) string {
	if a.ExpiresAt.IsZero() {
		return "no deadline"
	}
	when := "any moment now"
	if left := a.ExpiresAt.Sub(now); left > 0 {
		when = "in " + wording.Span(left)
	}
	if !ExpiresForGood(a) {
		next, _ := a.RequiredRole.Next()
		return "goes to " + AReviewer(next) + " " + when
	}
	if a.RunWaits() {
		return "expires " + when + ", and its run fails"
	}
	return "expires " + when
}

// DecidedBy names the person or the rule behind an approval's Decision, to follow "by".
func DecidedBy(a *client.Approval, viewer Viewer, names Names) string {
	switch {
	case a.Extras.DecidedBy != nil:
		return a.Extras.DecidedBy.Name
	case viewer.Made(a.Decision):
		return "you"
	}
	return names.Decider(a.Decision)
}

// howLeft words the reasons that an asker gives for leaving a request.
var howLeft = map[string]string{
	client.BecauseAllowedAtHost:  "allowed in the agent's own window",
	client.BecauseRefusedAtHost:  "refused in the agent's own window",
	client.BecauseAnsweredAtHost: "answered in the agent's own window",
	client.BecauseLeftToHost:     "left to the agent's own window",
	client.BecauseMovedOn:        "withdrawn, as the agent went on without it",
}

// HowLeft says why its asker left an approval undecided. It is "" unless the asker gave a reason.
func HowLeft(a *client.Approval) string { return howLeft[a.WithdrawnBecause] }

// HowClosed says who decided a closed approval, or why it closed without a decision.
func HowClosed(a *client.Approval, viewer Viewer, names Names) string {
	switch {
	case a.Decision != nil:
		return a.Decision.Verdict.Past() + " by " + DecidedBy(a, viewer, names)
	case HowLeft(a) != "":
		return HowLeft(a)
	case a.WithdrawnBecause == client.BecauseRunCancelled:
		return "withdrawn, as its run was cancelled"
	case a.WithdrawnBecause == client.BecauseRunEnded:
		return "withdrawn, as its run ended"
	case a.Status == client.Expired:
		return "expired with no decision"
	case a.Status == client.Escalated:
		return "sent on to the next tier at its deadline"
	}
	return string(a.Status)
}

// ExpiresForGood reports whether nobody gets the approval after its deadline.
func ExpiresForGood(a *client.Approval) bool {
	_, hasNext := a.RequiredRole.Next()
	return !hasNext || a.Approver.UserID != ""
}

// ClosedAt is when a closed approval closed.
func (e *Entry) ClosedAt() time.Time { return cmp.Or(e.DecidedAt, e.UpdatedAt) }

// LatestAt is the time that a period goes by: when it closed, or when it was asked if it still waits.
func (e *Entry) LatestAt() time.Time {
	if e.Status.Closed() {
		return e.ClosedAt()
	}
	return e.CreatedAt
}

// Departure is how an approval stopped waiting.
type Departure uint8

// The departures. The zero value is an approval that still waits.
const (
	StillWaiting Departure = iota
	// ReadAsClosed has an entry that tells how it closed.
	ReadAsClosed
	DecidedByViewer
	// MaybeDecidedByViewer left while the outcome of the viewer's decision was not known.
	MaybeDecidedByViewer
	// LeftUnread is missing from a complete poll, and nothing more has been read about it.
	LeftUnread
	OutOfReach
)

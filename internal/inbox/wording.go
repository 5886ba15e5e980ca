package inbox

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"signoff/client"
)

// Verb is the verdict as an order: "approve", "send on".
func Verb(verdict client.Verdict) string {
	if verdict == client.Escalate {
		return "send on"
	}
	return string(verdict)
}

// VerbFor is Verb, but for a question the answer itself, so that nobody types a refusal into an approval.
func VerbFor(e *Entry, verdict client.Verdict) string {
	switch {
	case e.Kind.Answered && verdict == client.Approve:
		return "yes, go ahead"
	case e.Kind.Answered && verdict == client.Reject:
		return "no, stop"
	}
	return Verb(verdict)
}

// Past is the verdict as something done: "approved", "sent on".
func Past(verdict client.Verdict) string {
	if verdict == client.Escalate {
		return "sent on"
	}
	return cmp.Or(string(verdict.Status()), "decided")
}

// Capital starts one of signoff's own phrases with a capital.
func Capital(phrase string) string {
	if phrase == "" || phrase[0] < 'a' || phrase[0] > 'z' {
		return phrase
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// Count is "1 approval" or "3 approvals".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// AReviewer is "a senior reviewer" or "an admin reviewer".
func AReviewer(role client.Role) string {
	if role == client.Admin {
		return "an admin reviewer"
	}
	return "a " + string(role) + " reviewer"
}

// Span is a length of time in its largest unit. It has no seconds, so an idle screen stays still.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "<1 m"
	case d < time.Hour:
		return fmt.Sprintf("%d m", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d d", d/(24*time.Hour))
}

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
		when = "in " + Span(left)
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
		return Past(a.Decision.Verdict) + " by " + DecidedBy(a, viewer, names)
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

// Ask is the question that a step puts.
func Ask(e *Entry, verdict client.Verdict) string {
	next, _ := e.RequiredRole.Next()
	switch {
	case VerbFor(e, verdict) != Verb(verdict):
		return "Answer " + e.Phrase() + " with: " + VerbFor(e, verdict) + "?"
	case verdict == client.Escalate && next != "":
		return "Send " + e.Phrase() + " on to " + AReviewer(next) + "?"
	}
	return Capital(Verb(verdict)) + " " + e.Phrase() + "?"
}

// AskBatch is the question that a batch's step puts.
func AskBatch(size int, verdict client.Verdict) string {
	switch size {
	case 0:
		return Capital(Verb(verdict)) + " none?"
	case 1:
		return Capital(Verb(verdict)) + " this one?"
	}
	return fmt.Sprintf("%s these %d?", Capital(Verb(verdict)), size)
}

// BatchEffect says what a verdict does to a batch.
func BatchEffect(verdict client.Verdict) string {
	if verdict == client.Reject {
		return "None of them happens. The agents read your rationale, marked as a batch's."
	}
	return "They go ahead one by one, each with your rationale, marked as a batch's."
}

// MayHaveLanded warns a person who decides an approval again.
func MayHaveLanded(earlier Attempt) string {
	const stillOpen = " may have landed, or may yet. A read just now showed it open."
	if earlier.Batch.Damaged {
		return "A file of the journal cannot be read, so an earlier attempt on it" + stillOpen
	}
	return "Your earlier attempt to " + Verb(earlier.Batch.Verdict) + " it" + stillOpen
}

// Effect says what a verdict does to this approval.
func Effect(e *Entry, verdict client.Verdict) string {
	ifRunWaits := func(text string) string {
		if e.RunWaits() {
			return text
		}
		return ""
	}
	switch verdict {
	case client.Approve:
		return cmp.Or(e.Kind.approve, "What it asks for goes ahead.") + deliveryEffect(e)
	case client.Reject:
		general := "What it asks for does not happen." + ifRunWaits(" Your rationale reaches the waiting run.")
		return cmp.Or(e.Kind.reject, general)
	case client.Escalate:
		next, _ := e.RequiredRole.Next()
		return "It closes here, and a new approval opens for " + AReviewer(next) + "." + ifRunWaits(" The run keeps waiting.")
	default:
		if e.IsCall() && e.Extras.Asker.Takes {
			return "It closes undecided. The agent is told so, or asks in its own terminal if it has a prompt for that."
		}
		return cmp.Or(e.Kind.withdraw, "It closes undecided"+ifRunWaits(", and the run that waits on it fails")+".")
	}
}

// deliveryEffect says how an approval reaches an agent that asked signoff's own runtime, where that is of note.
func deliveryEffect(e *Entry) string {
	var effect string
	switch {
	case e.Kind.Answered || e.Extras.Asker == client.Asker{}:
	case e.Extras.Asker.CarriesNote:
		effect = " The agent reads what you type."
	default:
		effect = " The agent does not see what you type."
	}
	if e.Extras.Durable {
		effect += " It may come for the answer later."
	}
	return effect
}

// The runtime answers "not found" for an approval above the viewer's tier. These say why a link led to one.
const (
	SentOutOfReach = "It was sent on to a tier above yours, where you cannot read it. " +
		"A reviewer of that tier decides it."
	SentFromOutOfReach = "It was sent on from an approval that you cannot read."
)

// RunState says where a run stands, or how it ended, in a person's words.
func RunState(run *client.Run) string {
	switch run.Status {
	case client.RunPending:
		return "has not started"
	case client.RunRunning:
		return "is running"
	case client.RunSuspended:
		return "is waiting"
	case client.RunCompleted:
		return "finished"
	case client.RunCancelled:
		return "was cancelled"
	case client.RunFailed:
	default:
		return "is " + string(run.Status)
	}
	if run.Failure == nil {
		return "failed"
	}
	switch run.Failure.Code {
	case client.FailureRejected:
		return "ended at its approval, which a reviewer rejected"
	case client.FailureWithdrawn:
		return "ended at its approval, which was withdrawn"
	case client.FailureTimedOut:
		if run.Failure.Reason == "timeout" {
			return "ended at its approval, which nobody decided in time"
		}
		return "ended at its approval, which was closed"
	}
	return fmt.Sprintf("failed: %s (%s)", run.Failure.Message, run.Failure.Code)
}

// Placeholder stands in a step's empty field.
func Placeholder(e *Entry) string {
	if e.Kind.Answered {
		return "Your answer (optional)"
	}
	return "Rationale (optional), for the audit trail"
}

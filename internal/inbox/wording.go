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
	case e.Kind == Question && verdict == client.Approve:
		return "yes, go ahead"
	case e.Kind == Question && verdict == client.Reject:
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
	if next, ok := a.RequiredRole.Next(); ok && a.Approver.UserID == "" {
		return "goes to " + AReviewer(next) + " " + when
	}
	if a.RunWaits() {
		return "expires " + when + ", and its run fails"
	}
	return "expires " + when
}

// HowClosed says who decided a closed approval, or why it closed without a decision.
func HowClosed(a *client.Approval, viewer Viewer, names Names) string {
	switch {
	case viewer.Made(a.Decision):
		return Past(a.Decision.Verdict) + " by you"
	case a.Decision != nil:
		return Past(a.Decision.Verdict) + " by " + names.Decider(a.Decision)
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
	return Capital(Verb(verdict)) + " " + Count(size, "approval") + "?"
}

// BatchEffect says what a verdict does to a batch.
func BatchEffect(verdict client.Verdict) string {
	if verdict == client.Reject {
		return "None of them happens. The rationale gets the batch's size and id added, and the agents read all of it."
	}
	return "They go ahead one by one. The rationale gets the batch's size and id added."
}

// MayHaveLanded warns a person who decides an approval again.
func MayHaveLanded(earlier Attempt) string {
	return "Your earlier attempt to " + Verb(earlier.Batch.Verdict) + " it may have landed, or may yet. A read just now showed it open."
}

// Effect says what a verdict does to this approval.
func Effect(e *Entry, verdict client.Verdict) string {
	if verdict == client.Escalate {
		next, _ := e.RequiredRole.Next()
		effect := "It closes here, and a new approval opens for " + AReviewer(next) + "."
		if e.RunWaits() {
			effect += " The run keeps waiting."
		}
		return effect
	}
	approve, reject, withdraw := "What it asks for goes ahead.", "What it asks for does not happen.", "It closes undecided."
	if e.RunWaits() {
		withdraw = "It closes undecided, and the run that waits on it fails."
	}
	switch e.Kind {
	case ToolCall:
		approve = "The tool runs with these arguments."
		reject = "The tool does not run. The agent reads your rationale, and may pass it on to its user."
	case SessionGate:
		approve = "The agent takes its next turn."
		reject = "The turn does not run: it fails as rejected. Your rationale reaches the agent's run."
	case Promotion:
		approve = "The version goes live where it was requested, unless a newer change has overtaken it."
		reject = "The version does not go live. What runs now stays."
	case Fact:
		approve, reject = "The fact is kept, and agents can read it.", "The fact is not kept."
	case Question:
		approve = "The agent is told to go ahead, and reads what you type."
		reject = "The agent is told to stop, and reads what you type."
		withdraw = "It closes unanswered, and the agent is told to stop."
	case Other:
		if e.RunWaits() {
			reject += " Your rationale reaches the waiting run."
		}
	}
	return map[client.Verdict]string{client.Approve: approve, client.Reject: reject, client.Withdraw: withdraw}[verdict]
}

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

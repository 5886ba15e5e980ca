package approval

import (
	"cmp"
	"fmt"
	"strings"

	"signoff/client"
	"signoff/internal/journal"
	"signoff/internal/wording"
)

// VerbFor is Verb, but for a question the answer itself, so that nobody types a refusal into an approval.
func VerbFor(e *Entry, verdict client.Verdict) string {
	switch {
	case e.Kind.Answered && verdict == client.Approve:
		return "yes, go ahead"
	case e.Kind.Answered && verdict == client.Reject:
		return "no, stop"
	}
	return verdict.Verb()
}

// Ask is the question that a step puts.
func Ask(e *Entry, verdict client.Verdict) string {
	next, _ := e.RequiredRole.Next()
	switch {
	case VerbFor(e, verdict) != verdict.Verb():
		return "Answer " + e.Phrase() + " with: " + VerbFor(e, verdict) + "?"
	case verdict == client.Escalate && next != "":
		return "Send " + e.Phrase() + " on to " + AReviewer(next) + "?"
	}
	return wording.Capital(verdict.Verb()) + " " + e.Phrase() + "?"
}

// AskBatch is the question that a batch's step puts.
func AskBatch(size int, verdict client.Verdict) string {
	switch size {
	case 0:
		return wording.Capital(verdict.Verb()) + " none?"
	case 1:
		return wording.Capital(verdict.Verb()) + " this one?"
	}
	return fmt.Sprintf("%s these %d?", wording.Capital(verdict.Verb()), size)
}

// BatchEffect says what a verdict does to a batch, where the verb does not.
func BatchEffect(verdict client.Verdict) string {
	if verdict == client.Reject {
		return "None of them happens. Each agent reads your rationale."
	}
	return ""
}

// MayHaveLanded warns a person who decides an approval again.
func MayHaveLanded(earlier journal.Attempt) string {
	const stillOpen = " may have landed, or may yet. A read just now showed it open."
	if earlier.Batch.Damaged {
		return "A file of the journal cannot be read, so an earlier attempt on it" + stillOpen
	}
	return "Your earlier attempt to " + earlier.Batch.Verdict.Verb() + " it" + stillOpen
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

// EffectInStep is Effect beneath the call itself, where it goes without saying that an approved one runs.
func EffectInStep(e *Entry, verdict client.Verdict) string {
	if e.IsCall() && verdict == client.Approve {
		return strings.TrimSpace(deliveryEffect(e))
	}
	return Effect(e, verdict)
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

// Placeholder stands in a step's empty field.
func Placeholder(e *Entry, verdict client.Verdict) string {
	switch {
	case verdict == client.Escalate:
		return "Why, for the next reviewer (optional)"
	case e.Kind.Answered && verdict != client.Withdraw:
		return "Your answer (optional)"
	case verdict == client.Reject:
		return "Why not, or what to do instead (optional)"
	}
	return "Rationale (optional)"
}

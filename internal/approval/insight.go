package approval

import (
	"cmp"
	"slices"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/safetext"
)

// Checks is what comparing a call with something found, and what it could not check, in whole sentences.
type Checks struct {
	Findings  []inspect.Finding
	Unchecked []string
	// Asked is the short form of what a conversation's user wanted. It comes with the checks, which are made
	// for all that waits, so that it is there before the cursor is and does not push the call down. It may be nil.
	Asked *inspect.Asked
}

// NoConversation is what is not checked of a call that came without one.
const NoConversation = "There is no conversation to check against."

func (c Checks) equal(other Checks) bool {
	sameAsked := c.Asked == other.Asked || c.Asked != nil && other.Asked != nil && *c.Asked == *other.Asked
	return sameAsked && slices.Equal(c.Findings, other.Findings) && slices.Equal(c.Unchecked, other.Unchecked)
}

// Insight is what is known of a call from outside its own text.
type Insight struct {
	// History is from the calls that wait or were decided.
	History      Checks
	Conversation Checks
	// Earlier is the decisions on what it acts on. Precedent is nil if no call like it is known to have been decided.
	Earlier   []inspect.Earlier
	Precedent *inspect.Precedent
}

func (i Insight) equal(other Insight) bool {
	return i.History.equal(other.History) && i.Conversation.equal(other.Conversation) &&
		slices.EqualFunc(i.Earlier, other.Earlier, sameEarlier) && samePrecedent(i.Precedent, other.Precedent)
}

func sameRecord(a, b inspect.Record) bool { return a.ApprovalID == b.ApprovalID && a.By == b.By }

func sameEarlier(a, b inspect.Earlier) bool {
	return a.Object == b.Object && slices.EqualFunc(a.Records, b.Records, sameRecord)
}

func samePrecedent(a, b *inspect.Precedent) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Approved == b.Approved && a.Rejected == b.Rejected && slices.EqualFunc(a.Recent, b.Recent, sameRecord)
}

// With gives the entry with a newer insight. That is the same pointer if nothing differs, or if it is no call.
func (e *Entry) With(insight Insight) *Entry {
	if e.Call == nil || e.insight.equal(insight) {
		return e
	}
	next := *e
	next.insight, next.Precedent = insight, insight.Precedent
	next.gatherFindings()
	return &next
}

// WithInsightOf is With for another entry's insight. Where both are of one reading it gives that entry, and no copy.
func (e *Entry) WithInsightOf(other *Entry) *Entry {
	if e.Approval == other.Approval && !e.insight.equal(other.insight) {
		return other
	}
	return e.With(other.insight)
}

// notReviewed is said of a closed call that has no review.
const notReviewed = "The findings that its reviewer saw are not on record, and it was not compared with earlier calls."

// gatherFindings sets Findings and Unchecked. A decided call has those of its review.
func (e *Entry) gatherFindings() {
	if review := e.Extras.Review; review != nil && e.Status.Closed() {
		e.Findings, e.Unchecked = review.Findings, review.Unchecked
		// The review is its client's word, which cannot clear what the call's own text shows.
		if e.Call != nil {
			isShown := func(own inspect.Finding) bool { return slices.Contains(inspect.WordsOf(review.Findings), own.Word) }
			e.Findings = inspect.Merge(e.Findings, slices.DeleteFunc(slices.Clone(e.Call.Findings), isShown))
		}
		return
	}
	if e.Call == nil {
		return
	}
	history, conversation := e.insight.History, e.insight.Conversation
	e.Findings = inspect.Merge(e.Call.Findings, history.Findings, conversation.Findings)
	e.Unchecked = slices.Concat(e.Call.Unchecked, history.Unchecked, conversation.Unchecked)
	if e.LacksReview() {
		e.Unchecked = append(e.Unchecked, notReviewed)
	}
}

// LacksReview reports whether a person decided the call, and it is not known what they were shown.
func (e *Entry) LacksReview() bool {
	return e.Call != nil && e.Decision != nil && e.Extras.DecidedBy == nil && e.Extras.Review == nil
}

// NewReview is what a reviewer was shown, to be recorded with their decision.
func NewReview(findings []inspect.Finding, unchecked []string) *client.Review {
	// A sentence may quote a runtime's error, which must not make the decision too large to send.
	const longestSentence = 500
	review := &client.Review{Findings: findings}
	for _, sentence := range unchecked {
		review.Unchecked = append(review.Unchecked, safetext.Clip(sentence, longestSentence))
	}
	return review
}

// WithContext adds what was found in the conversation that a context holds. The context may be nil.
func (e *Entry) WithContext(c *Context) *Entry {
	if c == nil || c.Checks == nil {
		return e
	}
	insight := e.insight
	insight.Conversation = *c.Checks
	if len(c.Checks.Unchecked) > 0 {
		// A reading that failed takes back nothing that an earlier one found.
		earlier := e.insight.Conversation
		insight.Conversation.Findings = inspect.Merge(c.Checks.Findings, earlier.Findings)
		insight.Conversation.Asked = cmp.Or(c.Checks.Asked, earlier.Asked)
	}
	return e.With(insight)
}

// WithFindings adds what a comparison with other calls found, unless the entry has a finding of the same word.
func (e *Entry) WithFindings(findings []inspect.Finding) *Entry {
	if len(findings) == 0 {
		return e
	}
	insight := e.insight
	isKnown := func(f inspect.Finding) bool { return slices.Contains(inspect.WordsOf(e.Findings), f.Word) }
	insight.History.Findings = inspect.Merge(insight.History.Findings, slices.DeleteFunc(slices.Clone(findings), isKnown))
	return e.With(insight)
}

// Flagged reports whether the entry has anything that is marked with ▲.
func (e *Entry) Flagged() bool { return e.Hidden || e.RepeatedKey || len(e.Findings) > 0 }

// Insight is what With was last given.
func (e *Entry) Insight() Insight { return e.insight }

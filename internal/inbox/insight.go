package inbox

import (
	"slices"

	"signoff/internal/inspect"
)

// Checks is what comparing a call with something found, and what it could not check, in whole sentences.
type Checks struct {
	Findings  []inspect.Finding
	Unchecked []string
}

func (c Checks) equal(other Checks) bool {
	return slices.Equal(c.Findings, other.Findings) && slices.Equal(c.Unchecked, other.Unchecked)
}

// Insight is what is known of a call from outside its own text.
type Insight struct {
	// History is from the calls that wait or were decided.
	History      Checks
	Conversation Checks
	// Precedent is nil if no call of the tool is known to have been decided.
	Precedent *inspect.Precedent
}

func (i Insight) equal(other Insight) bool {
	return i.History.equal(other.History) && i.Conversation.equal(other.Conversation) &&
		samePrecedent(i.Precedent, other.Precedent)
}

func samePrecedent(a, b *inspect.Precedent) bool {
	if a == nil || b == nil {
		return a == b
	}
	sameRecord := func(a, b inspect.Record) bool { return a.ApprovalID == b.ApprovalID && a.By == b.By }
	return a.Approved == b.Approved && a.Rejected == b.Rejected && slices.EqualFunc(a.Recent, b.Recent, sameRecord)
}

// With gives the entry with a newer insight. That is the same pointer if nothing differs, or if it is no call.
func (e *Entry) With(insight Insight) *Entry {
	if e.Call == nil || e.insight.equal(insight) {
		return e
	}
	next := *e
	next.insight, next.Precedent = insight, insight.Precedent
	next.Findings = inspect.Merge(e.Call.Findings, insight.History.Findings, insight.Conversation.Findings)
	next.Unchecked = slices.Concat(e.Call.Unchecked, insight.History.Unchecked, insight.Conversation.Unchecked)
	return &next
}

// WithContext adds what was found in the conversation that a context holds. The context may be nil.
func (e *Entry) WithContext(c *Context) *Entry {
	if c == nil || c.Checks == nil {
		return e
	}
	insight := e.insight
	insight.Conversation = *c.Checks
	return e.With(insight)
}

// Flagged reports whether the entry has anything that is marked with ▲.
func (e *Entry) Flagged() bool { return e.Hidden || e.RepeatedKey || len(e.Findings) > 0 }

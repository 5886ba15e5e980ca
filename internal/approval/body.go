package approval

import (
	"slices"

	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
)

// A list keeps only so many bodies in memory: see package feed. This file is what an entry is without its own.

// HasBody reports whether the entry has the approval's whole body. One without it has no Wire,
// SubjectRef or Context, and only the start of each text.
func (e *Entry) HasBody() bool { return e.Matched == nil }

// WithoutBody gives a small copy that shares no memory with the body.
func (e *Entry) WithoutBody() *Entry {
	if !e.HasBody() {
		return e
	}
	approval, small := *e.Approval, *e
	small.Approval = &approval
	approval.Wire, approval.SubjectRef, approval.Context = nil, nil, nil
	if approval.Extras.Arguments != nil {
		// Only the fact that there are some is kept.
		approval.Extras.Arguments = []byte("null")
	}
	if files := approval.Extras.Files; files != nil {
		approval.Extras.Files = files.WithoutExcerpts()
	}
	small.Reason, small.Choices, small.Edits = jsonvalue.Value{}, nil, nil
	texts := []*string{
		&approval.Title, &approval.Description, &small.Agent, &small.Tool, &small.ToolVersion,
		&small.ConversationID, &small.CallID, &small.Heading, &small.Text, &small.Details.Text, &small.Origin,
	}
	for _, text := range texts {
		*text = startOf(*text)
	}
	small.derived = new(derived)
	small.derived.previewOnce.Do(func() { small.derived.preview = e.Preview() })
	if e.Call != nil && len(e.Call.Fields) > previewMembers {
		call := *e.Call
		call.Fields, call.MoreFields = slices.Clone(call.Fields[:previewMembers]), true
		small.Call = &call
	}

	small.Matched = map[string]bool{}
	return &small
}

// WithBodyFrom gives the entry with its body, if it has that or a context has read it since. The context may be nil.
func (e *Entry) WithBodyFrom(c *Context) *Entry {
	if !e.HasBody() && c != nil && c.Whole != nil && c.Whole.SameSubject(e) {
		return c.Whole
	}
	return e
}

// ShowsSame reports whether two readings of an approval ask for the same thing, and have as much of it.
func (e *Entry) ShowsSame(other *Entry) bool {
	return e.SameSubject(other) && e.HasBody() == other.HasBody()
}

// Fields gives the values that the entry asks with, and reports whether it has more.
func (e *Entry) Fields() (fields []inspect.Field, more bool) {
	switch {
	case e.Call != nil:
		return slices.Clip(e.Call.Fields), e.Call.MoreFields
	case e.HasBody():
		return inspect.Flatten(e.Details)
	}
	return nil, true
}

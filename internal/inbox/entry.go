// Package inbox holds what waits, the cursor, the chosen and the filters, and says who may do what.
// It is pure: no I/O and no clock.
package inbox

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

const (
	// previewFields is the most arguments that a row can show.
	previewFields = 12
	// keptCharacters is how much of each text an entry keeps once its body is dropped.
	keptCharacters = 240
)

// Entry is an approval with its subject read out. It never changes once made.
// Its strings are remote text.
type Entry struct {
	*client.Approval
	Kind *Kind

	Agent, Tool, ToolVersion string
	ConversationID, CallID   string
	// Heading leads the row. Kindgi's own titles are boilerplate for most kinds.
	Heading string
	// Text is a question or a fact, to be shown literally.
	Text string
	// Details is a call's arguments, a question's context, or else the whole subject.
	Details jsonvalue.Value
	// Preview is the first members of Details, and MoreFields is true if they are not all.
	Preview    []jsonvalue.Value
	MoreFields bool
	// Hidden and RepeatedKey flag content that reads differently to a person and to a program.
	Hidden, RepeatedKey bool
	// Size is the bytes that the runtime sent for it.
	Size int

	wireHash, subjectHash uint64
	// searchText is made by the first search, since most entries never meet one.
	searchText func() string
	// answers is nil while the body is held. Without the body, it is how some search terms matched.
	answers map[string]bool
}

// hashSeed is random, so nobody can craft two approvals with one hash.
var hashSeed = maphash.MakeSeed()

// NewEntry does all the work that grows with an approval's size, so call it off the UI's goroutine.
func NewEntry(approval *client.Approval) *Entry {
	subject := jsonvalue.ParseBytes(approval.SubjectRef)
	e := &Entry{
		Approval:    approval,
		Size:        len(approval.Wire),
		wireHash:    maphash.Bytes(hashSeed, approval.Wire),
		subjectHash: maphash.Comparable(hashSeed, [2]string{subject.Text, approval.Description}),
	}
	e.present(subject)
	e.Details.Key = ""
	if e.Details.Type == jsonvalue.Object {
		preview, all := e.Details.List(previewFields)
		e.Preview, e.MoreFields = preview, !all
	}
	e.Hidden = safetext.HasHidden(e.Title) || safetext.HasHidden(e.Description)
	e.flagDeceit(subject)
	e.flagDeceit(jsonvalue.ParseBytes(approval.Context))
	e.searchText = sync.OnceValue(e.words)
	return e
}

// flagDeceit looks for hidden characters and repeated keys.
func (e *Entry) flagDeceit(value jsonvalue.Value) {
	e.Hidden = e.Hidden || safetext.HasHidden(value.Key)
	if !value.Container() {
		e.Hidden = e.Hidden || safetext.HasHidden(value.Text)
		return
	}
	// Without a quote there is no key and no string, however many numbers there are.
	if !strings.Contains(value.Text, `"`) {
		return
	}
	e.RepeatedKey = e.RepeatedKey || value.Repeats() != nil
	for item := range value.Items() {
		e.flagDeceit(item)
	}
}

// Held reports whether the entry has the approval's whole body. One that is not held has no Wire,
// SubjectRef or Context, and only the start of each text.
func (e *Entry) Held() bool { return e.answers == nil }

// WithoutBody gives a small copy that shares no memory with the body. It still answers this one search.
func (e *Entry) WithoutBody(search string) *Entry {
	approval, small := *e.Approval, *e
	small.Approval = &approval
	approval.Wire, approval.SubjectRef, approval.Context = nil, nil, nil
	texts := []*string{
		&approval.Title, &approval.Description, &small.Agent, &small.Tool, &small.ToolVersion,
		&small.ConversationID, &small.CallID, &small.Heading, &small.Text, &small.Details.Text,
	}
	small.Preview = slices.Clone(e.Preview)
	for i := range small.Preview {
		texts = append(texts, &small.Preview[i].Key, &small.Preview[i].Text)
	}
	for _, text := range texts {
		*text = strings.Clone(safetext.Clip(*text, keptCharacters))
	}

	small.searchText = nil
	small.answers = map[string]bool{}
	for _, term := range parseSearch(search) {
		if term.needsBody() {
			small.answers[term.text] = term.inBody(e)
		}
	}
	return &small
}

// MadeFrom reports whether the runtime sent the same bytes for this approval as for the entry.
func (e *Entry) MadeFrom(approval *client.Approval) bool {
	return e.wireHash == maphash.Bytes(hashSeed, approval.Wire)
}

// SameSubject reports whether two readings of an approval ask for the same thing.
func (e *Entry) SameSubject(other *Entry) bool { return e.subjectHash == other.subjectHash }

// Alike reports whether two entries are the same sort of request by the same agent.
func (e *Entry) Alike(other *Entry) bool {
	return e.SubjectKind == other.SubjectKind && e.Tool == other.Tool && e.Agent == other.Agent
}

// Flagged reports whether the entry has anything that is marked with ▲.
func (e *Entry) Flagged() bool { return e.Hidden || e.RepeatedKey }

// ShortID is as much of an id as people type.
func ShortID(id string) string {
	short, _, _ := strings.Cut(id, "-")
	return short
}

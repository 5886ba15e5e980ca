// Package approval is one approval: what it asks, who looks at it, who may decide it, and what became of it.
// It is pure: no I/O and no clock.
package approval

import (
	"hash/maphash"
	"strings"
	"sync"

	"signoff/client"
	"signoff/internal/inspect"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
)

// Entry is an approval with its subject read out. It never changes once made.
// Its strings are remote text.
type Entry struct {
	*client.Approval
	Kind *Kind

	Agent, Tool, ToolVersion string
	ConversationID, CallID   string
	// Origin says which program, and which of its sessions, asked. Only signoff's own runtime knows.
	Origin string
	// Session is the id of that session.
	Session string
	// Setting is where a coding agent's call runs, and why its host asks. It is never nil.
	Setting *client.Setting
	// Heading leads the row. Kindgi's own titles are boilerplate for most kinds.
	Heading string
	// Text is a question or a fact, to be shown literally.
	Text string
	// Details is a call's arguments, a question's context, or else the whole subject.
	Details jsonvalue.Value
	// Reason is the context that an agent gave with a call, and Choices the answers that a question offers.
	Reason  jsonvalue.Value
	Choices []string
	// Several is true if the answer may be more than one of the choices.
	Several bool
	// Hidden and RepeatedKey flag content that reads differently to a person and to a program.
	Hidden, RepeatedKey bool
	// Size is the bytes that the runtime sent for it.
	Size int
	// Matched is nil while it has its body. Without that, it is how some search terms matched the body.
	Matched map[string]bool

	// Call is nil for a subject that is no call.
	Call *inspect.Call
	// Changed is the call as it was approved, if its reviewer changed it.
	Changed *inspect.Call
	// Edits is what the call as asked does to files, if its asker looked at them.
	Edits []inspect.FileEdit
	// Findings is the call's own and those of its Insight, or those that its reviewer was shown.
	// Unchecked says what could not be checked.
	Findings  []inspect.Finding
	Unchecked []string
	Precedent *inspect.Precedent

	insight               Insight
	wireHash, subjectHash uint64
	// derived is shared by the entries that With makes of one reading.
	derived *derived
}

// derived is what is worked out when it is first asked for, since most entries are never drawn or searched.
// A sync.OnceValue would keep the entry that it was made for in memory, beside the newer ones.
type derived struct {
	searchOnce, previewOnce sync.Once
	searchText              string
	preview                 Preview
}

// hashSeed is random, so nobody can craft two approvals with one hash.
var hashSeed = maphash.MakeSeed()

// NewEntry does all the work that grows with an approval's size, so call it off the UI's goroutine.
func NewEntry(approval *client.Approval) *Entry {
	subject := jsonvalue.ParseBytes(approval.SubjectRef)
	e := &Entry{
		Approval:    approval,
		Setting:     noSetting,
		Size:        len(approval.Wire),
		wireHash:    maphash.Bytes(hashSeed, approval.Wire),
		subjectHash: maphash.Comparable(hashSeed, [2]string{subject.Text, approval.Description}),
		derived:     new(derived),
	}
	e.present(subject)
	e.Details.Key = ""
	e.Hidden = safetext.HasHidden(e.Title) || safetext.HasHidden(e.Description)
	e.flagDeceit(subject)
	e.flagDeceit(jsonvalue.ParseBytes(approval.Context))
	if e.IsCall() {
		if !e.RepeatedKey {
			e.Edits = inspect.SitedEdits(e.Details, e.Extras.Files)
		}
		e.Call = e.readCall(e.Details, e.Edits)
		if e.Extras.Arguments != nil {
			changed := jsonvalue.ParseBytes(e.Extras.Arguments)
			e.Changed = e.readCall(changed, inspect.ChangedEdits(changed, e.Edits))
		}
	}
	e.gatherFindings()
	return e
}

// readCall copies small arguments out of a large approval, since a Call outlives the body.
func (e *Entry) readCall(arguments jsonvalue.Value, edits []inspect.FileEdit) *inspect.Call {
	const small, largestShared = 4 << 10, 16 << 10
	if e.Size > small && len(arguments.Text) <= largestShared {
		arguments.Text = strings.Clone(arguments.Text)
	}
	// The heading names the server too: the same tool on another server is another tool.
	return inspect.NewCallAt(e.Setting.Place, strings.Clone(e.Heading), arguments, edits...)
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

// MadeFrom reports whether the runtime sent the same bytes for this approval as for the entry.
func (e *Entry) MadeFrom(approval *client.Approval) bool {
	return e.wireHash == maphash.Bytes(hashSeed, approval.Wire)
}

// SameSubject reports whether two readings of an approval ask for the same thing.
func (e *Entry) SameSubject(other *Entry) bool { return e.subjectHash == other.subjectHash }

// Alike reports whether two entries are the same sort of request by the same agent.
func (e *Entry) Alike(other *Entry) bool {
	return e.SubjectKind == other.SubjectKind && e.Agent == other.Agent && (!e.IsCall() || e.Heading == other.Heading)
}

// ShortID is as much of an id as people type.
func ShortID(id string) string {
	short, _, _ := strings.Cut(id, "-")
	return short
}

// SearchText is all that a plain word is looked for in, in lower case. It needs the body.
func (e *Entry) SearchText() string {
	e.derived.searchOnce.Do(func() { e.derived.searchText = e.words() })
	return e.derived.searchText
}

func (e *Entry) words() string {
	var words strings.Builder
	lines := []string{e.Heading, e.Agent, e.Text}
	if e.Kind.ShowsTitle {
		lines = append(lines, e.Title)
	}
	if e.Decision != nil {
		lines = append(lines, e.Decision.DeciderName, e.Decision.Rationale, e.Decision.FactText)
	}
	words.WriteString(strings.Join(lines, "\n"))
	for value := range e.Details.Walk() {
		words.WriteByte('\n')
		words.WriteString(value.Key)
		if !value.Container() {
			words.WriteByte('=')
			words.WriteString(value.Text)
		}
	}
	return strings.ToLower(words.String())
}

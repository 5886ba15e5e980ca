// Package inbox holds what waits, the cursor, the chosen and the filters, and says who may do what.
// It is pure: no I/O and no clock.
package inbox

import (
	"cmp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/safetext"
)

// Kind is the sort of thing that waits.
type Kind uint8

// The kinds with a view of their own. Everything else is Other, and is shown literally.
const (
	Other Kind = iota
	ToolCall
	SessionGate
	Promotion
	Fact
	Question
)

// Entry is an approval with its subject read out. It never changes once made.
// Its strings are remote text.
type Entry struct {
	*client.Approval
	Kind                                     Kind
	Agent, Tool, ToolVersion, ConversationID string
	// Heading leads the row. Kindgi's own titles are boilerplate.
	Heading string
	// Text is a question or a fact, to be shown literally.
	Text string
	// Details is a call's arguments, a question's context, or else the whole subject.
	Details Value
	// Hidden and RepeatedKey flag content that reads differently to a person and to a program.
	Hidden, RepeatedKey bool

	searchText string
}

// NewEntry does all the work that grows with an approval's size, so call it off the UI's goroutine.
func NewEntry(approval *client.Approval) *Entry {
	e := &Entry{Approval: approval}
	subject := ParseValue(string(approval.SubjectRef))
	text := func(key string) string { return subject.Get(key).Text }
	e.Agent, e.ConversationID = text("agentId"), text("conversationId")
	e.Heading, e.Details = cmp.Or(approval.Title, approval.SubjectKind), subject

	switch kind := approval.SubjectKind; {
	case kind == client.KindToolCall && text("toolId") != "":
		e.Kind, e.Tool, e.ToolVersion = ToolCall, text("toolId"), text("toolVersion")
		e.Heading, e.Details = e.Tool, subject.Get("arguments")
	case kind == client.KindSessionGate && e.Agent != "":
		e.Kind, e.Heading = SessionGate, "Next turn of "+e.Agent
		if turns := text("turnCount"); turns != "" {
			e.Heading += " (after " + turns + ")"
		}
	case kind == client.KindPromotion || kind == client.KindPin:
		if e.Kind = Promotion; e.Agent != "" {
			e.Heading = "Promote " + e.Agent
		}
	case kind == client.KindMemoryFact || kind == client.KindFact:
		e.Kind, e.Heading, e.Text = Fact, "Remember", approval.Description
	case kind == client.KindQuestion && text("question") != "":
		e.Kind, e.Heading, e.Text, e.Details = Question, "Question", text("question"), subject.Get("context")
	}
	e.Details.Key = ""
	e.index(subject)
	return e
}

func (e *Entry) index(subject Value) {
	flag := func(text string) { e.Hidden = e.Hidden || safetext.HasHidden(text) }
	for _, tree := range []Value{subject, ParseValue(string(e.Context))} {
		tree.walk(func(v Value) {
			if flag(v.Key); !v.Container() {
				flag(v.Text)
			}
			e.RepeatedKey = e.RepeatedKey || v.Repeats() != nil
		})
	}
	flag(e.Title)
	flag(e.Description)

	words := []string{e.Heading, e.Agent, e.Text}
	e.Details.walk(func(v Value) {
		if !v.Container() {
			words = append(words, v.Key+"="+v.Text)
		} else if v.Key != "" {
			words = append(words, v.Key)
		}
	})
	if e.Decision != nil {
		words = append(words, e.Decision.DeciderName, e.Decision.Rationale)
	}
	e.searchText = strings.ToLower(strings.Join(words, "\n"))
}

// Phrase names the subject inside a sentence. It holds no arguments, so it may go in the journal.
func (e *Entry) Phrase() string {
	by := func(joint string) string {
		if e.Agent == "" {
			return ""
		}
		return joint + e.Agent
	}
	switch e.Kind {
	case ToolCall:
		return e.Tool + by(" by ")
	case SessionGate:
		return "the next turn of " + e.Agent
	case Promotion:
		return "the promotion" + by(" of ")
	case Fact:
		return "the memory fact" + by(" from ")
	case Question:
		return "the question" + by(" from ")
	case Other:
	}
	return e.Heading
}

// Held reports whether the entry has the approval's whole body.
func (e *Entry) Held() bool { return e.SubjectRef != nil }

// Alike reports whether two entries are the same sort of request by the same agent.
func (e *Entry) Alike(other *Entry) bool {
	return e.SubjectKind == other.SubjectKind && e.Tool == other.Tool && e.Agent == other.Agent
}

// SameSubject reports whether two readings of an approval ask for the same thing.
func (e *Entry) SameSubject(other *Entry) bool {
	return e == other || slices.Equal(e.SubjectRef, other.SubjectRef) && e.Description == other.Description
}

// ShortID is as much of an id as people type.
func ShortID(id string) string {
	short, _, _ := strings.Cut(id, "-")
	return short
}

package approval

import (
	"cmp"
	"slices"
	"strings"

	"signoff/client"
	"signoff/internal/jsonvalue"
)

// Kind is the presenter for one sort of subject: how it is read, what it is called and what a verdict does to it.
// To present a new sort, add a Kind here and list it in kinds.
type Kind struct {
	// HoldsMessage is true if what waits is a message, which only the run's input has.
	HoldsMessage bool
	// HasRecord is true if the agent's promotions say more about it.
	HasRecord bool
	// ShowsTitle and ShowsDescription are false where the runtime fills these with boilerplate.
	ShowsTitle, ShowsDescription bool
	// Answered is true if the verdict is an answer. Such a subject is never decided in a batch.
	Answered bool

	// wireNames is the values of subjectKind that it presents.
	wireNames []string
	// read fills in the entry. It gives false, and changes nothing, for a subject that lacks what it needs.
	read   func(e *Entry, subject subjectRef) bool
	phrase func(e *Entry) string
	lead   func(e *Entry) Lead
	// approve, reject and withdraw say what each verdict does, where the general words will not do.
	approve, reject, withdraw string
}

// Lead is the first line of an approval's detail: who, a verb, and what.
type Lead struct {
	Who, Verb, What string
	// Aside follows in a quieter style.
	Aside string
}

// subjectRef is the members of a subject, read in one pass since one of them can be huge.
type subjectRef map[string]jsonvalue.Value

var kinds = []*Kind{ToolCall, SessionGate, Promotion, Fact, Question}

// ToolCall is a call that waits to run.
var ToolCall = &Kind{
	wireNames: []string{client.KindToolCall},
	read: func(e *Entry, subject subjectRef) bool {
		if subject["toolId"].Text == "" {
			return false
		}
		e.Tool, e.ToolVersion, e.CallID = subject["toolId"].Text, subject["toolVersion"].Text, subject["callId"].Text
		e.Heading, e.Details, e.Reason = e.Tool, subject["arguments"], subject["context"]
		e.Setting = subject.setting()
		if server := subject["server"].Text; server != "" {
			e.Heading += " on " + server
		}
		return true
	},
	phrase:  func(e *Entry) string { return e.Heading + e.agentAfter(" by ") },
	lead:    func(e *Entry) Lead { return e.agentWants("to call", e.Heading) },
	approve: "The tool runs with these arguments.",
	reject:  "The tool does not run. The agent reads your rationale, and may pass it on to its user.",
}

// SessionGate is an agent's next turn, in a conversation that has reached its limit.
var SessionGate = &Kind{
	HoldsMessage: true,
	wireNames:    []string{client.KindSessionGate},
	read: func(e *Entry, subject subjectRef) bool {
		if e.Agent == "" {
			return false
		}
		e.Heading = "Next turn of " + e.Agent
		if turns := subject["turnCount"].Text; turns != "" {
			e.Heading += " (after " + turns + ")"
		}
		return true
	},
	phrase:  func(e *Entry) string { return "the next turn of " + e.Agent },
	lead:    func(e *Entry) Lead { return e.agentWants("to take", "another turn") },
	approve: "The agent takes its next turn.",
	reject:  "The turn does not run: it fails as rejected. Your rationale reaches the agent's run.",
}

// Promotion is a version of an agent that waits to go live.
var Promotion = &Kind{
	HasRecord:        true,
	ShowsTitle:       true,
	ShowsDescription: true,
	wireNames:        []string{client.KindPromotion, client.KindPin},
	read: func(e *Entry, _ subjectRef) bool {
		if e.Title == "" && e.Agent != "" {
			e.Heading = "Promote " + e.Agent
		}
		return true
	},
	phrase:  func(e *Entry) string { return "the promotion" + e.agentAfter(" of ") },
	lead:    func(e *Entry) Lead { return Lead{Verb: "Promote a version of", What: cmp.Or(e.Agent, "an agent")} },
	approve: "The version goes live where it was requested, unless a newer change has overtaken it.",
	reject:  "The version does not go live. What runs now stays.",
}

// Fact is something that an agent wants to remember.
var Fact = &Kind{
	ShowsTitle: true,
	wireNames:  []string{client.KindMemoryFact, client.KindFact},
	read: func(e *Entry, _ subjectRef) bool {
		if e.Description != "" {
			e.Heading, e.Text = "Remember", e.Description
		}
		return true
	},
	phrase:  func(e *Entry) string { return "the memory fact" + e.agentAfter(" from ") },
	lead:    func(e *Entry) Lead { return e.agentWants("to", "remember this") },
	approve: "The fact is kept, and agents can read it.",
	reject:  "The fact is not kept.",
}

// Question is an agent's question to a person.
var Question = &Kind{
	Answered:  true,
	wireNames: []string{client.KindQuestion},
	read: func(e *Entry, subject subjectRef) bool {
		if subject["question"].Text == "" {
			return false
		}
		e.Heading, e.Text, e.Details = "Question", subject["question"].Text, subject["context"]
		for choice := range subject["choices"].Items() {
			e.Choices = append(e.Choices, choice.Text)
		}
		e.Setting = subject.setting()
		e.Several = subject["several"].Text == "true"
		return true
	},
	phrase:   func(e *Entry) string { return "the question" + e.agentAfter(" from ") },
	lead:     func(e *Entry) Lead { return Lead{Who: cmp.Or(e.Agent, "An agent"), Verb: "has", What: "a question"} },
	approve:  "The agent is told to go ahead, and reads what you type.",
	reject:   "The agent is told to stop, and reads what you type.",
	withdraw: "It closes unanswered, and the agent is told to stop.",
}

// Other is any subject without a presenter of its own. It is shown literally.
var Other = &Kind{
	ShowsDescription: true,
	phrase:           func(e *Entry) string { return e.Heading },
	lead:             func(e *Entry) Lead { return Lead{What: e.Heading, Aside: e.SubjectKind} },
}

// present picks the entry's kind, and lets that read the subject.
func (e *Entry) present(subject jsonvalue.Value) {
	members := subjectRef{}
	if subject.Type == jsonvalue.Object {
		for member := range subject.Items() {
			members[member.Key] = member
		}
	}
	e.Agent, e.ConversationID = members["agentId"].Text, members["conversationId"].Text
	e.Origin, e.Session = members.origin(), strings.Clone(members["session"].Text)
	e.Kind, e.Heading, e.Details = Other, cmp.Or(e.Title, e.SubjectKind), subject

	at := slices.IndexFunc(kinds, func(kind *Kind) bool { return slices.Contains(kind.wireNames, e.SubjectKind) })
	if at >= 0 && kinds[at].read(e, members) {
		e.Kind = kinds[at]
	}
}

// origin is, for example, "Codex, subagent tester, session 3f2a9c1e".
func (s subjectRef) origin() string {
	var parts []string
	for _, part := range []struct{ label, text string }{
		{"", s["host"].Text}, {"subagent ", s["subagent"].Text}, {"session ", shortSession(s["session"].Text)},
	} {
		if part.text != "" {
			parts = append(parts, part.label+part.text)
		}
	}
	return strings.Join(parts, ", ")
}

// shortSession keeps the end, since ids that start with a time differ only there.
func shortSession(id string) string {
	const kept = 8
	runes := []rune(id)
	if len(runes) <= 2*kept {
		return id
	}
	return "…" + string(runes[len(runes)-kept:])
}

// Phrase names the subject inside a sentence. It holds no arguments, so it may go in the journal.
func (e *Entry) Phrase() string { return e.Kind.phrase(e) }

// Lead is the first line of the entry's detail.
func (e *Entry) Lead() Lead { return e.Kind.lead(e) }

// IsCall reports whether Details is the arguments of a call to Tool.
func (e *Entry) IsCall() bool { return e.Tool != "" }

func (e *Entry) agentAfter(joint string) string {
	if e.Agent == "" {
		return ""
	}
	return joint + e.Agent
}

func (e *Entry) agentWants(to, what string) Lead {
	wants := "wants "
	if e.Status.Closed() {
		wants = "wanted "
	}
	return Lead{Who: cmp.Or(e.Agent, "An agent"), Verb: wants + to, What: what}
}

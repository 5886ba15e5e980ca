// Package sample plays the part of a Kindgi agent, for the demo and for tests: it files an approval
// with the run, conversation and tool that a real one comes with.
package sample

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/local/store"
)

const (
	agentVersion = "1.2.0"
	toolVersion  = "0.3.0"
	// messageGap spaces a conversation's messages.
	messageGap = 20 * time.Second
)

// User is a person or an agent. Only one who calls the API needs a token.
type User struct{ UserID, ReviewerID, Name, Token string }

// UserOf names a person for an Ask.
func UserOf(person store.Caller) *User {
	return &User{UserID: person.Person.UserID, ReviewerID: person.Reviewer.ID, Name: person.Person.DisplayName}
}

// Ask is what an agent wants. Kind, Agent and Tool have no defaults.
type Ask struct {
	Kind, Agent, Tool string
	// Arguments is raw JSON: a tool call's arguments, or a question's context.
	Arguments string
	// SubjectRef is raw JSON that replaces the one built for the kind.
	SubjectRef string
	// Description is also a fact's text, a promotion's reason, or the question.
	Title, Description string
	Project            string
	// RunID joins a run that exists. Flow instead makes the new run a step of a flow of that name.
	RunID, Flow string

	Role                    client.Role
	AssignedTo, RequestedBy *User
	SeparateApprover        bool
	// Deadline counts from the approval's creation, so an Age past it escalates.
	Age, Deadline time.Duration

	// Said is the conversation, with the user and the agent taking turns.
	// At a session gate the last one is the message that waits.
	Said []string
	// Lookups are the calls that the agent made after that, with their results.
	Lookups []Lookup
	// Without either of these the tool is not in the registry. Only "reads" makes it read-only.
	ToolDescription string
	Effects         []string
	Checks          []client.Check
}

// Lookup is a call that needed no approval. Arguments and Result are raw JSON.
type Lookup struct{ Tool, Arguments, Result string }

// subject holds the subjectRef keys of every kind.
type subject struct {
	ConversationID string          `json:"conversationId,omitempty"`
	AgentID        string          `json:"agentId"`
	AgentVersion   string          `json:"agentVersion,omitempty"`
	ToolID         string          `json:"toolId,omitempty"`
	ToolVersion    string          `json:"toolVersion,omitempty"`
	CallID         string          `json:"callId,omitempty"`
	Arguments      json.RawMessage `json:"arguments,omitempty"`
	TurnCount      *int            `json:"turnCount,omitempty"`
	Threshold      *int            `json:"threshold,omitempty"`
	Question       string          `json:"question,omitempty"`
	Context        json.RawMessage `json:"context,omitempty"`
}

type builder struct {
	tx *store.Tx
	Ask
	draft   client.Approval
	subject subject
}

// File files the approval as it would have been Age ago.
func File(tx *store.Tx, ask Ask) (*client.Approval, error) {
	project, err := tx.EnsureProject(ask.Project)
	if err != nil {
		return nil, err
	}
	defer func(now time.Time) { tx.Now = now }(tx.Now)
	tx.Now = tx.Now.Add(-ask.Age).Truncate(time.Microsecond)

	b := &builder{tx: tx, Ask: ask, subject: subject{AgentID: ask.Agent}, draft: client.Approval{
		ProjectID: project.ID, SubjectKind: ask.Kind, RequiredRole: ask.Role, SeparateApprover: ask.SeparateApprover,
	}}
	if ask.AssignedTo != nil {
		b.draft.AssignedTo = ask.AssignedTo.ReviewerID
	}
	if ask.RequestedBy != nil {
		b.draft.RequestedBy = "user:" + ask.RequestedBy.UserID
	}
	b.fillByKind()
	b.draft.Title = cmp.Or(ask.Title, b.draft.Title)
	b.draft.Description = cmp.Or(b.Description, b.draft.Description)
	b.draft.SubjectRef = json.RawMessage(ask.SubjectRef)
	if ask.SubjectRef == "" {
		b.draft.SubjectRef = tx.JSON(b.subject)
	}
	approval := tx.OpenApproval(b.draft, ask.Deadline)
	if ask.Kind == client.KindPromotion {
		b.filePromotion(approval)
	}
	return approval, nil
}

func (b *builder) fillByKind() {
	switch b.Kind {
	case client.KindToolCall:
		b.callTool()
	case client.KindSessionGate:
		b.reachGate()
	case client.KindPromotion, client.KindPin:
		b.subject.AgentVersion = agentVersion
		b.draft.Title = fmt.Sprintf("Promote %s to %s", b.Agent, agentVersion)
	case client.KindMemoryFact, client.KindFact:
		b.draft.Title = b.Agent + " wants to remember something"
		b.startTurn(b.Said)
	case client.KindQuestion:
		b.subject.Question = cmp.Or(b.Description, b.Title)
		b.subject.Context = json.RawMessage(b.Arguments)
		b.draft.Title = "Question from " + b.Agent
		b.Description = ""
		b.waitInTurn(nil)
	default:
		b.waitInTurn(b.Said)
	}
}

func (b *builder) callTool() {
	b.subject.ToolID = b.Tool
	b.subject.ToolVersion = toolVersion
	b.subject.CallID = "call_" + uuid.NewString()[:8]
	b.subject.Arguments = json.RawMessage(cmp.Or(b.Arguments, "{}"))
	b.draft.Title = "HITL review: " + b.Tool
	b.draft.Description = "Tool call " + b.Tool + " awaiting reviewer approval before dispatch."
	if b.ToolDescription != "" || len(b.Effects) > 0 {
		tool := client.Tool{ID: b.Tool, Version: toolVersion, Description: b.ToolDescription}
		for _, kind := range b.Effects {
			tool.Effects = append(tool.Effects, client.Effect{Kind: kind})
		}
		if strings.Join(b.Effects, ",") == "reads" {
			tool.Mutating = new(false)
		}
		b.tx.PublishTool(tool)
	}
	b.waitInTurn(b.Said)
}

// reachGate leaves the waiting message out of the conversation: only the run's input holds it.
func (b *builder) reachGate() {
	stored := b.Said[:max(len(b.Said)-1, 0)]
	turns := (len(stored) + 1) / 2
	b.subject.TurnCount = &turns
	b.subject.Threshold = &turns
	b.draft.Title = "HITL review required for " + b.Agent
	b.draft.Description = fmt.Sprintf("Conversation reached HITL threshold: %d turns >= %d", turns, turns)
	b.waitInTurn(stored)
}

func (b *builder) waitInTurn(stored []string) {
	b.startTurn(stored)
	b.draft.WaitTokenID = uuid.NewString()
}

func (b *builder) startTurn(stored []string) {
	run := client.Run{ProjectID: b.draft.ProjectID, FlowID: "agent.turn"}
	if b.Kind != client.KindQuestion {
		b.subject.AgentVersion = agentVersion
		b.subject.ConversationID = b.converse(stored)
		run.Agent = &client.RunAgent{ID: b.Agent, Version: agentVersion, ConversationID: b.subject.ConversationID}
	}
	if b.RunID != "" {
		b.draft.Provenance.RunID = b.RunID
		return
	}
	if b.Flow != "" {
		run.ParentRunID = b.tx.StartRun(client.Run{ProjectID: run.ProjectID, FlowID: b.Flow}, nil).ID
	}
	var input json.RawMessage
	if last := len(b.Said) - 1; last >= 0 {
		if b.Kind != client.KindSessionGate {
			last -= last % 2 // the user's last message
		}
		input = b.tx.JSON(b.Said[last])
	}
	b.draft.Provenance.RunID = b.tx.StartRun(run, input).ID
}

func (b *builder) converse(said []string) (conversationID string) {
	var messages []client.Message
	for i, text := range said {
		messages = append(messages, client.Message{Role: [...]string{"user", "agent"}[i%2], Content: b.tx.JSON(text)})
	}
	for i, lookup := range b.Lookups {
		id := fmt.Sprint("lookup_", i)
		call := fmt.Appendf(nil, `{"text":"","toolCalls":[{"id":%q,"name":%q,"arguments":%s}]}`,
			id, lookup.Tool, lookup.Arguments)
		answered := client.ToolCallRef{ToolID: lookup.Tool, InvocationID: id}
		messages = append(messages,
			client.Message{Role: "agent", Content: call},
			client.Message{Role: "tool", Content: json.RawMessage(lookup.Result), ToolCall: answered})
	}
	opened := b.tx.Now.Add(-time.Duration(len(messages)) * messageGap)
	for i := range messages {
		messages[i].CreatedAt = opened.Add(time.Duration(i) * messageGap)
	}
	return b.tx.AddConversation(store.Conversation{
		ProjectID: b.draft.ProjectID, AgentID: b.Agent, AgentVersion: agentVersion,
		Title: "Conversation with " + b.Agent, OpenedAt: opened, TurnCount: len(said) / 2,
	}, messages)
}

func (b *builder) filePromotion(approval *client.Approval) {
	asker := client.Principal{Kind: "service", ID: "release-pipeline"}
	if b.RequestedBy != nil {
		asker = client.Principal{Kind: "user", ID: b.RequestedBy.UserID}
	}
	b.tx.AddPromotion(client.Promotion{
		AgentID: b.Agent, ApprovalID: approval.ID, Scope: client.Scope{Kind: "project", ProjectID: approval.ProjectID},
		FromVersion: new("1.1.0"), ToVersion: new(agentVersion), RequestedBy: asker, Reason: b.Description, Checks: b.Checks,
	})
}

// AddPerson adds a person to the directory, and to the roster unless role is empty.
func AddPerson(tx *store.Tx, name string, role client.Role, tenantAdmin bool) (store.Caller, error) {
	first, _, _ := strings.Cut(name, " ")
	email := strings.ToLower(first) + "@example.test"
	person := tx.SavePerson(client.Person{DisplayName: name, PrimaryEmail: email}, tenantAdmin)
	if role != "" {
		registration := client.Registration{UserID: person.UserID, Role: role, DisplayName: name}
		if _, err := tx.Register("system:setup", registration); err != nil {
			return store.Caller{}, err
		}
	}
	return tx.Caller(person.UserID)
}

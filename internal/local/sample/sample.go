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
	// Without either of these the tool is not in the registry. Only "reads" makes it read-only.
	ToolDescription string
	Effects         []string
	Checks          []client.Check
}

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

	s := &builder{tx: tx, Ask: ask, subject: subject{AgentID: ask.Agent}, draft: client.Approval{
		ProjectID: project.ID, SubjectKind: ask.Kind, RequiredRole: ask.Role, SeparateApprover: ask.SeparateApprover,
	}}
	if ask.AssignedTo != nil {
		s.draft.AssignedTo = ask.AssignedTo.ReviewerID
	}
	if ask.RequestedBy != nil {
		s.draft.RequestedBy = "user:" + ask.RequestedBy.UserID
	}
	s.fillByKind()
	s.draft.Title, s.draft.Description = cmp.Or(ask.Title, s.draft.Title), cmp.Or(s.Description, s.draft.Description)
	if s.draft.SubjectRef = json.RawMessage(ask.SubjectRef); ask.SubjectRef == "" {
		s.draft.SubjectRef = tx.JSON(s.subject)
	}
	approval := tx.OpenApproval(s.draft, ask.Deadline)
	if ask.Kind == client.KindPromotion {
		s.filePromotion(approval)
	}
	return approval, nil
}

func (s *builder) fillByKind() {
	switch s.Kind {
	case client.KindToolCall:
		s.callTool()
	case client.KindSessionGate:
		s.reachGate()
	case client.KindPromotion, client.KindPin:
		s.subject.AgentVersion, s.draft.Title = agentVersion, fmt.Sprintf("Promote %s to %s", s.Agent, agentVersion)
	case client.KindMemoryFact, client.KindFact:
		s.draft.Title = s.Agent + " wants to remember something"
		s.startTurn(s.Said)
	case client.KindQuestion:
		s.subject.Question, s.subject.Context = cmp.Or(s.Description, s.Title), json.RawMessage(s.Arguments)
		s.draft.Title, s.Description = "Question from "+s.Agent, ""
		s.waitInTurn(nil)
	default:
		s.waitInTurn(s.Said)
	}
}

func (s *builder) callTool() {
	s.subject.ToolID, s.subject.ToolVersion = s.Tool, toolVersion
	s.subject.CallID, s.subject.Arguments = "call_"+uuid.NewString()[:8], json.RawMessage(cmp.Or(s.Arguments, "{}"))
	s.draft.Title, s.draft.Description = "HITL review: "+s.Tool, "Tool call "+s.Tool+" awaiting reviewer approval before dispatch."
	if s.ToolDescription != "" || len(s.Effects) > 0 {
		tool := client.Tool{ID: s.Tool, Version: toolVersion, Description: s.ToolDescription}
		for _, kind := range s.Effects {
			tool.Effects = append(tool.Effects, client.Effect{Kind: kind})
		}
		if strings.Join(s.Effects, ",") == "reads" {
			tool.Mutating = new(false)
		}
		s.tx.PublishTool(tool)
	}
	s.waitInTurn(s.Said)
}

// reachGate leaves the waiting message out of the conversation: only the run's input holds it.
func (s *builder) reachGate() {
	stored := s.Said[:max(len(s.Said)-1, 0)]
	turns := (len(stored) + 1) / 2
	s.subject.TurnCount, s.subject.Threshold = &turns, &turns
	s.draft.Title = "HITL review required for " + s.Agent
	s.draft.Description = fmt.Sprintf("Conversation reached HITL threshold: %d turns >= %d", turns, turns)
	s.waitInTurn(stored)
}

func (s *builder) waitInTurn(stored []string) {
	s.startTurn(stored)
	s.draft.WaitTokenID = uuid.NewString()
}

func (s *builder) startTurn(stored []string) {
	run := client.Run{ProjectID: s.draft.ProjectID, FlowID: "agent.turn"}
	if s.Kind != client.KindQuestion {
		s.subject.AgentVersion, s.subject.ConversationID = agentVersion, s.converse(stored)
		run.Agent = &client.RunAgent{ID: s.Agent, Version: agentVersion, ConversationID: s.subject.ConversationID}
	}
	if s.draft.Provenance.RunID = s.RunID; s.RunID != "" {
		return
	}
	if s.Flow != "" {
		run.ParentRunID = s.tx.StartRun(client.Run{ProjectID: run.ProjectID, FlowID: s.Flow}, nil).ID
	}
	var input json.RawMessage
	if last := len(s.Said) - 1; last >= 0 {
		if s.Kind != client.KindSessionGate {
			last -= last % 2 // the user's last message
		}
		input = s.tx.JSON(s.Said[last])
	}
	s.draft.Provenance.RunID = s.tx.StartRun(run, input).ID
}

func (s *builder) converse(said []string) (conversationID string) {
	opened := s.tx.Now.Add(-time.Duration(len(said)) * messageGap)
	messages := make([]client.Message, len(said))
	for i, text := range said {
		messages[i] = client.Message{Role: [...]string{"user", "agent"}[i%2], Content: s.tx.JSON(text), CreatedAt: opened.Add(time.Duration(i) * messageGap)}
	}
	return s.tx.AddConversation(store.Conversation{
		ProjectID: s.draft.ProjectID, AgentID: s.Agent, AgentVersion: agentVersion,
		Title: "Conversation with " + s.Agent, OpenedAt: opened, TurnCount: len(said) / 2,
	}, messages)
}

func (s *builder) filePromotion(approval *client.Approval) {
	asker := client.Principal{Kind: "service", ID: "release-pipeline"}
	if s.RequestedBy != nil {
		asker = client.Principal{Kind: "user", ID: s.RequestedBy.UserID}
	}
	s.tx.AddPromotion(client.Promotion{
		AgentID: s.Agent, ApprovalID: approval.ID, Scope: client.Scope{Kind: "project", ProjectID: approval.ProjectID},
		FromVersion: new("1.1.0"), ToVersion: new(agentVersion), RequestedBy: asker, Reason: s.Description, Checks: s.Checks,
	})
}

// AddPerson adds a person to the directory, and to the roster unless role is empty.
func AddPerson(tx *store.Tx, name string, role client.Role, tenantAdmin bool) (store.Caller, error) {
	first, _, _ := strings.Cut(name, " ")
	person := tx.SavePerson(client.Person{DisplayName: name, PrimaryEmail: strings.ToLower(first) + "@example.test"}, tenantAdmin)
	if role != "" {
		if _, err := tx.Register("system:setup", client.Registration{UserID: person.UserID, Role: role, DisplayName: name}); err != nil {
			return store.Caller{}, err
		}
	}
	return tx.Caller(person.UserID)
}

package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/rules"
)

const insertRequest = `INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?)`

// requestSubject is the subjectRef of a request's approval.
type requestSubject struct {
	AgentID        string          `json:"agentId"`
	Host           string          `json:"host,omitempty"`
	Session        string          `json:"session,omitempty"`
	Subagent       string          `json:"subagent,omitempty"`
	ConversationID string          `json:"conversationId,omitempty"`
	Question       string          `json:"question,omitempty"`
	Choices        []string        `json:"choices,omitempty"`
	Several        bool            `json:"several,omitempty"`
	Context        json.RawMessage `json:"context,omitempty"`
	Server         string          `json:"server,omitempty"`
	ToolID         string          `json:"toolId,omitempty"`
	ToolVersion    string          `json:"toolVersion,omitempty"`
	Arguments      json.RawMessage `json:"arguments,omitempty"`
	client.Setting
}

// fileHeld stores a request for a person. A rule can raise its tier, and never lower it.
func (tx *Tx) fileHeld(in incoming, ruling rules.Ruling) *client.Approval {
	draft := tx.draft(in)
	if ruling.Rule != "" {
		draft.Extras.HeldBy = &client.Rule{Name: ruling.Rule, Reason: ruling.Reason}
	}
	if ruling.Tier.Rank() > draft.RequiredRole.Rank() {
		draft.RequiredRole = ruling.Tier
	}
	if call := in.Call; call != nil {
		draft.Extras.Files = call.Files
		// A changed file is why a call is asked again, whatever the rules allow.
		if call.HostReason == "" && (call.Files == nil || !call.Files.Again) {
			draft.Extras.Unallowed = ruling.Unallowed()
		}
		if file := tx.store.rulebook.file; file.Own {
			draft.Extras.RulesFile = file.Path
		}
	}
	draft.WaitTokenID = uuid.NewString()
	length := cmp.Or(time.Duration(in.LeaseMs)*time.Millisecond, DefaultLease)
	if draft.Extras.Durable {
		length = endlessLease
	}
	lease, ends, keeper := tx.startLease(length)
	tx.exec(insertRequest, in.ID, in.agent, in.digest, lease, ends, keeper)
	tx.StartRun(client.Run{ID: in.ID, ProjectID: in.project.ID, FlowID: requestFlow}, nil)
	return tx.OpenApproval(draft, time.Duration(in.DeadlineMs)*time.Millisecond)
}

// fileRuled stores a request that a rule decided. Each call of a coding agent can come this way,
// so it is written once, as closed, and without the conversation that nobody has to read.
func (tx *Tx) fileRuled(in incoming, ruling rules.Ruling) *client.Approval {
	in.Conversation = nil
	draft := tx.draft(in)
	decided := tx.applyRuling(&draft, ruling)
	approval := tx.insert(draft, DefaultDeadline)
	tx.recordAbout(approval, Event{Kind: EventAsked, Actor: approval.RequestedBy})
	tx.recordAbout(approval, decided)

	run := client.Run{ID: in.ID, ProjectID: in.project.ID, FlowID: requestFlow}
	var leaseEnds sql.NullInt64
	if expectsReport(approval) {
		leaseEnds = sql.NullInt64{Int64: tx.Now.Add(resultWait).UnixMicro(), Valid: true}
	} else {
		run.Status = client.RunCompleted
		run.CompletedAt = tx.Now
	}
	tx.StartRun(run, nil)
	tx.exec(insertRequest, in.ID, in.agent, in.digest, endlessLease.Microseconds(), leaseEnds, nil)
	return approval
}

// draft describes a request as an approval, and stores the tool and the conversation that it names.
func (tx *Tx) draft(in incoming) client.Approval {
	draft := client.Approval{
		ProjectID: in.project.ID, RequiredRole: cmp.Or(in.Role, client.Standard),
		RequestedBy: Caller{Agent: in.agent}.Actor(),
		Provenance:  client.Provenance{RunID: in.ID},
		SubjectKind: client.KindQuestion, Title: "Question from " + in.agent,
		Extras: client.Extras{Asker: in.Asker, Durable: in.Key != ""},
	}
	subject := requestSubject{
		AgentID: in.agent, Host: in.Host, Session: in.Session, Subagent: in.Subagent,
		Question: in.Question, Choices: in.Choices, Several: in.Several, Context: in.Context,
		Setting: client.Setting{Place: in.Place},
	}
	if call := in.Call; call != nil {
		draft.SubjectKind = client.KindToolCall
		draft.Title = "Call of " + call.Tool
		draft.Extras.AlwaysAsk = call.AlwaysAsk
		subject.Server = call.Server
		subject.ToolID = call.Tool
		subject.Arguments = call.Arguments
		subject.Setting = call.Setting
		subject.ToolVersion = tx.pinTool(in.agent, client.Tool{
			ID: call.Tool, Description: call.Description, Mutating: call.Mutating, Effects: call.Effects,
		})
	}
	if in.Conversation != nil && len(in.Conversation.Messages) > 0 {
		subject.ConversationID = tx.addTranscript(in.agent, in.project.ID, in.Conversation.Messages)
		draft.Extras.ConversationCut = !in.Conversation.Whole
	}
	draft.SubjectRef = tx.JSON(subject)
	return draft
}

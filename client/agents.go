package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Message is one message of a conversation. Content is a string or an object.
type Message struct {
	Sequence  int             `json:"sequence"`
	Role      string          `json:"role"`
	Content   json.RawMessage `json:"content"`
	CreatedAt time.Time       `json:"createdAt"`
	// ToolCall is set on a tool's result.
	ToolCall ToolCallRef `json:"toolCall,omitzero"`
}

// ToolCallRef names the call that a message is the result of.
type ToolCallRef struct {
	ToolID       string `json:"toolId"`
	InvocationID string `json:"invocationId"`
}

// NoDescription stands in on signoff's own runtime, since the contract requires a tool to have a description.
const NoDescription = "The tool has no description."

// Tool is a tool's entry in the registry.
type Tool struct {
	ID          string          `json:"id"`
	Version     string          `json:"version,omitempty"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"input"`
	Output      json.RawMessage `json:"output"`
	// Mutating is absent for a tool that may change things: only false means read-only.
	Mutating *bool    `json:"mutating,omitempty"`
	Effects  []Effect `json:"effects,omitempty"`
}

// Effect is something that a tool declares it does.
type Effect struct {
	Kind     string `json:"kind"`
	Resource string `json:"resource,omitempty"`
	Notes    string `json:"notes,omitempty"`
}

// Promotion is a request to make an agent's version live.
type Promotion struct {
	ID          string    `json:"id"`
	AgentID     string    `json:"agentId"`
	Scope       Scope     `json:"scope"`
	Action      string    `json:"action"`
	FromVersion *string   `json:"fromVersion"`
	ToVersion   *string   `json:"toVersion"`
	RequestedBy Principal `json:"requestedBy"`
	Reason      string    `json:"reason,omitempty"`
	Status      string    `json:"status,omitempty"`
	Checks      []Check   `json:"checks,omitempty"`
	ApprovalID  string    `json:"approvalId,omitempty"`
	CreatedAt   time.Time `json:"createdAt"`
}

// Scope is where a promotion applies.
type Scope struct {
	Kind      string `json:"kind"`
	ProjectID string `json:"projectId,omitempty"`
	OrgID     string `json:"orgId,omitempty"`
	// Path narrows a project to one segment of its runs.
	Path []Segment `json:"path,omitempty"`
}

// Segment is one step of a scope's path, such as region=eu.
type Segment struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Principal is a person or a service.
type Principal struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

// Check is one test of a release gate.
type Check struct {
	Name    string `json:"name"`
	Passed  bool   `json:"passed"`
	Message string `json:"message"`
}

// Conversation reads a conversation from its start, within MaxConversation messages and 16 MiB.
// The API has no way to ask for the end.
func (c *Client) Conversation(ctx context.Context, id string) (Listing[Message], error) {
	path := "/v1/conversations/" + url.PathEscape(id) + "/messages"
	pager := newPager(c, path, nil, func(m Message) string { return strconv.Itoa(m.Sequence) })
	return pager.collect(ctx, MaxConversation/PageSize)
}

// CodeConversationRemoved is signoff's own runtime on a conversation that a prune has taken.
const CodeConversationRemoved = "conversation-removed"

// MaxConversation is the most messages that are read of one conversation.
const MaxConversation = 1000

// ResultOf finds the tool's message that answers a call, or nil. Some models use an id again,
// so it takes the first since a time before the call was made.
func ResultOf(messages []Message, callID string, since time.Time) *Message {
	for _, message := range messages {
		if callID != "" && message.ToolCall.InvocationID == callID && !message.CreatedAt.Before(since) {
			return &message
		}
	}
	return nil
}

// Tool reads one version of a tool, or the latest if version is empty.
func (c *Client) Tool(ctx context.Context, id, version string) (*Tool, error) {
	path := "/v1/tools/" + url.PathEscape(id)
	if version != "" {
		path += "/versions/" + url.PathEscape(version)
	}
	return get[Tool](ctx, c, path, nil)
}

// Promotions reads an agent's latest promotions. Kindgi 0.4.0 renamed their route along with their subject kind,
// so the kind says which to try first. An approval can be older than the upgrade, so the other is tried too.
func (c *Client) Promotions(ctx context.Context, agentID, subjectKind string) (Listing[Promotion], error) {
	read := func(route string) (Listing[Promotion], error) {
		path := "/v1/agents/" + url.PathEscape(agentID) + route
		return newPager(c, path, nil, func(p Promotion) string { return p.ID }).collect(ctx, 1)
	}
	first, second := "/promotions", "/pin-history"
	if subjectKind == KindPin {
		first, second = second, first
	}
	promotions, err := read(first)
	if status := AsError(err).Status; status == http.StatusNotFound || status == http.StatusGone {
		return read(second)
	}
	return promotions, err
}

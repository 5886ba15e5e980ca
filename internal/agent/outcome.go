package agent

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/client"
)

// The statuses of a request that never closed.
const (
	statusInvalid client.Status = "invalid"
	statusFailed  client.Status = "failed"
)

// Outcome is what a model is told of its request.
type Outcome struct {
	Status client.Status `json:"status"`
	// What the reviewer typed is a question's answer, or a held call's rationale.
	Answer    string `json:"answer,omitempty"`
	Rationale string `json:"rationale,omitempty"`
	// Stop is set when nobody decided, and asking again would not help.
	Stop       bool   `json:"stop,omitempty"`
	Message    string `json:"message"`
	DecidedBy  string `json:"decidedBy,omitempty"`
	ApprovalID string `json:"approvalId,omitempty"`
}

// OutcomeOf words what Ask returned.
func OutcomeOf(request *client.Request, err error) Outcome {
	const stop = " Stop: do not go ahead, and do not ask again."
	outcome := Outcome{Status: request.Status, DecidedBy: request.DeciderName, ApprovalID: request.ApprovalID}
	switch {
	case Invalid(err):
		outcome.Status, outcome.Message = statusInvalid, "Nobody was asked. "+Explain(err)
	case err != nil:
		outcome.Status, outcome.Stop, outcome.Message = statusFailed, true, Explain(err)+stop
	case request.Status == client.Approved:
		outcome.Message = Ending(request) + " Go ahead."
	case request.Status == client.Rejected:
		outcome.Message = Ending(request) + " Do not go ahead."
	default:
		outcome.Stop, outcome.Message = true, Ending(request)+stop
	}
	return outcome
}

// Result gives the outcome both as structure and as text, since some clients show a model only the text.
func (o Outcome) Result(isError bool) *mcp.CallToolResult {
	text, _ := json.Marshal(o) // strings always encode
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: o,
		IsError: isError || o.Status == statusInvalid,
	}
}

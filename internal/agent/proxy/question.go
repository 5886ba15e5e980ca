package proxy

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/client"
	"signoff/internal/agent"
)

const (
	// ToolName is the tool with which a model asks a question.
	ToolName = "escalate_to_human"
	// Instructions tell a model when to use it.
	Instructions = "Call " + ToolName + " when a person should decide. It waits for their answer, which can take hours. " +
		"Go ahead only if its status is approved."

	progressInterval = 5 * time.Second
)

// Implementation is how signoff introduces itself to MCP peers.
func Implementation(version string) *mcp.Implementation {
	return &mcp.Implementation{Name: "signoff", Version: version}
}

// Tool describes escalate_to_human.
func Tool() *mcp.Tool {
	return &mcp.Tool{
		Name: ToolName,
		Description: "Ask a person a yes-or-no question and wait for the answer. Word it so that yes means go ahead. " +
			"The result's status is approved or rejected, and its answer is what they typed. " +
			"An error means that there is no answer: stop, and do not ask again.",
		InputSchema: json.RawMessage(`{"type":"object","required":["question"],"properties":{` +
			`"question":{"type":"string","description":"What you want to do, and why it needs a person."},` +
			`"context":{"type":"object","description":"What they need to see in order to decide, such as a draft or amounts."}}}`),
		Annotations: &mcp.ToolAnnotations{Title: "Ask a person", DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}

// Serve offers escalate_to_human until the client leaves or ctx ends. What still waits then is withdrawn.
func Serve(ctx context.Context, gate *agent.Gate, transport mcp.Transport, version string) error {
	server := mcp.NewServer(Implementation(version), &mcp.ServerOptions{Instructions: Instructions})
	server.AddTool(Tool(), func(call context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		// The SDK does not end a call's context with the server's.
		call, cancel := context.WithCancel(call)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		defer KeepAlive(request.Params.GetProgressToken(), func(progress *mcp.ProgressNotificationParams) {
			_ = request.Session.NotifyProgress(call, progress) // a client that left ends the call by itself
		})()
		return escalate(call, gate, request.Params.Arguments), nil
	})
	if err := server.Run(ctx, transport); err != nil && ctx.Err() == nil {
		return fmt.Errorf("the MCP session broke (%w): start this command from an MCP client, or use signoff ask in a shell", err)
	}
	return nil
}

// escalate is a call of escalate_to_human.
func escalate(ctx context.Context, gate *agent.Gate, arguments json.RawMessage) *mcp.CallToolResult {
	var input struct {
		Question string          `json:"question"`
		Context  json.RawMessage `json:"context"`
	}
	if json.Unmarshal(arguments, &input) != nil {
		return resultOf(agent.Outcome{Status: agent.StatusInvalid, Message: "The arguments must be an object whose question is a string."}, true)
	}
	// Models often send an object as the text of its JSON.
	var text string
	if json.Unmarshal(input.Context, &text) == nil && json.Valid([]byte(text)) {
		input.Context = json.RawMessage(text)
	}
	outcome := gate.Ask(ctx, client.NewRequest{Question: input.Question, Context: input.Context}).Outcome()
	return resultOf(outcome, outcome.Stop)
}

// resultOf gives the outcome both as structure and as text, since some clients show a model only the text.
func resultOf(o agent.Outcome, isError bool) *mcp.CallToolResult {
	text, _ := json.Marshal(o) // strings always encode
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: o,
		IsError: isError || o.Status == agent.StatusInvalid,
	}
}

// KeepAlive sends progress until stop is called, so that a client does not time the call out.
// A client that gave no token gets none.
func KeepAlive(token any, notify func(*mcp.ProgressNotificationParams)) (stop func()) {
	if token == nil {
		return func() {}
	}
	done := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() {
		for beat := 1.0; ; beat++ {
			// Progress must grow. Tiny steps leave the numbers free for the tool's own, once it runs.
			notify(&mcp.ProgressNotificationParams{ProgressToken: token, Progress: beat / 1e6, Message: "Waiting for a person to decide"})
			select {
			case <-done:
				return
			case <-time.After(progressInterval):
			}
		}
	})
	return func() {
		close(done)
		sending.Wait()
	}
}

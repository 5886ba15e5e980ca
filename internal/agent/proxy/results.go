package proxy

import (
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/client"
	"signoff/internal/agent"
)

// stateless reports whether a request is of MCP 2026-07-28 or later. Each then names its version,
// and each result its type.
func stateless(params rawJSON) bool { return params.get(metaPath(mcp.MetaKeyProtocolVersion)).Exists() }

// ownResponse answers a call in the server's place.
func (p *proxy) ownResponse(h *heldCall, outcome agent.Outcome) message {
	text := toJSON(outcome)
	result := rawJSON(`{}`).with("content.0", textContent(string(text)))
	// Some clients check structured content against the tool's schema even in an error, and throw the result away.
	entry := p.catalog.tools[h.call.name]
	if h.isQuestion || entry != "" && !entry.get("outputSchema").Exists() {
		result = result.with("structuredContent", text)
	}
	// As an error, the result of a tool that has not run cannot pass for a success.
	if !h.isQuestion || outcome.Stop || outcome.Status == agent.StatusInvalid {
		result = result.with("isError", "true")
	}
	if stateless(h.call.params) {
		result = result.with("resultType", `"complete"`)
	}
	return message{result: result}
}

func textContent(text string) rawJSON { return `{"type":"text","text":` + toJSON(text) + `}` }

// textOf is the text in a tool's result.
func textOf(result rawJSON) string {
	var texts []string
	for _, text := range result.get(`content.#(type=="text")#.text`).Array() {
		texts = append(texts, text.Str)
	}
	return strings.Join(texts, "\n")
}

// stillWaiting is for a caller that cannot wait any longer.
func stillWaiting(h *heldCall) agent.Outcome {
	const callAgain = " Make the same call again, with the same arguments, to go on waiting and get the result."
	outcome := agent.Outcome{Status: client.Pending, ApprovalID: h.approvalID}
	switch {
	case h.isQuestion:
		outcome.Message = "There is no answer yet, so do not go ahead. The question is still waiting." + callAgain
	case h.stage == asking:
		outcome.Message = "The tool has not run yet: the call is still waiting for a person." + callAgain
	default:
		outcome.Message = "The call was approved, and its result is not in yet. It will not run twice." + callAgain
	}
	return outcome
}

// approvalNote is what the model must know beside the result of an approved call, if anything.
func approvalNote(ticket *agent.Ticket) string {
	request := ticket.Request
	if request.Arguments == nil && ticket.Note() == "" {
		return ""
	}
	note := agent.Ending(request)
	if request.Arguments != nil {
		note += " The tool ran with these, and not with yours: " + string(request.Arguments)
	}
	if ticket.Note() != "" {
		note += " Note: " + ticket.Note()
	}
	return note
}

// sharedNote tells callers that they share one request.
func sharedNote(h *heldCall, callers int) string {
	switch {
	case callers < 2:
		return ""
	case h.running == nil:
		return fmt.Sprintf("%d identical calls shared one request, and each gets this answer.", callers)
	}
	return fmt.Sprintf("%d identical calls shared one request. The tool ran once, and each gets this result.", callers)
}

// withNote adds signoff's words beside the tool's own.
func withNote(response message, note string) message {
	if note == "" {
		return response
	}
	note = "From signoff: " + note
	if response.failure != "" {
		response.failure = response.failure.with("message", toJSON(response.failure.get("message").Str+"\n\n"+note))
	} else if response.result.get("resultType").Str != "input_required" {
		if !response.result.get("content").IsArray() {
			response.result = response.result.with("content", `[]`)
		}
		response.result = response.result.with("content.-1", textContent(note))
	}
	return response
}

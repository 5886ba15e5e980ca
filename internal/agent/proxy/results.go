package proxy

import (
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/wording"
)

// stateless reports whether a request is of MCP 2026-07-28 or later. Each then names its version,
// and each result its type.
func stateless(params rawJSON) bool { return params.get(metaPath(versionKey)).Exists() }

// ownResponse answers a call in the server's place.
func (p *proxy) ownResponse(h *heldCall, outcome agent.Outcome) message {
	text := toJSON(outcome)
	result := rawJSON(`{}`)
	if entry := p.catalog.tools[h.call.name]; h.isQuestion || entry != "" && !entry.get("outputSchema").Exists() {
		result = result.with("content.0", textContent(string(text))).with("structuredContent", text)
	} else {
		// Some clients check structured content against the tool's schema even in an error, and throw the result away.
		// Gemini CLI also makes structured content of a first text that is JSON.
		result = result.with("content.0", textContent(outcome.Text())).with("content.1", textContent(string(text)))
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
	return wording.Join(result.get(`content.#(type=="text")#.text`).Array(), "\n", gjson.Result.String)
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

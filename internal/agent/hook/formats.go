package hook

import (
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent/hook/geminipolicy"
	"signoff/internal/wording"
)

// No host documents its transcript. These readers follow the versions that internal/conformance runs, and skip any row
// that they do not know.

// textOf joins the text of a content, which every host writes as a string or as a list of parts.
func textOf(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	return wording.Join(content.Get("#.text").Array(), "\n", gjson.Result.String)
}

func readClaudeRow(t *transcript, r row) {
	role := roleUser
	switch r.Get("type").Str {
	case "user":
	case "assistant":
		role = roleAgent
	case "call-started":
		t.addEnding(r, r.Get("toolUseId").Str, client.BecauseAllowedAtHost)
		return
	default:
		return
	}
	if r.Get("isMeta").Bool() {
		return
	}
	content := r.Get("message.content")
	t.addText(r, role, textOf(content))
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "tool_use":
			t.addCall(r, part.Get("id").Str, part.Get("name").Str, part.Get("input").Raw)
		case "tool_result":
			t.addEnding(r, part.Get("tool_use_id").Str, howAnswered(r, part))
			t.addResult(r, part.Get("tool_use_id").Str, textOf(part.Get("content")), part.Get("is_error").Bool())
		}
	}
}

// howAnswered reads from a result of Claude Code's whether its call was allowed or refused. It gives "" if it cannot.
func howAnswered(r row, result gjson.Result) string {
	switch {
	case !result.Get("is_error").Bool() || r.Get("permissionDecision.decision").Str == "accept":
		return client.BecauseAllowedAtHost
	case r.Get("toolDenialKind").Exists() || strings.HasPrefix(textOf(result.Get("content")), "The user doesn't want"):
		return client.BecauseRefusedAtHost
	}
	return ""
}

func readCodexRow(t *transcript, r row) {
	if event := r.Get("payload.type").Str; event == "task_complete" || event == "turn_aborted" {
		turn := r.Get("payload.turn_id").Str
		t.endedTurns[turn] = turn != ""
	}
	if r.Get("type").Str != "response_item" {
		return
	}
	item := r.Get("payload")
	id, tool := item.Get("call_id").Str, item.Get("name").Str
	switch item.Get("type").Str {
	case "message":
		text := textOf(item.Get("content"))
		switch role := item.Get("role").Str; {
		case role == "assistant":
			t.addText(r, roleAgent, text)
		case role == "user" && !strings.HasSuffix(text, "</environment_context>"):
			t.addText(r, roleUser, text)
		}
	case "function_call":
		// Earlier calls get the names and arguments that Codex gives its hooks, so that a repeat shows as one.
		arguments := item.Get("arguments").Str
		if command := gjson.Get(arguments, "cmd"); tool == "exec_command" {
			tool, arguments = "Bash", `{"command":`+command.Raw+`}`
		}
		t.addCall(r, id, tool, arguments)
		if call, isAdded := t.calls[id]; isAdded {
			call.workdir = gjson.Get(item.Get("arguments").Str, "workdir").Str
			t.calls[id] = call
		}
	case "custom_tool_call":
		t.addCall(r, id, tool, `{"command":`+item.Get("input").Raw+`}`)
	case "function_call_output", "custom_tool_call_output":
		t.addResult(r, id, textOf(item.Get("output")), false)
	}
}

func readGeminiRow(t *transcript, r row) {
	id, text := r.Get("id").Str, textOf(r.Get("content"))
	if text != "" && !t.rows[id] {
		t.rows[id] = true
		kind := r.Get("type").Str
		if kind != "info" {
			t.endsInError = kind == "error" && strings.HasPrefix(text, "[API Error")
		}
		switch {
		case kind == "info" && text == "Request cancelled.":
			t.cancelledAt = timeOf(r)
		case kind == "gemini":
			t.addText(r, roleAgent, text)
		case kind == "user" && !strings.HasPrefix(text, "<session_context>"):
			t.addText(r, roleUser, text)
		}
	}
	for _, call := range r.Get("toolCalls").Array() {
		callID := call.Get("id").Str
		t.addCall(r, callID, call.Get("name").Str, geminipolicy.WithoutPass(call.Get("args").Raw))
		response := call.Get("result.0.functionResponse.response")
		if response.Exists() && !t.settled[callID] {
			failure := response.Get("error")
			t.addResult(r, callID, response.Get("output").Str+failure.Str, failure.Str != "" || failure.IsObject())
		}
	}
}

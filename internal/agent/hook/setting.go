package hook

import (
	"os"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent/hook/permission"
	"signoff/internal/inspect"
	"signoff/internal/locate"
)

// A rule's "allow" answers only a routine prompt. This file says where the host has more of a reason than that.

// leavesSandbox reports whether an approval may let the call out of its host's sandbox.
func (e *exchange) leavesSandbox() bool {
	switch e.hook.Host {
	case &claude:
		return gjson.GetBytes(e.input.Arguments, "dangerouslyDisableSandbox").Bool()
	case &gemini:
		return gjson.GetBytes(e.input.Arguments, "additional_permissions").IsObject()
	case &codex:
		// A prompt to leave the sandbox looks like any other. Only MCP servers are never in it.
		return e.isRelay() && e.input.server() == ""
	}
	return false
}

// hostReason says why the call needs a person whatever the rules allow, or gives "".
func (e *exchange) hostReason(where client.Place) string {
	switch {
	case e.input.isUnplaced:
		return whyUnplaced
	case e.hook.Host != &claude:
		return e.gemini.reason
	case e.input.Tool == permission.PlanTool:
		return "approving the plan ends Claude Code's plan mode"
	case e.isRelay():
		return name(e.input.claudeCall(where).WhyPrompted(e.input.offer()))
	}
	return ""
}

// comingReason is why Claude Code would prompt even after its gate's approval. A person who is asked at the gate is
// shown it there, and so need not be asked again.
func (e *exchange) comingReason(where client.Place) string {
	if e.hook.Host != &claude || !e.isBeforeRelay() {
		return ""
	}
	call := e.input.claudeCall(where)
	if call.Mode != "plan" || !inspect.Among(call.Tool, "Bash Monitor Edit MultiEdit Write NotebookEdit") {
		// An approval takes the place of any other check of a mode.
		call.Mode = ""
	}
	return name(call.WhyPrompted(permission.Offer{}))
}

// keepsQuiet reports whether a gate must keep quiet about a call that a rule allows, so that the host's own checks run.
// Only Claude Code skips any for a gate's "allow".
func (e *exchange) keepsQuiet(where client.Place) bool {
	return e.event == claude.Gate && e.hook.Host == &claude && e.input.claudeCall(where).Guarded()
}

func (in input) claudeCall(where client.Place) permission.Call {
	call := permission.Call{Tool: in.Tool, Arguments: gjson.ParseBytes(in.Arguments), Mode: in.Mode, Place: where}
	call.Start = where
	if start := os.Getenv("CLAUDE_PROJECT_DIR"); start != "" && start != in.Folder {
		call.Start = locate.Place(start)
	}
	return call
}

func (in input) offer() permission.Offer {
	// Versions that do not name the user's prompt may make no suggestions at all.
	offer := permission.Offer{Withheld: in.Suggestions == nil && in.PromptID != ""}
	for _, suggestion := range in.Suggestions {
		offer.Folders = append(offer.Folders, suggestion.Folders...)
	}
	return offer
}

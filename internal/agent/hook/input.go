package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/safetext"
	"signoff/internal/textfile"
)

const (
	// maxInputBytes is far more than a call that can be reviewed.
	maxInputBytes = 32 << 20
	// maxNameLength is within the runtime's limit for a name.
	maxNameLength = 100
	// shortIDLength is enough of a subagent's id to tell it from its siblings.
	shortIDLength = 6
)

// input is what a host writes to its hook.
type input struct {
	Event          string          `json:"hook_event_name"`
	Session        string          `json:"session_id"`
	Turn           string          `json:"turn_id"`
	SubagentID     string          `json:"agent_id"`
	SubagentType   string          `json:"agent_type"`
	Folder         string          `json:"cwd"`
	TranscriptPath string          `json:"transcript_path"`
	Tool           string          `json:"tool_name"`
	Arguments      json.RawMessage `json:"tool_input"`
	CallID         string          `json:"tool_use_id"`
	MCP            struct {
		Server string `json:"server_name"`
	} `json:"mcp_context"`
	Mode     string `json:"permission_mode"`
	PromptID string `json:"prompt_id"`
	// Suggestions are the lasting answers that Claude Code's prompt offers.
	Suggestions []struct {
		Folders []string `json:"directories"`
	} `json:"permission_suggestions"`

	// startFolder is the session's, if the call has left that. isUnplaced is true if it may have.
	startFolder string
	isUnplaced  bool
}

// readInput fills in what it can even when it fails, since the event says how to answer.
func readInput(source io.Reader) (input, error) {
	var in input
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(source), maxInputBytes+1))
	if len(text) > maxInputBytes {
		// Hosts write the event and the agent before the tool's input and result, and after a tool those are all it takes.
		start := gjson.GetManyBytes(text, "hook_event_name", "session_id", "agent_id")
		in = input{Event: start[0].Str, Session: start[1].Str, SubagentID: start[2].Str}
		_, _ = io.Copy(io.Discard, source) // a host whose write fails may drop the answer
		err = fmt.Errorf("it is larger than %d MiB", maxInputBytes>>20)
	}
	if err == nil {
		err = json.Unmarshal(text, &in)
	}
	if err == nil && (in.Event == "" || in.Tool == "" || in.Arguments == nil) {
		err = errors.New("it needs hook_event_name, tool_name and tool_input")
	}
	if err != nil {
		return in, fmt.Errorf("the hook's input could not be read: %w", err)
	}
	return in, nil
}

// origin is a request that says who asks, and from where.
func (in input) origin(host *Host) (client.NewRequest, client.Place) {
	place, project := in.place(host)
	return client.NewRequest{
		Host:     host.Title,
		Session:  name(in.Session),
		Subagent: name(in.SubagentType + " " + in.SubagentID[max(len(in.SubagentID)-shortIDLength, 0):]),
		Project:  project,
	}, place
}

// call is the request for the call itself.
func (in input) call(host *Host) client.NewRequest {
	draft, place := in.origin(host)
	draft.Call = &client.HeldCall{Tool: in.Tool, Arguments: in.Arguments, Server: name(in.server())}
	draft.Call.Place = place
	return draft
}

func (in input) server() string {
	rest, isMCP := strings.CutPrefix(in.Tool, "mcp__")
	if !isMCP {
		return in.MCP.Server
	}
	server, _, _ := strings.Cut(rest, "__")
	return server
}

// transcriptPath is the file that holds this call. Claude Code names the parent's file to a subagent's hook.
func (in input) transcriptPath(host *Host) string {
	if host != &claude || in.SubagentID == "" {
		return in.TranscriptPath
	}
	return filepath.Join(strings.TrimSuffix(in.TranscriptPath, ".jsonl"), "subagents", "agent-"+in.SubagentID+".jsonl")
}

// name makes any text a name that the runtime takes: one short line with nothing hidden.
func name(text string) string {
	return safetext.Clip(safetext.LineWithSecrets(strings.TrimSpace(text)), maxNameLength)
}

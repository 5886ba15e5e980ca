package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/safetext"
	"signoff/internal/textfile"
)

const (
	// maxInputBytes leaves room for a tool's whole result, which comes with the events after a call.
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
}

// readInput fills in what it can even when it fails, since the event says how to answer.
func readInput(source io.Reader) (input, error) {
	var in input
	text, err := textfile.Read(source, maxInputBytes)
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
func (in input) origin(host *Host) client.NewRequest {
	return client.NewRequest{
		Host:     host.Title,
		Session:  name(in.Session),
		Subagent: name(in.SubagentType + " " + in.SubagentID[max(len(in.SubagentID)-shortIDLength, 0):]),
		Project:  in.project(host),
	}
}

// call is the request for the call itself.
func (in input) call(host *Host) client.NewRequest {
	draft := in.origin(host)
	draft.Call = &client.HeldCall{Tool: in.Tool, Arguments: in.Arguments, Server: name(in.server())}
	if in.Folder != "" {
		draft.Context, _ = jsonvalue.Encode(map[string]string{"folder": in.Folder}) // strings always encode
	}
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

func (in input) project(host *Host) string {
	folder := in.Folder
	if host == &claude {
		// Its cwd follows every cd, while this stays where the session began.
		folder = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), folder)
	}
	if folder == "" {
		return ""
	}
	project := name(filepath.Base(folder))
	if uuid.Validate(project) == nil {
		// Some tools name each worktree so, and the runtime would take it for the id of a project.
		return "folder " + project
	}
	return project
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
	return safetext.Clip(safetext.Line(strings.TrimSpace(text)), maxNameLength)
}

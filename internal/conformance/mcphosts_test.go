//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

// writeThroughHost has a coding agent's model write note.txt with the official filesystem server behind signoff.
// That server's tools have output schemas, and each host makes something else of a structured result.
func writeThroughHost(t *testing.T, h host) *session {
	s := &session{machine: newMachine(t), host: h}
	require.NoError(t, os.Mkdir(s.path(project), 0o700))
	call := toolCall{"mcp__files__write_file", object{"path": s.path(project + "/note.txt"), "content": "Back at noon"}}
	s.model = newModel(t, call)
	h.configure(s.machine, s.model.url)

	args := []string{"mcp", "--always-ask", "write_*", "--", npmProgram("mcp-server-filesystem"), s.path(project)}
	servers := object{"files": object{"command": signoff, "args": args}}
	var run *exec.Cmd
	switch h.name {
	case claude.name:
		config := encode(t, object{"mcpServers": servers})
		run = s.claude("--print", task, "--allowedTools", call.Name, "--mcp-config", config)
	case gemini.name:
		s.model.call.Name = "mcp_files_write_file"
		settings := decode[object](t, s.read(".gemini/settings.json"))
		settings["mcpServers"] = servers
		s.write(".gemini/settings.json", encode(t, settings))
		run = h.unattended(s.machine)
	case codex.name:
		const entry = "mcp_servers.files = { command = %q, args = %s, required = true, default_tools_approval_mode = %q }\n"
		s.write(".codex/config.toml", s.read(".codex/config.toml")+fmt.Sprintf(entry, signoff, encode(t, args), "approve"))
		run = h.unattended(s.machine)
	}
	s.start(run)
	return s
}

func TestHostsAsMCPClientsShowTheModelANote(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := writeThroughHost(t, h)
		s.decide(s.request(), client.Approve, "Only this once")
		s.assertModelReads("Successfully wrote")
		s.assertModelReads("Only this once")
		assert.True(t, s.made("note.txt"))
	})
}

func TestHostsAsMCPClientsShowTheModelARejection(t *testing.T) {
	forEach(t, allHosts, func(t *testing.T, h host) {
		s := writeThroughHost(t, h)
		s.decide(s.request(), client.Reject, "Not in this folder")
		s.assertModelReads("Not in this folder")
		assert.False(t, s.made("note.txt"))
	})
}

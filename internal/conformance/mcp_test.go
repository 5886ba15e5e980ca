//go:build conformance

package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

type toolCall struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
}

// callThroughSDK makes one call with the official TypeScript SDK, which starts `signoff mcp` with these arguments.
func (m *machine) callThroughSDK(call toolCall, args ...string) *process {
	input := map[string]any{"command": signoff, "args": append([]string{"mcp"}, args...), "call": call}
	return m.start(m.script("mcp-client.mjs", filepath.Join(tools, "npm"), encode(m.t, input)))
}

// writeThroughSDK asks the official filesystem server, whose tools have output schemas, to write note.txt.
func (m *machine) writeThroughSDK() *process {
	call := toolCall{"write_file", map[string]any{"path": m.path("note.txt"), "content": "Back at noon"}}
	return m.callThroughSDK(call, "--always-ask", "write_*", "--", npmProgram("mcp-server-filesystem"), m.home)
}

func TestFilesystemServerWritesOnceApproved(t *testing.T) {
	m := newMachine(t)
	sdk := m.writeThroughSDK()
	request := m.request()
	assert.NoFileExists(t, m.path("note.txt"))
	m.decide(request, client.Approve, "")

	assert.Contains(t, sdk.output(), `"structuredContent":{"content":"Successfully wrote`)
	written, err := os.ReadFile(m.path("note.txt"))
	require.NoError(t, err)
	assert.Equal(t, "Back at noon", string(written))
}

func TestFilesystemServerWritesNothingOnceRejectedAndTheSDKReadsWhy(t *testing.T) {
	m := newMachine(t)
	sdk := m.writeThroughSDK()
	m.decide(m.request(), client.Reject, "Not in this folder")

	assert.Contains(t, sdk.output(), "Not in this folder")
	assert.Contains(t, sdk.output(), `"isError":true`)
	assert.NoFileExists(t, m.path("note.txt"))
}

//go:build conformance

package conformance

import (
	"net"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

type toolCall struct {
	Name      string `json:"name"`
	Arguments object `json:"arguments"`
}

// callThroughSDK makes one call with the official TypeScript SDK, which starts `signoff mcp` with these arguments.
func (m *machine) callThroughSDK(call toolCall, args ...string) *process {
	input := object{"command": signoff, "args": append([]string{"mcp"}, args...), "call": call}
	return m.start(m.script("mcp-client.mjs", filepath.Join(tools, "npm"), encode(m.t, input)))
}

// writeThroughSDK asks the official filesystem server, whose tools have output schemas, to write note.txt.
func (m *machine) writeThroughSDK() *process {
	call := toolCall{"write_file", object{"path": m.path("note.txt"), "content": "Back at noon"}}
	return m.callThroughSDK(call, "--always-ask", "write_*", "--", npmProgram("mcp-server-filesystem"), m.home)
}

func TestFilesystemServerWritesOnceApproved(t *testing.T) {
	m := newMachine(t)
	sdk := m.writeThroughSDK()
	request := m.request()
	assert.NoFileExists(t, m.path("note.txt"))
	m.decide(request, client.Approve, "")

	assert.Contains(t, sdk.output(), `"structuredContent":{"content":"Successfully wrote`)
	assert.Equal(t, "Back at noon", m.read("note.txt"))
}

func TestFilesystemServerWritesNothingOnceRejectedAndTheSDKReadsWhy(t *testing.T) {
	m := newMachine(t)
	sdk := m.writeThroughSDK()
	m.decide(m.request(), client.Reject, "Not in this folder")

	assert.Contains(t, sdk.output(), "Not in this folder")
	assert.Contains(t, sdk.output(), `"isError":true`)
	assert.NoFileExists(t, m.path("note.txt"))
}

// serveEverything starts the official server-everything on Streamable HTTP, and gives its address.
func (m *machine) serveEverything() string {
	// It cannot say which port it got, so it is given one that was free a moment ago.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(m.t, err)
	address := listener.Addr().(*net.TCPAddr)
	require.NoError(m.t, listener.Close())
	m.setenv("PORT=" + strconv.Itoa(address.Port))
	m.start(m.command(npmProgram("mcp-server-everything"), "streamableHttp"))
	m.eventually("the server listens", func() bool {
		connection, err := net.Dial("tcp", address.String())
		return err == nil && connection.Close() == nil
	})
	return "http://" + address.String() + "/mcp"
}

func TestEverythingServerIsGatedOverHTTP(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]struct {
		call   toolCall
		result string
	}{
		"a call": {toolCall{"get-sum", object{"a": 40, "b": 2}}, "is 42"},
		"a task": {toolCall{"simulate-research-query", object{"topic": "lamps"}}, "Research Report: lamps"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			url := m.serveEverything()
			approved := m.callThroughSDK(scenario.call, "--server-url", url)
			m.decide(m.request(), client.Approve, "Only this once")
			assert.Contains(t, approved.output(), scenario.result)
			assert.Contains(t, approved.output(), "Only this once")

			rejected := m.callThroughSDK(scenario.call, "--server-url", url)
			m.decide(m.request(), client.Reject, "Once was enough")
			assert.Contains(t, rejected.output(), "Once was enough")
			assert.NotContains(t, rejected.output(), scenario.result)
		})
	}
}

package proxy_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/agent/proxy"
	"signoff/internal/local/localtest"
)

func addTool(server *mcp.Server, name string, hints *mcp.ToolAnnotations) {
	tool := &mcp.Tool{Name: name, Description: "About " + name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: hints}
	server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran " + name}}}, nil
	})
}

// inMemory starts a session of its server on each Connect.
type inMemory struct{ server *mcp.Server }

func (m inMemory) Connect(ctx context.Context) (mcp.Connection, error) {
	near, far := mcp.NewInMemoryTransports()
	if _, err := m.server.Connect(ctx, far, nil); err != nil {
		return nil, err
	}
	return near.Connect(ctx)
}

// gated is an SDK client and an SDK server with the proxy between them.
type gated struct {
	t       *testing.T
	session *mcp.ClientSession
	ada     *client.Client
}

func gate(t *testing.T, server *mcp.Server, patterns ...string) gated {
	world := localtest.New(t)
	config := proxy.Config{
		Gate: agent.NewGate(agent.Settings{API: world.Client(world.Agent("bot")), Log: func(string) {}}), Patterns: patterns,
		Server: inMemory{server},
	}
	near, far := mcp.NewInMemoryTransports()
	ended := make(chan error, 1)
	go func() {
		ended <- proxy.Run(t.Context(), far, config)
		if connection, err := far.Connect(t.Context()); err == nil {
			connection.Close() // frees a client that the proxy never came to answer
		}
	}()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	require.NoError(t, err)
	return gated{t, session, world.Client(world.Reviewer("Ada", client.Standard))}
}

// approved makes a call that must be held, and returns what the reviewer read of the tool.
func (g gated) approved(name string) *client.Tool {
	t, results := g.t, make(chan *mcp.CallToolResult, 1)
	go func() {
		result, err := g.session.CallTool(t.Context(), &mcp.CallToolParams{Name: name})
		assert.NoError(t, err)
		results <- result
	}()
	var held client.Approval
	require.Eventually(t, func() bool {
		page, err := g.ada.Approvals(client.Query{Statuses: client.OpenStatuses}).Next(t.Context())
		if err == nil && len(page.Data) > 0 {
			held = page.Data[0]
		}
		return held.ID != ""
	}, 30*time.Second, time.Millisecond)
	tool, err := g.ada.Tool(t.Context(), name, gjson.GetBytes(held.SubjectRef, "toolVersion").Str)
	require.NoError(t, err)
	_, err = g.ada.Complete(t.Context(), held.ID, client.Approve, "", "")
	require.NoError(t, err)
	assert.Equal(t, []mcp.Content{&mcp.TextContent{Text: "ran " + name}}, (<-results).Content)
	return tool
}

func TestHintsBecomeEffects(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "files"}, nil)
	addTool(server, "read", &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)})
	addTool(server, "wipe", &mcp.ToolAnnotations{IdempotentHint: true})
	addTool(server, "silent", nil)
	g := gate(t, server)

	read, wipe, silent := g.approved("read"), g.approved("wipe"), g.approved("silent")
	assert.Equal(t, new(false), read.Mutating)
	assert.Equal(t, []client.Effect{{Kind: "reads", Notes: "read-only, the server says"}}, read.Effects)
	assert.Equal(t, []string{"deletes", "network"}, []string{wipe.Effects[0].Kind, wipe.Effects[1].Kind})
	assert.Contains(t, wipe.Effects[0].Notes, "a repeat")
	assert.Nil(t, silent.Mutating)
}

func TestAToolOnALaterPageOrAddedLaterIsHeldToo(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "db"}, &mcp.ServerOptions{PageSize: 1})
	addTool(server, "count", nil)
	addTool(server, "drop_table", nil)
	g := gate(t, server, "drop_*")
	addTool(server, "drop_index", nil)
	assert.Contains(t, g.approved("drop_index").Description, "has not listed")

	var names []string
	for tool, err := range g.session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		names = append(names, tool.Name)
	}
	assert.ElementsMatch(t, []string{"count", "drop_index", "drop_table", "escalate_to_human"}, names)
	assert.Equal(t, "About drop_index", g.approved("drop_index").Description)
}

func TestAServerWithoutTheHandshakeIsGated(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "new"}, &mcp.ServerOptions{SupportedProtocolVersions: []string{"2026-07-28"}})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "initialize" {
				return nil, assert.AnError
			}
			return next(ctx, method, request)
		}
	})
	addTool(server, "pay", nil)
	assert.Equal(t, "About pay", gate(t, server, "pay").approved("pay").Description)
}

package proxy_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent"
	"signoff/internal/agent/proxy"
	"signoff/internal/local/localtest"
)

const (
	patience = 30 * time.Second
	token    = "key-of-the-server-7"
)

// versions are the newest MCP, which has no sessions, and the last that has a handshake.
var versions = []string{"2026-07-28", "2025-11-25"}

func addTool(server *mcp.Server, tool mcp.Tool) {
	tool.Description = "About " + tool.Name
	if tool.InputSchema == nil {
		tool.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	server.AddTool(&tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran " + tool.Name}}}, nil
	})
}

// gated is an SDK client and an SDK server on HTTP, with the proxy between them.
type gated struct {
	t       *testing.T
	world   *localtest.World
	session *mcp.ClientSession
	ada     *client.Client
	host    string
	// fault may answer a request in the server's place.
	fault       atomic.Pointer[localtest.Fault]
	listChanged chan struct{}
}

func gate(t *testing.T, version string, server *mcp.Server, patterns ...string) *gated {
	g := &gated{t: t, world: localtest.New(t), listChanged: make(chan struct{}, 100)}
	g.ada = g.world.Client(g.world.Reviewer("Ada", client.Standard))
	options := &mcp.StreamableHTTPOptions{Stateless: version == versions[0]}
	address := g.serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	log := func(string) {}
	header := http.Header{"X-Key": {"secret"}, "Authorization": {"Bearer " + token}}
	config := proxy.Config{
		Gate:     agent.NewGate(agent.Settings{API: g.world.Client(g.world.Agent("bot")), Log: log}),
		Server:   proxy.Remote{URL: address, Header: header, Log: log},
		Patterns: patterns,
	}
	proxyIn, clientOut := io.Pipe()
	clientIn, proxyOut := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- proxy.Run(t.Context(), proxyIn, proxyOut, config) }()
	t.Cleanup(func() {
		assert.NoError(t, <-ended)
		config.Gate.Close()
	})
	sdk := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { g.listChanged <- struct{}{} },
	})
	var err error
	transport := &mcp.IOTransport{Reader: clientIn, Writer: clientOut}
	g.session, err = sdk.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	require.Equal(t, version, g.session.InitializeResult().ProtocolVersion)
	return g
}

func (g *gated) serve(handler http.Handler) *url.URL {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(g.t, "secret", r.Header.Get("X-Key"))
		if r.Header.Get("Mcp-Session-Id") != "" {
			assert.Equal(g.t, versions[1], r.Header.Get("Mcp-Protocol-Version"))
		}
		if fault := g.fault.Load(); fault != nil && r.Method == http.MethodPost {
			(*fault)(w, r, handler)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	g.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	address, err := url.Parse(server.URL + "/mcp?key=in-the-url")
	require.NoError(g.t, err)
	g.host = address.Host
	return address
}

func eachVersion(t *testing.T, test func(t *testing.T, version string, server *mcp.Server)) {
	t.Parallel()
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, version, mcp.NewServer(&mcp.Implementation{Name: "db"}, &mcp.ServerOptions{PageSize: 2}))
		})
	}
}

// call makes a call that must be held. It returns the approval, and what waits for the result.
func (g *gated) call(name, arguments string) (client.Approval, func() (*mcp.CallToolResult, error)) {
	return g.callWith(&mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
}

func (g *gated) callWith(params *mcp.CallToolParams) (client.Approval, func() (*mcp.CallToolResult, error)) {
	var result *mcp.CallToolResult
	failure := make(chan error, 1)
	go func() {
		var err error
		result, err = g.session.CallTool(g.t.Context(), params)
		failure <- err
	}()
	var held client.Approval
	require.Eventually(g.t, func() bool {
		page, err := g.ada.Approvals(client.Query{Statuses: client.OpenStatuses}).Next(g.t.Context())
		if err == nil && len(page.Data) > 0 {
			held = page.Data[0]
		}
		return held.ID != ""
	}, patience, time.Millisecond)
	return held, func() (*mcp.CallToolResult, error) {
		err := <-failure
		return result, err
	}
}

func (g *gated) decide(held client.Approval, verdict client.Verdict, rationale string) {
	_, err := g.ada.Complete(g.t.Context(), held.ID, client.Deciding{Verdict: verdict, Rationale: rationale}, "")
	require.NoError(g.t, err)
}

// approved runs a call that must be held, and returns what the reviewer read of the tool.
func (g *gated) approved(name, arguments string) *client.Tool {
	held, await := g.call(name, arguments)
	assert.Equal(g.t, "db at "+g.host, gjson.GetBytes(held.SubjectRef, "server").Str)
	tool, err := g.ada.Tool(g.t.Context(), name, gjson.GetBytes(held.SubjectRef, "toolVersion").Str)
	require.NoError(g.t, err)
	g.decide(held, client.Approve, "")
	result, err := await()
	require.NoError(g.t, err)
	assert.Equal(g.t, []mcp.Content{&mcp.TextContent{Text: "ran " + name}}, result.Content)
	return tool
}

func TestTheReviewerSeesTheInputThatARepeatedCallBrings(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "db"}, nil)
	addTool(server, mcp.Tool{Name: "drop"})
	g := gate(t, versions[0], server, "drop")
	contextOf := func(input mcp.InputResponseMap) gjson.Result {
		held, await := g.callWith(&mcp.CallToolParams{Name: "drop", InputResponses: input})
		g.decide(held, client.Reject, "no")
		_, err := await()
		require.NoError(t, err)
		return gjson.GetBytes(held.SubjectRef, "context")
	}
	assert.False(t, contextOf(nil).Exists())
	answer := &mcp.ElicitResult{Action: "accept", Content: map[string]any{"table": "carts"}}
	shown := contextOf(mcp.InputResponseMap{"which": answer})
	assert.Equal(t, "carts", shown.Get("alsoSent.inputResponses.which.content.table").Str)
}

func TestHintsBecomeEffects(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string, server *mcp.Server) {
		addTool(server, mcp.Tool{Name: "read", Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: true, OpenWorldHint: new(false),
		}})
		addTool(server, mcp.Tool{Name: "wipe", Annotations: &mcp.ToolAnnotations{IdempotentHint: true}})
		addTool(server, mcp.Tool{Name: "silent"})
		g := gate(t, version, server)

		read := g.approved("read", `{}`)
		assert.Equal(t, new(false), read.Mutating)
		assert.Equal(t, []client.Effect{{Kind: "reads", Notes: "read-only, the server says"}}, read.Effects)
		wipe := g.approved("wipe", `{}`)
		assert.Equal(t, []string{"deletes", "network"}, []string{wipe.Effects[0].Kind, wipe.Effects[1].Kind})
		assert.Contains(t, wipe.Effects[0].Notes, "a repeat")
		assert.Nil(t, g.approved("silent", `{}`).Mutating)
	})
}

func TestAToolOnALaterPageOrAddedLaterIsHeldAndDescribed(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string, server *mcp.Server) {
		for _, name := range []string{"a", "b", "drop_table"} {
			addTool(server, mcp.Tool{Name: name})
		}
		g := gate(t, version, server, "drop_*")
		assert.Equal(t, "About drop_table", g.approved("drop_table", `{}`).Description)
		// The server's own stream opens in the background.
		require.Eventually(t, func() bool {
			addTool(server, mcp.Tool{Name: "drop_index"})
			return len(g.listChanged) > 0
		}, patience, 50*time.Millisecond)
		assert.Equal(t, "About drop_index", g.approved("drop_index", `{}`).Description)

		descriptions := map[string]string{}
		for tool, err := range g.session.Tools(t.Context(), nil) {
			require.NoError(t, err)
			descriptions[tool.Name] = tool.Description
		}
		assert.Len(t, descriptions, 5)
		assert.Equal(t, "About a", descriptions["a"])
		assert.Contains(t, descriptions["drop_index"], "About drop_index\n\nEach call waits until a person approves")
		assert.Contains(t, descriptions, "escalate_to_human")
	})
}

func TestANoteGoesIntoAStructuredResultWhereItsSchemaAllows(t *testing.T) {
	t.Parallel()
	schemas := map[string]string{
		"open":   `{"type":"object"}`,
		"closed": `{"type":"object","additionalProperties":false}`,
		"either": `{"type":"object","anyOf":[{"additionalProperties":false}]}`,
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "db"}, nil)
	for name, schema := range schemas {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(schemas["open"]), OutputSchema: json.RawMessage(schema)}
		server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{StructuredContent: json.RawMessage(`{}`)}, nil
		})
	}
	g := gate(t, versions[1], server)
	structured := func(name string) any {
		held, await := g.call(name, `{}`)
		g.decide(held, client.Approve, "Just once")
		result, err := await()
		require.NoError(t, err)
		return result.StructuredContent
	}
	noted := map[string]any{"signoffNote": "Ada approved it. Note: Just once"}
	assert.Equal(t, noted, structured("open"))
	assert.Empty(t, structured("closed"), "the client has not been given the wider schema")
	listed, err := g.session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Contains(t, listed.Tools[0].OutputSchema, "properties")
	assert.Equal(t, noted, structured("closed"))
	assert.Empty(t, structured("either"))
}

func TestArgumentsThatBelongInHeadersGetThere(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string, server *mcp.Server) {
		schema := `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`
		addTool(server, mcp.Tool{Name: "query", InputSchema: json.RawMessage(schema)})
		gate(t, version, server).approved("query", `{"region":"Zürich"}`)
	})
}

func TestNamesThatAreNotASCIIReachTheServer(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string, server *mcp.Server) {
		const tool, resource = "größe_注文", "file:///注文.txt"
		addTool(server, mcp.Tool{Name: tool})
		server.AddResource(&mcp.Resource{URI: resource, Name: "orders"},
			func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "two"}}}, nil
			})
		g := gate(t, version, server)
		// An SDK server takes raw bytes in a header. Others refuse them, as the protocol tells them to.
		refuseRawBytes := localtest.Fault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if strings.ContainsFunc(r.Header.Get("Mcp-Name"), func(c rune) bool { return c > unicode.MaxASCII }) {
				http.Error(w, "Mcp-Name is not ASCII", http.StatusBadRequest)
				return
			}
			next.ServeHTTP(w, r)
		})
		g.fault.Store(&refuseRawBytes)

		read, err := g.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: resource})
		require.NoError(t, err)
		assert.Equal(t, "two", read.Contents[0].Text)
		g.approved(tool, `{}`)
	})
}

func TestACallOverHTTPIsNeverSentTwice(t *testing.T) {
	answer := func(status int) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		}
	}
	faults := []struct {
		fail  func(http.ResponseWriter)
		words string
	}{
		{func(http.ResponseWriter) { panic(http.ErrAbortHandler) }, "may have had its effect"},
		{func(w http.ResponseWriter) { w.Header().Set("Content-Type", "text/event-stream") }, "may have had its effect"},
		{answer(http.StatusBadGateway), "502 Bad Gateway. It may have had its effect"},
		{answer(http.StatusRequestTimeout), "408 Request Timeout. It may have had its effect"},
		{answer(http.StatusSeeOther), "may have had its effect"},
		{answer(http.StatusTemporaryRedirect), "did not run: the server answered 307"},
		{answer(http.StatusUnauthorized), "did not run: the server answered 401"},
	}
	eachVersion(t, func(t *testing.T, version string, server *mcp.Server) {
		addTool(server, mcp.Tool{Name: "pay"})
		g := gate(t, version, server)
		for _, fault := range faults {
			held, await := g.call("pay", `{}`)
			var posts atomic.Int64
			g.fault.Store(new(localtest.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.Header.Get("Mcp-Method") == "subscriptions/listen" {
					server.ServeHTTP(w, r)
					return
				}
				posts.Add(1)
				fault.fail(w)
			})))
			g.decide(held, client.Approve, "")
			_, err := await()
			require.ErrorContains(t, err, fault.words)
			assert.NotContains(t, err.Error(), "in-the-url")
			assert.EqualValues(t, 1, posts.Load())
			g.fault.Store(nil)
		}
		g.approved("pay", `{}`)
	})
}

func TestAHeaderThatTheServerQuotesInAnErrorIsHidden(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "db"}, nil)
	addTool(server, mcp.Tool{Name: "pay"})
	g := gate(t, versions[1], server)
	const complaint = `"` + token + ` has expired"`
	for status, body := range map[int]string{
		http.StatusUnauthorized: `"error":{"code":-32001,"message":` + complaint + `}`,
		http.StatusOK:           `"result":{"isError":true,"content":[{"type":"text","text":` + complaint + `}]}`,
	} {
		held, await := g.call("pay", `{}`)
		g.fault.Store(new(localtest.Fault(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			var request struct{ ID json.RawMessage }
			_ = json.NewDecoder(r.Body).Decode(&request) // without the id, the call gets no answer
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":`+string(request.ID)+`,`+body+`}`)
		})))
		g.decide(held, client.Approve, "")
		const hidden = "[your token, hidden by signoff] has expired"
		result, err := await()
		if status == http.StatusOK {
			require.NoError(t, err)
			assert.Equal(t, &mcp.TextContent{Text: hidden}, result.Content[0])
		} else {
			require.ErrorContains(t, err, hidden)
		}
		g.fault.Store(nil)
		require.Eventually(t, func() bool {
			approval, err := g.ada.Approval(t.Context(), held.ID)
			return err == nil && approval.Extras.Result != nil && approval.Extras.Result.Message == hidden
		}, patience, time.Millisecond)
	}
}

func TestCancellingACallThatRunsReachesTheServer(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "db"}, nil)
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	slow := &mcp.Tool{Name: "slow", InputSchema: json.RawMessage(`{"type":"object"}`)}
	server.AddTool(slow, func(running context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		cancel()
		<-running.Done()
		close(stopped)
		return nil, running.Err()
	})
	addTool(server, mcp.Tool{Name: "pay"})
	_, err := gate(t, versions[1], server, "pay").session.CallTool(ctx, &mcp.CallToolParams{Name: "slow"})
	require.ErrorIs(t, err, context.Canceled)
	<-stopped
}

func TestACallCanBeChangedOnlyIfItsResultHasRoomToSaySo(t *testing.T) {
	t.Parallel()
	for schema, want := range map[string]bool{
		`{"type":"object","additionalProperties":false}`:             true,
		`{"type":"object","anyOf":[{"additionalProperties":false}]}`: false,
		`{"type":"array"}`: false,
	} {
		server := mcp.NewServer(&mcp.Implementation{Name: "db"}, nil)
		addTool(server, mcp.Tool{Name: "pay", OutputSchema: json.RawMessage(schema)})
		g := gate(t, versions[0], server)
		_, err := g.session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		held, await := g.call("pay", `{}`)
		assert.Equal(t, want, held.Extras.Asker.CarriesChange, schema)
		g.decide(held, client.Reject, "")
		_, err = await()
		require.NoError(t, err)
	}
}

package agents_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

const benchArguments = `{"path":"docs/agents.md","offset":120,"limit":40}`

// reportGain makes the same call in turn, directly and through signoff, and returns how often.
func reportGain(b *testing.B, direct, gated func()) int {
	var without, with localtest.Latencies
	for b.Loop() {
		without.Time(direct)
		with.Time(gated)
	}
	b.ReportMetric(without.Percentile(50), "p50-direct-ms")
	b.ReportMetric(with.Percentile(50)-without.Percentile(50), "p50-gain-ms")
	b.ReportMetric(with.Percentile(99)-without.Percentile(99), "p99-gain-ms")
	return len(with)
}

func BenchmarkCallThatIsNotHeld(b *testing.B) {
	m := newMachine(b)
	server := m.command(m.wrappedServer()[1:]...)
	server.Path = m.wrappedServer()[0]
	direct, gated := m.connect(server), m.gate("--always-ask", "stripe_*")
	roundTrip := func(s *session) func() {
		return func() {
			s.call(1, "echo", benchArguments)
			s.response(1)
		}
	}
	calls := reportGain(b, roundTrip(direct), roundTrip(gated))
	gated.leave()
	require.Len(b, m.audit().Get(`#(kind=="tool-call")#`).Array(), calls)
}

// BenchmarkCallThatIsNotHeldOverHTTP has the SDK's client and server at the two ends.
func BenchmarkCallThatIsNotHeldOverHTTP(b *testing.B) {
	server := mcp.NewServer(&mcp.Implementation{Name: "files"}, nil)
	for _, name := range []string{"read", "write"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran"}}}, nil
			})
	}
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	b.Cleanup(remote.Close)
	roundTrip := func(transport mcp.Transport) func() {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), transport, nil)
		require.NoError(b, err)
		b.Cleanup(func() { session.Close() })
		params := &mcp.CallToolParams{Name: "read", Arguments: json.RawMessage(benchArguments)}
		return func() {
			result, err := session.CallTool(b.Context(), params)
			require.NoError(b, err)
			require.False(b, result.IsError)
		}
	}
	gated := newMachine(b).command("mcp", "--always-ask", "write", "--server-url", remote.URL)
	reportGain(b,
		roundTrip(&mcp.StreamableClientTransport{Endpoint: remote.URL}), roundTrip(&mcp.CommandTransport{Command: gated}))
}

// BenchmarkAnswerReachesItsAgent times from the start of a decision in one process until its asker has acted in
// another: until ask has exited, or an MCP client has the tool's result.
func BenchmarkAnswerReachesItsAgent(b *testing.B) {
	fronts := map[string]func(*machine) (ask func() (await func())){
		"ask": func(m *machine) func() func() {
			return func() func() {
				ask := m.start("ask", "Deploy?")
				ask.waitsOn()
				return func() { ask.exits(0) }
			}
		},
		"mcp": func(m *machine) func() func() {
			s := m.gate()
			return func() func() {
				s.call(1, "stripe_charge", `{}`)
				return func() { s.response(1) }
			}
		},
	}
	for name, front := range fronts {
		b.Run(name+"/embedded", func(b *testing.B) {
			m := newMachine(b)
			timeAnswers(b, m.owner(), front(m))
		})
		b.Run(name+"/served", func(b *testing.B) {
			team := newMachine(b)
			s := team.serve()
			timeAnswers(b, team.reviewerOf(s, "Ada"), front(team.agentOf(s)))
		})
	}
}

func timeAnswers(b *testing.B, ada reviewer, ask func() (await func())) {
	var latencies localtest.Latencies
	for b.Loop() {
		await := ask()
		id := ada.next().ID
		decided := make(chan error, 1)
		latencies.Time(func() {
			go func() {
				_, err := ada.Complete(b.Context(), id, client.Deciding{Verdict: client.Approve}, "")
				decided <- err
			}()
			await()
		})
		require.NoError(b, <-decided)
	}
	latencies.Report(b)
}

package agents_test

import (
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

func TestAnApprovedCallRunsOnceWithTheBytesThatWereShown(t *testing.T) {
	const arguments = `{"cents":12345678901234567890,"rate":1.10,"to":"<a>&\u202e","to":"b"}`
	m := newMachine(t)
	s, owner := m.gate("--always-ask", "STRIPE_*", "--agent", "biller"), m.owner()
	s.call(1, "stripe_charge", arguments)
	approval := owner.next()
	subject := gjson.ParseBytes(approval.SubjectRef)
	assert.Equal(t, client.KindToolCall, approval.SubjectKind)
	assert.Equal(t, arguments, subject.Get("arguments").Raw) //nolint:testifylint // the bytes matter
	tool, err := owner.Tool(t.Context(), subject.Get("toolId").Str, subject.Get("toolVersion").Str)
	require.NoError(t, err)
	assert.Equal(t, "Charges a card.", tool.Description)
	assert.Equal(t, new(true), tool.Mutating)
	assert.Equal(t, "writes", tool.Effects[0].Kind)

	s.call(2, "echo", `{"fail":true}`)
	assert.True(t, s.response(2).Get("result.isError").Bool(), "other calls pass while one is held")
	require.Len(t, m.ran(), 1)
	owner.decide(approval.ID, client.Approve, "")
	assert.Equal(t, "ran", s.response(1).Get("result.content.0.text").Str)
	s.leave()

	assert.Equal(t, []string{`{"name":"stripe_charge","arguments":` + arguments + `}`}, m.ran()[1:])
	calls := m.audit("--agent", "Biller").Get(`#(kind=="tool-call")#.[about,outcome]`)
	assert.JSONEq(t, `[["echo","error"],["stripe_charge","ok"]]`, calls.Raw)
	assert.JSONEq(t, `["asked","decided","tool-call"]`, m.audit("--approval", approval.ID[:8]).Get("#.kind").Raw)
	run, err := owner.Run(t.Context(), approval.Provenance.RunID)
	require.NoError(t, err)
	assert.Equal(t, client.RunCompleted, run.Status)
}

func TestWithNoPatternEveryCallWaitsAndARejectionGivesItsRationale(t *testing.T) {
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	assert.Contains(t, s.hello.Get("instructions").Str, "Every call")
	s.request(1, "tools/call", `{"name":"echo"}`)
	owner.decide(owner.next().ID, client.Reject, "Ask for a photo")

	result := s.response(1).Get("result")
	assert.True(t, result.Get("isError").Bool())
	assert.Equal(t, "Ask for a photo", result.Get("structuredContent.rationale").Str)
	assert.Contains(t, result.Get("content.0.text").Str, "Ask for a photo")
	s.leave()
	assert.Empty(t, m.ran())
	assert.Equal(t, "not-run", m.audit().Get(`#(kind=="tool-call").outcome`).Str)
}

func TestEverythingElsePassesThrough(t *testing.T) {
	m := newMachine(t, "SIGNOFF_SLACK_WEBHOOK=secret", "KINDGI_API_TOKEN=secret", "PROD=secret", "STRIPE_KEY=kept")
	m.writeFile(".config/signoff/config.json", `{"profiles":{"prod":{"url":"https://example.test","tokenEnv":"PROD"}}}`)
	s := m.gate("--always-ask", "stripe_charge, *_refund")
	assert.Equal(t, "pay", s.hello.Get("serverInfo.name").Str)
	assert.Regexp(t, `(?s)^Be careful\..*approval: stripe_charge, \*_refund\.`, s.hello.Get("instructions").Str)

	s.request(1, "tools/list", `{}`)
	assert.Equal(t, "1.10", s.response(1).Get(`result.tools.#(name=="echo").futureField`).Raw)
	s.request(2, "test/ask-the-client", `{}`)
	assert.Equal(t, "roots/list", s.receive().Get("method").Str)
	s.send(`"id":"s1","result":{"roots":[]}`)
	assert.JSONEq(t, `{"roots":[]}`, s.response(2).Get("result").Raw)
	s.request(3, "prompts/list", `{}`)
	assert.EqualValues(t, -32601, s.response(3).Get("error.code").Int())

	s.request(4, "test/environment", `{}`)
	variables := s.response(4).Get("result.variables").Str
	assert.Contains(t, variables, "STRIPE_KEY=kept")
	assert.NotContains(t, variables, "secret")
}

func TestNoSpellingOfACallSlipsPast(t *testing.T) {
	m := newMachine(t)
	s := m.gate("--always-ask", "stripe_*")
	for _, params := range []string{
		`{"name":"echo","name":"stripe_charge"}`, `{"name":"echo","Name":"stripe_charge"}`,
		`{"name":"echo","n\u0061me":"stripe_charge"}`,
		`{"name":"stripe_charge","arguments":{},"arguments":{"cents":1}}`,
		`{"name":"stripe_charge","Arguments":{"cents":1}}`,
		`{"name":["stripe_charge"]}`, `["stripe_charge"]`,
	} {
		s.request(1, "tools/call", params)
		assert.EqualValues(t, -32602, s.response(1).Get("error.code").Int(), params)
	}
	s.call(2, "stripe_charge", `"not an object"`)
	assert.Equal(t, "invalid", s.response(2).Get("result.structuredContent.status").Str)
	s.notify("tools/call", `{"name":"stripe_charge"}`)
	s.call(3, " Stripe_Charge", `{}`)
	s.request(4, "tools/call", `{"name":"stripe\u005fcharge"}`)
	s.call(4, "stripe_refund", `{}`)
	assert.EqualValues(t, -32600, s.response(4).Get("error.code").Int())
	s.leave()
	assert.Empty(t, m.ran())
}

func TestAHeldCallNeverRunsOnceItsCallerIsGone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		because string
		happen  func(*session)
	}{
		"it cancels": {"run-cancelled", func(s *session) { s.notify("notifications/cancelled", `{"requestId":1}`) }},
		"it leaves":  {"run-cancelled", (*session).leave},
		"the server crashes": {"run-cancelled", func(s *session) {
			s.request(2, "test/crash", `{}`)
			s.exits(1).says("the server stopped")
		}},
		"the server crashes, and a helper keeps its stdout": {"run-cancelled", func(s *session) {
			s.request(2, "test/crash-with-helper", `{}`)
			s.exits(1).says("the server stopped")
		}},
		"signoff is killed": {"run-ended", func(s *session) { s.signal(syscall.SIGKILL) }},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			s, owner := m.gate("--lease", "3s"), m.owner()
			s.call(1, "stripe_charge", `{}`)
			id := s.waitsOn()
			c.happen(s)

			assert.Equal(t, c.because, owner.sees(id, client.Withdrawn).WithdrawnBecause)
			_, err := owner.Complete(t.Context(), id, client.Deciding{Verdict: client.Approve}, "")
			assert.Equal(t, client.CodeApprovalTerminal, client.AsError(err).Code)
			assert.Empty(t, m.ran())
		})
	}
}

func TestAHeldCallFailsClosedWhenNobodyCanBeAsked(t *testing.T) {
	team := newMachine(t)
	m := team.elsewhere("SIGNOFF_URL="+team.serve().url, "SIGNOFF_TOKEN=not-a-token")
	s := m.gate()
	s.request(1, "test/environment", `{}`)
	assert.NotContains(t, s.response(1).Raw, "not-a-token")
	s.call(2, "stripe_charge", `{}`)
	assert.True(t, s.response(2).Get("result.structuredContent.stop").Bool())
	s.leave()
	s.says("could not be written to the audit trail")
	assert.Empty(t, m.ran())
}

func TestMistakesAreErrorsAtStart(t *testing.T) {
	m := newMachine(t)
	m.start("mcp", "--always-ask", "x").exits(2).says("needs a server")
	m.start("mcp", "--always-ask", "a.txt", "b.txt", "--", "server").exits(2).says("quote a pattern")
	m.start("mcp", "--always-ask", " ", "--", "server").exits(2).says("is empty")
	m.start("mcp", "--", "./no-such-server").exits(1).says("did not start")
}

// clog makes the server stop reading, with its input full.
func (s *session) clog() {
	s.request(2, "test/stall", `{}`)
	s.says("stalled")
	s.call(3, "echo", `{"moreThanAPipeHolds":"`+strings.Repeat("x", 2<<20)+`"}`)
	// signoff refuses a call without a name by itself, but only once it has passed on the calls before it.
	s.call(4, "", `{}`)
	s.response(4)
}

func TestAServerThatStopsReadingHidesNoCancellation(t *testing.T) {
	t.Parallel()
	for name, giveUp := range map[string]func(*session){
		"it cancels": func(s *session) { s.notify("notifications/cancelled", `{"requestId":1}`) },
		"it leaves":  (*session).leave,
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			s, owner := m.gate("--always-ask", "stripe_*"), m.owner()
			s.call(1, "stripe_charge", `{}`)
			id := s.waitsOn()
			s.clog()
			giveUp(s)
			assert.Equal(t, "run-cancelled", owner.sees(id, client.Withdrawn).WithdrawnBecause)
			assert.Empty(t, m.ran())
		})
	}
}

func TestEachCallOfABatchIsGatedAndAnswered(t *testing.T) {
	const (
		held   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"stripe_charge"}}`
		free   = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo"}}`
		notice = `{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`
	)
	m := newMachine(t)
	s, owner := m.gate("--always-ask", "stripe_*"), m.owner()
	s.write("[" + held + "," + free + "]")
	owner.decide(owner.next().ID, client.Reject, "")
	assert.JSONEq(t, `[true,false]`, s.receive().Get("#.result.isError").Raw)

	s.write("[" + notice + "," + held + "," + notice + "," + free + "]")
	s.response(2)
	owner.decide(owner.next().ID, client.Reject, "")
	assert.True(t, s.response(1).Get("result.isError").Bool())
	assert.Equal(t, []string{`{"name":"echo"}`, `{"name":"echo"}`}, m.ran())
}

func TestWhatAServerPrintsGoesToStderrAndTheSessionGoesOn(t *testing.T) {
	m := newMachine(t)
	s := m.gateScript(`echo "Server running"; exec "$@"`)
	s.says("Server running")
	for _, text := range []string{
		"[INFO] charged", `{"level":30}`, `{"jsonrpc":"2.0","id":null,"error":{}}`, `{"jsonrpc":"2.0","id":1,`, "42",
	} {
		s.request(1, "test/print", `{"text":`+strconv.Quote(text)+`}`)
		s.response(1)
		s.says(regexp.QuoteMeta(text) + "\n")
	}
	s.leave()
}

func TestTheLastAnswersOfAStoppingServerArrive(t *testing.T) {
	s := newMachine(t).gate("--always-ask", "stripe_*")
	for id := range 200 {
		s.call(id, "echo", `{}`)
	}
	s.leave()
	for id := range 200 {
		s.response(id)
	}
}

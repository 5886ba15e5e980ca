package agents_test

import (
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
)

const chargeRules = `
[[rule]]
server = "pay"
tool = "stripe_charge"
when = "args.cents < 100"
then = "allow"
reason = "Small charges are fine"

[[rule]]
tool = "stripe_refund"
then = "deny"
reason = "Refunds go through billing"
`

func (r reviewer) approveChanged(id, arguments, rationale string) error {
	change := client.Approving{Arguments: json.RawMessage(arguments), Rationale: rationale}
	_, err := r.ApproveWith(r.t.Context(), id, change, "")
	return err
}

func TestAModelReadsWhichRuleDecidedAndWhy(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", chargeRules)
	s := m.gate()
	s.call(1, "stripe_charge", `{"cents":5}`)
	content := s.response(1).Get("result.content")
	assert.Equal(t, "ran", content.Get("0.text").Str)
	assert.Regexp(t, "allowed by .*rules.toml.*Small charges are fine", content.Get("1.text").Str)

	s.call(2, "stripe_refund", `{}`)
	content = s.response(2).Get("result.content")
	assert.Regexp(t, "did not run. It was denied by .*rules.toml.*go through billing", content.Get("0.text").Str)
	assert.Contains(t, gjson.Get(content.Get("1.text").Str, "decidedBy").Str, "rules.toml")
	s.leave()
	assert.NotContains(t, s.stderr.String(), "Waiting for a reviewer")
	assert.JSONEq(t, `["ok","not-run"]`, m.audit().Get(`#(kind=="tool-call")#.outcome`).Raw)

	denied := m.start("ask", "--tool", "stripe_refund").exits(4)
	denied.says("denied by .*rules.toml")
	assert.Equal(t, "Refunds go through billing\n", denied.stdout.String())
}

func TestAGateWhoseClientDropsTheConfigFolderDoesNotStartWithoutItsRules(t *testing.T) {
	m := newMachine(t)
	inShell := []string{"XDG_CONFIG_HOME=" + m.home + "/config", "XDG_STATE_HOME=" + m.home + "/state"}
	m.env = inShell
	m.run("list", "--local")
	m.env = nil
	m.gate().leave() // there are no rules to miss yet

	rules := m.writeFile("config/signoff/rules.toml", chargeRules)
	m.env = []string{"XDG_CONFIG_HOME=" + m.home + "/empty"}
	m.run("list", "--local")
	m.env = nil
	refused := m.launch(m.gateCommand("--always-ask", "echo")).exits(1)
	assert.Contains(t, refused.stderr.String(), rules+" would not hold")
	m.mcp().leave() // questions need no rules

	leftover := m.writeFile(".config/signoff/rules.toml", "use = 'read'")
	m.launch(m.gateCommand("--always-ask", "echo")).exits(1)
	require.NoError(t, os.Remove(leftover))
	require.NoError(t, os.Symlink(rules, leftover))
	m.gate().leave() // both paths lead to the same rules

	m.env = inShell
	s := m.gate("--always-ask", "echo")
	s.call(1, "stripe_refund", `{}`)
	assert.Contains(t, s.response(1).Raw, "denied by")
	assert.Empty(t, m.ran())
}

func TestNoRuleAllowsAToolThatAlwaysAsks(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"stripe_*", "a_typo"} {
		t.Run(pattern, func(t *testing.T) {
			m := newMachine(t)
			m.writeFile(".config/signoff/rules.toml", chargeRules)
			s := m.gate("--always-ask", pattern)
			s.call(1, "stripe_charge", `{"cents":5}`)
			s.waitsOn()
			s.call(2, "stripe_refund", `{}`)
			assert.Contains(t, s.response(2).Raw, "denied by")
			assert.Empty(t, m.ran())
		})
	}
}

func TestExactlyTheEditedBytesRunAndTheModelIsTold(t *testing.T) {
	const edited = `{"z":1.10,"cents":12345678901234567890,"to":"<a>&\u202e","to":"é"}`
	m := newMachine(t)
	s, owner := m.gate(), m.owner()
	for params, want := range map[string]string{
		`{"arguments":{"cents":500},"name":"stripe_charge"}`:      `{"arguments":` + edited + `,"name":"stripe_charge"}`,
		`{"name":"stripe_charge","\u0061rguments":{"cents":500}}`: `{"name":"stripe_charge","\u0061rguments":` + edited + `}`,
		`{"name":"stripe_charge"}`:                                `{"name":"stripe_charge","arguments":` + edited + `}`,
	} {
		s.request(1, "tools/call", params)
		require.NoError(t, owner.approveChanged(owner.next().ID, edited, "Only part of it"))
		note := s.response(1).Get("result.content.1.text").Str
		assert.Contains(t, note, "not with yours: "+edited+" Note: Only part of it")
		assert.Contains(t, m.ran(), want)
	}
	assert.Len(t, m.ran(), 3)
}

func TestAskPrintsChangedArgumentsAndDoesNotExitZero(t *testing.T) {
	m := newMachine(t)
	args := []string{"ask", "--tool", "refund", "--arguments", `{"cents":500}`, "--id", "refund-1"}
	first := m.start(args...)
	require.NoError(t, m.owner().approveChanged(first.waitsOn(), "{\n  \"cents\": 300.0\n}", "Only 300 of it"))
	for _, ask := range []*process{first, m.start(args...)} {
		assert.Equal(t, `{"cents":300.0}`+"\n", ask.exits(7).stdout.String())
		ask.says("changed arguments.*Only 300 of it")
	}
	printed := m.start(append(args, "--json")...).exits(7).stdout.String()
	assert.JSONEq(t, `["changed",300]`, gjson.Get(printed, "[status,arguments.cents]").Raw)
}

func TestAListShowsTheArgumentsThatWereApproved(t *testing.T) {
	m := newMachine(t)
	ask := m.start("ask", "--tool", "refund", "--arguments", `{"cents":50000}`)
	require.NoError(t, m.owner().approveChanged(ask.waitsOn(), `{"cents":30000}`, ""))
	for _, format := range []string{"--csv=false", "--csv"} {
		listed := m.run("list", "--local", "--status", "approved", format)
		assert.Contains(t, listed, "refund (changed)  cents=30000")
		assert.NotContains(t, listed, "cents=50000")
	}
}

const echoRules = `
[[rule]]
tool = "ECHO"
project = "default"
when = "args.n > 100"
then = "deny"
reason = "Too loud"

[[rule]]
tool = "echo"
when = "args.n > 10"
then = "ask"
`

func TestDenyAndAskRulesHoldForAToolThatNoPatternNames(t *testing.T) {
	m := newMachine(t)
	s := m.gate("--always-ask", "stripe_*")
	s.call(1, "echo", `{"n":500}`)
	s.response(1)

	m.writeFile(".config/signoff/rules.toml", echoRules)
	s.call(2, "echo", `{"n":501}`)
	assert.Regexp(t, "denied by.*Too loud", s.response(2).Raw)
	s.call(3, "echo", `{"n":50}`)
	s.call(4, "echo", `{"n":5}`)
	s.response(4)
	id := s.waitsOn()

	// With the rule gone, a retry still joins the call that waits.
	m.writeFile(".config/signoff/rules.toml", "")
	s.call(5, "echo", `{"n":50}`)
	s.sync()
	m.owner().decide(id, client.Approve, "")
	s.response(3)
	s.response(5)
	assert.JSONEq(t, `[500,5,50]`, gjson.Get("["+strings.Join(m.ran(), ",")+"]", "#.arguments.n").Raw)
}

func TestWithTheRuntimeAwayOnlyTheToolsThatRulesNamedStop(t *testing.T) {
	team := newMachine(t)
	team.writeFile(".config/signoff/rules.toml", echoRules)
	runtime := team.serve()
	m := team.agentOf(runtime)
	s := m.gate("--always-ask", "stripe_*")
	s.call(1, "report", `{}`)
	s.response(1)
	runtime.signal(syscall.SIGKILL).exits(-1)

	s.call(2, "report", `{}`)
	assert.Equal(t, "ran", s.response(2).Get("result.content.0.text").Str)
	s.says("The rules could not be read")
	s.call(3, "echo", `{"n":5}`)
	assert.Equal(t, "failed", s.response(3).Get("result.structuredContent.status").Str)
	assert.Len(t, m.ran(), 2)
}

func TestWhileTheRulesAreBrokenAToolThatNoPatternNamesIsHeld(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", strings.Replace(echoRules, "reason", "reson", 1))
	s := m.gate("--always-ask", "stripe_*")
	s.call(1, "echo", `{"n":500}`)
	s.waitsOn()
	assert.Empty(t, m.ran())

	m.writeFile(".config/signoff/rules.toml", echoRules)
	s.call(2, "echo", `{"n":5}`)
	assert.Equal(t, "ran", s.response(2).Get("result.content.0.text").Str)
}

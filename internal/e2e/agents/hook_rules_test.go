package agents_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local/localtest"
)

const hookRules = `
[[rule]]
tool = "Bash"
project = "shop"
command = ["git status"]
outside_sandbox = true
then = "allow"

[[rule]]
command = ["git push"]
then = "deny"
reason = "Open a pull request"
`

func running(command string) fields { return fields{"tool_input": fields{"command": command}} }

func TestHookAnswersForARuleInTheFormOfItsHost(t *testing.T) {
	forEachEvent(t, allEvents, func(t *testing.T, m *machine, event hookEvent) {
		m.writeFile(".config/signoff/rules.toml", hookRules)
		assert.Equal(t, event.allowed, m.hook(event, running("git status")).answer())
		assert.Contains(t, m.hook(event, running("git status; git push")).denies(event), "Open a pull request")

		other := m.hook(event, running("git status; make"))
		m.owner().decide(other.waitsOn(), client.Approve, "")
		assert.Equal(t, event.allowed, other.answer())
	})
}

func TestStandingApprovalCoversOneSessionOfAHost(t *testing.T) {
	m := newMachine(t)
	owner := m.owner()
	standing := client.Approving{Standing: &client.NewStanding{}}
	_, err := owner.ApproveWith(t.Context(), m.hook(claudeRelay, nil).waitsOn(), standing, "")
	require.NoError(t, err)

	assert.Equal(t, claudeRelay.allowed, m.hook(claudeRelay, nil).answer())
	owner.sees(m.hook(claudeRelay, fields{"session_id": "session-2"}).waitsOn(), client.Pending)
}

func TestHookRunsExactlyTheChangedArgumentsAndTellsTheModel(t *testing.T) {
	const changed = `{"command":"make stage >log && true","id":9007199254740993}`
	events := []hookEvent{claudeGate, claudeRelay, codexGate, geminiGate}
	forEachEvent(t, events, func(t *testing.T, m *machine, event hookEvent) {
		m.run("hook", "install", event.host, "--yes")
		hook := m.hook(event, nil)
		require.NoError(t, m.owner().approveChanged(hook.waitsOn(), changed, ""))
		ran := gjson.Get(hook.answer(), event.changePath).Raw
		assert.Equal(t, changed, ran) //nolint:testifylint // the bytes matter
		assert.Contains(t, hook.answer(), `"allow"`)
		assert.Contains(t, m.modelIsTold(event, hook), changed)
	})
}

func TestCodexRelaySaysThatItCannotCarryAChange(t *testing.T) {
	m := newMachine(t)
	m.run("hook", "install", "codex", "--yes")
	owner, id := m.owner(), m.hook(codexRelay, nil).waitsOn()
	require.Error(t, owner.approveChanged(id, `{"command":"make stage"}`, ""))
	assert.False(t, owner.sees(id, client.Pending).Extras.Asker.CarriesChange)
}

func TestApprovalThatRemovesAnArgumentOfGeminisIsRefused(t *testing.T) {
	m := newMachine(t)
	m.run("hook", "install", "gemini", "--yes")
	owner, hook := m.owner(), m.hook(geminiGate, fields{"tool_input": fields{"command": "make", "dir_path": "/srv"}})
	require.ErrorContains(t, owner.approveChanged(hook.waitsOn(), `{"command":"make"}`, ""), `"dir_path" has to stay`)

	require.NoError(t, owner.approveChanged(hook.waitsOn(), `{"command":"make","dir_path":"."}`, ""))
	assert.JSONEq(t, `{"command":"make","dir_path":"."}`, gjson.Get(hook.answer(), geminiGate.changePath).Raw)
}

// BenchmarkHookOfAnAllowedCall runs `signoff --version` and a hook in turn. One of 1,000 rules allows the call.
func BenchmarkHookOfAnAllowedCall(b *testing.B) {
	var rules strings.Builder
	for n := range 998 / 2 {
		fmt.Fprintf(&rules, "[[rule]]\ntool = \"Bash\"\ncommand = [\"tool%d run\"]\nthen = \"allow\"\n", n)
		fmt.Fprintf(&rules, "[[rule]]\ntool = \"shop%d.*\"\nwhen = \"args.cents > %[1]d\"\nthen = \"ask\"\n", n)
	}
	// Alone, a hook is also the last to leave the store, and so has to write its log back.
	for name, prepare := range map[string]func(*machine) *machine{
		"alone": func(m *machine) *machine { return m },
		"beside-an-inbox": func(m *machine) *machine {
			m.owner()
			return m
		},
		"served": func(m *machine) *machine { return m.agentOf(m.serve()) },
	} {
		b.Run(name, func(b *testing.B) {
			m := newMachine(b)
			m.writeFile(".config/signoff/rules.toml", rules.String()+hookRules)
			m = prepare(m)
			var versions, hooks localtest.Latencies
			for b.Loop() {
				versions.Time(func() { m.run("--version") })
				hooks.Time(func() { require.Equal(b, claudeGate.allowed, m.hook(claudeGate, running("git status")).answer()) })
			}
			b.ReportMetric(versions.Percentile(50), "p50-version-ms")
			b.ReportMetric(hooks.Percentile(50), "p50-hook-ms")
			b.ReportMetric(hooks.Percentile(50)/versions.Percentile(50), "x-version")
		})
	}
}

func TestRulesHoldInAFolderThatIsNamedLikeAnID(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", "[[rule]]\ncommand = 'ls'\nthen = 'allow'")
	call := running("ls")
	call["cwd"] = "/worktrees/3f2a1b4c-1111-4111-8111-111111111111"
	assert.Equal(t, claudeGate.allowed, m.hook(claudeGate, call).answer())
}

func TestAConversationThatIsRefusedCostsNoRuleItsTier(t *testing.T) {
	m := newMachine(t)
	m.writeFile(".config/signoff/rules.toml", "[[rule]]\nproject = 'shop'\nthen = 'ask'\ntier = 'senior'")
	tooDeep := strings.Repeat("[", 200) + strings.Repeat("]", 200)
	rows := `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"T","input":` + tooDeep + `}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}}`
	id := m.hook(claudeGate, fields{"transcript_path": m.writeFile("transcript.jsonl", rows)}).waitsOn()
	assert.Contains(t, m.run("list", "--local", "--project", "shop", "--tier", "senior"), id)
}

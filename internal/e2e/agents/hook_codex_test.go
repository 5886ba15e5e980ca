package agents_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/approval"
)

func TestInstallMakesCodexsModelWaitAndUninstallTakesThatBack(t *testing.T) {
	const (
		table = "[features.code_mode]\n"
		line  = "default_exec_yield_time_ms = 2073600000 # signoff: the model waits for your answer\n"
		hooks = "[features]\nhooks = true\n"
	)
	m := newMachine(t)
	after := func(command, config string) string {
		path := m.writeFile(".codex/config.toml", config)
		assert.NotContains(t, m.run("hook", command, "codex", "--yes"), "hunter2")
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	for before, installed := range map[string]string{
		"token = 'hunter2'\n":      "token = 'hunter2'\n\n" + table + line,
		hooks:                      hooks + "\n" + table + line,
		table + "enabled = true\n": table + line + "enabled = true\n",
		table + "default_exec_yield_time_ms = 5\n": table + "default_exec_yield_time_ms = 5\n",
		"features = { apps = false }\n":            "features = { apps = false }\n",
		"features.code_mode = true\n":              "features.code_mode = true\n",
	} {
		assert.Equal(t, installed, after("install", before))
		assert.Equal(t, installed, after("install", installed))
		assert.Equal(t, before, after("uninstall", installed))
	}
	const addedSince = "\n# Trusted\n[projects.shop]\n"
	assert.Equal(t, hooks+addedSince, after("uninstall", hooks+"\n"+table+line+addedSince))
	assert.Equal(t, "a = 1\r\n", after("uninstall", after("install", "a = 1\r\n")))
}

const codexTurnEnded = `{"type":"event_msg","payload":{"type":"task_complete","turn_id":"turn-1"}}`

// afterItsScript starts a hook whose model has been told that the script still runs.
func (m *machine) afterItsScript(event hookEvent) (hook *process, transcript string) {
	transcript = m.writeFile("transcript.jsonl", codexItems(
		`"type":"custom_tool_call","call_id":"1","name":"exec","input":"await tools.exec_command({})"`,
		`"type":"custom_tool_call_output","call_id":"1","output":"Script running with cell ID 7\nWall time 31.0 seconds"`,
	))
	hook = m.hook(event, fields{"transcript_path": transcript, "turn_id": "turn-1"})
	hook.waitsOn()
	return hook, transcript
}

func waitFor(cell string) string {
	const call = `"type":"function_call","call_id":"w%[1]s","name":"wait","arguments":"{\"cell_id\":\"%[1]s\"}"`
	return codexItems(fmt.Sprintf(call, cell))
}

var codexEvents = []hookEvent{codexGate, codexRelay}

func TestAnswerReachesCodexOnceItsModelAsksForTheResult(t *testing.T) {
	forEachEvent(t, codexEvents, func(t *testing.T, m *machine, event hookEvent) {
		hook, transcript := m.afterItsScript(event)
		m.owner().decide(hook.waitsOn(), client.Reject, "Not on a Friday")
		appendLine(t, transcript, waitFor("7"))
		assert.Contains(t, hook.denies(event), "Not on a Friday")
		assert.Equal(t, "The run was told no.", approval.FateOf(m.owner().sees(hook.waitsOn(), client.Rejected)).Note)
	})
}

func TestAnswerThatCodexsModelNeverAsksForSaysSo(t *testing.T) {
	forEachEvent(t, codexEvents, func(t *testing.T, m *machine, event hookEvent) {
		for _, c := range []struct {
			verdict client.Verdict
			status  client.Status
			fate    string
		}{
			{client.Approve, client.Approved, "The call was not run: The agent went on without waiting for the answer."},
			{client.Reject, client.Rejected, "The agent had gone on without waiting, so it never read the answer."},
		} {
			hook, transcript := m.afterItsScript(event)
			appendLine(t, transcript, waitFor("3"))
			m.owner().decide(hook.waitsOn(), c.verdict, "")
			appendLine(t, transcript, codexTurnEnded)
			assert.Contains(t, hook.denies(event), "went on without waiting")
			assert.Equal(t, c.fate, approval.FateOf(m.owner().sees(hook.waitsOn(), c.status)).Note)
		}
	})
}

func TestRequestLeavesWithCodexsTurn(t *testing.T) {
	forEachEvent(t, codexEvents, func(t *testing.T, m *machine, event hookEvent) {
		hook, transcript := m.afterItsScript(event)
		appendLine(t, transcript, codexTurnEnded)
		hook.denies(event)
		assert.Contains(t, m.run("list", "--local", "--status", "closed"), "the agent went on without it")
	})
}

func TestNoRuleRunsACallOfCodexsAfterItsTurn(t *testing.T) {
	forEachEvent(t, codexEvents, func(t *testing.T, m *machine, event hookEvent) {
		m.writeFile(".config/signoff/rules.toml", hookRules)
		call := running("git status")
		call["transcript_path"] = m.writeFile("transcript.jsonl", codexTurnEnded)
		call["turn_id"] = "turn-2"
		assert.Equal(t, event.allowed, m.hook(event, call).answer())
		call["turn_id"] = "turn-1"
		assert.Contains(t, m.hook(event, call).denies(event), "turn had ended")
		assert.Contains(t, m.run("audit"), "turn had ended")
	})
}

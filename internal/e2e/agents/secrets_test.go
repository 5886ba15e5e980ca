package agents_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/e2e/ptytest"
)

func TestOnlyShowAndJSONPrintASecret(t *testing.T) {
	m := newMachine(t)
	ada, token := m.owner(), "ghp_"+rand.Text()
	command, named := shellArguments("gh-sync --key "+token), `{"password":"`+token[4:]+`"}`
	for range 5 {
		ada.decided(m, client.Approve, "Bash", command)
		ada.decided(m, client.Approve, "db.open", named)
	}
	assert.Empty(t, m.run("rules", "suggest"))

	rejected := m.start("ask", "--tool", "db.open", "--arguments", named).waitsOn()
	ada.decide(rejected, client.Reject, "Never send "+token)
	bot := client.New(m.serve().url, m.token("--agent", "bot"), nil)
	call := &client.HeldCall{Tool: "Bash", Arguments: json.RawMessage(command)}
	request, err := bot.Ask(t.Context(), client.NewRequest{Call: call, Session: "run-1"})
	require.NoError(t, err)
	_, err = ada.ApproveWith(t.Context(), request.ApprovalID, client.Approving{Standing: &client.NewStanding{}}, "")
	require.NoError(t, err)
	m.writeFile("draft.toml", "[[rule]]\ntool = \"db.open\"\nthen = \"allow\"\n")

	for code, commands := range [][][]string{
		{{"audit"}, {"audit", "--csv"}, {"standing", "--local"}, {"list", "--local", "--status", "approved", "--csv"}},
		{{"rules", "replay", "--rules", "draft.toml"}},
	} {
		for _, args := range commands {
			printed := m.start(args...).exits(code).stdout.String()
			assert.Contains(t, printed, "•••", args)
			assert.NotContains(t, printed, token[4:12], args)
		}
	}
	assert.Contains(t, m.run("show", "--local", request.ApprovalID), token)
	assert.Contains(t, m.run("audit", "--json"), token)
}

func TestRulesCheckMasksASecretInARulesReason(t *testing.T) {
	m := newMachine(t)
	m.writeFile("draft.toml", "[[rule]]\ntool = \"Bash\"\nthen = \"deny\"\nreason = \"It leaked ghp_"+rand.Text()+"\"\n")
	check := m.checkRules(`{"tool":"Bash","arguments":{"command":"ls"}}`, "--rules", "draft.toml")
	assert.Contains(t, check.exits(0).stdout.String(), "It leaked •••\n")
}

func TestAnAnswerReachesItsAskerWithItsSecret(t *testing.T) {
	m := newMachine(t)
	asking, answer := m.start("ask", "Which login?"), "password="+rand.Text()
	m.owner().decide(asking.waitsOn(), client.Approve, answer)
	assert.Equal(t, answer+"\n", asking.exits(0).stdout.String())
}

// claudeCall and codexCall are the rows of a call and of its result.
func claudeCall(id, tool, input, result string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%[1]q,"name":%q,"input":%s}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[4]q}]}}
`, id, tool, input, result)
}

func codexCall(id, call, result string) string {
	return fmt.Sprintf(`{"type":"response_item","payload":{"call_id":%[1]q,%s}}
{"type":"response_item","payload":{"call_id":%[1]q,"type":"function_call_output","output":%[3]q}}
`, id, call, result)
}

func TestTheResultOfReadingAFileOfCredentialsIsNotSent(t *testing.T) {
	const script = `"type":"custom_tool_call","name":"exec","input":"text(await tools.exec_command({cmd: \"%s\"}));"`
	m := newMachine(t)
	for host, rows := range map[hookEvent]string{
		claudeGate: claudeCall("1", "Read", `{"file_path":"/srv/.env"}`, "DB=hunter") +
			claudeCall("2", "Bash", `{"command":"cat ~/.pgpass | head"}`, "Command running in background with ID: b7.") +
			claudeCall("3", "Read", `{"file_path":"/srv/.env.example"}`, "DB=shown") +
			claudeCall("4", "TaskOutput", `{"task_id":"b7"}`, "db:ada:hunter"),
		codexGate: codexCall("1", fmt.Sprintf(script, "cat .env"), "Script running with cell ID 7\nDB=hunter") +
			codexCall("2", `"type":"function_call","name":"wait","arguments":"{}"`, "KV=hunter") +
			codexCall("3", fmt.Sprintf(script, "cat notes"), "DB=shown") +
			codexCall("4", `"type":"function_call","name":"wait","arguments":"{\"cell_id\":\"7\"}"`, "MQ=hunter"),
	} {
		hook := m.hook(host, fields{"transcript_path": m.writeFile("transcript.jsonl", rows)})
		lines, _ := m.owner().conversationOf(hook.waitsOn())
		sent := strings.Join(lines, "\n")
		assert.NotContains(t, sent, "hunter")
		assert.Equal(t, 3, strings.Count(sent, "[not sent: this call read a file of credentials]"))
		assert.Contains(t, sent, "DB=shown")
	}
}

func TestASecretInColouredOutputIsMasked(t *testing.T) {
	m := newMachine(t)
	said := `{"type":"user","message":{"content":"\u001b[01;31m\u001b[KAPI_KEY\u001b[m=hunter \u001b[1mghp_` +
		rand.Text() + `"}}`
	hook := m.hook(claudeGate, fields{"transcript_path": m.writeFile("transcript.jsonl", said)})
	lines, cut := m.owner().conversationOf(hook.waitsOn())
	assert.Equal(t, []string{`user: "API_KEY=••• •••"`}, lines)
	assert.False(t, cut)
}

func TestAResultWhoseCallWasNotReadIsNotSent(t *testing.T) {
	m := newMachine(t)
	padded := `{"file_path":"/srv/.env","padding":"` + strings.Repeat("x", 4<<20) + `"}`
	rows := claudeCall("1", "Read", padded, "DB=hunter") + `{"type":"user","message":{"content":"Go on"}}`
	hook := m.hook(claudeGate, fields{"transcript_path": m.writeFile("transcript.jsonl", rows)})
	lines, cut := m.owner().conversationOf(hook.waitsOn())
	assert.Equal(t, []string{`user: "Go on"`}, lines)
	assert.True(t, cut)
}

func TestAnIDIsStillTracedAfterAResultThatWasNotSent(t *testing.T) {
	m := newMachine(t)
	rows := claudeCall("1", "Read", `{"file_path":"/srv/.env"}`, "API=https://api.shop.test/v1")
	for link, says := range map[string]string{
		"https://made.up.test/v1":  "▲ not in the conversation",
		"https://api.shop.test/v1": "Not every id could be traced",
	} {
		input := running("curl " + link)
		input["transcript_path"] = m.writeFile("transcript.jsonl", rows)
		assert.Contains(t, m.run("show", "--local", m.hook(claudeGate, input).waitsOn()), says)
	}
}

func TestANameThatLooksLikeASecretIsKeptAsItIs(t *testing.T) {
	m := newMachine(t)
	const first, second = "sk-run20270102a1b2c3d4", "sk-run20270102e5f6a7b8"
	ada := m.owner()
	held := m.hook(claudeGate, fields{"session_id": first}).waitsOn()
	_, err := ada.ApproveWith(t.Context(), held, client.Approving{Standing: &client.NewStanding{}}, "")
	require.NoError(t, err)
	other := ada.sees(m.hook(claudeGate, fields{"session_id": second}).waitsOn(), client.Pending)
	assert.Contains(t, string(other.SubjectRef), second, "one run's standing approval does not cover the other")
	m.start("ask", "Deploy?", "--project", first, "--agent", second).waitsOn()
}

func TestTabFourMasksASecret(t *testing.T) {
	m := newMachine(t)
	held := m.hook(claudeGate, running("DB_PASS=hunter2 make seed")).waitsOn()
	_, err := m.owner().ApproveWith(t.Context(), held, client.Approving{Standing: &client.NewStanding{}}, "")
	require.NoError(t, err)
	term := ptytest.Start(t, m.command("--local"), ptytest.Options{Width: 120, Height: 40}).Sees("1 standing approval")
	term.Press("4").Sees("DB_PASS=••• make seed").SeesNo("hunter2")
	term.Press("d").Sees("Revoke this", "•••").SeesNo("hunter2")
}

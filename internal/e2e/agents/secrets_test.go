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

func TestAnAnswerReachesItsAskerWithItsSecret(t *testing.T) {
	m := newMachine(t)
	asking, answer := m.start("ask", "Which login?"), "password="+rand.Text()
	m.owner().decide(asking.waitsOn(), client.Approve, answer)
	assert.Equal(t, answer+"\n", asking.exits(0).stdout.String())
}

func TestTheResultOfReadingAFileOfCredentialsIsNotSent(t *testing.T) {
	claude := func(id, tool, input, result string) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%[1]q,"name":%q,"input":%s}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[4]q}]}}
`, id, tool, input, result)
	}
	codex := func(id, call, result string) string {
		return fmt.Sprintf(`{"type":"response_item","payload":{"call_id":%[1]q,%s}}
{"type":"response_item","payload":{"call_id":%[1]q,"type":"function_call_output","output":%[3]q}}
`, id, call, result)
	}
	const script = `"type":"custom_tool_call","name":"exec","input":"text(await tools.exec_command({cmd: \"%s\"}));"`
	m := newMachine(t)
	for host, rows := range map[hookEvent]string{
		claudeGate: claude("1", "Read", `{"file_path":"/srv/.env"}`, "DB=hunter") +
			claude("2", "Bash", `{"command":"cat ~/.pgpass | head"}`, "db:ada:hunter") +
			claude("3", "Read", `{"file_path":"/srv/.env.example"}`, "DB=shown"),
		codexGate: codex("1", fmt.Sprintf(script, "cat .env"), "DB=hunter") +
			codex("2", `"type":"function_call","name":"wait","arguments":"{}"`, "KV=hunter") +
			codex("3", fmt.Sprintf(script, "cat notes"), "DB=shown"),
	} {
		hook := m.hook(host, fields{"transcript_path": m.writeFile("transcript.jsonl", rows)})
		lines, cut := m.owner().conversationOf(hook.waitsOn())
		sent := strings.Join(lines, "\n")
		assert.NotContains(t, sent, "hunter")
		assert.Equal(t, 2, strings.Count(sent, "[not sent: this call read a file of credentials]"))
		assert.Contains(t, sent, "DB=shown")
		assert.True(t, cut, "an id from such a result is not made up")
	}
}

package agents_test

import (
	"crypto/rand"
	"encoding/json"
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

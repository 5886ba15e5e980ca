package agents_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/store"
)

func TestAServerGoesByItsOwnRulesFileAndItsEdits(t *testing.T) {
	team := newMachine(t)
	team.start("serve", "--listen", "0", "--rules", team.home+"/none.toml").exits(2).says("none.toml")
	rules := team.writeFile("team.toml", "[[rule]]\ntool = \"read\"\nthen = \"allow\"\n")
	s := team.serve("--rules", rules)
	agent := team.agentOf(s)
	read := []string{"ask", "--tool", "read", "--arguments", "{}"}
	agent.run(read...)
	assert.Contains(t, team.run("audit"), "the rule at team.toml:1")

	require.NoError(t, os.WriteFile(rules, []byte("[[rule]]\ntool = \"read\"\nthen = \"deny\"\n"), 0o600))
	agent.start(read...).exits(4)
	require.NoError(t, os.WriteFile(rules, []byte("[[rule]]\ntoll = 1\n"), 0o600))
	agent.start(read...).exits(4)
	team.serve("--rules", rules).says("team.toml:2")
}

func TestStandingApprovalsAreListedAndRevokedByCommand(t *testing.T) {
	m := newMachine(t)
	bot := client.New(m.serve().url, m.token("--agent", "bot"), nil)
	ask := func() *client.Request { return holdTest(t, bot) }
	wish := client.Approving{Standing: &client.NewStanding{Cover: client.Cover{Commands: []string{"go test"}}}}
	done, err := m.owner().ApproveWith(t.Context(), ask().ApprovalID, wish, "")
	require.NoError(t, err)
	assert.Equal(t, client.Approved, ask().Status)
	assert.Regexp(t, done.Standing.ID[:8]+`\tbot\trun-1\tBash\t1\t.*go test`, m.run("standing", "--local"))

	m.start("standing", "revoke", "--local", "zzzz", done.Standing.ID[:6]).exits(1).says("has ended")
	assert.Equal(t, client.Pending, ask().Status)
	assert.Equal(t, "0", gjson.Get(m.run("standing", "list", "--local", "--json"), "#").Raw)
	assert.Regexp(t, `standing\trevoked.*uses: 1`, m.run("audit"))
}

// holdTest asks about a line that one rule could allow.
func holdTest(t *testing.T, bot *client.Client) *client.Request {
	call := &client.HeldCall{Tool: "Bash", Arguments: []byte(`{"command":"go test ./..."}`)}
	request, err := bot.Ask(t.Context(), client.NewRequest{Call: call, Session: "run-1"})
	require.NoError(t, err)
	return request
}

func TestNoApprovalAddsARuleForACallThatAServerJudged(t *testing.T) {
	m := newMachine(t)
	url := m.serve().url
	id := holdTest(t, client.New(url, m.token("--agent", "bot"), nil)).ApprovalID
	// This is the Inbox of the account that runs the server, which has the same rules file.
	rulesFile := store.RulesFile{Path: m.home + "/.config/signoff/rules.toml", Own: true}
	runtime, err := local.Open(m.storePath(), local.Options{Rules: rulesFile})
	require.NoError(t, err)
	defer runtime.Close()
	owner, err := runtime.OwnerHandler()
	require.NoError(t, err)

	for _, reviewer := range []*client.Client{
		client.New(url, m.token("--reviewer", "Ada", "--role", "admin", "--tenant-admin"), nil),
		client.New("http://local", "", client.InProcess(owner)),
	} {
		found, err := reviewer.StandingOffers(t.Context(), id)
		require.NoError(t, err)
		offer := found.Offers[found.Recurring]
		assert.Equal(t, []string{"go test"}, offer.Commands)
		assert.Empty(t, offer.Rule)

		wish := client.NewStanding{Cover: offer.Cover, Rule: "command = [\"go test\"]\nthen = \"allow\""}
		_, err = reviewer.ApproveWith(t.Context(), id, client.Approving{Standing: &wish}, "")
		require.ErrorContains(t, err, "a server's")
	}
	assert.NoFileExists(t, rulesFile.Path)
}

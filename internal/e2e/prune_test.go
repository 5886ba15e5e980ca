package e2e

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// withOldRequest gives the desk a store of its own, in which a call with a conversation ended 100 days ago.
func (d *desk) withOldRequest() (approvalID string) {
	const age = 100 * 24 * time.Hour
	store := localtest.At(d.t, filepath.Join(d.home, ".local/share/signoff/signoff.db"))
	store.Advance(-age)
	bot := store.Client(store.Agent("bot"))
	request, err := bot.Ask(d.t.Context(), client.NewRequest{
		Call: &client.HeldCall{Tool: "refund", Arguments: []byte(`{"order":"B-1042"}`)},
		Conversation: &client.Transcript{
			Whole: true, Messages: []client.Message{{Role: "user", Content: []byte(`"Refund B-1042, please"`)}},
		},
	})
	require.NoError(d.t, err)
	_, err = bot.Leave(d.t.Context(), request.ID, client.Leaving{})
	require.NoError(d.t, err)
	d.loggedOut()
	return request.ApprovalID
}

func TestAPrunedConversationReadsAsRemoved(t *testing.T) {
	d := newDesk(t)
	assert.Contains(t, d.run("prune", "--before", "90d").stderr, "there is no store")
	id := d.withOldRequest()
	for before, why := range map[string]string{
		"3m": "minutes or months", "2999-01-01": "in the future", "soon": "an age such as", " ": "is empty",
	} {
		refusal := d.run("prune", "--before", before)
		assert.Equal(t, 2, refusal.code)
		assert.Contains(t, refusal.stderr, why)
	}
	assert.Contains(t, d.run("prune").stderr, "as in --before 90d")
	assert.Contains(t, d.run("prune", "--before", "101d").stdout, "Removed 0 conversations and 0 calls")
	assert.Contains(t, d.run("prune", "--before", "90d", "--dry-run").stdout, "Would remove 1 conversation and 0 calls")
	assert.Contains(t, d.run("show", "--local", id).stdout, "Refund B-1042, please")

	assert.Contains(t, d.run("prune", "--before", "90d").stdout, "Removed 1 conversation and 0 calls")
	const removed = "The conversation was removed by signoff prune."
	shown := d.run("show", "--local", id)
	assert.Zero(t, shown.code)
	assert.Contains(t, shown.stdout, removed)
	assert.NotContains(t, shown.stdout, "not in the conversation")
	assert.Contains(t, d.run("show", "--local", "--findings", id).stdout, removed)
	assert.Contains(t, d.run("audit").stdout, "signoff prune\tconversations: 1, calls that rules decided: 0")
	d.start("--local", id).Sees(removed)
}

func TestTheInboxPrunesOnlyIfTheConfigFileSaysSo(t *testing.T) {
	d := newDesk(t)
	id := d.withOldRequest()
	assert.Zero(t, d.start("--local", id).Sees("Refund B-1042, please").Press("q").ExitCode())
	assert.NotContains(t, d.run("audit").stdout, "prune")

	d.write(".config/signoff/config.json", `{"pruneAfter": "90d"}`)
	assert.Contains(t, d.run("prune", "--dry-run").stdout, "Would remove 1 conversation")
	term := d.open("--local")
	d.eventually("the prune", func() bool { return slices.Contains(cut(d.run("audit").stdout, 6), "pruneAfter") })
	assert.Zero(t, term.Press("q").ExitCode())
}

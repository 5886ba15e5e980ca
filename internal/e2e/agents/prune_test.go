package agents_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestAServerPrunesByItselfAndGoesOnThroughAnotherPrune(t *testing.T) {
	team := newMachine(t)
	past := localtest.At(t, team.storePath())
	bot := past.Client(past.Agent("bot"))
	past.Advance(-100 * 24 * time.Hour)
	for range 2 {
		request, err := bot.Ask(t.Context(), client.NewRequest{Question: "Q", Conversation: &client.Transcript{
			Messages: []client.Message{{Role: "user", Content: []byte(`"Hello"`)}},
		}})
		require.NoError(t, err)
		_, err = bot.Leave(t.Context(), request.ID, client.Leaving{})
		require.NoError(t, err)
		past.Advance(50 * 24 * time.Hour)
	}
	team.writeFile(".config/signoff/config.json", `{"pruneAfter": "90d"}`)
	s := team.serve()
	pruned := func() string { return team.audit().Get(`#(kind=="prune")#.[actorName,pruned.conversations]`).Raw }
	require.Eventually(t, func() bool { return pruned() == `[["pruneAfter",1]]` }, time.Minute, 20*time.Millisecond)

	overHTTP := team.agentOf(s).start("ask", "Deploy?")
	onTheStore := team.start("ask", "Migrate?")
	waiting := []string{overHTTP.waitsOn(), onTheStore.waitsOn()}
	team.run("prune", "--before", "now")
	assert.Equal(t, `[["pruneAfter",1],["signoff prune",1]]`, pruned())
	ada := team.reviewerOf(s, "Ada")
	for _, id := range waiting {
		ada.decide(id, client.Approve, "")
	}
	overHTTP.exits(0)
	onTheStore.exits(0)
}

package feed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/local/localtest"
	"signoff/internal/query"
)

func TestAListPastItsLimitKeepsItsOldestAndNewestWithFewWalks(t *testing.T) {
	const limit = 100
	world := localtest.New(t)
	world.OfferFeatures()
	var waiting []client.Approval
	for range 400 {
		waiting = append(waiting, world.Add(localtest.Ask{}))
	}
	reader := feed.New(client.New(world.URL(), world.Reviewer("Ada", client.Standard).Token, nil))
	identity, err := reader.Identify(t.Context())
	require.NoError(t, err)

	const rounds = 40
	for range rounds {
		world.CancelRun(waiting[0].Provenance.RunID)
		waiting = append(waiting[1:], world.Add(localtest.Ask{}))
		reading, err := reader.Poll(t.Context(), feed.Want{Limit: limit, Viewer: identity.Viewer}, nil)
		require.NoError(t, err)
		require.Equal(t, query.OverLimit, reading.Coverage)
		held := map[string]bool{}
		for _, entry := range reading.Entries {
			held[entry.ID] = true
		}
		for _, approval := range waiting[:limit] {
			require.True(t, held[approval.ID])
		}
		require.True(t, held[waiting[len(waiting)-1].ID])
		require.LessOrEqual(t, len(held), 2*limit+client.PageSize)
	}
	walks := 0
	for _, request := range world.Requests() {
		if request.Query.Get("order") == "desc" {
			walks++
		}
	}
	assert.Less(t, walks, rounds/3)
}

package local_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

// backlog is several times what one transaction applies.
const backlog = 200

// leaveToExpire opens the requests of an agent that never comes back. They expire after a minute.
func leaveToExpire(world *localtest.World, agent string, count int) {
	world.Update(func(tx *store.Tx) error {
		for n := range count {
			tx.Now = tx.Now.Add(time.Microsecond) // each needs a time of its own, and would search for one
			request := client.NewRequest{Question: "Q", Key: fmt.Sprint(n), Role: client.Admin, DeadlineMs: 60_000}
			if _, _, err := tx.Ask(agent, request); err != nil {
				return err
			}
		}
		return nil
	})
}

// recordedExpiries reads the trail as it is on disk, and applies no deadline.
func recordedExpiries(t *testing.T, world *localtest.World) (events []store.Event) {
	require.NoError(t, world.Runtime.Store.Peek(t.Context(), func(tx *store.Tx) error {
		events = slices.Collect(tx.Events(store.EventFilter{}))
		return nil
	}))
	return slices.DeleteFunc(events, func(event store.Event) bool { return event.Kind != store.EventDeadline })
}

func TestAnAgentGoesAheadOfABacklogAndAReviewerSeesNoneOfIt(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	world.WriteRules("[[rule]]\ntool = \"refund\"\nthen = \"allow\"\n")
	leaveToExpire(world, "gone", backlog)
	world.Advance(time.Hour)

	bot.post(requests, refund("5", "")).has("status", "approved")
	waiting := bot.hold(`{"question":"Q"}`)
	assert.Less(t, len(recordedExpiries(t, world)), backlog)

	ada.get("/v1/approvals?status=pending").has("data.#.id", `["`+waiting.approval+`"]`)
	expiries := recordedExpiries(t, world)
	assert.Len(t, expiries, backlog)
	assert.True(t, slices.IsSortedFunc(expiries, func(a, b store.Event) int { return a.At.Compare(b.At) }))
}

func TestTheLastRequestOfABacklogIsClosedToAllWhoAsk(t *testing.T) {
	t.Parallel()
	const expiring = `{"question":"Q","key":"last","requiredRole":"admin","deadlineMs":120000}`
	const lapsing = `{"question":"Q","leaseMs":120000}`
	for name, test := range map[string]struct {
		request string
		check   func(bot, ada wire, last held)
	}{
		"follow": {expiring, func(bot, _ wire, last held) { bot.get(last.path).has("status", "expired") }},
		"repeat": {expiring, func(bot, _ wire, _ held) { bot.post(requests, expiring).has("status", "expired") }},
		"cancel": {expiring, func(bot, _ wire, last held) { bot.post(last.path+"/cancel", `{}`).has("status", "expired") }},
		"renew":  {lapsing, func(bot, _ wire, last held) { bot.get(last.path).has("status", "withdrawn") }},
		"decide": {expiring, func(_, ada wire, last held) {
			ada.decide(last.approval, "approve").refused(409, "approval-terminal")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			world, bot, ada := asking(t)
			leaveToExpire(world, "gone", backlog)
			last := bot.hold(test.request)
			world.Advance(time.Hour)
			test.check(bot, ada, last)
		})
	}
}

func TestExpiredRequestsBehindABacklogDoNotFillAnAgentsLimit(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	leaveToExpire(world, "gone", backlog)
	leaveToExpire(world, "bot", store.MaxOpenRequests)
	world.Advance(time.Hour)
	bot.post(requests, `{"question":"Q"}`).has("status", "pending")
}

func TestAStandingApprovalThatEndedBehindABacklogAllowsNothing(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	leaveToExpire(world, "gone", backlog)
	standFor(bot, ada, refund("500", `,"key":"first"`), `{"lifeMs":3600000}`)
	// Its last use is then far ahead of the clock, which ends it though its time has not come.
	world.Advance(50 * time.Minute)
	bot.post(requests, refund("500", "")).has("status", "approved")
	world.Advance(-40 * time.Minute)
	bot.post(requests, refund("500", "")).has("status", "pending")
	assert.Less(t, len(recordedExpiries(t, world)), backlog)
}

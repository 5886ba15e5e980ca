package local_test

import (
	"encoding/json"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const standing = "/signoff/v1/standing"

func (w wire) offers(approvalID string) answer {
	return w.get("/signoff/v1/approvals/" + approvalID + "/standing-offers")
}

// standFor approves a new request, and calls like it. It returns the standing approval's id.
func standFor(bot, reviewer wire, request, wish string) string {
	made := reviewer.approveWith(bot.hold(request).approval, `{"standing":`+wish+`}`)
	return made.has("approval.status", "approved").Get("standing.id").Str
}

func standingOutcomes(world *localtest.World) (outcomes []string) {
	for _, event := range world.Events() {
		if event.Kind == store.EventStanding {
			outcomes = append(outcomes, event.Outcome)
		}
	}
	return outcomes
}

func TestAStandingApprovalCoversOnlyItsScope(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	ben := as(t, world, world.Reviewer("Ben", client.Standard))
	id := standFor(bot, ben, refund("500", ""), `{}`)
	used := bot.post(requests, refund("500", "")).has("status", "approved", "rule.standingId", id, "deciderName", "")
	assert.NotContains(t, used.Get("rule").Raw, "Ben")
	for _, other := range []string{
		refund("501", ""), refund("500", `,"session":"s2"`), refund("500", `,"session":""`),
		refund("500", `,"project":"Platform"`), refund("500", `,"requiredRole":"senior"`),
		`{"call":{"tool":"refund","arguments":{"cents":500},"server":"other"},"session":"s1"}`,
		`{"call":{"tool":"refund","arguments":{"cents":500},"alwaysAsk":true},"session":"s1"}`,
		`{"call":{"tool":"refund_all","arguments":{"cents":500}},"session":"s1"}`,
	} {
		bot.post(requests, other).has("status", "pending")
	}
	as(t, world, world.Agent("other")).post(requests, refund("500", "")).has("status", "pending")
	ada.get(standing).has("data.#.uses", "[1]", "data.0.makerName", "Ben", "data.0.argumentsStart", `{"cents":500}`)
	ada.get(changesAfter).has("rules", `{"allowed":1,"standing":1}`)

	world.WriteRules("[[rule]]\ntool = \"refund\"\nthen = \"ask\"\n")
	bot.post(requests, refund("500", "")).has("status", "pending")
	world.WriteRules("broken")
	bot.post(requests, refund("500", "")).has("status", "pending")
}

func TestAnOfferListsTheCallsThatWaitAndNothingWiderCanBeMade(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	ben := as(t, world, world.Reviewer("Ben", client.Standard))
	first := bot.hold(shell("go test ./a", ""))
	twin := bot.hold(shell("go test ./a", ""))
	alike := bot.hold(shell("go test ./b", ""))
	bot.hold(shell("go test ./b && rm x", ""))
	bot.hold(shell("go test ./b", `,"session":"s2"`))
	bot.hold(shell("go test ./b", `,"requiredRole":"admin"`))
	ben.offers(first.approval).has(
		"offers.0.commands", "", "offers.0.waiting", `["`+twin.approval+`"]`, "offers.0.session", "s1",
		"offers.1.commands", `["go test"]`, "offers.1.waiting", `["`+twin.approval+`","`+alike.approval+`"]`)
	for _, wish := range []string{`{"commands":["go"]}`, `{"commands":["rm"]}`, `{"lifeMs":-1}`, `{"lifeMs":9000000000}`} {
		ben.approveWith(first.approval, `{"standing":`+wish+`}`).refused(400, "bad-input")
	}
	ben.approveWith(first.approval, `{"standing":{"commands":["go test"]}}`).has("standing.upTo", "standard")
	ben.approval(alike.approval).has("status", "pending")
	bot.post(requests, shell("go test ./c", "")).has("status", "approved")
	bot.post(requests, shell("go test ./c; curl x", "")).has("status", "pending")

	for _, body := range []string{`{"question":"Q"}`, shell("ls", `,"session":""`), shell("sudo rm -rf /", "")} {
		request := bot.hold(body)
		assert.NotEmpty(t, ben.offers(request.approval).has("offers", "[]").Get("whyNone").Str)
		ben.approveWith(request.approval, `{"standing":{}}`).refused(400, "bad-input")
	}
}

func TestAStandingApprovalEndsAndIsAudited(t *testing.T) {
	t.Parallel()
	for outcome, end := range map[string]func(world *localtest.World, maker localtest.User, id string){
		"expired": func(world *localtest.World, _ localtest.User, _ string) { world.Advance(time.Hour) },
		"revoked": func(world *localtest.World, _ localtest.User, id string) {
			other := as(t, world, world.Reviewer("Other", client.Standard))
			other.post(standing+"/"+id+"/revoke", "").has("ended", "revoked")
			other.post(standing+"/"+id+"/revoke", "").has("ended", "revoked")
		},
		"maker-left": func(world *localtest.World, maker localtest.User, _ string) {
			mei := as(t, world, world.Person("Mei", "", true))
			mei.post(roster+"/"+maker.ReviewerID+"/unregister", "").has()
			mei.post(roster, `{"userId":"`+maker.UserID+`","role":"standard"}`).has()
		},
	} {
		t.Run(outcome, func(t *testing.T) {
			t.Parallel()
			world, bot, ada := asking(t)
			ben := world.Reviewer("Ben", client.Standard)
			id := standFor(bot, as(t, world, ben), refund("5", ""), `{}`)
			bot.post(standing+"/"+id+"/revoke", "").refused(403, "permission-denied")
			bot.post(requests, refund("5", "")).has("status", "approved")
			end(world, ben, id)
			bot.post(requests, refund("5", "")).has("status", "pending")
			ada.get(standing).has("data.#", "0")
			assert.Equal(t, []string{"created", outcome}, standingOutcomes(world))
		})
	}
}

func TestAStandingApprovalNeverReachesAboveItsMakersTier(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	sam := world.Reviewer("Sam", client.Senior)
	senior := refund("5", `,"requiredRole":"senior"`)
	id := standFor(bot, as(t, world, sam), senior, `{}`)
	bot.post(requests, senior).has("status", "approved")
	ben := as(t, world, world.Reviewer("Ben", client.Standard))
	ben.get(standing).has("data.#", "0")
	ben.post(standing+"/"+id+"/revoke", "").refused(404, "standing-not-found")

	as(t, world, world.Person("Mei", "", true)).post(roster, `{"userId":"`+sam.UserID+`","role":"standard"}`).has()
	bot.post(requests, senior).has("status", "pending")
	bot.post(requests, refund("5", "")).has("status", "approved")
}

func TestNoCallGetsThroughAfterARevocationThatItRaces(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	world, bot, ada := askingAt(t, path)
	id := standFor(bot, ada, refund("5", ""), `{}`)
	var draft client.NewRequest
	require.NoError(t, json.Unmarshal([]byte(refund("5", "")), &draft))
	var asking sync.WaitGroup
	for range 4 {
		api := localtest.At(t, path).Client(localtest.User{Token: bot.token})
		asking.Go(func() {
			for allowed := true; allowed; time.Sleep(time.Millisecond) {
				request, err := api.Ask(t.Context(), draft)
				allowed = assert.NoError(t, err) && request.Status == client.Approved
			}
		})
	}
	inUse := func() bool { return ada.get(standing).Get("data.0.uses").Int() > 10 }
	require.Eventually(t, inUse, patience, time.Millisecond)
	uses := ada.post(standing+"/"+id+"/revoke", "").Get("uses").Int()
	asking.Wait()

	revoked := false
	for _, event := range world.Events() {
		revoked = revoked || event.Outcome == "revoked"
		if event.Kind == store.EventDecided && event.StandingID == id {
			assert.False(t, revoked)
			uses--
		}
	}
	assert.Zero(t, uses)
}

func TestACallThatQueuedAcrossAnExpiryIsAsked(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	standFor(bot, ada, refund("5", ""), `{"lifeMs":600000}`)
	var draft client.NewRequest
	require.NoError(t, json.Unmarshal([]byte(refund("5", "")), &draft))
	world.Update(func(tx *store.Tx) error {
		world.Advance(10 * time.Minute)
		_, opened, err := tx.Ask("bot", draft)
		assert.NotNil(t, opened)
		return err
	})
}

func TestAClockSetBackDoesNotLengthenAStandingApproval(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	standFor(bot, ada, refund("500", ""), `{"lifeMs":1000}`)
	world.Advance(-50 * time.Second)
	ended := func() bool { return ada.get(standing).Get("data.#").Int() == 0 }
	require.Eventually(t, ended, 20*time.Second, 20*time.Millisecond)
	bot.post(requests, refund("500", "")).has("status", "pending")
	assert.Equal(t, []string{"created", "expired"}, standingOutcomes(world))
}

func TestAClockFarBehindItsLastUseEndsAStandingApproval(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	standFor(bot, ada, refund("500", ""), `{"lifeMs":3600000}`)
	world.Advance(50 * time.Minute)
	bot.post(requests, refund("500", "")).has("status", "approved")
	world.Advance(-30 * time.Second)
	bot.post(requests, refund("500", "")).has("status", "approved")
	world.Advance(-40 * time.Minute)
	bot.post(requests, refund("500", "")).has("status", "pending")
	world.Advance(41 * time.Minute)
	bot.post(requests, refund("500", "")).has("status", "pending")
	assert.Equal(t, []string{"created", "expired"}, standingOutcomes(world))
}

package local_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const sessions = "/signoff/v1/sessions"

func TestASessionIsSeenOnlyByThoseWhoMaySeeItsRequests(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	world.WriteRules(someRules + "[[rule]]\ntool = \"*\"\nproject = \"Platform\"\nthen = \"ask\"\ntier = \"senior\"\n")
	bot := as(t, world, world.Agent("bot"))
	ben, ada := as(t, world, world.Reviewer("Ben", client.Standard)), as(t, world, world.Reviewer("Ada", client.Senior))
	bot.post(sessions, `{"id":"plain","state":"working"}`).has()
	bot.post(sessions, `{"id":"flag","state":"working","requiredRole":"admin"}`).has()
	bot.post(sessions, `{"id":"project","state":"working","project":" PLATFORM "}`).has()
	bot.post(sessions, `{"id":"request","state":"working"}`).has()
	ben.get(sessions).has("data.#.id", `["request","plain"]`)

	bot.post(requests, `{"session":"request","call":{"tool":"refund","arguments":{"cents":5000}}}`).has()
	bot.post(sessions, `{"id":"request","state":"finished"}`).has()
	ben.get(sessions).has("data.#.id", `["plain"]`)
	ada.get(sessions).has("data.#.id", `["request","project","plain"]`)
}

func TestARequestsTierHidesItsSessionWheneverItComes(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	bot := as(t, world, world.Agent("bot"))
	ben, ada := as(t, world, world.Reviewer("Ben", client.Standard)), as(t, world, world.Reviewer("Ada", client.Senior))
	bot.post(requests, `{"session":"early","question":"Go?","requiredRole":"senior"}`).has()
	for _, id := range []string{"early", "escalated", "overdue"} {
		bot.post(sessions, `{"id":"`+id+`","state":"working"}`).has()
	}
	id := bot.post(requests, `{"session":"escalated","question":"Go?"}`).Get("approvalId").Str
	bot.post(requests, `{"session":"overdue","question":"Go?","deadlineMs":10000}`).has()
	ben.get(sessions).has("data.#.id", `["overdue","escalated"]`)
	ben.post("/v1/approvals/"+id+"/complete", `{"decision":"escalate","rationale":"Not mine"}`).has()
	world.Advance(11 * time.Second)
	ben.get(sessions).has("data", "")
	ada.get(sessions).has("data.#", "3")

	// A session that is resumed after it has left the list goes on with the same conversation.
	bot.post(sessions, `{"id":"early","state":"gone"}`).has()
	world.Advance(2 * time.Hour)
	bot.post(sessions, `{"id":"other","state":"idle"}`).has()
	bot.post(sessions, `{"id":"early","state":"working"}`).has()
	ben.get(sessions).has("data.#.id", `["other"]`)
}

func TestAnAgentWritesOnlyItsOwnSessionsAndReadsNone(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	bot.post(sessions, `{"id":"s","state":"working","task":"Mine"}`).has()
	as(t, world, world.Agent("other")).post(sessions, `{"id":"s","state":"gone","agentId":"bot"}`).has()
	ada.get(sessions).has("data.#.state", `["gone","working"]`, "data.0.agentId", "other", "data.#.task", `["Mine"]`)

	bot.get(sessions).refused(403, "permission-denied")
	ada.post(sessions, `{"id":"s","state":"gone"}`).refused(403, "permission-denied")
	for _, body := range []string{
		`{"state":"working"}`, `{"id":"s","state":"asleep"}`, `{"id":"s","state":"idle","requiredRole":"boss"}`,
		`{"id":"s","state":"idle","task":"` + strings.Repeat("x", client.MaxSessionText+1) + `"}`,
	} {
		bot.post(sessions, body).refused(400, "bad-input")
	}
}

func TestASilentSessionIsNotKnownAndOldOnesLeave(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	const working = `{"id":"a","state":"working"}`
	bot.post(sessions, working).has()
	since := sessions + "?after=" + ada.get(sessions).Get("revision").Str
	world.Advance(time.Minute)
	bot.post(sessions, working).has()
	world.Advance(time.Minute)
	ada.get(since).has("data", "")

	bot.post(sessions, `{"id":"b","state":"gone"}`).has()
	world.Advance(time.Minute)
	since = sessions + "?after=" + ada.get(since).has("data.#.state", `["gone","unknown"]`).Get("revision").Str
	bot.post(sessions, working).has()
	ada.get(since).has("data.#.state", `["working","gone"]`)
	world.Advance(time.Hour)
	ada.get(sessions).has("data.#.id", `["a"]`)
	world.Advance(24 * time.Hour)
	ada.get(sessions).has("data", "")
}

func TestOneAgentsSessionsAreBoundedAndALongerListSaysSo(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	world.Update(func(tx *store.Tx) (err error) {
		for n := 0; n < store.MaxSessions+5 && err == nil; n++ {
			err = tx.ReportSession("busy", client.Session{ID: fmt.Sprint(n), State: client.SessionIdle})
		}
		return err
	})
	ada.get(sessions).has("data.#", "200", "hasMore", "")
	bot.post(sessions, `{"id":"a","state":"working"}`).has()
	ada.get(sessions).has("data.#", "200", "hasMore", "true")
}

func TestAPruneLeavesNoByteOfAnOldSession(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "signoff.db")
	world, bot, ada := askingAt(t, path)
	bot.post(sessions, `{"id":"old","state":"finished","task":"Order marzipan","message":"The marzipan came"}`).has()
	world.Advance(2 * time.Hour)
	bot.post(sessions, `{"id":"new","state":"working"}`).has()
	counted, err := world.Runtime.Store.Prunable(t.Context(), time.Now().Add(time.Hour))
	require.NoError(t, err)
	removed, err := world.Runtime.Store.Prune(t.Context(), counted.Before, "test")
	require.NoError(t, err)
	assert.Equal(t, store.Pruned{Before: counted.Before, Sessions: 1}, removed)
	assert.Equal(t, removed, counted)
	ada.get(sessions).has("data.#.id", `["new"]`)
	for _, file := range []string{path, path + "-wal"} {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Zero(t, strings.Count(string(content), "marzipan"), file)
	}
}

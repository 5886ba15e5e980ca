package local_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const day = 24 * time.Hour

// pruneNow removes all that can go, up to the time that the world's clock shows.
func pruneNow(t *testing.T, world *localtest.World) store.Pruned {
	var now time.Time
	world.Update(func(tx *store.Tx) error {
		now = tx.Now
		return nil
	})
	removed, err := world.Runtime.Store.Prune(context.Background(), now, "a test")
	assert.NoError(t, err)
	return removed
}

// askAndCancel leaves a closed request with a conversation, and gives its approval's id.
func askAndCancel(t *testing.T, agent *client.Client, messages []client.Message) string {
	request, err := agent.Leave(t.Context(), askWith(t, agent, messages).ID, client.Leaving{})
	require.NoError(t, err)
	return request.ApprovalID
}

func allowedCall(fields string) string {
	return `{"call":{"tool":"Bash","arguments":{"command":"git status"}},` + fields + `}`
}

// filesOf reads through another process, since closing the file here would drop SQLite's locks on it.
func filesOf(t *testing.T, path string) []byte {
	content, err := exec.CommandContext(t.Context(), "cat", path, path+"-wal").Output()
	require.NoError(t, err)
	return content
}

func TestAPruneTakesOnlyWhatIsOldAndThatNobodyNeeds(t *testing.T) {
	t.Parallel()
	world, bot, ada := asking(t)
	world.WriteRules(someRules)
	api := world.Client(world.Agent("bot"))
	reader := world.Client(world.Reviewer("Mei", client.Admin))
	durable := func(key string, messages []client.Message) string {
		return bot.post(requests, jsonOf(t, client.NewRequest{
			Key: key, Question: "Q", DeadlineMs: (300 * day).Milliseconds(),
			Conversation: &client.Transcript{Messages: messages},
		})).has().Get("approvalId").Str
	}
	decided := durable("decided", talk(0, 60))
	sentOn := durable("sent on", talk(40, 100))
	decidedLately := durable("decided lately", talk(200, 210))
	ada.decide(decided, "reject").has()
	ada.decide(sentOn, "escalate").has()
	old := bot.post(requests, allowedCall(`"asker":{"takes":true}`)).has("status", "approved")
	keyed := bot.post(requests, allowedCall(`"key":"once"`)).has("status", "approved").Get("approvalId").Str
	world.Advance(100 * day)
	ada.decide(decidedLately, "approve").has()
	young := bot.post(requests, allowedCall(`"asker":{"takes":true}`)).Get("approvalId").Str
	youngTalk := askAndCancel(t, api, talk(0, 10))
	decision := ada.approval(decided).Raw
	trail := len(world.Events())

	before := time.Now().Add(10 * day)
	want := store.Pruned{Before: before.UTC(), Conversations: 1, Calls: 1}
	counted, err := world.Runtime.Store.Prunable(t.Context(), before)
	require.NoError(t, err)
	assert.Equal(t, want, counted)
	require.Len(t, world.Events(), trail, "counting changes nothing")
	removed, err := world.Runtime.Store.Prune(t.Context(), before, "a test")
	require.NoError(t, err)
	assert.Equal(t, want, removed)

	ada.get("/v1/conversations/"+conversationID(world, decided)+"/messages").refused(410, "conversation-removed")
	assert.Equal(t, decision, ada.approval(decided).Raw)
	requireServed(t, world, reader, sentOn, talk(40, 100))
	requireServed(t, world, reader, decidedLately, talk(200, 210))
	requireServed(t, world, reader, youngTalk, talk(0, 10))
	ada.approval(old.Get("approvalId").Str).refused(404, "approval-not-found")
	ada.get("/v1/runs/"+old.Get("id").Str).refused(404, "run-not-found")
	bot.post(requests, allowedCall(`"key":"once"`)).has("approvalId", keyed)
	version := ada.approval(young).has().Get("subjectRef.toolVersion").Str
	ada.get("/v1/tools/Bash/versions/"+version).has("description", "The tool has no description.")

	events := world.Events()
	require.Len(t, events, trail-2+1)
	last := events[len(events)-1]
	assert.Equal(t, store.EventPrune, last.Kind)
	assert.Equal(t, &want, last.Pruned)

	envelope := ada.post("/v1/approvals/"+decided+"/audit-bundle", `{"includeMessages":true}`).has()
	bundle, err := base64.StdEncoding.DecodeString(envelope.Get("bundle").Str)
	require.NoError(t, err)
	assert.Equal(t, `["asked","decided"]`, gjson.GetBytes(bundle, "events.#.kind").Raw)
	assert.Equal(t, last.At, gjson.GetBytes(bundle, "messagesRemovedAt").Time())

	_, err = world.Runtime.Store.Prune(t.Context(), before, "a test")
	require.NoError(t, err)
	assert.Len(t, world.Events(), len(events), "a prune that removes nothing adds nothing")
}

func TestACallThatWaitsForItsResultOutlivesAPrune(t *testing.T) {
	t.Parallel()
	world, bot, _ := asking(t)
	world.WriteRules(someRules)
	id := bot.post(requests, allowedCall(`"asker":{"takes":true,"reports":true}`)).Get("id").Str
	assert.Zero(t, pruneNow(t, world).Calls)
	bot.post(calls, `{"calls":[{"tool":"Bash","status":"ok","requestId":"`+id+`"}]}`).has()
	assert.Equal(t, 1, pruneNow(t, world).Calls)
}

func TestAPruneLeavesNoByteOfWhatItRemovedAndGivesTheSpaceBack(t *testing.T) {
	path := newStorePath(t)
	world, bot, _ := askingAt(t, path)
	world.WriteRules(someRules)
	api := world.Client(world.Agent("bot"))
	var traces [][]byte
	for i := range 100 {
		bot.key = fmt.Sprint(i)
		route := []string{requests, rulings}[i%2]
		const call = `{"call":{"tool":"Bash","arguments":{"command":"git status"},"description":"marker"},` +
			`"asker":{"takes":true}}`
		answer := bot.post(route, call).has()
		for _, id := range answer.Get("[id,approvalId,request.id,request.approvalId]").Array() {
			traces = append(traces, []byte(id.Str))
		}
	}
	askAndCancel(t, api, talk(0, 500))
	// Their text is compressed, so the stored bytes are looked for.
	const docs = `SELECT doc FROM messages UNION ALL SELECT doc FROM approvals WHERE decided_by NOT NULL`
	for _, row := range rowsOf(t, path, docs) {
		traces = append(traces, row[0].([]byte))
	}
	traces = append(traces, []byte("marker"))
	kept := askWith(t, api, talk(1000, 1010))
	countTraces := func() (count int) {
		content := filesOf(t, path)
		for _, trace := range traces {
			if bytes.Contains(content, trace) {
				count++
			}
		}
		return count
	}
	require.Equal(t, 200+500+100+1, countTraces())

	pruneNow(t, world)
	assert.Zero(t, countTraces())
	empty := newStorePath(t)
	localtest.At(t, empty)
	pages := rowsOf(t, empty, "PRAGMA page_count")[0][0].(int64)
	assert.InDelta(t, pages*4096, world.Runtime.Store.Size(), 16<<10)
	requireServed(t, world, world.Client(world.Reviewer("Mei", client.Admin)), kept.ApprovalID, talk(1000, 1010))
}

func TestAPruneOfAMigratedStoreKeepsWhatPeopleDid(t *testing.T) {
	t.Parallel()
	path := frozenStore(t, 2)
	const denied, waiting = `"command":"git push"`, "terraform apply"
	runtime, err := local.Open(path, local.Options{Now: justAfterVersion2})
	require.NoError(t, err)
	defer runtime.Close()
	require.True(t, bytes.Contains(filesOf(t, path), []byte(denied)))
	removed, err := runtime.Store.Prune(t.Context(), justAfterVersion2(), "a test")
	require.NoError(t, err)
	assert.Equal(t, store.Pruned{Before: justAfterVersion2(), Conversations: 6, Calls: 3}, removed)

	assert.False(t, bytes.Contains(filesOf(t, path), []byte(denied)))
	assert.True(t, bytes.Contains(filesOf(t, path), []byte(waiting)))
	assert.Equal(t, [][]any{{int64(90 + 12)}}, rowsOf(t, path, "SELECT count(*) FROM messages"))
	for _, query := range []string{"SELECT doc FROM standing", "SELECT doc FROM approvals WHERE wait_token NOT NULL"} {
		assert.Equal(t, rowsOf(t, frozenStore(t, 2), query), rowsOf(t, path, query))
	}
}

func TestAPruneWhileAConversationIsOnItsWayLosesNoneOfIt(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	bot := client.New(world.URL(), world.Agent("bot").Token, nil)
	askAndCancel(t, bot, talk(0, 40))
	pruned := 0
	world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if r.URL.Path == requests {
			pruned += pruneNow(t, world).Conversations
		}
		runtime.ServeHTTP(w, r)
	})
	request := askWith(t, bot, talk(0, 45))
	assert.Equal(t, 1, pruned)
	requireServed(t, world, world.Client(world.Reviewer("Ada", client.Admin)), request.ApprovalID, talk(0, 45))
}

func TestAStoreIsPrunedByItselfOnceADayAndUntilAPruneIsFinished(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	world := localtest.At(t, path)
	bot := world.Client(world.Agent("bot"))
	prune := func(ctx context.Context) (int, error) {
		removed, err := world.Runtime.Store.PruneIfDue(ctx, time.Hour, "a test")
		return removed.Conversations, err
	}
	prunes := func(want int) {
		t.Helper()
		removed, err := prune(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, removed)
	}
	askAndCancel(t, bot, talk(0, 5))
	prunes(0)
	world.Advance(23 * time.Hour)
	prunes(0)
	world.Advance(2 * time.Hour)
	stored := rowsOf(t, path, "SELECT doc FROM messages LIMIT 1")[0][0].([]byte)

	// A reader keeps the old pages alive, so this prune cannot finish before it is stopped.
	reader := openSQL(t, path)
	execSQL(t, reader, "BEGIN; SELECT * FROM messages")
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		assert.Eventually(t, func() bool {
			events := world.Events()
			return events[len(events)-1].Kind == store.EventPrune
		}, time.Minute, 10*time.Millisecond)
	}()
	removed, err := prune(ctx)
	require.Error(t, err)
	assert.Equal(t, 1, removed)
	execSQL(t, reader, "COMMIT")
	require.True(t, bytes.Contains(filesOf(t, path), stored))

	prunes(0)
	assert.False(t, bytes.Contains(filesOf(t, path), stored))
}

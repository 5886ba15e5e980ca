package local_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const changesAfter = "/signoff/v1/changes?after="

func TestChangesNamesWhatChangedAndCarriesNoBodies(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Senior)
	ada.get("/v1/identity/whoami").has(`signoffFeatures.#(=="changes")`, "changes")
	first := world.Add(localtest.Ask{Deadline: time.Hour})
	revision := ada.get("/v1/approvals").Get("signoffRevision").Str
	ada.get(changesAfter).has("all", "true", "revision", revision)
	assert.JSONEq(t, `{"revision":"`+revision+`"}`, ada.get(changesAfter+revision).Raw)

	world.Add(localtest.Ask{Role: client.Admin})
	world.Advance(90 * time.Minute)
	changed := ada.get(changesAfter+revision).has("approvals.#.status", `["pending","escalated"]`, "all", "")
	assert.Equal(t, first.ID, changed.Get("approvals.1.id").Str)

	revision = changed.Get("revision").Str
	for range 201 {
		world.Add(localtest.Ask{})
	}
	ada.get(changesAfter+revision).has("all", "true", "approvals", "")
	as(t, world, world.Agent("bot")).get(changesAfter).refused(403, "permission-denied")
}

func TestARevisionHoldsOnlyForItsStoreAndItsTier(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	user := world.Reviewer("Ada", client.Standard)
	ada := as(t, world, user)
	revision := ada.get(changesAfter).Get("revision").Str
	_, elsewhere := reviewing(t, client.Standard)
	elsewhere.get(changesAfter+revision).has("all", "true")

	world.Update(func(tx *store.Tx) error {
		_, err := tx.Register("", client.Registration{UserID: user.UserID, Role: client.Admin})
		return err
	})
	ada.get(changesAfter+revision).has("all", "true")
}

func TestAWaitEndsWithAChangeInAnotherProcess(t *testing.T) {
	t.Parallel()
	path := newStorePath(t)
	owner, _ := asOwner(t, path)
	changes, err := owner.Changes(t.Context(), "", 0)
	require.NoError(t, err)
	next := func() client.Change {
		started := time.Now()
		changes, err = owner.Changes(t.Context(), changes.Revision, client.MaxChangesWait)
		require.NoError(t, err)
		require.Less(t, time.Since(started), client.MaxChangesWait)
		require.Len(t, changes.Approvals, 1)
		return changes.Approvals[0]
	}
	asker := startProcess(t, "ask", path)
	opened := next()
	assert.Equal(t, client.Change{ID: asker.line(), Status: client.Pending}, opened)
	asker.kill()
	assert.Equal(t, client.Change{ID: opened.ID, Status: client.Withdrawn}, next())
}

func TestAWaitEndsWhenItsTokenIsRevoked(t *testing.T) {
	t.Parallel()
	world, ada := reviewing(t, client.Standard)
	revision := ada.get(changesAfter).Get("revision").Str
	waited := make(chan answer)
	go func() { waited <- ada.get(changesAfter + revision + "&waitMs=25000") }()
	require.Eventually(t, func() bool { return len(world.Requests()) == 2 }, patience, time.Millisecond)
	world.Update(func(tx *store.Tx) error {
		_, err := tx.RevokeToken(ada.token)
		return err
	})
	(<-waited).refused(401, "auth-revoked")
}

func TestAPageIsBoundedInBytesAndOneAgentsRequestsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	_, bot, ada := asking(t)
	var asked, listed []string
	for i := range 30 {
		size := 0
		if i%10 == 0 {
			size = 1_500_000
		}
		body := fmt.Sprintf(`{"question":"Q","context":{"a":"%s"}}`, strings.Repeat("x", size))
		asked = append(asked, bot.hold(body).approval)
	}
	cursor := ""
	for more := true; more; {
		page := ada.get("/v1/approvals?limit=100&order=asc&cursor=" + cursor)
		assert.Less(t, len(page.Raw), 4<<20+1000)
		for _, id := range page.Get("data.#.id").Array() {
			listed = append(listed, id.Str)
		}
		cursor = page.Get("nextCursor").Str
		more = page.Get("hasMore").Bool()
	}
	assert.Equal(t, asked, listed)
}

func TestALinkInABrowserSaysHowToOpenIt(t *testing.T) {
	t.Parallel()
	world := localtest.New(t)
	const id = "768af741-645a-4071-bb57-7c063bbd5437"
	for path, command := range map[string]string{
		"/":                           "signoff --url " + world.URL() + "\n",
		"/console/approvals/" + id:    "signoff --url " + world.URL() + " " + id + "\n",
		"/console/approvals/;rm%20-r": "signoff --url " + world.URL() + "\n",
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, world.URL()+path, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusOK, response.StatusCode)
		assert.Contains(t, response.Header.Get("Content-Type"), "text/plain")
		assert.Contains(t, string(text), command)
	}
}

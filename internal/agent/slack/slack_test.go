package slack_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/agent/slack"
)

// post sends one notice to a webhook that answers with the statuses in turn.
func post(t *testing.T, notice client.Notice, statuses ...int) (bodies, logged []string) {
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "/elsewhere")
		bodies = append(bodies, string(body))
		w.WriteHeader(statuses[len(bodies)-1])
	}))
	notifier := slack.Start(t.Context(), webhook.URL+"/hook-secret", "signoff --local", func(line string) { logged = append(logged, line) })
	notifier.Notify(notice)
	notifier.Close(time.Minute)
	webhook.Close()
	return bodies, logged
}

func TestAnAgentsTextCannotMentionOrLink(t *testing.T) {
	const bait = "<!channel> @here <@U1> <https://bait.example|click> bait.example &lt;\u202e"
	for _, notice := range []client.Notice{
		{ApprovalID: "a1", Agent: bait, Project: bait, Question: bait + strings.Repeat("\u200b", 5000)},
		{ApprovalID: "a1", Agent: "bot", Tool: bait},
	} {
		bodies, logged := post(t, notice, http.StatusOK)
		require.Len(t, bodies, 1)
		assert.Empty(t, logged)
		message := gjson.Parse(bodies[0])
		assert.Equal(t, "An agent waits for a reviewer: signoff --local a1", message.Get("text").Str)
		assert.JSONEq(t, `["plain_text","plain_text"]`, message.Get("blocks.#.text.type").Raw)
		words := message.Get("blocks.0.text.text").Str
		assert.Contains(t, words, "channel")
		assert.NotRegexp(t, "[<>@&\u202e]|://|bait\\.example", words)
		assert.Less(t, len([]rune(words)), 3000)
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	bodies, logged := post(t, client.Notice{}, http.StatusTooManyRequests, http.StatusOK)
	assert.Len(t, bodies, 2)
	assert.Empty(t, logged)
}

func TestARefusalOrRedirectIsLoggedWithoutTheWebhook(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusTemporaryRedirect} {
		bodies, logged := post(t, client.Notice{ApprovalID: "a1"}, status)
		assert.Len(t, bodies, 1)
		require.Len(t, logged, 1)
		assert.Contains(t, logged[0], "a1")
		assert.NotContains(t, logged[0], "hook-secret")
	}
}

func TestEveryMessageThatACloseDropsIsLogged(t *testing.T) {
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer stuck.Close()
	var logged []string
	notifier := slack.Start(t.Context(), stuck.URL, "signoff --local", func(line string) { logged = append(logged, line) })
	for range 3 {
		notifier.Notify(client.Notice{})
	}
	notifier.Close(0)
	assert.Len(t, logged, 3)
}

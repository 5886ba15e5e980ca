package decide_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/journal"
	"signoff/internal/local/localtest"
)

func TestOnKindgiAFailedCallIsReadFromItsRunOrItsConversation(t *testing.T) {
	t.Parallel()
	const agent = `"agent":{"conversationId":"c"}`
	result := func(callID, content string) string {
		return fmt.Sprintf(`{"sequence":1,"role":"tool","content":%s,"toolCall":{"invocationId":%q}}`, content, callID)
	}
	for name, c := range map[string]struct{ run, content, want string }{
		"it ends the turn": {
			`"status":"failed","failure":{"code":"tool-invocation-failed","message":"card declined"}`, "",
			"The call failed: card declined.",
		},
		"it ends the run on a later Kindgi": {
			`"status":"failed","failure":{"code":"tool-failed","message":"card declined"}`, "",
			"The call failed: card declined.",
		},
		"the agent may try again": {
			`"status":"completed"`, `{"status":"failed","error":{"kind":"tool-error","message":"card declined"}}`,
			"The call failed: card declined.",
		},
		"it succeeds, and a later approval is rejected": {
			`"status":"failed","failure":{"code":"hitl-rejected"}`, `{"refunded":true}`, "The run continues.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, false)
			engine, plan := b.engine(), b.plan(1, localtest.Ask{})
			batch := b.runUntil(engine, plan, ended)
			require.False(t, batch.Troubled())

			reads := 0
			b.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
				switch {
				case strings.HasPrefix(r.URL.Path, "/v1/runs/"):
					reads++
					fmt.Fprintf(w, `{%s,%s}`, c.run, agent)
				case strings.HasSuffix(r.URL.Path, "/messages") && c.content != "":
					fmt.Fprintf(w, `{"data":[%s]}`, result(plan.Targets[0].CallID, c.content))
				default:
					runtime.ServeHTTP(w, r)
				}
			})
			engine.Settle(t.Context(), nil)
			engine.Settle(t.Context(), nil)
			assert.Equal(t, 1, reads)
			engine.Close()

			item := batchOf(b.engine(), batch.ID).Items[0]
			assert.Equal(t, c.want, item.Note)
			assert.Equal(t, strings.Contains(c.want, "failed"), item.Troubled())
		})
	}
}

func TestAnAnswerAboutAnotherApprovalOrDecisionProvesNothing(t *testing.T) {
	t.Parallel()
	for _, verdict := range []client.Verdict{client.Approve, client.Reject} {
		b := newBench(t, false)
		plan := b.plan(1, localtest.Ask{})
		id := plan.Targets[0].ID
		if verdict == client.Approve {
			id = b.Add(localtest.Ask{}).ID
		}
		b.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
			if r.Method == http.MethodPost {
				const answer = `{"approval":{"id":%q},"decision":{"decision":%q},"waitpointResolved":true}`
				fmt.Fprintf(w, answer, id, verdict)
			} else {
				runtime.ServeHTTP(w, r)
			}
		})
		assert.Equal(t, journal.NotKnown, b.runUntil(b.engine(), plan, ended).Items[0].Outcome)
	}
}

func TestAReadThatGivesAnotherApprovalSettlesNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t, false)
	engine := b.engine()
	decided := b.plan(1, localtest.Ask{})
	b.runUntil(engine, decided, ended)
	b.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		if r.Method == http.MethodPost {
			localtest.Refuse(w, 502, "")
			return
		}
		other := httptest.NewRequest(http.MethodGet, "/v1/approvals/"+decided.Targets[0].ID, nil)
		other.Header = r.Header
		runtime.ServeHTTP(w, other)
	})
	assert.Equal(t, journal.NotKnown, b.runUntil(engine, b.plan(1, localtest.Ask{}), ended).Items[0].Outcome)
}

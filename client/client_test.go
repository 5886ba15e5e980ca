package client_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
)

const token = "kgi_ak_secret"

func serve(t *testing.T, handler http.HandlerFunc) *client.Client { return serveAs(t, token, handler) }

func serveAs(t *testing.T, token string, handler http.HandlerFunc) *client.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return client.New(server.URL+"/", token, nil)
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestAnApprovalIsReadFromTheWireWithWhatItDoesNotKnow(t *testing.T) {
	const wire = `{"id":"a/1","tenantId":"t","projectId":"p","subjectKind":"acme:new","subjectRef":{"n":1.10,"n":2},
		"requiredRole":"owner","status":"parked","assignedTo":"c1","provenanceRef":{"runId":"r"},"waitTokenId":"w",
		"createdAt":"2026-10-12T08:00:00.123Z","updatedAt":"2026-10-12T10:00:00+02:00","expiresAt":null,
		"requestedBy":"user:U","separateApprover":true,"escalatedFrom":"a0","later":[1],
		"decision":{"decision":"approve","decidedBy":"user:u","reviewerId":"c1","reviewerRoleAtDecision":"senior",
			"decidedAt":"2026-10-12T09:00:00Z","rationale":"ok","deciderName":"Ada","sessionProvider":"site:x"}}`
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/approvals/a%2F1", r.URL.EscapedPath())
		assert.Equal(t, "Bearer "+token, r.Header.Get("Authorization"))
		fmt.Fprint(w, wire)
	})
	a, err := api.Approval(t.Context(), "a/1")
	require.NoError(t, err)

	assert.Equal(t, []string{`{"n":1.10,"n":2}`, wire}, []string{string(a.SubjectRef), string(a.Wire)}, "byte for byte")
	assert.False(t, a.Status.Closed())
	assert.True(t, a.RunWaits() && a.SeparateApprover && a.ExpiresAt.IsZero())
	assert.Equal(t, 123*time.Millisecond, a.CreatedAt.Sub(a.UpdatedAt))
	assert.Equal(t, []string{"p", "c1", "user:U", "a0"},
		[]string{a.ProjectID, a.AssignedTo, a.RequestedBy, a.EscalatedFrom})
	assert.Equal(t, client.Decision{
		Verdict: client.Approve, DecidedBy: "user:u", ReviewerID: "c1", ReviewerRole: client.Senior, Rationale: "ok",
		DecidedAt: time.Date(2026, 10, 12, 9, 0, 0, 0, time.UTC), DeciderName: "Ada", SessionProvider: "site:x",
	}, *a.Decision)
}

func TestADecisionOnTheWire(t *testing.T) {
	for rationale, want := range map[string]string{
		"":        `{"decision":"reject"}`,
		"a <b>\n": `{"decision":"reject","rationale":"a <b>\n"}`,
	} {
		api := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			assert.Equal(t, want+"\n", string(body))
			assert.Equal(t, "POST /v1/approvals/a1/complete k1", r.Method+" "+r.URL.Path+" "+r.Header.Get("Idempotency-Key"))
			fmt.Fprint(w, `{"kind":"escalated","approval":{"id":"a1"},"decision":{"id":"d"},"nextApproval":{"id":"a2"},
				"waitpointResolved":true,"runStatus":"cancelled","resume":{"kind":"failed","code":"c","message":"m"}}`)
		})
		done, err := api.Complete(t.Context(), "a1", client.Deciding{Verdict: client.Reject, Rationale: rationale}, "k1")
		require.NoError(t, err)
		assert.Equal(t, "a2", done.NextApproval.ID)
		assert.Equal(t, client.Resume{Kind: "failed", Code: "c", Message: "m"}, *done.Resume)
		assert.True(t, done.WaitpointResolved && done.RunStatus.Ended())
	}
}

func TestADecisionIsNotRepeatedWhenAReusedConnectionDies(t *testing.T) {
	var posts atomic.Int32
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, `{"id":"a1","status":"pending"}`)
	})
	_, err := api.Approval(t.Context(), "a1")
	require.NoError(t, err)
	_, err = api.Complete(t.Context(), "a1", client.Deciding{Verdict: client.Approve}, "key")
	require.Error(t, err)
	assert.False(t, client.NeverLeft(err))
	assert.EqualValues(t, 1, posts.Load())
}

func TestOnlyARequestWithoutAConnectionNeverLeft(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	decision := client.Deciding{Verdict: client.Approve}
	_, err := client.New(closed.URL, token, nil).Complete(t.Context(), "a1", decision, "key")
	assert.True(t, client.NeverLeft(err))

	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	_, err = client.New(untrusted.URL, token, nil).Complete(t.Context(), "a1", decision, "key")
	assert.True(t, client.NeverLeft(err))
	assert.Contains(t, client.Explain(err), "SSL_CERT_FILE")
}

func TestErrorsOfEveryShape(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":{"code":"x","message":"Closed.","details":{},"requestId":"req-1"}}`: "Closed (x, request req-1)",

		`{"code":"permission-denied","action":"read"}`:               "Forbidden (permission-denied)",
		`{"error":{"code":"x","message":"bad token ` + token + `"}}`: "bad token " + mark + " (x)",
		`{"error":"plain"}`: "the answer was JSON of another shape (HTTP 403)",
		`<html>`:            "the answer was an HTML page (HTTP 403)",
		``:                  "the answer was empty (HTTP 403)",
	} {
		_, err := serve(t, answer(403, body)).Whoami(t.Context())
		require.EqualError(t, err, want)
	}
}

func TestA200OfTheWrongShapeIsNeitherAnEmptyListNorADecision(t *testing.T) {
	for _, body := range []string{`{}`, `null`, `{"ok":true}`, `[]`, ``, `{"data":[{}],"hasMore":false}`} {
		api := serve(t, answer(200, body))
		_, err := api.Approvals(client.Query{}).Next(t.Context())
		require.Error(t, err, body)
		_, err = api.Complete(t.Context(), "a1", client.Deciding{Verdict: client.Approve}, "key")
		require.Error(t, err, body)
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "": time.Second, "0": time.Second, "999999": time.Hour,
	} {
		_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		}).Whoami(t.Context())
		assert.Equal(t, want, client.AsError(err).RetryAfter)
	}
}

func TestAnAnswerPastTheCapIsRefused(t *testing.T) {
	_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for range client.MaxResponseBytes>>20 + 1 {
			fmt.Fprint(w, strings.Repeat(" ", 1<<20))
		}
	}).Whoami(t.Context())
	assert.ErrorIs(t, err, client.ErrTooLarge)
}

func TestAReadTimesOutLongBeforeADecision(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		api := client.New("http://runtime.test", token, client.InProcess(silent))
		start := time.Now()
		_, err := api.Whoami(t.Context())
		require.ErrorIs(t, err, context.DeadlineExceeded)
		_, err = api.Complete(t.Context(), "a1", client.Deciding{Verdict: client.Approve}, "key")
		require.EqualError(t, err, "no answer in time")
		assert.Equal(t, 30*time.Second+5*time.Minute, time.Since(start))
	})
}

const badInput = `{"error":{"code":"bad-input","message":"no","requestId":"r"}}`

func TestPagingSurvivesEveryQuirk(t *testing.T) {
	for name, scenario := range map[string]struct {
		// exchanges are a cursor and a status parameter to expect, then the answer.
		exchanges [][3]string
		want      string
		gap       bool
	}{
		"empty pages and duplicates": {exchanges: [][3]string{
			{"", "pending,assigned", `{"data":[{"id":"a"}],"hasMore":true,"nextCursor":"k1.a+/=","order":"asc"}`},
			{"k1.a+/=", "pending,assigned", `{"data":[],"hasMore":true,"nextCursor":"2","order":"asc"}`},
			{"2", "pending,assigned", `{"data":[{"id":"a"},{"id":"b"}],"hasMore":false,"order":"asc"}`},
		}, want: "ab"},
		"a missing cursor": {exchanges: [][3]string{
			{"", "pending,assigned", `{"data":[{"id":"a"}],"hasMore":true}`},
		}, want: "a", gap: true},
		"a repeated cursor": {exchanges: [][3]string{
			{"", "pending,assigned", `{"data":[{"id":"a"}],"hasMore":true,"nextCursor":"1"}`},
			{"1", "pending,assigned", `{"data":[{"id":"b"}],"hasMore":true,"nextCursor":"1"}`},
		}, want: "ab", gap: true},
		"an expired cursor": {exchanges: [][3]string{
			{"", "pending,assigned", `{"data":[{"id":"a"}],"hasMore":true,"nextCursor":"1"}`},
			{"1", "pending,assigned", badInput},
			{"", "pending,assigned", `{"data":[{"id":"a"}],"hasMore":true,"nextCursor":"1"}`},
			{"1", "pending,assigned", `{"data":[{"id":"b"}],"hasMore":false}`},
		}, want: "ab"},
		"a runtime before 0.1.6": {exchanges: [][3]string{
			{"", "pending,assigned", badInput},
			{"", "pending", `{"data":[{"id":"a"}],"hasMore":false}`},
			{"", "assigned", `{"data":[{"id":"b"}],"hasMore":false}`},
		}, want: "ab"},
	} {
		t.Run(name, func(t *testing.T) {
			var next atomic.Int32
			pager := serve(t, func(w http.ResponseWriter, r *http.Request) {
				exchange, query := scenario.exchanges[next.Add(1)-1], r.URL.Query()
				assert.Equal(t, []string{exchange[0], exchange[1], "100", "asc"},
					[]string{query.Get("cursor"), query.Get("status"), query.Get("limit"), query.Get("order")})
				if exchange[2] == badInput {
					w.WriteHeader(http.StatusBadRequest)
				}
				fmt.Fprint(w, exchange[2])
			}).Approvals(client.Query{Statuses: []client.Status{client.Pending, client.Assigned}, Order: client.OldestFirst})

			got := ""
			for !pager.Done() {
				page, err := pager.Next(t.Context())
				require.NoError(t, err)
				for _, approval := range page.Data {
					got += approval.ID
				}
			}
			assert.Equal(t, scenario.want, got)
			assert.Equal(t, scenario.gap, pager.Gap())
		})
	}
}

func TestFiltersOnTheWire(t *testing.T) {
	_, err := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "assignedTo=me&decidedBy=me&includeDescendants=true&limit=100&requiredRole=senior"+
			"&runId=r&scopeId=o&scopeKind=org", r.URL.RawQuery)
		fmt.Fprint(w, `{"data":[],"hasMore":false}`)
	}).Approvals(client.Query{AssignedToMe: true, DecidedByMe: true, Role: client.Senior, RunID: "r", OrgID: "o"}).
		Next(t.Context())
	require.NoError(t, err)
}

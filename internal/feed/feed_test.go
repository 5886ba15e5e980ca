package feed_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/feed"
	"signoff/internal/inspect"
	"signoff/internal/local/localtest"
	"signoff/internal/query"
	"signoff/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Run(m) }

type row struct {
	n            int
	hidden, mine bool
}

// kindgi lists as Kindgi does, with the quirks that the embedded runtime does not have.
type kindgi struct {
	rows []row
	// old is before 0.1.6. sealed runtimes give a cursor past a window of hidden rows.
	old, sealed bool
	requests    int
}

func (k *kindgi) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k.requests++
	apiQuery := r.URL.Query()
	if k.old && strings.Contains(apiQuery.Get("status"), ",") {
		localtest.Refuse(w, 400, "bad-input")
		return
	}
	rows := slices.DeleteFunc(slices.Clone(k.rows), func(r row) bool {
		return !strings.Contains(apiQuery.Get("status"), r.status()) || !k.old && apiQuery.Has("assignedTo") && !r.mine
	})
	ascending := apiQuery.Get("order") == "asc" && !k.old
	if !ascending {
		slices.Reverse(rows)
	}
	from, _ := strconv.Atoi(apiQuery.Get("cursor"))
	var data []string
	to := from
	for ; to < min(len(rows), from+400) && len(data) < 100; to++ {
		if r := rows[to]; !r.hidden {
			data = append(data, fmt.Sprintf(`{"id":"%d","status":%q,"assignedTo":%q,"createdAt":"%04d-01-01T00:00:00Z"}`,
				r.n, r.status(), map[bool]string{true: "me"}[r.mine], 2000+r.n))
		}
	}
	more, cursor, order := to < len(rows), strconv.Itoa(to), apiQuery.Get("order")
	if len(data) == 0 && !k.sealed {
		more, cursor = more && !ascending, ""
	}
	if k.old {
		order = ""
	}
	fmt.Fprintf(w, `{"data":[%s],"hasMore":%v,"nextCursor":%q,"order":%q}`, strings.Join(data, ","), more, cursor, order)
}

func (r row) status() string {
	if r.mine {
		return "assigned"
	}
	return "pending"
}

func (k *kindgi) feed() *feed.Feed {
	return feed.New(client.New("http://kindgi.test", "token", client.InProcess(k)))
}

func TestAReadingIsCompleteOnlyIfItHoldsEverythingVisible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := &kindgi{old: rapid.Bool().Draw(t, "old"), sealed: rapid.Bool().Draw(t, "sealed")}
		var visible []row
		anyHidden := false
		for range rapid.IntRange(0, 4).Draw(t, "stretches") {
			hidden := rapid.IntRange(0, 3).Draw(t, "hidden") == 3
			anyHidden = anyHidden || hidden
			for range rapid.SampledFrom([]int{1, 50, 100, 101, 250, 850}).Draw(t, "length") {
				r := row{n: len(k.rows), hidden: hidden, mine: len(k.rows)%97 == 5}
				if k.rows = append(k.rows, r); !hidden {
					visible = append(visible, r)
				}
			}
		}
		f, limit := k.feed(), rapid.SampledFrom([]int{1, 100, 150, 500}).Draw(t, "limit")
		for poll := range 2 {
			k.requests = 0
			reading, err := f.Poll(t.Context(), feed.Want{Limit: limit}, nil)
			require.NoError(t, err)
			held := map[string]bool{}
			for _, entry := range reading.Entries {
				held[entry.ID] = true
			}
			for i, r := range visible {
				promised := reading.Coverage == query.Complete || !anyHidden && (i < limit || r.mine || i >= len(visible)-100)
				require.True(t, held[strconv.Itoa(r.n)] || !promised, "row %d, coverage %d", r.n, reading.Coverage)
			}
			if len(visible) <= limit && (k.sealed || !anyHidden) {
				require.Equal(t, query.Complete, reading.Coverage)
			}
			if poll == 1 && len(k.rows) <= 100 && !k.old {
				require.Equal(t, 1, k.requests)
			}
		}
	})
}

func TestOnAnOldRuntimeAListIsOrderedAndFilteredHere(t *testing.T) {
	k := &kindgi{old: true}
	for n := range 300 {
		k.rows = append(k.rows, row{n: n, mine: n%2 == 1})
	}
	apiQuery := client.Query{Statuses: client.OpenStatuses, Order: client.OldestFirst, AssignedToMe: true}
	search := k.feed().Search(apiQuery, approval.Viewer{ReviewerID: "me"})
	found, err := search.Collect(t.Context(), 2, func(*approval.Entry) bool { return true })
	require.NoError(t, err)
	require.Len(t, found.Items, 2)
	assert.Equal(t, "1 3", found.Items[0].ID+" "+found.Items[1].ID)
	assert.True(t, found.Cut)
}

// feedOn reads from a runtime that has one fixed answer for each path.
func feedOn(answers map[string]string) *feed.Feed {
	runtime := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, answers[r.URL.Path]) })
	return feed.New(client.New("http://kindgi.test", "token", client.InProcess(runtime)))
}

func TestTheViewerIsKnownFromWhatEachRuntimeGives(t *testing.T) {
	const roster = `{"data":[{"id":"gone","userId":"u1","role":"admin","deactivatedAt":"2026-01-01T00:00:00Z"},
		{"id":"r1","userId":"U1","role":"senior","displayName":"Ada"}],"hasMore":false}`
	for name, c := range map[string]struct {
		answers map[string]string
		want    approval.Viewer
	}{
		"before 0.1.6, by the roster": {
			map[string]string{
				"/v1/identity/whoami":     `{"tenantId":"t","scopes":["tenant-admin"],"userId":"u1","reviewerRole":"senior"}`,
				"/v1/approvals/reviewers": roster,
			},
			approval.Viewer{
				Known: true, Name: "Ada", TenantID: "t", UserID: "u1", Actor: "user:u1",
				ReviewerID: "r1", Role: client.Senior, TenantAdmin: true, OldRuntime: true,
			},
		},
		"by the permissions": {
			map[string]string{
				"/v1/identity/whoami": `{"tenantId":"t","scopes":[],"userId":"u1","actor":"user:u1","reviewerRole":"standard",
					"role":"admin","tenantAdmin":false,"user":{"displayName":"Bo"}}`,
				"/v1/identity/me/permissions": `{"reviewer":{"role":"standard","id":"r2"}}`,
			},
			approval.Viewer{
				Known: true, Name: "Bo", TenantID: "t", UserID: "u1", Actor: "user:u1",
				ReviewerID: "r2", Role: client.Standard,
			},
		},
	} {
		identity, err := feedOn(c.answers).Identify(t.Context())
		require.NoError(t, err)
		assert.Equal(t, c.want, identity.Viewer, name)
	}
}

func TestContextIsReadFromKindgisShapes(t *testing.T) {
	answers := map[string]string{
		"/v1/tools/shop.refund/versions/0.3.0": `{"id":"shop.refund","description":"Refunds","effects":[{"kind":"writes"}]}`,
		"/v1/runs/r1": `{"id":"r1","status":"failed",
			"failure":{"code":"hitl-cancelled","message":"m","reason":"timeout"}}`,
		"/v1/conversations/c1/messages": `{"hasMore":false,"data":[{"sequence":0,"role":"user","content":"Broken lamp"},
			{"sequence":1,"role":"agent",
				"content":{"text":"","toolCalls":[{"id":"call_7","name":"shop.refund","arguments":{}}]}},
			{"sequence":2,"role":"tool","content":{"status":"rejected"}}]}`,
	}
	found := feedOn(answers).Context(t.Context(), approval.NewEntry(&client.Approval{
		SubjectKind: "tool-call:pending", Provenance: client.Provenance{RunID: "r1"},
		SubjectRef: []byte(`{"conversationId":"c1","toolId":"shop.refund","toolVersion":"0.3.0"}`),
	}), approval.Viewer{}, approval.Names{})

	assert.Empty(t, found.Notes)
	assert.Nil(t, found.Tool.Mutating)
	assert.Equal(t, "ended at its approval, which nobody decided in time", approval.RunState(found.Run))
	assert.Equal(t, []approval.Message{
		{Role: "user", Text: "Broken lamp", Prose: true},
		{Role: "agent", Calls: []approval.MadeCall{{Tool: "shop.refund"}}, Prose: true},
		{Role: "tool", Text: `{"status":"rejected"}`, Outcome: &inspect.Outcome{Failed: true, Text: "rejected"}},
	}, found.Messages)
}

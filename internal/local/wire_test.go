package local_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// wire speaks literal JSON over HTTP, so that it shares no mistake with the client package.
type wire struct {
	t          *testing.T
	url, token string
	key        string
}

type answer struct {
	gjson.Result
	t      *testing.T
	status int
	header http.Header
}

func as(t *testing.T, world *localtest.World, user localtest.User) wire {
	world.OfferFeatures()
	return wire{t: t, url: world.URL(), token: user.Token}
}

// reviewing makes a world with one reviewer in it.
func reviewing(t *testing.T, role client.Role) (*localtest.World, wire) {
	world := localtest.New(t)
	return world, as(t, world, world.Reviewer("Ada Okafor", role))
}

func (w wire) send(method, path string, body io.Reader) answer {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), method, w.url+path, body)
	require.NoError(w.t, err)
	request.Header.Set("Authorization", "Bearer "+w.token)
	request.Header.Set("Idempotency-Key", w.key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	require.True(w.t, gjson.ValidBytes(text), "not JSON: %s", text)
	return answer{gjson.ParseBytes(text), w.t, response.StatusCode, response.Header}
}

func (w wire) get(path string) answer { return w.send(http.MethodGet, path, nil) }

func (w wire) post(path, body string) answer {
	return w.send(http.MethodPost, path, strings.NewReader(body))
}

func (w wire) decide(id, verdict string) answer {
	return w.post("/v1/approvals/"+id+"/complete", `{"decision":"`+verdict+`"}`)
}

func (w wire) approval(id string) answer { return w.get("/v1/approvals/" + id) }

func (w wire) runOf(approval client.Approval) answer {
	return w.get("/v1/runs/" + approval.Provenance.RunID)
}

// listed checks which approvals a query gives, and in which order.
func (w wire) listed(query string, want ...client.Approval) {
	w.t.Helper()
	var wanted, got []string
	for _, approval := range want {
		wanted = append(wanted, approval.ID)
	}
	for _, id := range w.get("/v1/approvals?"+query).has("hasMore", "false").Get("data.#.id").Array() {
		got = append(got, id.Str)
	}
	assert.Equal(w.t, wanted, got, query)
}

// has checks pairs of a gjson path and its value as text, where "" is an absent field.
func (a answer) has(pairs ...string) answer {
	a.t.Helper()
	require.Less(a.t, a.status, 300, a.Raw)
	for i := 0; i < len(pairs); i += 2 {
		assert.Equal(a.t, pairs[i+1], a.Get(pairs[i]).String(), "%s in %s", pairs[i], a.Raw)
	}
	return a
}

func (a answer) refused(status int, code string) answer {
	a.t.Helper()
	assert.Equal(a.t, status, a.status, a.Raw)
	assert.Equal(a.t, code, a.Get("error.code").Str, a.Raw)
	assert.NotEmpty(a.t, a.Get("error.message").Str)
	assert.Equal(a.t, a.header.Get("X-Request-Id"), a.Get("error.requestId").Str)
	return a
}

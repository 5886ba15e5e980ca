package localtest_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

func TestAFaultCanFailAfterTheRuntimeRecorded(t *testing.T) {
	world := localtest.New(t)
	api := client.New(world.URL(), world.Reviewer("Ada", client.Standard).Token, nil)
	id := world.Add(localtest.Ask{}).ID
	world.Intercept(func(w http.ResponseWriter, r *http.Request, runtime http.Handler) {
		response, err := client.InProcess(runtime).RoundTrip(r)
		if assert.NoError(t, err) {
			response.Body.Close()
		}
		localtest.Refuse(w, http.StatusConflict, "waitpoint-error")
	})

	_, err := api.Complete(t.Context(), id, client.Deciding{Verdict: client.Approve}, "key")
	assert.Equal(t, "waitpoint-error", client.AsError(err).Code)
	assert.Equal(t, client.Approved, world.Get(id).Status)
	require.Len(t, world.Requests(), 1)
	assert.Equal(t, "key", world.Requests()[0].IdempotencyKey)
	assert.JSONEq(t, `{"decision":"approve"}`, world.Requests()[0].Body)
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		localtest.New(b)
	}
}

func BenchmarkAdd(b *testing.B) {
	world := localtest.New(b)
	for b.Loop() {
		world.Add(localtest.Ask{})
	}
}

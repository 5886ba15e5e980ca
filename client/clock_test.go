package client_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signoff/client"
)

func TestNowFollowsTheRuntimesClock(t *testing.T) {
	var skew time.Duration
	var status int
	runtime := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Date", time.Now().Add(skew).UTC().Format(http.TimeFormat))
		w.WriteHeader(status)
		fmt.Fprint(w, `{}`)
	})
	api := client.New("http://runtime.invalid", "", client.InProcess(runtime))
	for _, step := range []struct {
		why        string
		status     int
		skew, want time.Duration
	}{
		{"a small difference does not count", http.StatusOK, -3 * time.Second, 0},
		{"a clock that is ahead", http.StatusOK, 2 * time.Hour, 2 * time.Hour},
		{"a gateway's clock is not the runtime's", http.StatusBadGateway, -time.Hour, 2 * time.Hour},
		{"a clock that is behind", http.StatusOK, -10 * time.Minute, -10 * time.Minute},
		{"a clock that was set right", http.StatusOK, 0, 0},
	} {
		skew, status = step.skew, step.status
		_, _ = api.Whoami(t.Context())
		assert.WithinDuration(t, time.Now().Add(step.want), api.Now(), 2*time.Second, step.why)
	}
}

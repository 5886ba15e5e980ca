package local_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/localtest"
)

// BenchmarkAtOnce times a request until a waiting reviewer has read it, and a decision until its asker has taken it.
// Embedded, each side opens the file for itself, so that they hear each other as two processes do. Commits are synced.
func BenchmarkAtOnce(b *testing.B) {
	for _, served := range []bool{false, true} {
		b.Run(map[bool]string{false: "embedded", true: "served"}[served], func(b *testing.B) {
			asker, reviewer := twoSides(b, served)
			var toInbox, toAsker localtest.Latencies
			for b.Loop() {
				request := timeRequest(b, asker, reviewer, &toInbox)
				timeDecision(b, asker, reviewer, request, &toAsker)
			}
			b.ReportMetric(toInbox.Percentile(50), "request-p50-ms")
			b.ReportMetric(toInbox.Percentile(99), "request-p99-ms")
			b.ReportMetric(toAsker.Percentile(50), "decision-p50-ms")
			b.ReportMetric(toAsker.Percentile(99), "decision-p99-ms")
		})
	}
}

// settling lets a long poll go to sleep before the clock starts.
const settling = 20 * time.Millisecond

func twoSides(b *testing.B, served bool) (asker, reviewer *client.Client) {
	path := filepath.Join(b.TempDir(), "signoff.db")
	world := localtest.At(b, path)
	bot := world.Agent("bot")
	ada := world.Reviewer("Ada", client.Standard)
	open := func() http.Handler {
		runtime, err := local.Open(path, local.Options{})
		require.NoError(b, err)
		b.Cleanup(func() { assert.NoError(b, runtime.Close()) })
		return runtime.Handler()
	}
	if !served {
		asker = client.New("http://local", bot.Token, client.InProcess(open()))
		return asker, client.New("http://local", ada.Token, client.InProcess(open()))
	}
	server := httptest.NewServer(open())
	b.Cleanup(server.Close)
	return client.New(server.URL, bot.Token, nil), client.New(server.URL, ada.Token, nil)
}

func timeRequest(b *testing.B, asker, reviewer *client.Client, times *localtest.Latencies) (request *client.Request) {
	before, err := reviewer.Changes(b.Context(), "", 0)
	require.NoError(b, err)
	read := make(chan error)
	go func() {
		changes, err := reviewer.Changes(b.Context(), before.Revision, client.MaxChangesWait)
		if err == nil {
			_, err = reviewer.Approval(b.Context(), changes.Approvals[0].ID)
		}
		read <- err
	}()
	time.Sleep(settling)
	times.Time(func() {
		request, err = asker.Ask(b.Context(), client.NewRequest{Question: "Deploy?", Asker: client.Asker{Takes: true}})
		require.NoError(b, err)
		require.NoError(b, <-read)
	})
	return request
}

func timeDecision(b *testing.B, asker, reviewer *client.Client, request *client.Request, times *localtest.Latencies) {
	taken := make(chan error)
	go func() {
		_, err := asker.Follow(b.Context(), request.ID, request.ApprovalID, client.MaxChangesWait)
		if err == nil {
			_, err = asker.Take(b.Context(), request.ID)
		}
		taken <- err
	}()
	time.Sleep(settling)
	times.Time(func() {
		_, err := reviewer.Complete(b.Context(), request.ApprovalID, client.Deciding{Verdict: client.Approve}, "")
		require.NoError(b, err)
		require.NoError(b, <-taken)
	})
}

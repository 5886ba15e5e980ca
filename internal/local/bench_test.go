package local_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

const (
	storedApprovals = 100_000
	openApprovals   = 10_000
)

// bigStore is a file with fsync on, served over loopback.
type bigStore struct {
	world    *localtest.World
	durable  *local.Runtime
	url      string
	reviewer localtest.User
	// open holds ids, spread evenly among the closed ones.
	open []string
}

func newBigStore(b *testing.B) *bigStore {
	path := filepath.Join(b.TempDir(), "signoff.db")
	s := &bigStore{world: localtest.At(b, path)}
	s.reviewer = s.world.Reviewer("Ada", client.Senior)
	s.world.Update(func(tx *store.Tx) error {
		ada, err := tx.Caller(s.reviewer.UserID)
		for i := 0; i < storedApprovals && err == nil; i++ {
			tx.Now = tx.Now.Add(time.Microsecond)
			if id := s.ask(b, tx, i); i%(storedApprovals/openApprovals) == 0 {
				s.open = append(s.open, id)
			} else {
				err = rejectAndTake(tx, ada, id)
			}
		}
		return err
	})
	// Closing writes the filling out, so that the first decision does not pay for it.
	require.NoError(b, s.world.Runtime.Close())
	s.world = localtest.At(b, path)
	durable, err := local.Open(path, local.Options{})
	require.NoError(b, err)
	server := httptest.NewServer(durable.Handler())
	b.Cleanup(func() {
		server.Close()
		require.NoError(b, durable.Close())
	})
	s.durable = durable
	s.url = server.URL
	return s
}

// rejectAndTake finishes a request. Only then is its approval compressed, as those of a real store are.
func rejectAndTake(tx *store.Tx, reviewer store.Caller, id string) error {
	done, err := tx.Decide(reviewer, id, client.Reject, "The order was refunded last week.")
	if err == nil {
		_, err = tx.Take(gjson.GetBytes(done.Approval.SubjectRef, "agentId").Str, done.Approval.Provenance.RunID)
	}
	return err
}

func (s *bigStore) ask(b *testing.B, tx *store.Tx, i int) string {
	_, approval, err := tx.Ask(fmt.Sprint("agent-", i%997), client.NewRequest{
		Project: []string{"Support", "Platform", "Growth"}[i%3],
		Role:    client.Roles[i/7%2],
		LeaseMs: time.Hour.Milliseconds(),
		Call: &client.HeldCall{
			Tool:      "shop.refund",
			Arguments: fmt.Appendf(nil, `{"order":"B-%d","cents":4200,"reason":"arrived broken"}`, i),
		},
	})
	require.NoError(b, err)
	return approval.ID
}

func (s *bigStore) approveOldest(tx *store.Tx) error {
	ada, err := tx.Caller(s.reviewer.UserID)
	if err != nil {
		return err
	}
	_, err = tx.Decide(ada, s.open[0], client.Approve, "Fine.")
	return err
}

// get reads the whole answer, and decodes nothing.
func (s *bigStore) get(b *testing.B, path string) {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, s.url+path, nil)
	require.NoError(b, err)
	request.Header.Set("Authorization", "Bearer "+s.reviewer.Token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	_, err = io.Copy(io.Discard, response.Body)
	require.NoError(b, cmp.Or(err, response.Body.Close()))
	require.Equal(b, http.StatusOK, response.StatusCode)
}

func BenchmarkBigStore(b *testing.B) {
	s := newBigStore(b)
	const open = "status=pending,assigned,in_review&order=asc"
	middle := s.world.Get(s.open[len(s.open)/2]).CreatedAt.Format(time.RFC3339Nano)
	for _, list := range []struct{ name, query string }{
		{"open", open},
		{"open-from-the-middle", open + "&createdAfter=" + middle},
		{"open-in-a-project", open + "&scopeKind=project&scopeId=" + s.world.ProjectID("Growth")},
		{"history", "status=approved,rejected,escalated,expired,withdrawn"},
		{"my-history", "decidedBy=me"},
		// The worst cases are filters that match nothing, since no full page ends the search.
		{"no-open-match", open + "&scopeKind=project&scopeId=" + uuid.NewString()},
		{"no-status-match", "status=expired,withdrawn"},
		{"no-project-match", "scopeKind=project&scopeId=" + uuid.NewString()},
		{"no-match-in-my-history", "decidedBy=me&status=approved"},
		{"no-project-match-in-my-history", "decidedBy=me&scopeKind=project&scopeId=" + uuid.NewString()},
	} {
		b.Run("list/"+list.name, func(b *testing.B) {
			var latencies localtest.Latencies
			for b.Loop() {
				latencies.Time(func() { s.get(b, "/v1/approvals?limit=100&"+list.query) })
			}
			latencies.Report(b)
		})
	}
	// Over HTTP, the answer would wait for an asker, and these requests have none.
	b.Run("decide", func(b *testing.B) {
		var latencies localtest.Latencies
		for b.Loop() {
			latencies.Time(func() { require.NoError(b, s.durable.Store.Update(b.Context(), s.approveOldest)) })
			// Another takes its place, so that as many stay open.
			s.world.Update(func(tx *store.Tx) error {
				s.open = append(s.open[1:], s.ask(b, tx, len(latencies)))
				return nil
			})
		}
		latencies.Report(b)
	})
}

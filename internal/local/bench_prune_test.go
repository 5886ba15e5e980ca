package local_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/localtest"
	"signoff/internal/local/store"
)

// addSession adds 150 calls of a coding agent. A rule allows four in five, and the others bring their conversation.
func addSession(tx *store.Tx) error {
	var messages []client.Message
	for i := range 150 {
		for range 3 {
			content := fmt.Appendf(nil, `"%s"`, strings.Repeat(rand.Text()+rand.Text()+rand.Text()+rand.Text(), 4))
			messages = append(messages, client.Message{Role: "user", Content: content, CreatedAt: tx.Now})
		}
		tx.Now = tx.Now.Add(time.Second)
		id, held, err := tx.Ask("claude", client.NewRequest{
			Call:         &client.HeldCall{Tool: "Bash", Arguments: []byte(`{"command":"git status"}`), AlwaysAsk: i%5 == 0},
			Conversation: &client.Transcript{Messages: messages}, Asker: client.Asker{Takes: true},
		})
		if err == nil && held != nil {
			_, err = tx.Leave("claude", id, client.Leaving{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkPrune removes the older half of 150,000 calls, while another opening of the store keeps making changes.
func BenchmarkPrune(b *testing.B) {
	const sessions = 1000
	for b.Loop() {
		b.StopTimer()
		path := filepath.Join(b.TempDir(), "signoff.db")
		world := localtest.At(b, path)
		world.WriteRules(someRules)
		world.Runtime.Store.LoadRules()
		world.Advance(-sessions * time.Hour)
		for range sessions {
			world.Update(addSession)
			world.Advance(time.Hour)
		}
		durable, err := local.Open(path, local.Options{})
		require.NoError(b, err)
		b.ReportMetric(float64(durable.Store.Size())/1e6, "MB-before")
		b.StartTimer()

		done := make(chan error, 1)
		go func() {
			_, err := durable.Store.Prune(b.Context(), time.Now().Add(-sessions/2*time.Hour), "a benchmark")
			done <- err
		}()
		var longest time.Duration
		for len(done) == 0 {
			start := time.Now()
			world.Update(func(*store.Tx) error { return nil })
			longest = max(longest, time.Since(start))
			time.Sleep(10 * time.Millisecond)
		}
		require.NoError(b, <-done)
		b.ReportMetric(float64(durable.Store.Size())/1e6, "MB-after")
		b.ReportMetric(longest.Seconds(), "s-longest-wait")
		require.NoError(b, durable.Close())
	}
}

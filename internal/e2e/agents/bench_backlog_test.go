package agents_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local"
	"signoff/internal/local/store"
)

// leaveRequests fills the store with the calls of agents that asked two days ago, and never came back.
func (m *machine) leaveRequests(count int, draft func(n int) client.NewRequest) {
	then := func() time.Time { return time.Now().Add(-48 * time.Hour) }
	runtime, err := local.Open(m.storePath(), local.Options{Now: then})
	require.NoError(m.t, err)
	defer func() { require.NoError(m.t, runtime.Close()) }()
	require.NoError(m.t, runtime.Store.Update(m.t.Context(), func(tx *store.Tx) error {
		for n := range count {
			tx.Now = tx.Now.Add(time.Microsecond) // each needs a time of its own, and would search for one
			request := draft(n)
			request.Call = &client.HeldCall{Tool: "refund", Arguments: fmt.Appendf(nil, `{"order":"B-%d"}`, n)}
			if _, _, err := tx.Ask(fmt.Sprint("clerk-", n%20), request); err != nil {
				return err
			}
		}
		return nil
	}))
}

// BenchmarkHookAfterMassExpiry times the next hook after 10,000 requests have run out, and then the slowest of those
// that come while a reviewer's list waits for the rest.
func BenchmarkHookAfterMassExpiry(b *testing.B) {
	for name, draft := range map[string]func(int) client.NewRequest{
		"leases":    func(int) client.NewRequest { return client.NewRequest{} },
		"deadlines": func(n int) client.NewRequest { return client.NewRequest{Key: fmt.Sprint(n), Role: client.Admin} },
	} {
		b.Run(name, func(b *testing.B) {
			m := newMachine(b)
			m.writeFile(".config/signoff/rules.toml", hookRules)
			m.leaveRequests(10_000, draft)
			timeHook := func() float64 {
				start := time.Now()
				require.Equal(b, claudeGate.allowed, m.hook(claudeGate, running("git status")).answer())
				return float64(time.Since(start).Milliseconds())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(timeHook(), "next-hook-ms")

			start, slowest := time.Now(), 0.0
			list := m.command("list", "--local")
			listed := make(chan []byte, 1)
			go func() {
				output, _ := list.Output()
				listed <- output
			}()
			for len(listed) == 0 {
				slowest = max(slowest, timeHook())
				time.Sleep(100 * time.Millisecond)
			}
			require.Empty(b, <-listed)
			require.True(b, list.ProcessState.Success())
			b.ReportMetric(slowest, "slowest-hook-ms")
			b.ReportMetric(float64(time.Since(start).Milliseconds()), "list-ms")
		})
	}
}

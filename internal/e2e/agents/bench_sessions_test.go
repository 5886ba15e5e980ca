package agents_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// BenchmarkSessions times an event's hook beside `signoff --version`, and an event's way to a reviewer,
// while 50 sessions work.
func BenchmarkSessions(b *testing.B) {
	m := newMachine(b)
	ada, settings := m.owner(), m.installed("claude")
	message := strings.Repeat("The tests pass. ", 125)
	for n := range 50 {
		m.startAgent(settings, fmt.Sprint(n)).
			fires("Stop", fields{"last_assistant_message": message}).fires("UserPromptSubmit", fields{"prompt": "Go on"})
	}
	ada.seesSession("49", client.SessionWorking)
	var version, hook, seen, list localtest.Latencies
	for turn := 0; b.Loop(); turn++ {
		var err error
		list.Time(func() { _, err = ada.Sessions(b.Context(), "") })
		require.NoError(b, err)
		before, err := ada.Changes(b.Context(), "", 0)
		require.NoError(b, err)
		version.Time(func() { m.run("--version") })
		input := fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"0","cwd":%q,"last_assistant_message":"%s%d"}`,
			m.home, message, turn)
		hook.Time(func() { m.hookOn("claude", strings.NewReader(input), "--event").exits(0) })
		seen.Time(func() { _, err = ada.Changes(b.Context(), before.Revision, patience) })
		require.NoError(b, err)
	}
	for name, times := range map[string]localtest.Latencies{"version": version, "hook": hook, "seen": seen, "list": list} {
		b.ReportMetric(times.Percentile(50), "p50-"+name+"-ms")
	}
	b.ReportMetric(hook.Percentile(99), "p99-hook-ms")
	reporter := m.reporters()[0]
	b.ReportMetric(cpuShare(b, reporter, func() { time.Sleep(client.SessionLease / 3) }), "reporter-cpu-%")
	b.ReportMetric(peakMemory(b, reporter), "reporter-MiB")
}

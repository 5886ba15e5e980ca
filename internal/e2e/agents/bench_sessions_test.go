package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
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
		var before *client.Sessions
		var err error
		list.Time(func() { before, err = ada.Sessions(b.Context(), "", 0) })
		require.NoError(b, err)
		version.Time(func() { m.run("--version") })
		input := fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"0","cwd":%q,"last_assistant_message":"%s%d"}`,
			m.home, message, turn)
		hook.Time(func() { m.hookOn("claude", strings.NewReader(input), "--event").exits(0) })
		seen.Time(func() { _, err = ada.Sessions(b.Context(), before.Revision, patience) })
		require.NoError(b, err)
	}
	for name, times := range map[string]localtest.Latencies{"version": version, "hook": hook, "seen": seen, "list": list} {
		b.ReportMetric(times.Percentile(50), "p50-"+name+"-ms")
	}
	b.ReportMetric(hook.Percentile(99), "p99-hook-ms")
	reporter := m.reporterID()
	b.ReportMetric(cpuShare(b, reporter, func() { time.Sleep(client.SessionLease / 3) }), "reporter-cpu-%")
	b.ReportMetric(peakMemory(b, reporter), "reporter-MiB")
}

func (m *machine) reporterID() (id int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		words, _ := os.ReadFile(folder + "/cmdline")
		if !strings.HasPrefix(string(words), binary) || !strings.Contains(string(words), "--report-sessions") {
			continue
		}
		_, err := fmt.Sscanf(folder, "/proc/%d", &id)
		require.NoError(m.t, err)
	}
	require.NotZero(m.t, id)
	return id
}

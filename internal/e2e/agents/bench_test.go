package agents_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"signoff/client"
	"signoff/internal/local/localtest"
)

// BenchmarkCallThatIsNotHeld makes the same call to the same server in turn, directly and through signoff.
func BenchmarkCallThatIsNotHeld(b *testing.B) {
	m := newMachine(b)
	words := m.wrappedServer()
	direct, gated := m.connect(words[0], words[1:]...), m.gate("--always-ask", "stripe_*")
	var without, with localtest.Latencies
	roundTrip := func(s *session) func() {
		return func() {
			s.call(1, "echo", `{"path":"docs/agents.md","offset":120,"limit":40}`)
			s.response(1)
		}
	}
	for b.Loop() {
		without.Time(roundTrip(direct))
		with.Time(roundTrip(gated))
	}
	b.ReportMetric(with.Percentile(50)-without.Percentile(50), "p50-gain-ms")
	b.ReportMetric(with.Percentile(99)-without.Percentile(99), "p99-gain-ms")
	gated.leave()
	require.Len(b, m.audit().Get(`#(kind=="tool-call")#`).Array(), len(with))
}

// BenchmarkAnswerReachesItsAgent times a decision in one process until ask has exited in another.
func BenchmarkAnswerReachesItsAgent(b *testing.B) {
	m := newMachine(b)
	owner := m.owner()
	var latencies localtest.Latencies
	for b.Loop() {
		ask := m.start("ask", "Deploy?")
		id := ask.waitsOn()
		latencies.Time(func() {
			owner.decide(id, client.Approve, "")
			ask.exits(0)
		})
	}
	latencies.Report(b)
}

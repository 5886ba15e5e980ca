package localtest

import (
	"slices"
	"testing"
	"time"
)

// Latencies are the times of a benchmark's single operations.
type Latencies []time.Duration

// Time runs one operation and keeps how long it took.
func (l *Latencies) Time(operation func()) {
	start := time.Now()
	operation()
	*l = append(*l, time.Since(start))
}

// Percentile is in milliseconds, by nearest rank.
func (l *Latencies) Percentile(p int) float64 {
	slices.Sort(*l)
	return (*l)[(len(*l)*p+99)/100-1].Seconds() * 1000
}

// Report adds the median and the 99th percentile to a benchmark's line.
func (l *Latencies) Report(b *testing.B) {
	b.ReportMetric(l.Percentile(50), "p50-ms")
	b.ReportMetric(l.Percentile(99), "p99-ms")
}

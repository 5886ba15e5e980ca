package proxy

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/agent"
)

const (
	// reportInterval is also the most of the audit trail's calls that a kill -9 can lose.
	reportInterval = 100 * time.Millisecond
	reportBacklog  = 10_000
	reportBatch    = 1000
	// reportPatience is how long a session's end waits for the last reports.
	reportPatience = 3 * time.Second
)

type endedCall struct {
	report client.CallReport
	at     time.Time
}

// reporter writes calls to the audit trail in the background, so that no call waits for a disk or a network.
type reporter struct {
	asker   *agent.Asker
	backlog chan endedCall
	lost    atomic.Int64
	// close sends what is left, and says if any report was lost.
	close func()
}

func startReporter(ctx context.Context, asker *agent.Asker) *reporter {
	r := &reporter{asker: asker, backlog: make(chan endedCall, reportBacklog)}
	ctx, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for first := range r.backlog {
			if len(r.backlog) < reportBatch {
				pause(ctx, reportInterval)
			}
			r.send(ctx, r.batch(first))
		}
	}()
	r.close = func() {
		close(r.backlog)
		defer giveUp()
		defer time.AfterFunc(reportPatience, giveUp).Stop()
		if <-done; r.lost.Load() > 0 {
			asker.Log(fmt.Sprintf("%d tool calls could not be written to the audit trail.", r.lost.Load()))
		}
	}
	return r
}

func (r *reporter) add(report client.CallReport) {
	// The runtime keeps no more of a name than this, and a huge one must not sink its batch.
	report.Tool = fmt.Sprintf("%.128s", report.Tool)
	select {
	case r.backlog <- endedCall{report, time.Now()}:
	default:
		r.lost.Add(1)
	}
}

func (r *reporter) batch(first endedCall) (reports []client.CallReport) {
	for call := first; ; call = <-r.backlog {
		call.report.AgeMs = time.Since(call.at).Milliseconds()
		if reports = append(reports, call.report); len(reports) == reportBatch || len(r.backlog) == 0 {
			return reports
		}
	}
}

func (r *reporter) send(ctx context.Context, reports []client.CallReport) {
	key := uuid.NewString()
	err := r.asker.API.ReportCalls(ctx, reports, key)
	for agent.Passing(err) && pause(ctx, time.Second) {
		err = r.asker.API.ReportCalls(ctx, reports, key)
	}
	if err != nil && r.lost.Add(int64(len(reports))) == int64(len(reports)) {
		r.asker.Log("Tool calls are missing from the audit trail. " + agent.Explain(err))
	}
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

package agent

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"signoff/client"
	"signoff/internal/loop"
)

const (
	// reportInterval gathers the calls that were not held, so it is also the most of them that a kill -9 can lose.
	reportInterval = 100 * time.Millisecond
	reportBacklog  = 10_000
	// reportBatch keeps a batch of long messages within the runtime's limit on a body.
	reportBatch = 400
)

type endedCall struct {
	report client.CallReport
	at     time.Time
}

// reporter writes calls to the audit trail in the background, so that no call waits for a disk or a network.
type reporter struct {
	api     *client.Client
	log     func(string)
	backlog *loop.Queue[endedCall]
	// A signal on hurry cuts one gathering short, and closing ends them all.
	hurry, closing chan struct{}
	lost           atomic.Int64
}

func startReporter(api *client.Client, log func(string)) *reporter {
	r := &reporter{api: api, log: log, hurry: make(chan struct{}, 1), closing: make(chan struct{})}
	r.backlog = loop.NewQueue[endedCall](reportBacklog, func(ctx context.Context) { r.send(ctx, r.gather()) })
	return r
}

func (r *reporter) add(report client.CallReport) {
	// The runtime keeps only the start of each, and a huge one must not sink its batch.
	report.Tool = fmt.Sprintf("%.128s", report.Tool)
	report.Message = fmt.Sprintf("%.600s", report.Message)
	if !r.backlog.Add(endedCall{report, time.Now()}) {
		r.lost.Add(1)
	}
	// A reviewer is watching for how a held call ends.
	if report.RequestID != "" || r.backlog.Len() >= reportBatch {
		loop.Signal(r.hurry)
	}
}

// close sends what is left, and says if any report was lost.
func (r *reporter) close() {
	close(r.closing)
	r.backlog.Close(partingPatience)
	if lost := r.lost.Load(); lost > 0 {
		r.log(fmt.Sprintf("%d tool calls could not be written to the audit trail.", lost))
	}
}

func (r *reporter) gather() []client.CallReport {
	select {
	case <-r.hurry:
	case <-r.closing:
	case <-time.After(reportInterval):
	}
	calls := r.backlog.Take(reportBatch)
	reports := make([]client.CallReport, len(calls))
	for i, call := range calls {
		reports[i] = call.report
		reports[i].AgeMs = time.Since(call.at).Milliseconds()
	}
	return reports
}

func (r *reporter) send(ctx context.Context, reports []client.CallReport) {
	key := uuid.NewString()
	err := r.api.ReportCalls(ctx, reports, key)
	for runtimeAway(err) && ctx.Err() == nil {
		loop.Sleep(ctx, time.Second)
		err = causeOf(r.api.ReportCalls(ctx, reports, key), err)
	}
	if err == nil {
		return
	}
	if r.lost.Load() == 0 {
		r.log("Tool calls are missing from the audit trail. " + Explain(err))
	}
	r.lost.Add(int64(len(reports)))
}

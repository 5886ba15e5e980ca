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
	backlog chan endedCall
	// hurry cuts the gathering short.
	hurry         chan struct{}
	closing, done chan struct{}
	giveUp        context.CancelFunc
	lost          atomic.Int64
}

func startReporter(api *client.Client, log func(string)) *reporter {
	ctx, giveUp := context.WithCancel(context.Background())
	r := &reporter{
		api: api, log: log, giveUp: giveUp,
		backlog: make(chan endedCall, reportBacklog), hurry: make(chan struct{}, 1),
		closing: make(chan struct{}), done: make(chan struct{}),
	}
	go r.run(ctx)
	return r
}

func (r *reporter) add(report client.CallReport) {
	// The runtime keeps only the start of each, and a huge one must not sink its batch.
	report.Tool = fmt.Sprintf("%.128s", report.Tool)
	report.Message = fmt.Sprintf("%.600s", report.Message)
	select {
	case r.backlog <- endedCall{report, time.Now()}:
	default:
		r.lost.Add(1)
	}
	// A reviewer is watching for how a held call ends.
	if report.RequestID != "" || len(r.backlog) >= reportBatch {
		select {
		case r.hurry <- struct{}{}:
		default:
		}
	}
}

// close sends what is left, and says if any report was lost.
func (r *reporter) close() {
	close(r.closing)
	limit := time.AfterFunc(partingPatience, r.giveUp)
	<-r.done
	limit.Stop()
	r.giveUp()
	if lost := r.lost.Load(); lost > 0 {
		r.log(fmt.Sprintf("%d tool calls could not be written to the audit trail.", lost))
	}
}

func (r *reporter) run(ctx context.Context) {
	defer close(r.done)
	for {
		select {
		case first := <-r.backlog:
			r.gather()
			r.send(ctx, r.batch(first))
		case <-r.closing:
			if len(r.backlog) == 0 {
				return
			}
		}
	}
}

func (r *reporter) gather() {
	select {
	case <-r.hurry:
	case <-r.closing:
	case <-time.After(reportInterval):
	}
}

func (r *reporter) batch(first endedCall) []client.CallReport {
	calls := []endedCall{first}
	for len(calls) < reportBatch && len(r.backlog) > 0 {
		calls = append(calls, <-r.backlog)
	}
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

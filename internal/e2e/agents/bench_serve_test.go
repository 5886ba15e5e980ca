package agents_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"signoff/client"
	"signoff/internal/feed"
	"signoff/internal/local/localtest"
)

const (
	openInboxes = 20
	inboxLimit  = 500
	// inboxGap is the Inbox's pause between two reads in a burst of changes.
	inboxGap = 50 * time.Millisecond
	// agentsPerName stays under the limit on one agent's open requests.
	agentsPerName = 500
	// measuredSpan covers two rounds of long polls at the default lease.
	measuredSpan = 20 * time.Second
	flowGap      = 100 * time.Millisecond
)

// BenchmarkServeUnderLoad runs a real server, first idle and then with ten requests and ten decisions a second.
// Agents and Inboxes are goroutines with a connection each, and the Inboxes poll with the real code.
// It needs Linux, and -benchtime 1x.
func BenchmarkServeUnderLoad(b *testing.B) {
	for _, agents := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(agents), func(b *testing.B) {
			for b.Loop() {
				measureServe(b, agents)
			}
		})
	}
}

// load is the agents and the Inboxes of one server.
type load struct {
	ctx     context.Context
	running *errgroup.Group
	url     string
	tokens  []string
	// waiting holds the open requests, oldest first.
	waiting chan *waitingAgent
	// askedAt maps the title of each request of the flow to when it was sent.
	askedAt sync.Map

	mu               sync.Mutex
	toInbox, toAsker localtest.Latencies
}

type waitingAgent struct {
	approvalID string
	decidedAt  atomic.Pointer[time.Time]
}

func measureServe(b *testing.B, agents int) {
	team := newMachine(b)
	s := team.serve()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	l := &load{url: s.url, waiting: make(chan *waitingAgent, 2*agents)}
	l.running, l.ctx = errgroup.WithContext(ctx)
	for n := range agents/agentsPerName + 1 {
		l.tokens = append(l.tokens, team.token("--agent", fmt.Sprint("bot-", n)))
	}
	for n := range agents {
		require.NoError(b, l.ask(n))
	}
	for n := range openInboxes {
		api := team.reviewerOf(s, fmt.Sprint("Reviewer ", n)).Client
		opened := make(chan struct{})
		l.running.Go(func() error { return l.readInbox(feed.New(api), sync.OnceFunc(func() { close(opened) })) })
		<-opened
	}

	pid := s.command.Process.Pid
	b.ReportMetric(cpuShare(b, pid, func() { time.Sleep(measuredSpan) }), "idle-cpu-%")
	ada := team.reviewerOf(s, "Ada")
	b.ReportMetric(cpuShare(b, pid, func() { l.flow(ada.Client, agents) }), "flow-cpu-%")
	b.ReportMetric(peakMemory(b, pid), "peak-MiB")
	require.NoError(b, context.Cause(l.ctx))
	stop()
	require.ErrorIs(b, l.running.Wait(), context.Canceled)
	b.ReportMetric(l.toInbox.Percentile(50), "request-p50-ms")
	b.ReportMetric(l.toInbox.Percentile(99), "request-p99-ms")
	b.ReportMetric(l.toAsker.Percentile(50), "decision-p50-ms")
	b.ReportMetric(l.toAsker.Percentile(99), "decision-p99-ms")
}

// flow keeps its pace however slow the server is, and returns once all of it is through.
func (l *load) flow(reviewer *client.Client, first int) {
	var sending sync.WaitGroup
	send := func(call func() error) {
		sending.Add(1)
		l.running.Go(func() error {
			defer sending.Done()
			return call()
		})
		time.Sleep(flowGap / 2)
	}
	for n := range int(measuredSpan / flowGap) {
		send(func() error {
			l.askedAt.Store("Call of "+toolName(first+n), time.Now())
			return l.ask(first + n)
		})
		send(func() error {
			oldest := <-l.waiting
			oldest.decidedAt.Store(new(time.Now()))
			_, err := reviewer.Complete(l.ctx, oldest.approvalID, client.Deciding{Verdict: client.Approve}, "")
			return err
		})
	}
	sending.Wait()
}

func toolName(n int) string { return fmt.Sprint("refund_", n) }

// ask opens a request, and leaves its agent waiting for the answer.
func (l *load) ask(n int) error {
	api := client.New(l.url, l.tokens[n/agentsPerName], nil)
	arguments := fmt.Appendf(nil, `{"order":"B-%d","cents":4200,"reason":"arrived broken"}`, n)
	draft := client.NewRequest{Call: &client.HeldCall{Tool: toolName(n), Arguments: arguments}}
	draft.Asker.Takes = true
	request, err := api.Ask(l.ctx, draft)
	if err != nil {
		return err
	}
	agent := &waitingAgent{approvalID: request.ApprovalID}
	l.waiting <- agent
	l.running.Go(func() error {
		for !request.Status.Closed() {
			request, err = api.Follow(l.ctx, request.ID, request.ApprovalID, client.MaxChangesWait)
			if err != nil {
				return err
			}
		}
		if request.Status != client.Approved {
			return fmt.Errorf("a waiting request was %s", request.Status)
		}
		_, err = api.Take(l.ctx, request.ID)
		l.note(&l.toAsker, *agent.decidedAt.Load())
		return err
	})
	return nil
}

func (l *load) readInbox(reader *feed.Feed, opened func()) error {
	defer opened()
	identity, err := reader.Identify(l.ctx)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for {
		reading, err := reader.Poll(l.ctx, feed.Want{Limit: inboxLimit, Viewer: identity.Viewer}, nil)
		if err != nil {
			return err
		}
		opened()
		for _, entry := range reading.Entries {
			if seen[entry.ID] {
				continue
			}
			seen[entry.ID] = true
			if at, inFlow := l.askedAt.Load(entry.Title); inFlow {
				l.note(&l.toInbox, at.(time.Time))
			}
		}
		began := time.Now()
		for moved := false; !moved; {
			_, moved, err = reader.AwaitChange(l.ctx)
			if err != nil {
				return err
			}
		}
		time.Sleep(inboxGap - time.Since(began))
	}
}

func (l *load) note(times *localtest.Latencies, since time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*times = append(*times, time.Since(since))
}

// cpuShare is how much of one core a process uses during a span, in percent.
func cpuShare(b *testing.B, pid int, span func()) float64 {
	used := func() (total time.Duration) {
		threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		require.NoError(b, err)
		for _, thread := range threads {
			total += time.Duration(numberAfter(b, thread, ""))
		}
		return total
	}
	before := used()
	began := time.Now()
	span()
	return 100 * (used() - before).Seconds() / time.Since(began).Seconds()
}

func peakMemory(b *testing.B, pid int) (mebibytes float64) {
	return float64(numberAfter(b, fmt.Sprintf("/proc/%d/status", pid), "VmHWM:")) / 1024
}

func numberAfter(b *testing.B, path, label string) (number int64) {
	text, err := os.ReadFile(path)
	require.NoError(b, err)
	_, rest, _ := strings.Cut(string(text), label)
	_, err = fmt.Sscan(rest, &number)
	require.NoError(b, err)
	return number
}

// Package decide does the writing. It sends each decision at most once, journals it first,
// and reports only outcomes that are true.
package decide

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/approval"
	"signoff/internal/crash"
	"signoff/internal/journal"
	"signoff/internal/loop"
)

// closingGrace lets a quick answer arrive, so that leaving does not turn it into "not known".
const closingGrace = time.Second

// Engine sends one user's decisions to one runtime. It is safe for concurrent use.
// Only Start, Refresh, Settle, AwaitFates and Close wait for the disk or the network. The rest touch memory alone.
type Engine struct {
	api *client.Client
	dir string

	// sending ends when nothing more may be sent, and calls when those under way are cut off.
	sending, calls        context.Context
	stopSending, cutCalls context.CancelFunc
	working               sync.WaitGroup
	changed               chan struct{}

	// disk is held while the journal's folder is read or changed. It is taken before mu.
	disk sync.Mutex

	// mu guards the rest, and is never held during I/O.
	mu       sync.Mutex
	viewer   approval.Viewer
	names    approval.Names
	records  map[journalFile]*record
	watching bool
	closed   bool
	// settleRounds rotates the reads when more is unsettled than one round takes.
	settleRounds int

	fates fateWatch
}

// record is a batch as this process knows it.
type record struct {
	file  journalFile
	size  int64
	batch *journal.Batch
	// shared is true once batch has been handed out. It is then copied before any change.
	shared bool
	// unwritten is events that batch already shows, on their way to the file.
	unwritten []event
	// noFile is true until the batch is in the journal, and for good if it could not be put there.
	noFile bool
	// withheld, if set, ended the wait before sending, and is the result of each item that was queued.
	withheld *journal.Result
}

func (r *record) running() bool { return r.batch.Live && !r.batch.Elsewhere }

func (r *record) edit() *journal.Batch {
	if r.shared {
		copied := *r.batch
		copied.Items = slices.Clone(copied.Items)
		r.batch, r.shared = &copied, false
	}
	return r.batch
}

// Open makes an engine on the journal in dir. It sends nothing by itself, and nothing more once ctx ends.
// Call Refresh to read what earlier processes left.
func Open(ctx context.Context, api *client.Client, dir string, viewer approval.Viewer) *Engine {
	e := &Engine{api: api, dir: dir, viewer: viewer, records: map[journalFile]*record{}, changed: make(chan struct{}, 1)}
	e.sending, e.stopSending = context.WithCancel(ctx)
	e.calls, e.cutCalls = context.WithCancel(context.WithoutCancel(ctx))
	return e
}

// Close stops sending, journals what is known and returns once all work has ended.
func (e *Engine) Close() {
	e.mu.Lock()
	e.closed = true
	e.stopSending()
	e.mu.Unlock()

	grace := time.AfterFunc(closingGrace, crash.Guarded(e.cutCalls))
	e.working.Wait()
	grace.Stop()
	e.cutCalls()
}

// background starts work that Close waits for. The caller holds mu.
func (e *Engine) background(work func()) {
	if !e.closed {
		e.working.Go(crash.Guarded(work))
	}
}

// Identify gives the engine a fresher reading of the same user, and names for its notes.
func (e *Engine) Identify(viewer approval.Viewer, names approval.Names) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.viewer, e.names = viewer, names
}

func (e *Engine) judge(verdict client.Verdict) judge {
	e.mu.Lock()
	defer e.mu.Unlock()
	return judge{verdict: verdict, viewer: e.viewer, names: e.names}
}

// Changed gets a signal after Batches has changed. Signals that nobody took yet merge into one.
func (e *Engine) Changed() <-chan struct{} { return e.changed }

func (e *Engine) notify() { loop.Signal(e.changed) }

// Batches is every batch in the journal, oldest first.
func (e *Engine) Batches() []*journal.Batch {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.batches()
}

func (e *Engine) batches() []*journal.Batch {
	batches := make([]*journal.Batch, 0, len(e.records))
	for _, r := range e.oldestFirst() {
		r.shared = true
		batches = append(batches, r.batch)
	}
	return batches
}

func (e *Engine) oldestFirst() []*record {
	return slices.SortedFunc(maps.Values(e.records), func(a, b *record) int {
		return cmp.Or(a.batch.StartedAt.Compare(b.batch.StartedAt), cmp.Compare(a.file, b.file))
	})
}

// Stop ends a live batch after its current decision, in this process or another.
// If another process cannot be asked, the batch's Problem says so.
func (e *Engine) Stop(batchID string) {
	e.change(batchID, func(r *record) {
		r.edit().Stopping = r.batch.Live
		if r.batch.Elsewhere {
			e.background(func() { e.stopElsewhere(batchID) })
		}
	})
}

func (e *Engine) stopElsewhere(batchID string) {
	if err := fileOf(e.dir, batchID).requestStop(); err != nil {
		e.change(batchID, func(r *record) {
			batch := r.edit()
			batch.Stopping, batch.Problem = false, "It goes on, as it could not be asked to stop: "+err.Error()
		})
	}
}

// Acknowledge notes that a person has seen how an interrupted batch stood.
func (e *Engine) Acknowledge(batchID string) {
	e.change(batchID, func(r *record) {
		if r.batch.Interrupted {
			r.edit().Interrupted = false
			e.writeLater(r, event{Seen: true})
		}
	})
}

func (e *Engine) change(batchID string, change func(*record)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.records[fileOf(e.dir, batchID)]; r != nil {
		change(r)
		e.notify()
	}
}

// Package decide does the writing. It sends each decision at most once, journals it first,
// and reports only outcomes that are true.
package decide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/inbox"
)

const (
	// The journal keeps this many settled batches, within this size, and every unsettled one.
	keptBatches = 200
	keptBytes   = 4 << 20
	// watchEvery is how often another process's batch, or its request to stop, is looked at.
	watchEvery = 200 * time.Millisecond
	// closingGrace lets a quick answer arrive, so that leaving does not turn it into "not known".
	closingGrace = time.Second
)

// Engine sends one user's decisions to one runtime. It is safe for concurrent use.
type Engine struct {
	api *client.Client
	dir string

	// sending ends when nothing more may be sent, and calls when those under way are cut off.
	sending, calls        context.Context
	stopSending, cutCalls context.CancelFunc
	working               sync.WaitGroup
	changed               chan struct{}

	mu       sync.Mutex
	viewer   inbox.Viewer
	names    inbox.Names
	records  map[journalFile]*record
	watching bool
	// settleRounds rotates the reads when more is unsettled than one round takes.
	settleRounds int
}

// record is a batch as this process knows it.
type record struct {
	file  journalFile
	size  int64
	batch *inbox.Batch
	// shared is true once batch has been handed out. It is then copied before any change.
	shared bool
}

func (r *record) running() bool { return r.batch.Live && !r.batch.Elsewhere }

func (r *record) edit() *inbox.Batch {
	if r.shared {
		copied := *r.batch
		copied.Items = slices.Clone(copied.Items)
		r.batch, r.shared = &copied, false
	}
	return r.batch
}

// Open makes an engine on the journal in dir. It sends nothing by itself, and nothing more once ctx ends.
// Call Refresh to read what earlier processes left.
func Open(ctx context.Context, api *client.Client, dir string, viewer inbox.Viewer) *Engine {
	e := &Engine{api: api, dir: dir, viewer: viewer, records: map[journalFile]*record{}, changed: make(chan struct{}, 1)}
	e.sending, e.stopSending = context.WithCancel(ctx)
	e.calls, e.cutCalls = context.WithCancel(context.WithoutCancel(ctx))
	return e
}

// Close stops sending, journals what is known and returns once all work has ended.
func (e *Engine) Close() {
	e.mu.Lock()
	e.stopSending()
	e.mu.Unlock()
	grace := time.AfterFunc(closingGrace, e.cutCalls)
	e.working.Wait()
	grace.Stop()
	e.cutCalls()
}

// Identify gives the engine a fresher reading of the same user, and names for its notes.
func (e *Engine) Identify(viewer inbox.Viewer, names inbox.Names) {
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

func (e *Engine) notify() {
	select {
	case e.changed <- struct{}{}:
	default:
	}
}

// Batches is every batch in the journal, oldest first.
func (e *Engine) Batches() []*inbox.Batch {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.batches()
}

func (e *Engine) batches() []*inbox.Batch {
	batches := make([]*inbox.Batch, 0, len(e.records))
	for _, r := range e.oldestFirst() {
		r.shared = true
		batches = append(batches, r.batch)
	}
	return batches
}

func (e *Engine) oldestFirst() []*record {
	records := make([]*record, 0, len(e.records))
	for _, r := range e.records {
		records = append(records, r)
	}
	slices.SortFunc(records, func(a, b *record) int {
		return cmp.Or(a.batch.StartedAt.Compare(b.batch.StartedAt), cmp.Compare(a.file, b.file))
	})
	return records
}

// Refresh reads what other processes have journalled.
func (e *Engine) Refresh() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.refresh()
}

func (e *Engine) refresh() error {
	listing, err := os.ReadDir(e.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the journal: %w", err)
	}
	present := map[journalFile]bool{}
	for _, name := range listing {
		file := journalFile(filepath.Join(e.dir, name.Name()))
		info, err := name.Info()
		if err != nil || !strings.HasSuffix(name.Name(), journalSuffix) {
			continue
		}
		present[file] = true
		if known := e.records[file]; known != nil && (known.running() || known.size == info.Size() && !known.batch.Live) {
			continue
		}
		batch, err := file.read()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read the journal: %w", err)
		}
		if batch != nil {
			e.records[file] = &record{file: file, size: info.Size(), batch: batch}
			e.notify()
		}
	}
	for file, r := range e.records {
		if !present[file] && !r.running() {
			delete(e.records, file)
		} else if r.batch.Elsewhere && !e.watching && e.sending.Err() == nil {
			e.watching = true
			e.working.Go(e.watchOthers)
		}
	}
	return nil
}

// watchOthers follows another process's batch for a moment. refresh starts it again while one is live.
func (e *Engine) watchOthers() {
	sleep(e.sending, watchEvery)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watching = false
	_ = e.refresh() // the next poll's Refresh reports a journal that cannot be read
}

// Stop ends a live batch after its current decision, in this process or another.
func (e *Engine) Stop(batchID string) error {
	return e.change(batchID, func(r *record) error {
		if r.batch.Elsewhere {
			if err := r.file.requestStop(); err != nil {
				return fmt.Errorf("ask the other signoff to stop: %w", err)
			}
		}
		r.edit().Stopping = r.batch.Live
		return nil
	})
}

// Acknowledge notes that a person has seen how an interrupted batch stood.
func (e *Engine) Acknowledge(batchID string) error {
	return e.change(batchID, func(r *record) error {
		if !r.batch.Interrupted {
			return nil
		}
		r.edit().Interrupted = false
		return r.file.append(event{Seen: true}, false)
	})
}

func (e *Engine) change(batchID string, change func(*record) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.notify()
	if r := e.records[journalFile(filepath.Join(e.dir, batchID+journalSuffix))]; r != nil {
		return change(r)
	}
	return nil
}

// prune drops the oldest batches that hold nothing unsettled or unseen.
func (e *Engine) prune() {
	count, size := 0, int64(0)
	for _, r := range slices.Backward(e.oldestFirst()) {
		if r.batch.Live || r.batch.Interrupted || r.batch.Count(inbox.NotKnown) > 0 {
			continue
		}
		if count, size = count+1, size+r.size; count > keptBatches || count > 1 && size > keptBytes {
			r.file.remove()
			delete(e.records, r.file)
		}
	}
}

// sleep reports whether it slept the whole time.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

package store

import (
	"context"
	"sync"
	"time"
)

// watchInterval bounds how long an answer takes to reach its agent.
const watchInterval = 100 * time.Millisecond

// watcher tails the audit trail while anyone waits. SQLite cannot announce another process's
// change, and this way a thousand waiting agents cost one query a tick.
type watcher struct {
	mu      sync.Mutex
	waiting map[chan struct{}]string
	running bool
	// seen is the last event that has been announced.
	seen int64
}

// Watch signals whenever the run has an audit event after the one that tx can see, until stop is called.
// tx must be an Update, so that nothing is written between its reads and the watch.
func (s *Store) Watch(tx *Tx, runID string) (changed <-chan struct{}, stop func()) {
	w, signal := &s.watcher, make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.running {
		w.running, w.waiting = true, map[chan struct{}]string{}
		w.seen, _ = one[int64](tx, `SELECT coalesce(max(id), 0) FROM events`)
		go s.tail()
	}
	w.waiting[signal] = runID
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.waiting, signal)
	}
}

func (s *Store) tail() {
	for more := true; more; {
		time.Sleep(watchInterval)
		touched := map[string]bool{}
		// On an error everyone is woken, and meets it in a read of their own.
		err := s.View(context.Background(), func(tx *Tx) error {
			var runID string
			tx.scan(`SELECT id, coalesce(run_id, '') FROM events WHERE id > ? ORDER BY id`, []any{s.watcher.seen},
				func() bool { touched[runID] = true; return true }, &s.watcher.seen, &runID)
			return nil
		})
		more = s.watcher.wake(func(runID string) bool { return err != nil || touched[runID] })
	}
}

// wake reports whether anyone still waits.
func (w *watcher) wake(concerned func(runID string) bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for signal, runID := range w.waiting {
		if concerned(runID) && len(signal) == 0 {
			signal <- struct{}{}
		}
	}
	w.running = len(w.waiting) > 0
	return w.running
}

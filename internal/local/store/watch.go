package store

import (
	"context"
	"sync"
	"time"

	"signoff/internal/crash"
	"signoff/internal/loop"
)

const (
	// pollInterval is for a process that others cannot wake, since its file system has no named pipes.
	pollInterval = 100 * time.Millisecond
	// overdueInterval is how soon to look again at something that is due but could not be applied.
	overdueInterval = 2 * time.Second
	// idleInterval bounds the wait for a process that was killed between its commit and its wake-up call.
	idleInterval = time.Minute
)

// AnyRun makes Watch signal on every change.
const AnyRun = ""

// watcher turns one wake-up into one query, however many agents wait, and signals only those concerned.
type watcher struct {
	start  sync.Once
	wakeUp chan struct{}

	mu      sync.Mutex
	waiting map[chan struct{}]string
}

// Watch signals after each change to a run's approvals, by any process, until stop is called.
// It may also signal without one. Call it before the read whose result is waited on.
func (s *Store) Watch(runID string) (changed <-chan struct{}, stop func()) {
	w := &s.watcher
	w.start.Do(func() {
		w.waiting = map[chan struct{}]string{}
		longestSleep := idleInterval
		if err := s.peers.join(); err != nil {
			longestSleep = pollInterval
		}
		crash.Go(func() { s.watch(longestSleep) })
	})
	signal := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting[signal] = runID
	if len(w.waiting) == 1 {
		s.Wake()
	}
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.waiting, signal)
	}
}

// Wake makes the store look for changes now, as is needed after a replaced clock has jumped.
func (s *Store) Wake() { loop.Signal(s.watcher.wakeUp) }

func (s *Store) watch(longestSleep time.Duration) {
	const unknown = -1
	var seen int64 = unknown
	var alarm <-chan time.Time
	for {
		select {
		case <-s.closed:
			return
		case <-s.watcher.wakeUp:
		case <-alarm:
		}
		if s.watcher.idle() {
			seen = unknown
			alarm = nil
			continue
		}
		everyone := seen == unknown
		var touched []string
		sleep := overdueInterval
		err := s.View(context.Background(), func(tx *Tx) error {
			if !everyone {
				touched = column[string](tx, `SELECT run_id FROM changes WHERE revision > ?`, seen)
			}
			seen = tx.Revision()
			sleep = tx.untilDue()
			return nil
		})
		// On an error everyone is woken, and meets it in a read of their own.
		s.watcher.signal(touched, everyone || err != nil)
		alarm = time.After(min(sleep, longestSleep))
	}
}

func (tx *Tx) untilDue() time.Duration {
	next, found := tx.earliestDue()
	if !found {
		return idleInterval
	}
	wait := next.Sub(tx.Now)
	if wait <= 0 {
		return overdueInterval
	}
	return wait
}

func (w *watcher) idle() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.waiting) == 0
}

func (w *watcher) signal(runIDs []string, everyone bool) {
	concerned := map[string]bool{AnyRun: true}
	for _, id := range runIDs {
		concerned[id] = true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for signal, runID := range w.waiting {
		if everyone || concerned[runID] {
			loop.Signal(signal)
		}
	}
}

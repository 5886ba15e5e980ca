package store

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"time"

	"signoff/internal/crash"
)

const (
	// slowWrite is a wait for the write lock that could have cost an asker the shortest lease.
	slowWrite = MinWait / 3
	// longestTick keeps a process with only long leases nearly idle.
	longestTick = 10 * time.Second
)

// stallDetector knows when this process was last unable to answer askers: it was stopped, the machine slept,
// or the store could not be written. A process sees that it was stopped only by a timer that fires late,
// so a timer ticks for as long as it keeps a lease.
type stallDetector struct {
	// serving is true in a server, which keeps the leases of the askers on the network.
	serving atomic.Bool
	mu      sync.Mutex
	// until is when the last stall ended, by the store's clock.
	until time.Time

	// timer is nil while no tick is due.
	timer    *time.Timer
	interval time.Duration
	// lastTick is zero while no lease is kept. It stays set during a tick, since a stall can fall there too.
	lastTick time.Time
}

// Serve makes this process the keeper of the leases of askers on the network.
func (s *Store) Serve() { s.stalls.serving.Store(true) }

// RestartLeases starts the leases that this process keeps afresh, after a delay.
// Time in which it could not answer the askers is not their fault.
func (s *Store) RestartLeases(delay time.Duration) {
	s.stalls.mu.Lock()
	defer s.stalls.mu.Unlock()
	until := s.clock.now().Add(delay)
	if until.After(s.stalls.until) {
		s.stalls.until = until
	}
}

// noteStall takes a long gap in real time for a stall. Beside a replaced clock, real time means nothing.
func (s *Store) noteStall(since time.Time, tolerance time.Duration) {
	if s.clock.source == nil && wallTime().Sub(since) > tolerance {
		s.RestartLeases(0)
	}
}

// noteWait covers the askers that could not be answered during a slow change.
func (s *Store) noteWait(queuedAt time.Time) { s.noteStall(queuedAt, slowWrite) }

// noteLateTick takes a tick that is overdue for a stall.
func (s *Store) noteLateTick() {
	stalls := &s.stalls
	stalls.mu.Lock()
	lastTick, interval := stalls.lastTick, stalls.interval
	stalls.mu.Unlock()
	if !lastTick.IsZero() {
		s.noteStall(lastTick, 2*interval)
	}
}

// stalledUntil checks the tick itself, since after a stall a reader may run before the late timer does.
func (s *Store) stalledUntil() time.Time {
	s.noteLateTick()
	s.stalls.mu.Lock()
	defer s.stalls.mu.Unlock()
	return s.stalls.until
}

// keeper is how the requests table names this process.
func (s *Store) keeper() string {
	if s.stalls.serving.Load() {
		return serverKeeper
	}
	return s.peers.name
}

// watchForStalls starts the timer, or quickens it for a shorter lease.
func (s *Store) watchForStalls(lease time.Duration) {
	_ = s.peers.join() // without a pipe, others take this process for gone once the lease runs out
	interval := min(lease/4, longestTick)
	lookedAt := wallTime()
	s.noteLateTick()
	stalls := &s.stalls
	stalls.mu.Lock()
	defer stalls.mu.Unlock()
	if stalls.timer != nil {
		if stalls.interval <= interval {
			return
		}
		stalls.timer.Stop()
	}
	stalls.interval = interval
	stalls.lastTick = lookedAt
	stalls.timer = time.AfterFunc(interval, crash.Guarded(s.onTick))
}

// onTick also ends the leases that have run out, which no other process may do while this one lives.
func (s *Store) onTick() {
	s.noteLateTick()
	s.stalls.mu.Lock()
	s.stalls.timer = nil
	s.stalls.mu.Unlock()

	var shortest sql.NullInt64
	_ = s.View(context.Background(), func(tx *Tx) error { // after an error the next renewal starts the timer again
		const query = `SELECT min(lease) FROM requests WHERE lease_ends IS NOT NULL AND keeper = ?`
		shortest, _ = one[sql.NullInt64](tx, query, s.keeper())
		return nil
	})
	if shortest.Valid {
		s.watchForStalls(time.Duration(shortest.Int64) * time.Microsecond)
		return
	}
	s.noteLateTick()
	s.stalls.mu.Lock()
	defer s.stalls.mu.Unlock()
	if s.stalls.timer == nil {
		s.stalls.lastTick = time.Time{}
	}
}

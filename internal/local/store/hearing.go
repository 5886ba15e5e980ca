package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"signoff/internal/crash"
)

const (
	// slowWrite is a wait for the write lock that could have cost an asker the shortest lease.
	slowWrite = MinWait / 3
	// longestBeat keeps a process with only long leases nearly idle.
	longestBeat = 10 * time.Second
)

// hearing knows when this process was last unable to hear askers: it was stopped, the machine slept,
// or the store could not be written. A process sees that it was stopped only by a timer that fires late,
// so a beat runs for as long as it keeps a lease.
type hearing struct {
	mu sync.Mutex
	// serving is true in a server, which keeps the leases of the askers on the network.
	serving bool
	// deafUntil is a time of the store's clock.
	deafUntil time.Time

	// beat is nil while none is due.
	beat     *time.Timer
	interval time.Duration
	// lastBeat is zero while no lease is kept. It stays set during a beat, since a stall can fall there too.
	lastBeat time.Time
}

// Serve makes this process the keeper of the leases of askers on the network.
func (s *Store) Serve() {
	s.hearing.mu.Lock()
	defer s.hearing.mu.Unlock()
	s.hearing.serving = true
}

// ExcuseAskers starts the leases that this process keeps afresh, after a delay.
// Time in which it could not hear the askers is not their fault.
func (s *Store) ExcuseAskers(delay time.Duration) {
	s.hearing.mu.Lock()
	defer s.hearing.mu.Unlock()
	until := s.clock.now().Add(delay)
	if until.After(s.hearing.deafUntil) {
		s.hearing.deafUntil = until
	}
}

// noteStall takes a long gap in real time for deafness. Beside a replaced clock, real time means nothing.
func (s *Store) noteStall(since time.Time, tolerance time.Duration) {
	if s.clock.source == nil && wallTime().Sub(since) > tolerance {
		s.ExcuseAskers(0)
	}
}

// noteWait covers the askers that could not be answered during a slow change.
func (s *Store) noteWait(queuedAt time.Time) { s.noteStall(queuedAt, slowWrite) }

// deafUntil looks at the beat itself, since after a stall a reader may run before the late timer does.
func (s *Store) deafUntil() time.Time {
	h := &s.hearing
	h.mu.Lock()
	lastBeat, interval := h.lastBeat, h.interval
	h.mu.Unlock()
	if !lastBeat.IsZero() {
		s.noteStall(lastBeat, 2*interval)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.deafUntil
}

// keeper is how the requests table names this process.
func (s *Store) keeper() string {
	s.hearing.mu.Lock()
	defer s.hearing.mu.Unlock()
	if s.hearing.serving {
		return serverKeeper
	}
	return s.peers.name
}

// keep starts the beat, or quickens it for a shorter lease.
func (s *Store) keep(lease time.Duration) {
	_ = s.peers.join() // without a pipe, others take this process for gone once the lease runs out
	interval := min(lease/4, longestBeat)
	lookedAt := wallTime()
	s.deafUntil()
	h := &s.hearing
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.beat != nil {
		if h.interval <= interval {
			return
		}
		h.beat.Stop()
	}
	h.interval = interval
	h.lastBeat = lookedAt
	h.beat = time.AfterFunc(interval, crash.Guarded(s.onBeat))
}

// onBeat also ends the leases that have run out, which no other process may do while this one lives.
func (s *Store) onBeat() {
	s.deafUntil()
	s.hearing.mu.Lock()
	s.hearing.beat = nil
	s.hearing.mu.Unlock()

	var shortest sql.NullInt64
	_ = s.View(context.Background(), func(tx *Tx) error { // after an error the next renewal starts the beat again
		const query = `SELECT min(lease) FROM requests WHERE lease_ends IS NOT NULL AND keeper = ?`
		shortest, _ = one[sql.NullInt64](tx, query, s.keeper())
		return nil
	})
	if shortest.Valid {
		s.keep(time.Duration(shortest.Int64) * time.Microsecond)
		return
	}
	s.deafUntil()
	s.hearing.mu.Lock()
	defer s.hearing.mu.Unlock()
	if s.hearing.beat == nil {
		s.hearing.lastBeat = time.Time{}
	}
}

package store

import (
	"context"
	"errors"
	"math"
	"time"

	"signoff/internal/loop"
)

// Thousands of deadlines can pass while nobody looks, and applying them takes seconds. Such a backlog is applied
// in parts, with the write lock free in between. A person waits for all of it. An agent goes ahead, unless its
// answer depends on what is left.
const (
	// settledAtOnce is how much of a backlog one transaction applies.
	settledAtOnce = 40
	// backlogPause lets in the processes that poll for the write lock.
	backlogPause = 5 * time.Millisecond
)

// errBehind ends a transaction that went ahead of the backlog, and has to be made again after it.
var errBehind = errors.New("earlier deadlines have to be applied first")

type aheadKey struct{}

// AheadOfBacklog marks the context of an agent's call. Its transactions may find the requests of others
// still open past their deadlines, and may be run twice.
func AheadOfBacklog(ctx context.Context) context.Context {
	return context.WithValue(ctx, aheadKey{}, true)
}

func goesAhead(ctx context.Context) bool { return ctx.Value(aheadKey{}) != nil }

func noChange(*Tx) error { return nil }

// updateAfterBacklog commits parts of the backlog until change can follow the last. With ahead, it follows the first.
func (s *Store) updateAfterBacklog(ctx context.Context, ahead bool, change txFunc) error {
	defer s.noteWait(wallTime())
	now := s.clock.now()
	for {
		changed := false
		err := s.commit(ctx, now, func(tx *Tx) error {
			tx.behind = !tx.settle(tx.nextDue, settledAtOnce)
			if tx.behind && !ahead {
				return nil
			}
			if tx.behind {
				// A standing approval that has ended must allow nothing more, so these do not wait their turn.
				tx.settle(tx.dueStanding, math.MaxInt)
			}
			changed = true
			return change(tx)
		})
		switch {
		case errors.Is(err, errBehind):
			ahead = false
		case err != nil || changed:
			return err
		default:
			loop.Sleep(ctx, backlogPause)
		}
	}
}

// viewAfterBacklog is View for a store in which something is overdue. A fault that also stops reads shows in the read.
func (s *Store) viewAfterBacklog(ctx context.Context, now time.Time, read txFunc) error {
	if goesAhead(ctx) {
		_ = s.updateAfterBacklog(ctx, true, noChange)
		err := s.use(ctx, s.readers, beginRead, now, func(tx *Tx) error {
			tx.behind = true
			return read(tx)
		})
		if !errors.Is(err, errBehind) {
			return err
		}
	}
	_ = s.updateAfterBacklog(ctx, false, noChange)
	return s.use(ctx, s.readers, beginRead, now, read)
}

// awaitBacklog fails a transaction that went ahead, so that it is made again after the backlog.
func (tx *Tx) awaitBacklog() {
	if tx.behind {
		tx.check(errBehind)
	}
}

// isOverdue reports whether a request's deadline, or the end of its lease, has passed and has not been applied.
func (tx *Tx) isOverdue(requestID string) bool {
	_, overdue := one[int](tx, `
		SELECT 1 FROM requests WHERE id = ?1 AND lease_ends <= ?2
		UNION ALL SELECT 1 FROM approvals INDEXED BY approvals_run WHERE run_id = ?1 AND open AND expires_at <= ?2`,
		requestID, tx.Now.UnixMicro())
	return overdue
}

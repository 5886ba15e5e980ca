package store

import (
	"database/sql"
	"time"

	"github.com/google/uuid"

	"signoff/client"
)

// due is a moment that has passed, and what has to be done about it.
type due struct {
	at    time.Time
	id    string
	apply func(tx *Tx, id string)
}

// earliestDue is the first deadline, or end of a lease or of a standing approval, that has not been applied.
func (tx *Tx) earliestDue() (at time.Time, found bool) {
	micros, _ := one[sql.NullInt64](tx, `
		SELECT min(due) FROM (
			SELECT min(expires_at) AS due FROM approvals WHERE open
			UNION ALL SELECT min(lease_ends) FROM requests WHERE lease_ends IS NOT NULL
			UNION ALL SELECT min(iif(`+outlived+`, min(ends_at, ?3), ends_at)) FROM standing INDEXED BY standing_due
				WHERE ends_at IS NOT NULL)`, tx.outlivedArgs()...)
	return fromMicros(micros.Int64), micros.Valid
}

// nextDue finds the earliest moment that has passed and has not been applied.
func (tx *Tx) nextDue() (next due, overdue bool) {
	// Nearly always nothing is due, which one statement can tell.
	earliest, pending := tx.earliestDue()
	if !pending || earliest.After(tx.Now) {
		return next, false
	}
	for _, find := range []func() (due, bool){tx.dueDeadline, tx.dueLease, tx.dueStanding} {
		candidate, found := find()
		if found && (!overdue || candidate.at.Before(next.at)) {
			next = candidate
			overdue = true
		}
	}
	return next, overdue
}

// settle applies up to so much of what has come due, in order and each at its own time, and reports whether
// that was all. The result is what a daemon would have left, however long nobody looked.
func (tx *Tx) settle(find func() (due, bool), most int) (all bool) {
	now := tx.Now
	for applied := 0; ; applied++ {
		next, overdue := find()
		if !overdue || applied == most {
			return !overdue
		}
		tx.Now = next.at
		next.apply(tx, next.id)
		tx.Now = now
	}
}

// DeferDeadline keeps every process from applying an approval's deadline until release, if that is still ahead.
// Call it before the Update of a decision, which may have to wait for the write lock.
func (s *Store) DeferDeadline(approvalID string) (release func()) {
	id, err := uuid.Parse(approvalID)
	if err != nil {
		return func() {}
	}
	return s.peers.mark(id.String(), s.clock.now())
}

func (tx *Tx) dueDeadline() (next due, overdue bool) {
	const query = `SELECT id, expires_at FROM approvals WHERE open AND expires_at <= ? ORDER BY expires_at`
	var id string
	var expires int64
	for range tx.rows(query, []any{tx.Now.UnixMicro()}, &id, &expires) {
		if at := fromMicros(expires); !tx.store.peers.markedBefore(id, at, tx.Now) {
			return due{at, id, (*Tx).passDeadline}, true
		}
	}
	return next, false
}

func (tx *Tx) passDeadline(id string) {
	approval := tx.storedApproval(id)
	event := Event{Kind: EventDeadline}
	tier, higher := approval.RequiredRole.Next()
	if higher {
		tx.escalate(approval, tier, event)
		return
	}
	tx.close(approval, client.Expired, event)
	if approval.RunWaits() {
		tx.release(approval)
	}
}

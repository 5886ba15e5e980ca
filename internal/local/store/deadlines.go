package store

import (
	"time"

	"signoff/client"
)

// due is an approval's deadline, or the end of a request's lease.
type due struct {
	at    int64
	lease bool
	id    string
}

// nextDue finds the earliest moment that has passed and has not been applied.
func (tx *Tx) nextDue() (next due, overdue bool) {
	overdue = tx.row(`
		SELECT * FROM (SELECT expires_at, FALSE, id FROM approvals WHERE open AND expires_at <= ?1 ORDER BY expires_at LIMIT 1)
		UNION ALL
		SELECT * FROM (SELECT lease_ends, TRUE, id FROM requests WHERE lease_ends <= ?1 ORDER BY lease_ends LIMIT 1)
		ORDER BY 1 LIMIT 1`, []any{tx.Now.UnixMicro()}, &next.at, &next.lease, &next.id)
	return next, overdue
}

// settle applies what has come due, in order and each at its own time.
// The result is what a daemon would have left, however long nobody looked.
func (tx *Tx) settle() {
	now := tx.Now
	for next, overdue := tx.nextDue(); overdue; next, overdue = tx.nextDue() {
		if tx.Now = time.UnixMicro(next.at).UTC(); next.lease {
			tx.lapse(next.id)
		} else if approval, err := tx.Approval(next.id); tx.ok(err) {
			tx.passDeadline(approval)
		}
		tx.Now = now
	}
}

func (tx *Tx) passDeadline(approval *client.Approval) {
	event := Event{Kind: EventDeadline}
	if tier, higher := approval.RequiredRole.Next(); higher {
		tx.escalate(approval, tier, event)
	} else if tx.close(approval, client.Expired, event); approval.RunWaits() {
		tx.release(approval)
	}
}

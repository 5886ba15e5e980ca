package store

import (
	"context"
	"database/sql"
	"time"

	"signoff/client"
)

// A lease withdraws the request of an asker that has gone. Silence proves that only to the process that
// listens for the asker, the lease's keeper: to the others, a stalled keeper looks the same. So the others
// end a lease only when its keeper has exited, and never a server's, whose askers wait for it to come back.
const (
	// serverKeeper stands for whichever process serves the store.
	serverKeeper = "server"
	// endlessLease is a durable request's. Having one keeps it in the count of its agent's open requests.
	endlessLease = 100 * MaxWait
	// resultWait is how long an approved call's run stays open for the report of its result.
	resultWait = 24 * time.Hour
	// minComeback gives an asker that was turned away time for its pause before the next try.
	minComeback = 2 * time.Second
)

// startLease gives the columns lease, lease_ends and keeper of a new request.
func (tx *Tx) startLease(lease time.Duration) (micros, ends int64, keeper sql.NullString) {
	if lease != endlessLease {
		tx.store.keep(lease)
		keeper = optional(tx.store.keeper())
	}
	return lease.Microseconds(), tx.Now.Add(lease).UnixMicro(), keeper
}

// Renew starts the lease of a request afresh, while that waits or its answer does. It returns the lease's length.
// A store that cannot be written is no error, since such time does not count against a lease.
func (s *Store) Renew(ctx context.Context, agent, id string) (time.Duration, error) {
	var lease time.Duration
	renewable := false
	err := s.Peek(ctx, func(tx *Tx) error {
		approval, err := tx.requestApproval(agent, id)
		if err != nil {
			return err
		}
		micros, _ := one[int64](tx, `SELECT lease FROM requests WHERE id = ?`, id)
		lease = time.Duration(micros) * time.Microsecond
		renewable = needsAsker(approval) && !approval.Extras.Durable
		return nil
	})
	if err != nil || !renewable {
		return lease, err
	}
	s.keep(lease)
	_ = s.Update(ctx, func(tx *Tx) error {
		approval, err := tx.requestApproval(agent, id)
		if err == nil && needsAsker(approval) {
			const renew = `UPDATE requests SET lease_ends = ? + lease, keeper = ? WHERE id = ?`
			tx.exec(renew, tx.Now.UnixMicro(), s.keeper(), id)
		}
		return err
	})
	return lease, nil
}

func needsAsker(approval *client.Approval) bool {
	return !approval.Status.Closed() || approval.Extras.Delivery == client.DeliveryAwaited
}

// dueLease finds the earliest lease that has run out, and that this process may end.
func (tx *Tx) dueLease() (next due, overdue bool) {
	const query = `
		SELECT id, lease_ends, lease, coalesce(keeper, '') FROM requests
		WHERE lease_ends <= ?1 AND (keeper IS NOT ?2 OR ?2 = ?3) ORDER BY lease_ends`
	self := tx.store.keeper()
	var ends, lease int64
	var keeper string
	tx.scan(query, []any{tx.Now.UnixMicro(), serverKeeper, self}, func() bool {
		next.at = fromMicros(ends)
		if keeper != self && keeper != "" {
			overdue = !tx.store.peers.alive(keeper)
			return !overdue
		}
		comeback := tx.store.deafUntil().Add(max(time.Duration(lease)*time.Microsecond, minComeback))
		if comeback.After(next.at) {
			next.at = comeback
		}
		overdue = !next.at.After(tx.Now)
		return !overdue
	}, &next.id, &ends, &lease, &keeper)
	next.apply = (*Tx).lapse
	return next, overdue
}

func (tx *Tx) lapse(id string) {
	failure := &client.RunFailure{Code: "lease-lapsed", Message: "The agent stopped answering"}
	tx.check(tx.EndRun(id, client.RunFailed, failure))
	tx.endLease(id)
}

func (tx *Tx) endLease(id string) { tx.exec(`UPDATE requests SET lease_ends = NULL WHERE id = ?`, id) }

func (tx *Tx) awaitResult(run *client.Run) {
	tx.setStatus(run, client.RunRunning)
	const wait = `UPDATE requests SET lease_ends = ?, keeper = NULL WHERE id = ?`
	tx.exec(wait, tx.Now.Add(resultWait).UnixMicro(), run.ID)
}

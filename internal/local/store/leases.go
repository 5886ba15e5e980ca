package store

import (
	"context"
	"database/sql"
	"maps"
	"sync"
	"time"

	"signoff/client"
	"signoff/internal/crash"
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
	// longestFlush bounds how many renewals one change has to write.
	longestFlush = time.Second
	// minGrace gives an asker that was turned away time for its pause before the next try.
	minGrace = 2 * time.Second
)

// startLease gives the columns lease, lease_ends and keeper of a new request.
func (tx *Tx) startLease(lease time.Duration) (micros, ends int64, keeper sql.NullString) {
	if lease != endlessLease {
		tx.store.watchForStalls(lease)
		keeper = optional(tx.store.keeper())
	}
	return lease.Microseconds(), tx.Now.Add(lease).UnixMicro(), keeper
}

// renewals are the leases that were renewed and are not yet written. A thousand agents then share one commit.
// Only a lease's keeper may end it, and it writes these first, so the delay ends none.
type renewals struct {
	mu      sync.Mutex
	heardAt map[string]time.Time
	// flush is nil while none is due.
	flush *time.Timer
}

// Renew starts the lease of a request afresh, while that waits or its answer does. It returns the lease's length.
// It does not write, so a renewal counts on a store that is locked or full too.
func (tx *Tx) Renew(request *client.Request) time.Duration {
	micros, _ := one[int64](tx, `SELECT lease FROM requests WHERE id = ?`, request.ID)
	lease := time.Duration(micros) * time.Microsecond
	needsAsker := !request.Status.Closed() || request.Delivery == client.DeliveryAwaited
	if !needsAsker || lease == endlessLease || tx.err != nil {
		return lease
	}
	s := tx.store
	s.watchForStalls(lease)
	s.renewals.mu.Lock()
	defer s.renewals.mu.Unlock()
	s.renewals.heardAt[request.ID] = tx.Now
	if s.renewals.flush == nil {
		s.renewals.flush = time.AfterFunc(min(lease/4, longestFlush), crash.Guarded(s.flushRenewals))
	}
	return lease
}

func (s *Store) flushRenewals() {
	s.renewals.mu.Lock()
	s.renewals.flush = nil
	s.renewals.mu.Unlock()
	_ = s.Update(context.Background(), noChange) // after an error they wait for the next change
}

// writeRenewals returns what it wrote, which is to be forgotten only after the commit.
func (tx *Tx) writeRenewals() map[string]time.Time {
	r := &tx.store.renewals
	r.mu.Lock()
	written := maps.Clone(r.heardAt)
	r.mu.Unlock()
	// The comparison passes over a lease that has ended since, or has become the wait for a result.
	const renew = `UPDATE requests SET lease_ends = ?1 + lease, keeper = ?2 WHERE id = ?3 AND lease_ends < ?1 + lease`
	for id, at := range written {
		tx.exec(renew, at.UnixMicro(), tx.store.keeper(), id)
	}
	return written
}

func (r *renewals) forget(written map[string]time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.heardAt, func(id string, at time.Time) bool { return at.Equal(written[id]) })
}

// dueLease finds the earliest lease that has run out, and that this process may end.
func (tx *Tx) dueLease() (next due, overdue bool) {
	const query = `
		SELECT id, lease_ends, lease, coalesce(keeper, '') FROM requests
		WHERE lease_ends <= ?1 AND (keeper IS NOT ?2 OR ?2 = ?3) ORDER BY lease_ends`
	self := tx.store.keeper()
	var ends, lease int64
	var keeper string
	for range tx.rows(query, []any{tx.Now.UnixMicro(), serverKeeper, self}, &next.id, &ends, &lease, &keeper) {
		next.at = fromMicros(ends)
		if keeper != self && keeper != "" {
			overdue = !tx.store.peers.alive(keeper)
		} else {
			graceEnds := tx.store.stalledUntil().Add(max(time.Duration(lease)*time.Microsecond, minGrace))
			if graceEnds.After(next.at) {
				next.at = graceEnds
			}
			overdue = !next.at.After(tx.Now)
		}
		if overdue {
			break
		}
	}
	next.apply = (*Tx).lapse
	return next, overdue
}

func (tx *Tx) lapse(id string) {
	if approval := tx.untracedAnswer(id); approval != nil {
		tx.recordNotKnown(approval)
		return
	}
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

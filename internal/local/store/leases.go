package store

import (
	"context"
	"time"

	"signoff/client"
)

// resultWait is how long an approved call's run stays open for the report of its result.
const resultWait = 24 * time.Hour

// Renew starts the lease of a request afresh, if that still waits. It returns the lease's length.
func (tx *Tx) Renew(agent, id string) (*client.Request, time.Duration, error) {
	request, err := tx.Request(agent, id)
	if err != nil || request.Status.Closed() {
		return request, 0, err
	}
	lease, _ := one[int64](tx, `UPDATE requests SET lease_ends = ? + lease WHERE id = ? RETURNING lease`, tx.Now.UnixMicro(), id)
	return request, time.Duration(lease) * time.Microsecond, nil
}

// ExtendLeases gives every waiting agent at least grace to come back, even one whose lease ran out unnoticed.
// A server calls it as it starts and stops, since its own absence is not the agents' fault.
func (s *Store) ExtendLeases(ctx context.Context, grace time.Duration) error {
	return s.transact(ctx, s.writer, beginWrite, s.clock.now(), func(tx *Tx) error {
		tx.exec(`UPDATE requests SET lease_ends = max(lease_ends, ? + max(lease, ?)) WHERE lease_ends IS NOT NULL`,
			tx.Now.UnixMicro(), grace.Microseconds())
		return nil
	})
}

func (tx *Tx) endLease(id string) { tx.exec(`UPDATE requests SET lease_ends = NULL WHERE id = ?`, id) }

func (tx *Tx) lapse(id string) {
	tx.ok(tx.EndRun(id, client.RunFailed, &client.RunFailure{Code: "lease-lapsed", Message: "The agent stopped answering"}))
}

func (tx *Tx) awaitResult(run *client.Run) {
	tx.setStatus(run, client.RunRunning)
	tx.exec(`UPDATE requests SET lease_ends = ? WHERE id = ?`, tx.Now.Add(resultWait).UnixMicro(), run.ID)
}

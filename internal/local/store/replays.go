package store

import (
	"bytes"
	"net/http"
	"time"
)

// replayLife is how long an idempotency key is remembered.
const replayLife = 24 * time.Hour

// Once runs change, unless it has succeeded under this scope before: then it gives that answer again.
// The answer is kept in the change's own transaction, so a key is never in flight.
func (tx *Tx) Once(scope string, body []byte, change func() ([]byte, error)) (answer []byte, replayed bool, err error) {
	tx.removeOldReplays()
	var earlierBody []byte
	replayed = tx.row(`SELECT digest, answer FROM replays WHERE scope = ?`, []any{digest(scope)}, &earlierBody, &answer)
	if replayed && !bytes.Equal(earlierBody, digest(body)) {
		return nil, false, Refuse(http.StatusConflict, "idempotency-key-body-mismatch", nil,
			"This Idempotency-Key was used with another body")
	}
	if replayed {
		return answer, true, nil
	}
	answer, err = change()
	if err == nil {
		tx.exec(`INSERT INTO replays VALUES (?, ?, ?, ?)`, digest(scope), digest(body), tx.Now.UnixMicro(), answer)
	}
	return answer, false, err
}

func (tx *Tx) removeOldReplays() {
	tx.exec(`DELETE FROM replays WHERE at <= ?`, tx.Now.Add(-replayLife).UnixMicro())
}

// removeOrphanedReplays removes the answers about requests that were pruned. Any other keeps its full life.
func (tx *Tx) removeOrphanedReplays() {
	tx.removeOldReplays()
	const about = `coalesce(CAST(answer AS TEXT) ->> '$.approvalId', CAST(answer AS TEXT) ->> '$.request.approvalId')`
	tx.exec(`DELETE FROM replays WHERE ` + about + ` NOT NULL AND ` + about + ` NOT IN (SELECT id FROM approvals)`)
}

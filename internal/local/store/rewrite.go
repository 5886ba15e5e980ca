package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"signoff/internal/loop"
)

// checkpointPause leaves the write lock to others between two tries to empty the log.
const checkpointPause = 200 * time.Millisecond

var errStillRead = errors.New("another process is in the middle of reading the store")

// rewrite builds the file anew from what it holds now, and empties the log. That gives free space back, and leaves
// no byte of what was deleted. secure_delete would not do: SQLite leaves copies behind when it moves rows about.
// Reads go on meanwhile, and changes wait.
func (s *Store) rewrite(ctx context.Context, patience time.Duration) error {
	err := s.borrow(ctx, s.writer, func(c *connection) error {
		_, err := c.conn.ExecContext(ctx, `VACUUM`)
		return err
	})
	if err != nil {
		return err
	}
	start := time.Now()
	for {
		err := s.borrow(ctx, s.writer, emptyLog)
		if !errors.Is(err, errStillRead) || time.Since(start) > patience || !loop.Sleep(ctx, checkpointPause) {
			return err
		}
	}
}

// emptyLog waits only briefly for readers, since it holds the write lock while it does.
func emptyLog(c *connection) error {
	ctx := context.Background()
	setWait := func(wait time.Duration) error {
		_, err := c.conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA busy_timeout = %d`, wait.Milliseconds()))
		return err
	}
	if err := setWait(checkpointPause); err != nil {
		return err
	}
	var blocked bool
	var pages, copied int
	err := c.conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, &pages, &copied)
	if err == nil && blocked {
		err = errStillRead
	}
	return errors.Join(err, setWait(lockWait))
}

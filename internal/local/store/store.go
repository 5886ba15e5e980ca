// Package store holds the embedded runtime's rules and the SQLite file that they act on.
// Any number of processes may share the file.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	readConnections = 4
	// lockWait is how long a change waits for other processes' changes.
	lockWait = 20 * time.Second
)

// ErrClosed is any use of a store after Close.
var ErrClosed = errors.New("the store is closed")

// Options tune a store. The zero value suits a real one.
type Options struct {
	// Now replaces the clock.
	Now func() time.Time
	// Throwaway skips fsync, and allows the path "", which means in memory.
	Throwaway bool
	// DefaultProject names a new store's first project.
	DefaultProject string
}

// Store is an open file. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	tenant Tenant
	clock  clock
	// Idle connections. In memory the two are one channel, since the connection is the database.
	writer, readers chan *connection
	watcher         watcher
	closed          chan struct{}
	// Close waits for transactions in progress, and closes the file.
	Close func() error
}

// Open opens the store at path, and creates it if it is not there.
func Open(path string, options Options) (*Store, error) {
	s, err := open(path, options)
	if err != nil {
		return nil, fmt.Errorf("the store %s cannot be opened: %w", path, err)
	}
	return s, nil
}

func open(path string, options Options) (*Store, error) {
	source, err := prepareFile(path, options.Throwaway)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, clock: clock{source: options.Now}, writer: newPool(1), closed: make(chan struct{})}
	s.Close = sync.OnceValue(s.close)
	if s.readers = s.writer; path != "" {
		s.readers = newPool(readConnections)
	}
	if err := s.load(cmp.Or(options.DefaultProject, "Default")); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// prepareFile makes the file private before SQLite sees it; its -wal and -shm files take the same mode.
func prepareFile(path string, throwaway bool) (source string, err error) {
	if path == "" && throwaway {
		return ":memory:", nil
	} else if path == "" {
		return "", errors.New("it has no path")
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// O_EXCL, since closing a second descriptor of the file would drop this process's locks on it.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close() // nothing was written
	} else if !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	settings := url.Values{"_busy_timeout": {fmt.Sprint(lockWait.Milliseconds())}, "_synchronous": {"FULL"}}
	// Some commit has to pay for each checkpoint, so they are kept small.
	settings.Set("_pragma", "wal_autocheckpoint(250)")
	if throwaway {
		settings.Set("_synchronous", "OFF")
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String(), nil
}

// load reads the tenant, after laying out the file if it is new.
func (s *Store) load(defaultProject string) error {
	ctx := context.Background()
	var version int
	err := s.transact(ctx, s.writer, beginRead, s.clock.now(), func(tx *Tx) (err error) {
		version, err = tx.formatVersion()
		return err
	})
	if err == nil && version == 0 {
		if err = s.enableWAL(ctx); err == nil {
			err = s.transact(ctx, s.writer, beginWrite, s.clock.now(), func(tx *Tx) error { return tx.create(defaultProject) })
		}
	}
	if err != nil {
		return err
	}
	return s.transact(ctx, s.writer, beginRead, s.clock.now(), func(tx *Tx) error {
		tx.row(`SELECT id, org_id, signing_seed FROM tenant`, nil, &s.tenant.ID, &s.tenant.OrgID, &s.tenant.signingSeed)
		return nil
	})
}

// enableWAL retries by itself: SQLite does not wait for this lock when two processes race for it.
func (s *Store) enableWAL(ctx context.Context) error {
	return s.borrow(ctx, s.writer, func(c *connection) error {
		for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
			if _, err := c.conn.ExecContext(ctx, `PRAGMA journal_mode = WAL`); !Busy(err) || time.Since(start) > lockWait {
				return err
			}
		}
	})
}

// Busy reports whether err is a lock that another process held for too long.
func Busy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}

func (s *Store) close() error {
	close(s.closed)
	err := drain(s.writer)
	if s.readers != s.writer {
		err = errors.Join(err, drain(s.readers))
	}
	return errors.Join(err, s.db.Close())
}

// Update applies the deadlines that have passed, then change, as one durable transaction.
// Its time is taken before it queues for the lock, so a decision made in time is not late by waiting.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	return s.transact(ctx, s.writer, beginWrite, s.clock.now(), func(tx *Tx) error {
		tx.settle()
		return change(tx)
	})
}

// View runs read on a snapshot in which no deadline is overdue.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	now, overdue := s.clock.now(), false
	err := s.transact(ctx, s.readers, beginRead, now, func(tx *Tx) error {
		if _, overdue = tx.nextDue(); overdue {
			return nil
		}
		return read(tx)
	})
	if err != nil || !overdue {
		return err
	}
	if err := s.Update(ctx, func(*Tx) error { return nil }); err != nil {
		return err
	}
	return s.transact(ctx, s.readers, beginRead, now, read)
}

// clock gives times in whole microseconds, never the same one twice in a row.
type clock struct {
	source         func() time.Time
	mu             sync.Mutex
	reading, given time.Time
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.source == nil {
		c.source = time.Now
	}
	reading := c.source().UTC().Truncate(time.Microsecond)
	if setBack := reading.Before(c.reading); setBack || reading.After(c.given) {
		c.given = reading
	} else {
		c.given = c.given.Add(time.Microsecond)
	}
	c.reading = reading
	return c.given
}

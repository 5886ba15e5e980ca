// Package store holds the embedded runtime's logic and the SQLite file that it acts on.
// Any number of processes may share the file.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"signoff/client"
	"signoff/internal/crash"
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
	Rules          RulesFile
	// OnRequest hears of each new request for a person once it is stored. It must not block.
	OnRequest func(client.Notice)
}

// Store is an open file. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	file   file
	tenant Tenant
	clock  clock
	// Idle connections. In memory the two are one channel, since the connection is the database.
	writer, readers chan *connection
	contended       atomic.Bool
	peers           *peers
	watcher         watcher
	stalls          stallDetector
	renewals        renewals
	rulebook        rulebook
	onRequest       func(client.Notice)
	closed          chan struct{}
	// Close waits for transactions in progress, and closes the file.
	Close func() error
}

// Open opens the store at path. It creates one that is not there, and upgrades one of an earlier format.
func Open(path string, options Options) (*Store, error) {
	s, err := open(path, options)
	if err != nil {
		return nil, fmt.Errorf("the store %s cannot be opened: %w", path, err)
	}
	return s, nil
}

func open(path string, options Options) (*Store, error) {
	if path == "" && !options.Throwaway {
		return nil, errors.New("it has no path")
	}
	s := &Store{clock: clock{source: options.Now}, writer: newPool(1), closed: make(chan struct{})}
	s.Close = sync.OnceValue(s.close)
	s.watcher.wakeUp = make(chan struct{}, 1)
	s.renewals.heardAt = map[string]time.Time{}
	s.onRequest = options.OnRequest
	s.rulebook.file = options.Rules
	s.rulebook.current.Store(&rulesInForce{})
	if options.Rules.Path != "" {
		crash.Go(s.rulebook.readAhead)
	}
	s.readers = s.writer
	source := ":memory:"
	var err error
	if path != "" {
		s.file, err = createFile(path)
		if err != nil {
			return nil, err
		}
		s.readers = newPool(readConnections)
		source = s.file.source(options.Throwaway)
	}
	s.peers = newPeers(s.file.path, s.Wake)
	s.db, err = sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	if err := s.load(cmp.Or(options.DefaultProject, "Default")); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// load reads the tenant, after bringing the file to this program's format.
func (s *Store) load(defaultProject string) error {
	ctx := context.Background()
	var version int
	err := s.transact(ctx, s.writer, beginRead, s.clock.now(), func(tx *Tx) (err error) {
		version, err = tx.formatVersion()
		if version > 0 {
			s.tenant = tx.readTenant()
		}
		return err
	})
	if err != nil {
		return err
	}
	if version < FormatVersion {
		if err := s.upgrade(ctx, defaultProject); err != nil {
			return fmt.Errorf("writing format %d failed, and nothing was changed: %w", FormatVersion, err)
		}
	}
	if version == 1 || version == 2 {
		// The step to format 3 frees most of the file. If this fails, the file fills that space before it grows.
		_ = s.rewrite(ctx, 0)
	}
	return s.file.remember()
}

func (s *Store) upgrade(ctx context.Context, defaultProject string) error {
	if err := s.borrow(ctx, s.writer, enableWAL); err != nil {
		return err
	}
	return s.transact(ctx, s.writer, beginWrite, s.clock.now(), func(tx *Tx) error {
		err := tx.migrate(defaultProject)
		s.tenant = tx.readTenant()
		return err
	})
}

// enableWAL retries by itself: SQLite does not wait for this lock when two processes race for it.
func enableWAL(c *connection) error {
	start := time.Now()
	for {
		_, err := c.conn.ExecContext(context.Background(), `PRAGMA journal_mode = WAL`)
		if !Busy(err) || time.Since(start) > lockWait {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Busy reports whether err is a lock that another process held for too long.
func Busy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}

// refused tells a broken rule from a store that could not be used.
func refused(err error) bool { return client.AsError(err).Code != "" }

func (s *Store) close() error {
	close(s.closed)
	err := drain(s.writer)
	if s.readers != s.writer {
		err = errors.Join(err, drain(s.readers))
	}
	s.peers.leave()
	return errors.Join(err, s.db.Close())
}

// Update applies the deadlines that have passed, then change as one durable transaction.
// Its time is taken before it queues for the lock, so a decision made in time is not late by waiting.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	return s.updateAfterBacklog(ctx, goesAhead(ctx), change)
}

// commit runs one durable transaction, and then tells those who wait.
func (s *Store) commit(ctx context.Context, now time.Time, change txFunc) error {
	queuedAt := wallTime()
	var done *Tx
	var renewed map[string]time.Time
	err := s.use(ctx, s.writer, beginWrite, now, func(tx *Tx) error {
		s.noteWait(queuedAt)
		renewed = tx.writeRenewals()
		done = tx
		return change(tx)
	})
	s.noteWait(queuedAt)
	if err != nil {
		if !refused(err) && !errors.Is(err, errBehind) && ctx.Err() == nil {
			s.RestartLeases(0)
		}
		if done != nil && done.undo != nil {
			return errors.Join(err, done.undo())
		}
		return err
	}
	s.renewals.forget(renewed)
	if done.announced {
		s.Wake()
		s.peers.wakeAll()
	}
	if done.notice != nil && s.onRequest != nil {
		s.onRequest(*done.notice)
	}
	return nil
}

// View runs read on a snapshot in which no deadline is overdue.
// If the store cannot be written, as on a full disk, it reads what is there.
func (s *Store) View(ctx context.Context, read func(*Tx) error) error {
	now := s.clock.now()
	overdue := false
	err := s.use(ctx, s.readers, beginRead, now, func(tx *Tx) error {
		_, overdue = tx.nextDue()
		if overdue {
			return nil
		}
		return read(tx)
	})
	if err != nil || !overdue {
		return err
	}
	return s.viewAfterBacklog(ctx, now, read)
}

// Peek runs read without applying deadlines, so it never waits for the write lock.
func (s *Store) Peek(ctx context.Context, read func(*Tx) error) error {
	return s.use(ctx, s.readers, beginRead, s.clock.now(), read)
}

// use runs a transaction, unless the file is no longer the one that was opened.
func (s *Store) use(ctx context.Context, pool chan *connection, begin string, now time.Time, work txFunc) error {
	if err := s.CheckFile(); err != nil {
		return err
	}
	return s.transact(ctx, pool, begin, now, func(tx *Tx) error {
		if err := tx.checkContents(); err != nil {
			return err
		}
		return work(tx)
	})
}

package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"modernc.org/sqlite"
)

const (
	beginRead  = `BEGIN`
	beginWrite = `BEGIN IMMEDIATE`
	// maxStatements bounds the cache, since list filters combine into many statements.
	maxStatements = 300
)

// txFunc is the work of one transaction.
type txFunc = func(*Tx) error

// connection keeps its prepared statements: parsing costs more than most of them take to run.
type connection struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

// newPool makes connections that open on first use.
func newPool(size int) chan *connection {
	pool := make(chan *connection, size)
	for range size {
		pool <- &connection{statements: map[string]*sql.Stmt{}}
	}
	return pool
}

func drain(pool chan *connection) (err error) {
	for range cap(pool) {
		c := <-pool
		if c.conn != nil {
			err = errors.Join(err, c.forgetStatements(), c.conn.Close())
		}
	}
	return err
}

func (c *connection) open(db *sql.DB) error {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	c.conn = conn
	// Even a read needs the -wal and -shm files, and a full disk has no room to make them anew.
	_ = conn.Raw(func(driver any) error { // a store in memory has neither
		_, err := driver.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
	return nil
}

func (c *connection) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := c.statements[query]; ok {
		return statement, nil
	}
	statement, err := c.conn.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

func (c *connection) forgetStatements() (err error) {
	for _, statement := range c.statements {
		err = errors.Join(err, statement.Close())
	}
	clear(c.statements)
	return err
}

// take gives a connection, and the pool to put it back in. Until a read meets another transaction, reads share
// the writer's connection: opening one more would cost a short-lived process more than its work does.
func (s *Store) take(ctx context.Context, pool chan *connection) (*connection, chan *connection, error) {
	if pool == s.readers && !s.contended.Load() {
		select {
		case c := <-s.writer:
			return c, s.writer, nil
		default:
			s.contended.Store(true)
		}
	}
	select {
	case c := <-pool:
		return c, pool, nil
	case <-s.closed:
		return nil, nil, ErrClosed
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func (s *Store) borrow(ctx context.Context, pool chan *connection, use func(*connection) error) error {
	c, pool, err := s.take(ctx, pool)
	if err != nil {
		return err
	}
	defer func() { pool <- c }()
	if c.conn == nil {
		err = c.open(s.db)
	} else if len(c.statements) > maxStatements {
		err = c.forgetStatements()
	}
	if err != nil {
		return err
	}
	return use(c)
}

// transact commits only if neither work nor any of its statements failed. Once begun it ignores ctx.
func (s *Store) transact(ctx context.Context, pool chan *connection, begin string, now time.Time, work txFunc) error {
	return s.borrow(ctx, pool, func(c *connection) error {
		tx := &Tx{Now: now, Tenant: s.tenant, store: s, connection: c}
		tx.exec(begin)
		if tx.err != nil {
			return tx.err
		}
		committed := false
		defer func() {
			if !committed {
				_, _ = c.conn.ExecContext(context.WithoutCancel(ctx), `ROLLBACK`) // SQLite may have rolled back already
			}
		}()
		// A failed statement comes first: work's own error may only follow from it.
		if err := work(tx); err != nil {
			return cmp.Or(tx.err, err)
		}
		tx.exec(`COMMIT`)
		committed = tx.err == nil
		return tx.err
	})
}

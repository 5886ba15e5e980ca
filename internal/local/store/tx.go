package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"signoff/client"
	"signoff/internal/jsonvalue"
	"signoff/internal/lists"
)

// Tx is one transaction. As with bufio.Writer, its first storage error sticks: later statements
// do nothing and find nothing, and the transaction fails with that error.
// The errors that its methods return are refusals.
type Tx struct {
	// Now is the time of everything that the transaction does. A fixture may set it back to write history.
	Now    time.Time
	Tenant Tenant

	store      *Store
	connection *connection
	err        error
	// behind is true if some of what has come due may not have been applied yet.
	behind bool
	// announced is true once there is a change that waiting processes must hear of.
	announced bool
	// notice tells of the request for a person that the transaction has opened, if any.
	notice *client.Notice
	// undo takes back what the transaction has changed outside the store, if anything.
	undo func() error
}

// check keeps the first error.
func (tx *Tx) check(err error) {
	tx.err = cmp.Or(tx.err, err)
}

func (tx *Tx) script(statements string) {
	if tx.err == nil {
		_, tx.err = tx.connection.conn.ExecContext(context.Background(), statements)
	}
}

// prepare gives nil once the transaction has failed.
func (tx *Tx) prepare(query string) (statement *sql.Stmt) {
	if tx.err == nil {
		statement, tx.err = tx.connection.prepare(query)
	}
	return statement
}

// exec returns how many rows changed.
func (tx *Tx) exec(query string, args ...any) (changed int64) {
	statement := tx.prepare(query)
	if statement == nil {
		return 0
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err == nil {
		changed, err = result.RowsAffected()
	}
	tx.check(err)
	return changed
}

// rows is ranged over. Each turn of the loop finds the next row in columns.
func (tx *Tx) rows(query string, args []any, columns ...any) func(yield func() bool) {
	return func(yield func() bool) {
		statement := tx.prepare(query)
		if statement == nil {
			return
		}
		rows, err := statement.QueryContext(context.Background(), args...)
		if err != nil {
			tx.check(err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			tx.check(rows.Scan(columns...))
			if tx.err != nil || !yield() {
				return
			}
		}
		tx.check(rows.Err())
	}
}

// row reads the first row, and reports whether there is one.
func (tx *Tx) row(query string, args []any, columns ...any) (found bool) {
	for range tx.rows(query, args, columns...) {
		return true
	}
	return false
}

// one reads a single value.
func one[T any](tx *Tx, query string, args ...any) (value T, found bool) {
	found = tx.row(query, args, &value)
	return value, found
}

// column reads one value from every row.
func column[T any](tx *Tx, query string, args ...any) (values []T) {
	var value T
	for range tx.rows(query, args, &value) {
		values = append(values, value)
	}
	return values
}

// decode reads a doc column.
func decode[T any](tx *Tx, doc []byte) (record T) {
	tx.check(json.Unmarshal(tx.unpack(doc), &record))
	return record
}

// document decodes the doc column of the first row, or gives nil.
func document[T any](tx *Tx, query string, args ...any) *T {
	doc, found := one[[]byte](tx, query, args...)
	if !found {
		return nil
	}
	record := decode[T](tx, doc)
	if tx.err != nil {
		return nil
	}
	return &record
}

// documents decodes the doc column of every row.
func documents[T any](tx *Tx, query string, args ...any) []T {
	docs := column[[]byte](tx, query, args...)
	return lists.Map(docs, func(doc []byte) T { return decode[T](tx, doc) })
}

// JSON encodes a value, and fails the transaction if it cannot.
func (tx *Tx) JSON(value any) json.RawMessage {
	encoded, err := jsonvalue.Encode(value)
	tx.check(err)
	return encoded
}

// doc is a value for a doc column.
func (tx *Tx) doc(record any) string { return string(tx.JSON(record)) }

// optional keeps empty strings out of the partial indexes.
func optional(text string) sql.NullString { return sql.NullString{String: text, Valid: text != ""} }

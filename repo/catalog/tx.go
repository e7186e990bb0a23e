package catalog

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// Tx is one transaction. Its methods are all the questions that the catalog answers and the changes it takes.
type Tx struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // a batch runs the same few statements thousands of times
}

func (t *Tx) prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt = t.prepared[query]; stmt == nil {
		stmt, err = t.tx.PrepareContext(t.ctx, query)
		t.prepared[query] = stmt
	}
	return stmt, err
}

// exec runs a change. Changes are short, so they do without the goroutine that would watch for cancellation.
func (t *Tx) exec(query string, args ...any) error {
	stmt, err := t.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// rows scans each row of a query into columns, and then calls each.
func (t *Tx) rows(query string, args, columns []any, each func()) error {
	return t.rowsWhile(query, args, columns, func() bool {
		each()
		return true
	})
}

// rowsWhile is rows until more returns false.
func (t *Tx) rowsWhile(query string, args, columns []any, more func() bool) error {
	stmt, err := t.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(t.ctx, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return fmt.Errorf("%w: %w", errGarbled, err)
		}
		if !more() {
			return nil
		}
	}
	return rows.Err()
}

// row is rows for a query that gives at most one.
func (t *Tx) row(query string, args []any, columns ...any) (found bool, err error) {
	err = t.rows(query, args, columns, func() { found = true })
	return found, err
}

// micros scans a time, which every table holds as microseconds since 1970.
type micros time.Time

func (m *micros) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("%v is not a time", value)
	}
	*m = micros(time.UnixMicro(n).UTC())
	return nil
}

// noLimit turns our "0 is all" into SQLite's.
func noLimit(limit int) int {
	if limit <= 0 {
		return -1
	}
	return limit
}

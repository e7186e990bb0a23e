// Package catalog owns the SQLite cache of what git already knows: the list of chats, their history, and the
// search index. It is disposable. One that is missing, damaged or of another release is replaced by an empty
// one, and where none can be written it lives in memory. Package repo fills it, a stage at a time.
package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
)

// ErrLost means that the catalog was just replaced by an empty one. Catch it up and ask again.
var ErrLost = errors.New("the catalog was lost while in use")

var errClosed = errors.New("the catalog is closed")

// Catalog is safe for concurrent use, by several processes too.
type Catalog struct {
	path   string
	schema schema

	// writing queues this process's writers fairly. SQLite's own lock would let a long build starve the rest.
	writing sync.Mutex

	mu       sync.Mutex
	db       *database // nil until first used
	inMemory bool
	closed   bool
}

// New returns the catalog kept in dir. Nothing is opened until it is used.
func New(dir string) *Catalog {
	return &Catalog{path: filepath.Join(dir, "catalog.db"), schema: mainSchema}
}

// NewIndex returns the part of the catalog that holds the search index and the statistics. A file has one writer at
// a time, so this is a file of its own: its long builds must not hold up the list, which a turn may wait for.
func NewIndex(dir string) *Catalog {
	return &Catalog{path: filepath.Join(dir, "catalog-search.db"), schema: searchSchema}
}

// Read runs read on one consistent snapshot. It never waits for a writer.
func (c *Catalog) Read(ctx context.Context, read func(*Tx) error) error {
	return c.transact(ctx, true, read)
}

// Write makes all of write's changes or none. Others wait for it, so do slow work beforehand.
func (c *Catalog) Write(ctx context.Context, write func(*Tx) error) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.transact(ctx, false, write)
}

func (c *Catalog) transact(ctx context.Context, readOnly bool, work func(*Tx) error) error {
	db, err := c.current()
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err == nil {
		defer func() { _ = tx.Rollback() }()
		if err = work(&Tx{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}); err == nil {
			err = tx.Commit()
		}
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return c.diagnose(db, err)
}

// current returns the open database, after checking that its file is still the one under the name.
func (c *Catalog) current() (*database, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if c.db != nil && !c.db.moved(c.path) {
		return c.db, nil
	}
	c.release()
	var err error
	if !c.inMemory {
		if c.db, err = openFile(c.path, c.schema); err == nil {
			return c.db, nil
		}
	}
	c.inMemory = true
	if c.db, err = openMemory(c.schema); err != nil {
		return nil, fmt.Errorf("cannot make a catalog: %w", err)
	}
	return c.db, nil
}

// diagnose gives up a database that err shows to be of no more use. Any other error is the caller's.
func (c *Catalog) diagnose(db *database, err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.db != db || db.moved(c.path):
	case damaged(err):
		c.inMemory = c.inMemory || db.discard(c.path) != nil
		c.release()
	case unwritable(err) && !c.inMemory:
		c.inMemory = true
		c.release()
	default:
		return err
	}
	return fmt.Errorf("%w: %w", ErrLost, err)
}

// Discard deletes the catalog's files, and so every trace of text that history no longer holds.
func (c *Catalog) Discard() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.release()
	return withLock(c.path, func() error { return removeFiles(c.path) })
}

// Verify reads every page, and reports ErrLost if it had to replace a damaged catalog.
func (c *Catalog) Verify(ctx context.Context) error {
	return c.Read(ctx, func(tx *Tx) error {
		var verdict string
		if _, err := tx.row(`PRAGMA quick_check(1)`, nil, &verdict); err != nil || verdict == "ok" {
			return err
		}
		return fmt.Errorf("%w: %s", errGarbled, verdict)
	})
}

// InMemory reports whether the catalog could not be kept on disk, so that every start builds it again.
func (c *Catalog) InMemory() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.inMemory
}

// Close ends all use of the catalog. It cannot fail in a way that matters, since nothing here is the truth.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.release()
}

func (c *Catalog) release() {
	if c.db != nil {
		c.db.close()
		c.db = nil
	}
}

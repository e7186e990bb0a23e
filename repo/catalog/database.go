package catalog

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Writers take the lock at once, since a reader that turns writer fails instead of waiting. NORMAL keeps a WAL
// database whole through a power cut, at the price of its last transactions, which git still has.
const connection = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(normal)" +
	"&_pragma=journal_size_limit(8388608)"

// errGarbled marks content that SQLite accepts but that we never wrote.
var errGarbled = errors.New("the catalog is garbled")

// database is one incarnation of the catalog.
type database struct {
	*sql.DB
	file   fs.FileInfo // nil in memory
	keeper *sql.Conn   // a database in memory lasts only while some connection does
}

// openFile opens the catalog at path, first making a new one if what is there will not do.
func openFile(path string, s schema) (*database, error) {
	db, err := openExisting(path, s)
	if err == nil {
		return db, nil
	}
	err = withLock(path, func() error {
		// Another process may have made it while we waited.
		if db, err = openExisting(path, s); err == nil || unwritable(err) && isFile(path) {
			return err
		}
		if err := create(path, s); err != nil {
			return err
		}
		db, err = openExisting(path, s)
		return err
	})
	return db, err
}

func openExisting(path string, s schema) (*database, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", address(path, "mode=rw&"+connection))
	if err != nil {
		return nil, err
	}
	var version int32
	if err = db.QueryRow(`PRAGMA user_version`).Scan(&version); err == nil && version != s.version() {
		err = errGarbled
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &database{DB: db, file: file}, nil
}

// create builds an empty catalog under another name, so that nobody opens it half made.
func create(path string, s schema) error {
	if err := removeFiles(path); err != nil {
		return err
	}
	fresh := path + "-new"
	if err := os.WriteFile(fresh, nil, 0o600); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", address(fresh, "_pragma=synchronous(off)&_pragma=journal_mode(off)"))
	if err != nil {
		return err
	}
	_, err = db.Exec(fmt.Sprintf(`BEGIN; %s PRAGMA user_version = %d; COMMIT; PRAGMA journal_mode = wal`,
		s, s.version()))
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

func openMemory(s schema) (*database, error) {
	db, err := sql.Open("sqlite", address("/"+rand.Text(), "vfs=memdb&"+connection))
	if err != nil {
		return nil, err
	}
	keeper, err := db.Conn(context.Background())
	if err == nil {
		_, err = db.Exec(string(s))
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &database{DB: db, keeper: keeper}, nil
}

func address(path, options string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

func (db *database) close() {
	if db.keeper != nil {
		_ = db.keeper.Close()
	}
	_ = db.Close()
}

// moved reports whether the database's file has been deleted or replaced.
func (db *database) moved(path string) bool {
	if db.file == nil {
		return false
	}
	now, err := os.Stat(path)
	return err != nil || !os.SameFile(db.file, now)
}

// discard deletes the database's files, unless another process has already put sound ones in their place.
func (db *database) discard(path string) error {
	if db.file == nil {
		return nil
	}
	return withLock(path, func() error {
		if db.moved(path) {
			return nil
		}
		return removeFiles(path)
	})
}

// removeFiles takes the log and shared memory too: a new database must not share them with a process that
// still has the old one open.
func removeFiles(path string) error {
	var errs []error
	for _, suffix := range []string{"", "-wal", "-shm", "-new"} {
		errs = append(errs, os.RemoveAll(path+suffix))
	}
	return errors.Join(errs...)
}

// withLock lets one process at a time make or remove the catalog's files.
func withLock(path string, work func() error) error {
	dir := filepath.Dir(path)
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	lock := flock.New(filepath.Join(dir, "catalog.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return work()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// damaged reports whether err shows that the database no longer holds what we put there.
func damaged(err error) bool {
	switch code(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_PROTOCOL:
		return true
	case sqlite3.SQLITE_ERROR:
		signs := []string{"no such table", "no such index", "file format", "vtable constructor", "malformed"}
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(err.Error(), sign) })
	}
	return errors.Is(err, errGarbled)
}

// unwritable reports whether err blames the disk, the folder, or a process that was suspended in mid-write.
func unwritable(err error) bool {
	switch code(err) {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM,
		sqlite3.SQLITE_BUSY:
		return true
	}
	return false
}

// code is SQLite's primary result code, or 0 for an error from elsewhere.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

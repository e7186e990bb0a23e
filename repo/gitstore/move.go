package gitstore

import (
	"errors"
	"fmt"
)

// MoveTo makes Head a commit that the repository has, related or not, and brings the work tree to it. Like
// Commit, it fails with ErrEdited rather than overwrite a hand edit. It comes before any Commit.
func (tx *Tx) MoveTo(commit Hash) error {
	from, err := tx.s.TreeOf(tx.head)
	if err != nil {
		return err
	}
	to, err := tx.s.TreeOf(commit)
	if err != nil {
		return err
	}
	changes, err := tx.s.Diff(from, to)
	if err != nil {
		return err
	}
	var files []File
	for _, c := range changes {
		if w := tx.work[c.Path]; w == nil || !w.entry.Same(c.New) {
			files = append(files, Reuse(c.Path, c.New))
		}
	}
	if _, err := tx.stage(files); err != nil {
		return err
	}
	tx.head = commit
	tx.root, tx.broken = openFolder(tx.s.objects, to)
	return tx.broken
}

// Discard takes a file out of the work tree and the index even if it holds a hand edit, or was never committed.
// It takes effect only if the branch moves, and the commit that it moves to must lack the file.
func (tx *Tx) Discard(path string) error {
	now, _, err := tx.s.inspect(path, tx.dirs)
	if err == nil {
		tx.work[path] = &workFile{path: path, was: now.Hash}
	}
	return err
}

// WithMode gives a file the mode of an entry, in place of that of the file it replaces.
func (f File) WithMode(of Entry) File {
	f.mode = of.Mode
	return f
}

// ErrTooMany reports that two trees differ in more places than the caller will look at.
var ErrTooMany = errors.New("too many files")

// DiffAtMost is Diff for a tree from elsewhere, where a few small objects can stand for billions of paths.
func (s *Store) DiffAtMost(limit int, oldTree, newTree Hash) ([]Change, error) {
	left := limit
	if err := s.objects.diff("", oldTree, newTree, func(string, rawEntry, rawEntry) (bool, error) {
		if left--; left < 0 {
			return false, fmt.Errorf("%w: the limit is %d", ErrTooMany, limit)
		}
		return true, nil
	}); err != nil {
		return nil, err
	}
	return s.Diff(oldTree, newTree)
}

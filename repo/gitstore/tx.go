package gitstore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// ErrEdited reports that a commit would overwrite a hand edit.
var ErrEdited = errors.New("has changes that are not committed")

// File is one path's part in a commit.
type File struct {
	Path string
	Hash Hash // zero removes the file

	mode           filemode.FileMode // empty keeps that of the file it replaces
	data, deflated []byte            // unset for a blob that the repository has
}

// Put stores data at a path. It does the hashing and compressing, so that many goroutines can share that work
// outside the lock. data must not change afterwards.
func Put(path string, data []byte) File {
	return File{Path: path, Hash: BlobHash(data), data: data, deflated: fastest.deflate(data)}
}

// Reuse puts at a path a blob that the repository has. A zero entry removes the file.
func Reuse(path string, e Entry) File { return File{Path: path, Hash: e.Hash, mode: e.Mode} }

// Remove deletes the file at a path.
func Remove(path string) File { return File{Path: path} }

// Tx is a run of commits that are published together or not at all. It is for one goroutine.
type Tx struct {
	s          *Store
	branch     string
	base, head Hash
	root       *folder
	out        *sink
	work       map[string]*workFile
	dirs       realDirs
	spooled    int   // names the temporary files
	broken     error // a failure in the middle of a commit
}

// Write runs fn under the write lock, and then makes its commits durable: the objects, the branch, the work
// tree and the index. If fn fails, nothing changes. If someone's git moves the branch meanwhile, fn runs again.
func (s *Store) Write(fn func(tx *Tx) error) error {
	return s.Locked(func() (err error) {
		for range 10 {
			if err = s.writeOnce(fn); !errors.Is(err, errMoved) {
				break
			}
		}
		return err
	})
}

func (s *Store) writeOnce(fn func(tx *Tx) error) (err error) {
	if err := s.Writable(); err != nil {
		return err
	}
	tx := &Tx{s: s, out: s.newSink(), work: map[string]*workFile{}, dirs: realDirs{}}
	if tx.branch, err = s.Branch(); err != nil {
		return err
	}
	if tx.base, err = s.Ref(tx.branch); err != nil {
		return err
	}
	tree, err := s.TreeOf(tx.base)
	if err != nil {
		return err
	}
	tx.head = tx.base
	if tx.root, err = openFolder(s.objects, tree); err != nil {
		return err
	}
	if err = cmp.Or(fn(tx), tx.broken); err == nil && tx.head != tx.base {
		err = explain(tx.publish())
	}
	tx.out.close()
	// What cannot be tidied or finished now is tried again, and reported, by the next write.
	_ = s.recoverWrite()
	return err
}

// Base returns HEAD as it was when the transaction began.
func (tx *Tx) Base() Hash { return tx.base }

// Head returns the transaction's last commit, or Base if it has made none.
func (tx *Tx) Head() Hash { return tx.head }

// Lookup finds a path as of Head.
func (tx *Tx) Lookup(path string) (Entry, error) {
	e, err := tx.root.get(path)
	if err == nil && e.Hash.IsZero() {
		err = notFound(path)
	}
	return e, err
}

// ReadFile returns the content of an ordinary file as of Head. The caller must not change it.
func (tx *Tx) ReadFile(path string) ([]byte, error) {
	e, err := tx.Lookup(path)
	switch w := tx.work[path]; {
	case err != nil:
		return nil, err
	case !e.IsFile():
		return nil, notFound(path)
	case w != nil:
		return os.ReadFile(cmp.Or(w.temp, tx.s.workPath(path)))
	}
	return tx.s.Blob(e.Hash)
}

// Edited returns a file's present content, which is nil if there is no file, and whether that is a hand edit:
// something other than Head has.
func (tx *Tx) Edited(path string) (data []byte, edited bool, err error) {
	if w := tx.work[path]; w != nil {
		if w.entry.Hash.IsZero() {
			return nil, false, nil
		}
		data, err = tx.ReadFile(path)
		return data, false, err
	}
	now, data, err := tx.s.inspect(path, tx.dirs)
	if err != nil {
		return nil, false, err
	} else if now.Mode == filemode.Symlink {
		return nil, false, notAFile(tx.s.workPath(path))
	}
	committed, err := tx.root.get(path)
	return data, now.Hash != committed.Hash, err
}

// Commit adds a commit, unless it would change nothing, and returns Head. It fails with ErrEdited rather than
// overwrite bytes that git does not have, and the transaction can then go on without it.
func (tx *Tx) Commit(message string, files ...File) (Hash, error) {
	return tx.Merge(message, Hash{}, files...)
}

// Merge is Commit with a second parent. It commits even if no file changes.
func (tx *Tx) Merge(message string, other Hash, files ...File) (Hash, error) {
	changed, err := tx.stage(files)
	if err != nil {
		return Hash{}, err
	}
	if changed || !other.IsZero() {
		tree := tx.root.saveRoot(tx.out)
		tx.head = tx.out.add(tx.s.newCommit(tree, message, tx.head, other), version{})
	}
	return tx.head, explain(tx.out.err)
}

// stage applies files to the trees and prepares their work files. It checks them all before it changes any.
func (tx *Tx) stage(files []File) (changed bool, err error) {
	type planned struct {
		File
		work workFile
	}
	var plan []planned
	for _, f := range files {
		w, differs, err := tx.plan(f)
		if err != nil {
			return false, err
		} else if differs {
			plan = append(plan, planned{f, w})
		}
	}
	for _, p := range plan {
		if p.deflated != nil {
			tx.out.put(newObject{object: object{plumbing.BlobObject, p.data}, id: p.Hash, deflated: p.deflated})
		}
		w := p.work
		tx.work[p.Path] = &w
		if err := cmp.Or(tx.root.set(p.Path, w.entry), tx.spool(&w, p.File)); err != nil {
			tx.broken = explain(err)
			return false, tx.broken
		}
	}
	return len(plan) > 0, nil
}

func (tx *Tx) plan(f File) (w workFile, differs bool, err error) {
	old, err := tx.root.get(f.Path)
	if err != nil {
		return w, false, err
	}
	w = workFile{path: f.Path}
	if !f.Hash.IsZero() {
		w.entry = Entry{Hash: f.Hash, Mode: cmp.Or(f.mode, filemode.Regular)}
		if f.mode == filemode.Empty && old.Mode == filemode.Executable {
			w.entry.Mode = old.Mode
		}
	}
	if w.entry.Same(old) {
		return w, false, nil
	}
	if old.IsDir() || !f.Hash.IsZero() && !w.entry.IsFile() && w.entry.Mode != filemode.Symlink {
		return w, false, fmt.Errorf("cannot write %s, which is a folder or a submodule: use git for that", f.Path)
	}
	if earlier := tx.work[f.Path]; earlier != nil {
		w.was = earlier.was
		return w, true, nil
	}
	now, _, err := tx.s.inspect(f.Path, tx.dirs)
	if err != nil {
		return w, false, err
	}
	if w.was = now.Hash; !slices.Contains([]Hash{{}, old.Hash, f.Hash}, w.was) {
		return w, false, fmt.Errorf("%s %w", tx.s.workPath(f.Path), ErrEdited)
	}
	return w, true, nil
}

// spool writes a file's new content beside the repository, so that a full disk shows before anything changes.
func (tx *Tx) spool(w *workFile, f File) (err error) {
	if f.Hash.IsZero() {
		return nil
	}
	if f.deflated == nil {
		if f.data, err = tx.s.Blob(f.Hash); err != nil {
			return err
		}
	}
	tx.spooled++
	return w.spool(tx.s.tmpPath(fmt.Sprint("file-", tx.spooled)), f.data)
}

// Package gitstore reads and writes an ordinary git repository, safely and without the git program. It owns
// objects, packs, the branch, the index and the work tree, and knows nothing of what the files mean.
//
// go-git supplies ids, modes, configuration and deltas. Its storage layer never syncs, ignores git's locks and
// decodes whole indexes, so the files themselves are handled here.
//
// Readers take no lock: objects never change, and everything else is replaced by rename. Writers go through
// [Store.Write], whose order of steps is explained in publish.go. Paths are slash-separated and relative to
// the work tree, and a zero Hash means none: no commit yet, no file, or the empty tree.
package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// Hash is the id of an object.
type Hash = plumbing.Hash

// ErrNotFound reports that there is no such object or path.
var ErrNotFound = errors.New("not found")

// Store is a repository with a work tree. It is safe for concurrent use.
type Store struct {
	dir      string
	objects  *objects
	identity func() Identity
	writing  sync.Mutex
}

// Open opens the repository in dir, creating it if need be, and finishes any write that a kill cut short.
// Commits are made in the name of fallback unless git has an identity configured.
func Open(dir string, fallback Identity) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir}
	s.objects = &objects{dir: s.gitPath("objects")}
	s.identity = sync.OnceValue(func() Identity { return s.readIdentity(fallback) })
	if info, err := os.Stat(s.gitPath()); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a linked work tree or submodule, which chathub cannot use: put a full `git clone` there", dir)
	}
	if _, err := os.Stat(s.gitPath("HEAD")); errors.Is(err, fs.ErrNotExist) {
		if err := s.create(); err != nil {
			return nil, fmt.Errorf("cannot create a repository in %s: %w", dir, explain(err))
		}
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the repository: %w", err)
	}
	if err := s.checkFormat(); err != nil {
		return nil, err
	}
	s.recoverIfIdle()
	return s, nil
}

// create writes HEAD last, so that the next start completes a repository that a kill left half made.
func (s *Store) create() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return s.Locked(func() error {
		for _, dir := range []string{"objects/pack", "objects/info", "refs/heads", "refs/tags"} {
			if err := os.MkdirAll(s.gitPath(dir), 0o777); err != nil {
				return err
			}
		}
		for _, file := range [][2]string{
			{"config", "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n\tautocrlf = false\n"},
			{"HEAD", "ref: refs/heads/main\n"},
		} {
			Step("create " + file[0])
			if exists(s.gitPath(file[0])) {
				continue
			}
			if err := WriteFile(s.gitPath(file[0]), []byte(file[1])); err != nil {
				return err
			}
		}
		return syncPaths(s.gitPath("refs"), s.gitPath("objects"), s.dir, filepath.Dir(s.dir))
	})
}

// Close releases the open packs.
func (s *Store) Close() error {
	s.objects.close()
	return nil
}

// Dir returns the absolute path of the work tree.
func (s *Store) Dir() string { return s.dir }

// StateDir returns the folder inside .git for what is never committed.
func (s *Store) StateDir() string { return s.gitPath("chathub") }

func (s *Store) gitPath(names ...string) string {
	return filepath.Join(s.dir, ".git", filepath.Join(names...))
}

// tmpPath names a file of the write in progress. Only the holder of the write lock uses that folder.
func (s *Store) tmpPath(name string) string { return s.gitPath("chathub", "tmp", name) }

func (s *Store) workPath(path string) string { return s.dir + "/" + path }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

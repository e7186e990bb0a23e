// Package repo keeps chats in git: it saves them, finds them, and reads and restores their history. Git is the
// truth, reached through gitstore. The catalog only makes questions quick, and no save depends on it.
package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// closePatience is how long Close lets the catalog take in the last commits.
const closePatience = time.Second

// ErrNotFound is wrapped by every error for a chat, commit or attachment that is not there.
var ErrNotFound = errors.New("not found")

// Repo is one user's chats. It is safe for concurrent use, and other processes may have the same one open.
type Repo struct {
	git     *gitstore.Store
	catalog *catalog.Catalog
	index   *catalog.Catalog // the catalog's second file, for search and statistics
	stages  []*stage

	// life ends at Close. It bounds background work, and the methods that take no context.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	mu        sync.Mutex
	places    map[string]place // where the chats that were loaded or saved are, by id
	suspects  map[string]bool  // the paths that the last Scan named
	progress  func(Progress)
	keepingUp bool // keepUp is running,
	behind    bool // and has more to do
}

// Open opens the repository in dir, making it if need be, and finishes whatever a kill left undone. The user
// signs commits if git has no identity configured.
func Open(dir, user string) (*Repo, error) {
	git, err := gitstore.Open(dir, gitstore.Identity{Name: user, Email: user + "@chathub.invalid"})
	if err != nil {
		return nil, err
	}
	r := &Repo{git: git, catalog: catalog.New(git.StateDir()), index: catalog.NewIndex(git.StateDir()),
		stages: newStages(), places: map[string]place{}}
	r.life, r.end = context.WithCancel(context.Background())
	r.recoverReplies() // one that cannot be saved now keeps its journal, and Scan names it
	return r, nil
}

// Close lets the catalog take in the last commits, so that the next process starts current, and then lets go.
func (r *Repo) Close() error {
	defer r.end()
	closed := make(chan error, 1)
	go func() {
		r.background.Wait()
		r.end()
		r.catalog.Close()
		r.index.Close()
		closed <- r.git.Close()
	}()
	select {
	case err := <-closed:
		return err
	case <-time.After(closePatience):
		return nil
	}
}

// Dir is the repository's work tree.
func (r *Repo) Dir() string { return r.git.Dir() }

// Git is the store underneath, for sync and purge, which work on whole histories.
func (r *Repo) Git() *gitstore.Store { return r.git }

// Head is the current commit, or "" if there is none yet.
func (r *Repo) Head() (string, error) {
	head, err := r.git.Head()
	return hashText(head), err
}

// Writable says why nothing can be saved now, and what to run, or returns nil.
func (r *Repo) Writable() error { return r.git.Writable() }

// Maintain packs loose objects if that is due. It never holds up a turn.
func (r *Repo) Maintain(ctx context.Context) error { return r.git.Pack(ctx) }

// Watch calls changed whenever the branch moves, until ctx ends.
func (r *Repo) Watch(ctx context.Context, changed func()) error {
	return r.git.Watch(ctx, changed)
}

// awaitWriter lets a save in progress finish, since it moves the branch before it writes the files. Where the
// lock cannot be had, nobody is writing.
func (r *Repo) awaitWriter() {
	_ = r.git.Locked(func() error { return nil })
}

// Forget drops all that is kept of a chat outside git: its draft, its unfinished replies and the catalog.
func (r *Repo) Forget(id string) error {
	r.remember(id, place{})
	return errors.Join(r.SaveDraft(id, Draft{}), r.dropJournals(id), r.catalog.Discard(), r.index.Discard())
}

// statePath names a file among our own, which are never committed.
func (r *Repo) statePath(parts ...string) string {
	return filepath.Join(r.git.StateDir(), filepath.Join(parts...))
}

// notFound is an ErrNotFound in words of its own.
type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return ErrNotFound }

func notFoundf(format string, args ...any) error {
	return notFound(fmt.Sprintf(format, args...))
}

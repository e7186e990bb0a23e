package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"chathub/chat"
	"chathub/repo/gitstore"
)

// Our files in .git/chathub. None holds any text of a chat.
const (
	lockFile    = "sync.lock"
	jobFile     = "purge.json"    // a job, from before its first step until after its last
	leaseFile   = "lease.json"    // a lease, from a purge until it is pushed
	waitingFile = "purge-waiting" // present while sync is stopped for want of consent
)

func statePath(git *gitstore.Store, name string) string { return filepath.Join(git.StateDir(), name) }

func hasState(git *gitstore.Store, name string) bool {
	_, err := os.Lstat(statePath(git, name))
	return err == nil
}

// readState gives the zero value if there is no such file.
func readState[T any](git *gitstore.Store, name string) (value T, err error) {
	data, err := os.ReadFile(statePath(git, name))
	if err == nil {
		err = json.Unmarshal(data, &value, chat.JSONOptions)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return value, fmt.Errorf("cannot read %s: %w", statePath(git, name), err)
	}
	return value, nil
}

func writeState[T any](git *gitstore.Store, name string, value T) error {
	data, err := json.Marshal(value, chat.JSONOptions)
	if err != nil {
		return err
	}
	gitstore.Step("write " + name)
	return gitstore.WriteFile(statePath(git, name), data)
}

func removeState(git *gitstore.Store, name string) error {
	if !hasState(git, name) {
		return nil
	}
	gitstore.Step("remove " + name)
	return os.Remove(statePath(git, name))
}

// exclusively runs one sync or purge at a time: what a sync has fetched is unreachable until it is merged, and a
// purge would erase it. Turns take no part in this lock.
func exclusively(ctx context.Context, git *gitstore.Store, work func() error) error {
	if err := git.Writable(); err != nil {
		return err
	}
	lock := flock.New(statePath(git, lockFile))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return work()
}

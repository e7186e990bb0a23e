package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Locked runs fn while no other thread or process writes, after finishing whatever a killed writer left.
// It is not re-entrant.
func (s *Store) Locked(fn func() error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := os.MkdirAll(s.tmpPath(""), 0o777); err != nil {
		return explain(err)
	}
	// Whoever waits for the lock holds the queue, so a writer that comes straight back cannot overtake it.
	queue, lock := s.flock("queue"), s.flock("lock")
	if err := queue.Lock(); err != nil {
		return explain(err)
	}
	defer func() { _ = lock.Unlock() }()
	if err := errors.Join(lock.Lock(), queue.Unlock()); err != nil {
		return explain(err)
	}
	if err := s.recoverWrite(); err != nil {
		return fmt.Errorf("an earlier save is unfinished: %w", explain(err))
	}
	s.objects.forgetRemoved()
	return fn()
}

// flock returns a lock that the system releases when its holder dies.
func (s *Store) flock(name string) *flock.Flock { return flock.New(s.gitPath("chathub", name)) }

// recoverIfIdle is recovery for a reader, which must neither wait nor fail. If the lock is held, its holder
// recovers. If recovery fails, the next write says why.
func (s *Store) recoverIfIdle() {
	_ = os.MkdirAll(s.tmpPath(""), 0o777)
	if left, _ := readNames(s.tmpPath("")); len(left) == 0 {
		return
	}
	lock := s.flock("lock")
	if held, _ := lock.TryLock(); held {
		_ = s.recoverWrite()
		_ = lock.Unlock()
	}
}

// gitLock is git's own kind of lock: a file's next content, under its name plus ".lock". Ours is a hard link
// to a file in our temporary folder, so that after a kill its inode proves whose it is.
type gitLock struct {
	target, twin string
	released     bool
}

const twinPrefix = "lock-"

// lockPatience is how long to wait for a lock that git holds.
var lockPatience = 5 * time.Second

// lockFile locks a file in .git.
func (s *Store) lockFile(name string) (*gitLock, error) {
	l := &gitLock{target: s.gitPath(name), twin: s.tmpPath(twinPrefix + url.PathEscape(name))}
	if err := os.WriteFile(l.twin, nil, 0o666); err != nil {
		return nil, err
	}
	for deadline, pause := time.Now().Add(lockPatience), time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		err := os.Link(l.twin, l.target+".lock")
		late := time.Now().After(deadline)
		switch {
		case err == nil:
			Step("locked " + name)
			return l, nil
		case errors.Is(err, fs.ErrExist) && late:
			err = fmt.Errorf("cannot save while git holds %s.lock: let it finish or, if no git is running, remove that file", l.target)
		case errors.Is(err, fs.ErrExist):
			time.Sleep(pause)
			continue
		case errors.Is(err, fs.ErrNotExist) && !late:
			if err = os.MkdirAll(filepath.Dir(l.target), 0o777); err == nil {
				continue
			}
		}
		_ = os.Remove(l.twin)
		return nil, err
	}
}

func (l *gitLock) write(parts ...[]byte) error {
	file, err := os.OpenFile(l.twin, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err == nil {
			_, err = file.Write(part)
		}
	}
	return errors.Join(err, file.Close())
}

// commit makes what was written the file's content.
func (l *gitLock) commit() error {
	err := os.Rename(l.target+".lock", l.target)
	l.release()
	return err
}

// release removes the lock if it is still ours.
func (l *gitLock) release() {
	if l.released {
		return
	}
	l.released = true
	ours, _ := os.Lstat(l.twin)
	if held, err := os.Lstat(l.target + ".lock"); err == nil && os.SameFile(ours, held) {
		_ = os.Remove(l.target + ".lock")
	}
	_ = os.Remove(l.twin)
}

// releaseStale removes the lock of a dead writer, if name is the twin of one.
func (s *Store) releaseStale(name string) {
	if escaped, ok := strings.CutPrefix(name, twinPrefix); ok {
		if target, err := url.PathUnescape(escaped); err == nil {
			(&gitLock{target: s.gitPath(target), twin: s.tmpPath(name)}).release()
		}
	}
}

package remote

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/gofrs/flock"

	"chathub/repo"
	"chathub/repo/gitstore"
)

// A job is a purge that the person has agreed to. It has three steps, each of which can be done again:
//
//  1. The branch moves to the rewritten history, which gitstore makes a single step.
//  2. The tracking ref follows it.
//  3. The old objects, the reflogs, the drafts and the catalog are erased.
//
// A sync with no purge in it needs no job. Wherever it is killed, the next one goes on from there.
type job struct {
	Chats     []string `json:"chats"`
	Rewritten bool     `json:"rewritten"` // only step 3 is left
}

// A lease says that the tracking ref is a purge's image of what the remote has. If the remote still has just
// that, it can be replaced with no loss.
type lease struct {
	Remote string `json:"remote"`
	Image  string `json:"image"`
}

func (l lease) remote() hash { return plumbing.NewHash(l.Remote) }

// track records that the remote is at tip, and which commit here stands for that.
func track(git *gitstore.Store, l link, tip, image hash) error {
	if tip != image {
		if err := writeState(git, leaseFile, lease{tip.String(), image.String()}); err != nil {
			return err
		}
	}
	return git.SetRef(l.tracking(), image)
}

// oweErasing makes a job of step 3 alone, unless there is one already.
func oweErasing(git *gitstore.Store) error {
	if hasState(git, jobFile) {
		return nil
	}
	return writeState(git, jobFile, job{Rewritten: true})
}

// Erase removes from this disk all that no ref reaches. It completes a purge once the refs that it named are gone.
func Erase(ctx context.Context, r *repo.Repo) error {
	return exclusively(ctx, r.Git(), func() error {
		if err := oweErasing(r.Git()); err != nil {
			return err
		}
		return finish(ctx, r)
	})
}

// Finish completes a purge that was killed. With none it costs one look at the disk, and it leaves alone one that
// another process is still at.
func Finish(ctx context.Context, r *repo.Repo) error {
	if !hasState(r.Git(), jobFile) {
		return nil
	}
	lock := flock.New(statePath(r.Git(), lockFile))
	if held, err := lock.TryLock(); !held {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	return finish(ctx, r)
}

// finish does what is left of the job, if there is one. The caller holds the lock.
func finish(ctx context.Context, r *repo.Repo) error {
	if !hasState(r.Git(), jobFile) {
		return nil
	}
	if err := doJob(ctx, r); err != nil {
		return fmt.Errorf("a purge is unfinished, and the next start goes on with it: %w", err)
	}
	return removeState(r.Git(), jobFile)
}

func doJob(ctx context.Context, r *repo.Repo) error {
	j, err := readState[job](r.Git(), jobFile)
	if err != nil {
		return err
	}
	if !j.Rewritten && len(j.Chats) > 0 {
		p, err := newLocalPurge(r, j.Chats)
		if err == nil {
			err = p.commit(ctx)
		}
		if err == nil {
			err = p.settleLocal()
		}
		if err != nil {
			return err
		}
	}
	m := newMeter(r, "Erasing the old history")
	defer m.end()
	if err := r.Git().Erase(ctx, m.show); err != nil {
		return err
	}
	// The catalog goes last, so that no other process can fill a new one from the old history.
	for _, id := range j.Chats {
		gitstore.Step("forget a chat")
		err = errors.Join(err, r.Forget(id))
	}
	return err
}

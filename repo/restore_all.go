package repo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo/gitstore"
)

// RestorePlan counts the chats that restoring everything would touch.
type RestorePlan struct {
	Changed, Added, Removed int
}

// rollback is the commit that takes every chat from head back to an earlier state.
type rollback struct {
	RestorePlan
	head, to gitstore.Hash
	files    []gitstore.File
}

// PlanRestoreAll says what RestoreAll would do now.
func (r *Repo) PlanRestoreAll(ctx context.Context, at string) (RestorePlan, error) {
	plan, err := r.prepareRollback(ctx, at)
	return plan.RestorePlan, err
}

// RestoreAll brings every chat back as it was at a commit and deletes the later ones, all in one new commit.
// Other files, attachments and purge markers stay.
func (r *Repo) RestoreAll(ctx context.Context, at string) (commit string, err error) {
	plan, err := r.prepareRollback(ctx, at)
	if err != nil {
		return "", err
	}
	return r.write(func(tx *gitstore.Tx) (err error) {
		if tx.Base() != plan.head {
			if plan, err = r.planRollback(ctx, tx.Base(), plan.to); err != nil {
				return err
			}
		}
		for _, f := range plan.files {
			if IsChatPath(f.Path) {
				if err := r.commitByHand(tx, f.Path); err != nil {
					return err
				}
			}
		}
		_, err = tx.Commit(CommitMessage(chat.ActionRestore, "every chat, as at "+short(plan.to), "", ""), plan.files...)
		return err
	})
}

// prepareRollback does the reading before the lock is taken. Hand edits are committed first, so that they count.
func (r *Repo) prepareRollback(ctx context.Context, at string) (rollback, error) {
	to, err := r.resolve(ctx, at)
	if err != nil {
		return rollback{}, err
	}
	if _, err := r.commitEdits(ctx); err != nil {
		return rollback{}, err
	}
	head, err := r.git.Head()
	if err != nil {
		return rollback{}, err
	}
	return r.planRollback(ctx, head, to)
}

func (r *Repo) planRollback(ctx context.Context, head, to gitstore.Hash) (rollback, error) {
	plan := rollback{head: head, to: to}
	targets, err := r.rollbackTargets(ctx, &plan)
	if err != nil {
		return plan, err
	}
	m := r.meter("Comparing chats")
	defer m.end()
	leaving, coming := map[string]bool{}, map[string]bool{}
	for i, path := range slices.Sorted(maps.Keys(targets)) {
		if i%batchFiles == batchFiles-1 {
			m.show(i, len(targets))
		}
		now, then, err := r.rollbackEnds(head, path, targets[path])
		switch {
		case err != nil:
			return plan, err
		case ctx.Err() != nil:
			return plan, ctx.Err()
		case then.ours():
			if err := now.replaceable(); err != nil {
				return plan, fmt.Errorf("cannot restore every chat: %w", err)
			}
			plan.files, coming[then.ID] = append(plan.files, gitstore.Reuse(path, targets[path])), true
		case now.ours():
			plan.files = append(plan.files, gitstore.Remove(path))
		}
		if now.ours() {
			leaving[now.ID] = true
		}
	}
	for id := range coming {
		if leaving[id] {
			plan.Changed++
		}
	}
	plan.Added, plan.Removed = len(coming)-plan.Changed, len(leaving)-plan.Changed
	return plan, nil
}

// rollbackTargets returns what each chat's path that differs is to hold, and adds to the plan the attachments that
// have gone since. A file that is broken in the work tree differs too, though git may not know it.
func (r *Repo) rollbackTargets(ctx context.Context, plan *rollback) (map[string]gitstore.Entry, error) {
	changes, err := r.changes(plan.head, plan.to)
	if err != nil {
		return nil, err
	}
	targets := map[string]gitstore.Entry{}
	for _, c := range changes {
		if IsChatPath(c.Path) {
			targets[c.Path] = c.New
		} else if strings.HasPrefix(c.Path, attachmentsDir) && c.Old.Hash.IsZero() && c.New.IsFile() {
			plan.files = append(plan.files, gitstore.Reuse(c.Path, c.New))
		}
	}
	edited, err := r.git.Edited(ctx, MayHoldChats)
	if err != nil {
		return nil, err
	}
	for _, path := range edited {
		if e, err := r.entryAt(plan.to, path); err != nil {
			return nil, err
		} else if e.IsFile() {
			targets[path] = e
		}
	}
	return targets, nil
}

// rollbackEnds reads the chat that is at a path and the one that is to be. A purged chat never is.
func (r *Repo) rollbackEnds(head gitstore.Hash, path string, target gitstore.Entry) (now, then chatFile, err error) {
	if now, err = r.readWork(path); err != nil {
		return now, then, err
	}
	if then, err = r.readEntry(path, target); err != nil || !then.ours() {
		return now, then, err
	}
	if marker, err := r.entryAt(head, PurgeMarker(then.ID)); err != nil || !marker.Hash.IsZero() {
		return now, chatFile{}, err
	}
	return now, then, nil
}

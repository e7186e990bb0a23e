package repo

import (
	"context"
	"errors"
	"slices"
	"strings"

	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// A batch of files ends at whichever of these comes first, which bounds both memory and a transaction's length.
const (
	batchFiles = 256
	batchBytes = 2 << 20
)

// A follower is a stage that mirrors the chats at HEAD, and needs to hear only which of them changed or went.
type follower struct {
	name, task string
	// clear empties the stage's tables.
	clear func(*catalog.Tx) error
	// prepare does a batch's slow work outside any transaction, and returns the quick write that stores it.
	prepare func([]fileChange) func(*catalog.Tx) error
}

// fileChange says what a path now holds. If that is not ours, the path's chat has gone.
type fileChange struct {
	path string
	now  chatFile
}

// followList keeps the list of chats.
func (r *Repo) followList(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	return r.follow(ctx, mark, head, follower{name: listStage, task: "Listing chats", clear: (*catalog.Tx).ClearFiles,
		prepare: func(changes []fileChange) func(*catalog.Tx) error {
			return func(tx *catalog.Tx) (err error) {
				for _, c := range changes {
					if c.now.ours() {
						err = tx.PutFile(c.now.File)
					} else {
						err = tx.RemoveFile(c.path)
					}
					if err != nil {
						return err
					}
				}
				return tx.DateFiles()
			}
		}})
}

// follow takes a follower from mark to head, first finishing the way to an earlier target if it was left half done.
func (r *Repo) follow(ctx context.Context, mark catalog.Mark, head gitstore.Hash, f follower) error {
	fresh := mark == catalog.Mark{}
	for mark != (catalog.Mark{Done: head.String()}) {
		target := head
		if mark.Target != "" {
			target = parseHash(mark.Target)
		}
		err := r.followTo(ctx, &mark, target, f)
		if errors.Is(err, gitstore.ErrNotFound) && !fresh {
			// The commit that the stage matched has been reset away and pruned, so there is nothing to compare with.
			fresh, err = true, r.commitStage(ctx, f.name, &mark, catalog.Mark{}, f.clear)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) followTo(ctx context.Context, mark *catalog.Mark, target gitstore.Hash, f follower) error {
	changes, err := r.changedChats(parseHash(mark.Done), target)
	if err != nil {
		return err
	}
	// Paths start with the date, so backwards puts the newest chats in a half-built list first.
	slices.SortFunc(changes, func(a, b gitstore.Change) int { return strings.Compare(b.Path, a.Path) })
	total, m := len(changes), r.meter(f.task)
	defer m.end()
	if mark.Target != "" {
		changes = slices.DeleteFunc(changes, func(c gitstore.Change) bool { return c.Path >= mark.After })
	}
	for {
		batch, err := r.readBatch(changes)
		if err != nil {
			return err
		}
		next := catalog.Mark{Done: target.String()}
		if changes = changes[len(batch):]; len(changes) > 0 {
			next = catalog.Mark{Done: mark.Done, Target: target.String(), After: batch[len(batch)-1].path}
		}
		if err := r.commitStage(ctx, f.name, mark, next, f.prepare(batch)); err != nil || len(changes) == 0 {
			return err
		}
		m.show(total-len(changes), total)
	}
}

// readBatch parses the first of the changes, as many as make a batch.
func (r *Repo) readBatch(changes []gitstore.Change) (batch []fileChange, err error) {
	size := 0
	for _, c := range changes {
		if len(batch) == batchFiles || size >= batchBytes {
			break
		}
		now, err := r.readEntry(c.Path, c.New)
		if err != nil {
			return nil, err
		}
		batch, size = append(batch, fileChange{c.Path, now}), size+now.size
	}
	return batch, nil
}

// commitStage makes a change to a stage and moves its mark on, both or neither.
func (r *Repo) commitStage(ctx context.Context, name string, mark *catalog.Mark, next catalog.Mark, change func(*catalog.Tx) error) error {
	err := r.catalogOf(name).Write(ctx, func(tx *catalog.Tx) error {
		if err := tx.Advance(name, *mark, next); err != nil {
			return err
		}
		return change(tx)
	})
	if err == nil {
		*mark = next
	}
	return err
}

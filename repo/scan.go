package repo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// editsPerWrite bounds how long a scan holds the lock after somebody has run a script over every chat.
const editsPerWrite = 200

// Scan commits the chats that were changed, added, moved or deleted by hand, and the replies that a dead process
// left. It returns the files that it cannot use. While the repository is not writable, it only looks.
func (r *Repo) Scan(ctx context.Context) ([]Problem, error) {
	unsaved := r.recoverReplies()
	problems, err := r.commitEdits(ctx)
	if err == nil {
		problems, err = r.withCommittedProblems(ctx, problems)
	}
	suspects := map[string]bool{}
	for _, p := range problems {
		suspects[p.Path] = true
	}
	r.mu.Lock()
	r.suspects = suspects
	r.mu.Unlock()
	return append(problems, unsaved...), err
}

// CommitEdits commits the chats that were changed by hand, and passes over those that it cannot use.
func (r *Repo) CommitEdits(ctx context.Context) error {
	_, err := r.commitEdits(ctx)
	return err
}

// commitEdits makes a commit for each chat that differs from HEAD, and returns the edits that it left alone.
func (r *Repo) commitEdits(ctx context.Context) ([]Problem, error) {
	edits, problems, err := r.findEdits(ctx)
	if err != nil || len(edits) == 0 || r.Writable() != nil {
		return problems, err
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(edits)), editsPerWrite) {
		if _, err := r.write(func(tx *gitstore.Tx) error {
			for _, id := range ids {
				if err := r.commitIfSound(tx, edits[id]); err != nil {
					return err
				}
			}
			return ctx.Err()
		}); err != nil {
			return problems, err
		}
	}
	return problems, nil
}

// findEdits returns the paths that differ from HEAD by chat, so that both ends of a move are together.
func (r *Repo) findEdits(ctx context.Context) (edits map[string][]string, problems []Problem, err error) {
	paths, err := r.git.Edited(ctx, MayHoldChats)
	if err != nil {
		return nil, nil, err
	}
	head, err := r.git.Head()
	if err != nil {
		return nil, nil, err
	}
	edits = map[string][]string{}
	for _, path := range paths {
		was, err := r.readCommitted(head, path)
		if err != nil {
			return nil, nil, err
		}
		now, err := r.readWork(path)
		if err == nil && now.chat != nil && now.ID != was.ID {
			err = r.checkNewcomer(ctx, head, now)
		}
		switch {
		case ctx.Err() != nil:
			return nil, nil, ctx.Err()
		case err != nil:
			problems = append(problems, Problem{path, err})
		case now.chat != nil:
			edits[now.ID] = append(edits[now.ID], path)
		case now.ours():
			problems = append(problems, now.problem())
		case was.ours():
			edits[was.ID] = append(edits[was.ID], path)
		}
	}
	return edits, problems, nil
}

// checkNewcomer refuses a file that somebody put here, if its chat was purged or already has a file.
func (r *Repo) checkNewcomer(ctx context.Context, head gitstore.Hash, f chatFile) error {
	if marker, err := r.entryAt(head, PurgeMarker(f.ID)); err != nil {
		return err
	} else if !marker.Hash.IsZero() {
		return fmt.Errorf("chat %s is not committed: %w", f.ID, ErrPurged)
	}
	var listed []catalog.File
	if err := r.ask(ctx, listStage, func(tx *catalog.Tx) (err error) {
		listed, err = tx.WithID(0, f.ID)
		return err
	}); err != nil {
		return err
	}
	owner, err := firstHolding(f.ID, pathsOf(listed), r.readWork)
	if err == nil && owner.ours() && owner.Path != f.Path {
		return copyOf(owner.Path)
	}
	return err
}

func copyOf(owner string) error {
	return fmt.Errorf("it has the same id as %s: give it an id of its own, or remove it", owner)
}

// commitIfSound commits a chat's edited paths, unless one has been broken since they were found.
func (r *Repo) commitIfSound(tx *gitstore.Tx, paths []string) error {
	for _, path := range paths {
		if f, err := r.readWork(path); err != nil || f.ours() && f.chat == nil {
			return err
		}
	}
	return r.commitByHand(tx, paths...)
}

// commitByHand commits one chat's paths as they are in the work tree, whatever they hold.
func (r *Repo) commitByHand(tx *gitstore.Tx, paths ...string) error {
	var files []gitstore.File
	var subject chatFile
	for _, path := range paths {
		data, edited, err := tx.Edited(path)
		switch {
		case err != nil:
			return err
		case !edited:
			continue
		case data != nil:
			files = append(files, gitstore.Put(path, data))
			subject, err = r.parseWork(path, data)
		case !subject.ours():
			subject, err = r.readCommitted(tx.Base(), path)
			subject.Title = "delete " + subject.Title
		}
		if err != nil {
			return err
		}
		if data == nil {
			files = append(files, gitstore.Remove(path))
		}
	}
	if len(files) == 0 {
		return nil
	}
	_, err := tx.Commit(CommitMessage(chat.ActionExternal, subject.Title, subject.ID, ""), files...)
	return err
}

// withCommittedProblems adds the files that were committed broken, or as a copy of another, and sorts by path.
func (r *Repo) withCommittedProblems(ctx context.Context, problems []Problem) ([]Problem, error) {
	var troubled []catalog.File
	err := r.ask(ctx, listStage, func(tx *catalog.Tx) (err error) {
		troubled, err = tx.Troubled()
		return err
	})
	owners := ownersOf(troubled)
	for _, f := range troubled {
		switch {
		case slices.ContainsFunc(problems, func(p Problem) bool { return p.Path == f.Path }):
		case f.Problem != "":
			problems = append(problems, (&chatFile{File: f}).problem())
		case owners[f.ID] != f.Path:
			problems = append(problems, Problem{f.Path, copyOf(owners[f.ID])})
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Path, b.Path) })
	return problems, err
}

// ownersOf maps each id among files to the path that counts as that chat.
func ownersOf(files []catalog.File) map[string]string {
	owners := make(map[string]string, len(files))
	for i := range files {
		id, path := files[i].ID, files[i].Path
		if rival, ok := owners[id]; ok {
			path = ownerFirst(id, []string{rival, path})[0]
		}
		owners[id] = path
	}
	return owners
}

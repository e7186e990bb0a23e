package repo

import (
	"context"
	"errors"
	"fmt"

	"chathub/chat"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// Restore brings a chat back as it was at a commit, byte for byte, by a new commit. With at "", it brings back a
// deleted chat, or the last sound version of a broken one. Whatever it overwrites is committed first.
func (r *Repo) Restore(ctx context.Context, id, at string) (commit string, err error) {
	now, err := r.locateToWrite(ctx, id)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", err
	}
	then, from, err := r.versionToRestore(ctx, id, at, now)
	if err != nil {
		return "", err
	}
	return r.write(func(tx *gitstore.Tx) error {
		f, err := r.takeChat(tx, id, now.Path, true)
		if err != nil {
			return err
		}
		files, err := r.lostAttachments(tx, then.chat, from)
		if err != nil {
			return err
		}
		path, err := r.makeRoom(tx, f, then)
		if err != nil {
			return err
		}
		if f.ours() && f.Path != path {
			files = append(files, gitstore.Remove(f.Path))
		}
		text := then.Title
		if at != "" {
			text = chat.Line(text, subjectRunes-15) + ", as at " + short(from)
		}
		_, err = tx.Commit(CommitMessage(chat.ActionRestore, text, id, ""), append(files, gitstore.Reuse(path, then.entry()))...)
		return err
	})
}

// versionToRestore also returns a commit that has the version's attachments.
func (r *Repo) versionToRestore(ctx context.Context, id, at string, now chatFile) (then chatFile, from gitstore.Hash, err error) {
	if at != "" {
		if from, err = r.resolve(ctx, at); err == nil {
			then, err = r.locateAt(ctx, id, from)
		}
		return then, from, err
	}
	if now.chat != nil {
		return then, from, fmt.Errorf("chat %s is not deleted: to go back to an earlier version, say which with --at", id)
	}
	var commit string
	if err = r.ask(ctx, historyStage, func(tx *catalog.Tx) (err error) {
		then.File, commit, err = tx.LastSound(id)
		return err
	}); err != nil {
		return then, from, err
	}
	if commit == "" {
		return then, from, notFoundf("history has no sound version of chat %s", id)
	}
	then, err = r.readEntry(then.Path, then.entry())
	return then, parseHash(commit), err
}

// makeRoom readies the work tree for a version to replace the chat's file, and returns where it goes: back to
// its own path, unless another chat has taken that.
func (r *Repo) makeRoom(tx *gitstore.Tx, now, then chatFile) (path string, err error) {
	if err := checkNotPurged(tx, then.ID); err != nil {
		return "", err
	}
	if now.ours() && now.Blob != then.Blob {
		if err := now.replaceable(); err != nil {
			return "", err
		}
		if err := r.commitByHand(tx, now.Path); err != nil {
			return "", err
		}
	}
	there, err := r.readWork(then.Path)
	switch {
	case err != nil:
		return "", err
	case !there.ours() || there.ID == then.ID:
		return then.Path, r.commitByHand(tx, then.Path)
	case now.ours():
		return now.Path, nil
	}
	return freePath(tx, usualPath(then.chat))
}

// lostAttachments brings back, from a commit, those of a chat's attachments that were since removed by hand.
func (r *Repo) lostAttachments(tx *gitstore.Tx, c *chat.Chat, from gitstore.Hash) (files []gitstore.File, err error) {
	for _, path := range attachmentPaths(c) {
		if _, err := tx.Lookup(path); !errors.Is(err, gitstore.ErrNotFound) {
			continue
		}
		e, err := r.entryAt(from, path)
		if err != nil {
			return nil, err
		}
		if e.IsFile() {
			files = append(files, gitstore.Reuse(path, e))
		}
	}
	return files, nil
}

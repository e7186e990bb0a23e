package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"chathub/chat"
	"chathub/repo/gitstore"
)

// write runs one transaction, and returns the commit that is current after it. The catalog follows behind.
func (r *Repo) write(work func(*gitstore.Tx) error) (commit string, err error) {
	var head gitstore.Hash
	err = r.git.Write(func(tx *gitstore.Tx) error {
		err := work(tx)
		head = tx.Head()
		return err
	})
	if err != nil {
		return "", err
	}
	r.keepUp()
	return hashText(head), nil
}

// Update makes one commit of the change that edit returns. It may call edit again if somebody commits by hand at
// that moment. So that a new chat never waits for the catalog, an id that has not been loaded is sought only at
// a glance.
func (r *Repo) Update(id string, edit func(stored *chat.Chat) (chat.Change, error)) (commit string, err error) {
	seenAt, err := r.git.Head()
	if err != nil {
		return "", err
	}
	p, err := r.placeToSave(id)
	if err != nil {
		return "", err
	}
	var path string
	commit, err = r.write(func(tx *gitstore.Tx) error {
		f, err := r.takeChat(tx, id, p.path, tx.Base() != seenAt)
		if err != nil {
			return err
		}
		var stored *chat.Chat
		if f.ours() {
			if stored, err = f.sound(); err != nil {
				return err
			}
			stored = dated(stored, p.timeline)
		}
		change, err := edit(stored)
		if path = f.Path; err != nil || change.Chat == nil {
			return err
		}
		if change.Chat.ID != id {
			return fmt.Errorf("cannot save chat %s under the id %s", change.Chat.ID, id)
		}
		path, err = commitChange(tx, f.Path, stored, change)
		return err
	})
	if err == nil {
		r.remember(id, place{path, p.timeline})
	}
	return commit, err
}

// placeToSave does beforehand whatever may be slow, so that the lock is held only for the save.
func (r *Repo) placeToSave(id string) (place, error) {
	f, vanished, err := r.glance(r.life, id)
	if err == nil && (vanished || f.ours() && !r.isCommitted(f.Path)) {
		f, err = r.locateToWrite(r.life, id)
	}
	if errors.Is(err, ErrNotFound) {
		return place{}, nil
	}
	p := place{f.Path, r.recall(id).timeline}
	if err == nil && f.Undated && p.timeline == nil {
		p.timeline, err = r.timeline(r.life, f)
	}
	return p, err
}

// locateToWrite is locate for a writer. If the chat was moved or deleted by hand, that is committed first, since
// committing only the path that it is at now would leave it in git twice.
func (r *Repo) locateToWrite(ctx context.Context, id string) (chatFile, error) {
	f, err := r.locate(ctx, id)
	if errors.Is(err, ErrNotFound) || err == nil && !r.isCommitted(f.Path) {
		if _, err := r.commitEdits(ctx); err != nil {
			return f, err
		}
	}
	return f, err
}

// isCommitted reports whether HEAD is known to have a file at path.
func (r *Repo) isCommitted(path string) bool {
	head, _ := r.git.Head()
	e, _ := r.entryAt(head, path)
	return !e.Hash.IsZero()
}

// takeChat returns the file that holds a chat, which was at path before the lock was taken. If the branch has
// moved since, another process may have just made the chat.
func (r *Repo) takeChat(tx *gitstore.Tx, id, path string, moved bool) (f chatFile, err error) {
	if path != "" {
		if f, err = r.takeFile(tx, path); err != nil || f.ID == id {
			return f, err
		}
	}
	if moved {
		if f, _, err = r.glance(r.life, id); err == nil && f.ours() {
			return r.takeFile(tx, f.Path)
		}
	}
	return chatFile{}, err
}

// takeFile returns what is at a chat's path, having committed any hand edit that parses.
func (r *Repo) takeFile(tx *gitstore.Tx, path string) (chatFile, error) {
	data, edited, err := tx.Edited(path)
	if err != nil {
		return chatFile{}, err
	}
	f, err := r.parseWork(path, data)
	if err == nil && edited && (data == nil || f.chat != nil) {
		err = r.commitByHand(tx, path)
	}
	return f, err
}

// commitChange commits a new version of the chat that is stored at path, or of a new one if path is "".
// It returns where the chat now is.
func commitChange(tx *gitstore.Tx, path string, stored *chat.Chat, change chat.Change) (string, error) {
	c := change.Chat.Copy()
	if c.Created.IsZero() {
		c.Created = chat.Now()
	}
	data, err := chat.Encode(c)
	if err != nil {
		return "", err
	}
	files, err := newAttachments(tx, change.Files)
	if err != nil {
		return "", err
	}
	if len(files) == 0 && encodesAs(stored, c, data) {
		return path, nil
	}
	if stored != nil {
		err = stored.Writable()
	}
	if err = cmp.Or(err, c.Writable(), checkNotPurged(tx, c.ID)); err != nil {
		return "", err
	}
	if path == "" {
		if path, err = freePath(tx, usualPath(c)); err != nil {
			return "", err
		}
	}
	_, err = tx.Commit(CommitMessage(change.Action, change.Text, c.ID, change.Model), append(files, gitstore.Put(path, data))...)
	return path, err
}

// encodesAs reports whether c, whose file is data, is the stored chat unchanged. Comparing the files would not
// tell, since the stored one may be plain or laid out by hand.
func encodesAs(stored, c *chat.Chat, data []byte) bool {
	if stored == nil || len(stored.Messages) != len(c.Messages) {
		return false
	}
	old, err := chat.Encode(stored)
	return err == nil && bytes.Equal(old, data)
}

// Edit commits a change to a chat that exists. edit gets a copy, and may return nil to change nothing.
func (r *Repo) Edit(id string, action chat.Action, text string, edit func(c *chat.Chat) *chat.Chat) (*chat.Chat, string, error) {
	if _, err := r.Load(id); err != nil {
		return nil, "", err
	}
	var saved *chat.Chat
	commit, err := r.Update(id, func(stored *chat.Chat) (chat.Change, error) {
		if stored == nil {
			return chat.Change{}, notFoundf("chat %s has just been deleted", id)
		}
		if saved = edit(stored.Copy()); saved == nil {
			saved = stored
		}
		return chat.Change{Chat: saved, Action: action, Text: text}, nil
	})
	if err != nil {
		return nil, "", err
	}
	return saved, commit, nil
}

// Rename gives a chat a new title.
func (r *Repo) Rename(id, title string) (*chat.Chat, string, error) {
	if title = strings.TrimSpace(title); title == "" {
		return nil, "", errors.New("a title cannot be empty")
	}
	return r.Edit(id, chat.ActionUpdate, "rename to "+title, func(c *chat.Chat) *chat.Chat {
		c.Title = title
		return c
	})
}

// Fork commits a copy of a chat, which may be a version from the past, under a new id.
func (r *Repo) Fork(from *chat.Chat) (*chat.Chat, string, error) {
	c := from.Fork()
	commit, err := r.Update(c.ID, func(*chat.Chat) (chat.Change, error) {
		return chat.Change{Chat: c, Action: chat.ActionFork, Text: from.Title}, nil
	})
	if err != nil {
		return nil, "", err
	}
	return c, commit, nil
}

// Delete removes a chat's file by a new commit. Its history and attachments stay, so Restore brings it back.
func (r *Repo) Delete(id string) (commit string, err error) {
	found, err := r.locateToWrite(r.life, id)
	if err != nil {
		return "", err
	}
	return r.write(func(tx *gitstore.Tx) error {
		f, err := r.takeChat(tx, id, found.Path, true)
		if err != nil {
			return err
		}
		if !f.ours() {
			return notFoundf("chat %s has just been deleted", id)
		}
		if _, err = f.sound(); err == nil {
			_, err = tx.Commit(CommitMessage(chat.ActionDelete, f.Title, id, ""), gitstore.Remove(f.Path))
		}
		return err
	})
}

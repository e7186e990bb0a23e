package repo

import (
	"errors"
	"fmt"
	"slices"

	"chathub/chat"
	"chathub/repo/gitstore"
)

// Attachment returns the bytes stored under a digest.
func (r *Repo) Attachment(sha256 string) ([]byte, error) {
	path := AttachmentPath(sha256)
	if path == "" {
		return nil, notFoundf("%q is not the SHA-256 of an attachment", sha256)
	}
	if data, err := r.git.ReadWork(path); err == nil && chat.Digest(data) == sha256 {
		return data, nil
	}
	head, err := r.git.Head()
	if err != nil {
		return nil, err
	}
	data, err := r.git.ReadFile(head, path)
	switch {
	case errors.Is(err, gitstore.ErrNotFound):
		return nil, notFoundf("%s is not in the repository", path)
	case err == nil && chat.Digest(data) != sha256:
		return nil, fmt.Errorf("%s no longer holds the bytes that it is named for: `git log -- %[1]s` shows what changed it", path)
	}
	return data, err
}

// newAttachments returns the files to commit for those attachments that are not stored yet.
func newAttachments(tx *gitstore.Tx, attachments []chat.File) (files []gitstore.File, err error) {
	for _, a := range attachments {
		if len(a.Data) > chat.MaxAttachment {
			return nil, fmt.Errorf("cannot store %s: it is over the limit of 50 MiB for one attachment", a.Name)
		}
		path := AttachmentPath(chat.Digest(a.Data))
		if slices.ContainsFunc(files, func(f gitstore.File) bool { return f.Path == path }) {
			continue
		}
		if _, err := tx.Lookup(path); errors.Is(err, gitstore.ErrNotFound) {
			files = append(files, gitstore.Put(path, a.Data))
		} else if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// attachmentPaths lists the stored attachments that a chat refers to, each once.
func attachmentPaths(c *chat.Chat) []string {
	var paths []string
	for _, m := range c.All() {
		for _, a := range m.Attachments {
			if path := AttachmentPath(a.SHA256); path != "" && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

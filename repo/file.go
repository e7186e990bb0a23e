package repo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-json-experiment/json"

	"chathub/chat"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// Problem names a file that chathub cannot use, and so leaves as it is.
type Problem struct {
	Path string
	Err  error
}

func (p Problem) Error() string { return p.Path + ": " + p.Err.Error() }
func (p Problem) Unwrap() error { return p.Err }

// chatFile is what one version of a file turned out to hold. The zero value is no file, or somebody else's.
type chatFile struct {
	catalog.File
	chat   *chat.Chat // nil if it does not parse
	format int
	size   int
}

func (f *chatFile) ours() bool { return f.Path != "" }

// entry is the version as a tree would hold it.
func (f *chatFile) entry() gitstore.Entry {
	return gitstore.Entry{Mode: filemode.Regular, Hash: parseHash(f.Blob)}
}

// parse reads a file at a chat's path. The root is shared with other people's JSON, so a file there that does
// not parse is ours only if it looks like a chat.
func parse(path string, blob gitstore.Hash, data []byte) chatFile {
	c, err := chat.Decode(data, stem(path))
	if err == nil {
		return chatFile{chat: c, format: c.Format, size: len(data), File: catalog.File{
			Summary: summarize(c, path), Blob: blob.String(), Undated: c.Created.IsZero()}}
	}
	chatLike := bytes.Contains(data, []byte(`"messages"`)) && bytes.Contains(data, []byte(`"role"`))
	if !strings.HasPrefix(path, chatsDir) && (errors.Is(err, chat.ErrNotChat) || !chatLike) {
		return chatFile{}
	}
	return salvage(path, blob, data, err)
}

// salvage describes a broken file by the fields that come before the fault, so that it keeps its id and title.
func salvage(path string, blob gitstore.Hash, data []byte, fault error) chatFile {
	var c chat.Chat
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &c, chat.JSONOptions)
	c.ID, c.Created = cmp.Or(c.ID, stem(path)), c.Created.UTC()
	c.Title = cmp.Or(c.Title, c.ID)
	f := chatFile{format: c.Format, File: catalog.File{Summary: summarize(&c, path), Blob: blob.String()}}
	f.Problem = fault.Error()
	return f
}

func summarize(c *chat.Chat, path string) Summary {
	return Summary{ID: c.ID, Title: c.Title, Path: path, Model: c.Model, Created: c.Created, Updated: c.Updated().UTC(),
		Messages: len(c.Messages), Pinned: c.Pinned, Archived: c.Archived, Tags: c.Tags}
}

// sound returns the chat, or an error that names the file and the ways to mend it.
func (f *chatFile) sound() (*chat.Chat, error) {
	if f.chat == nil {
		return nil, f.problem()
	}
	return f.chat, nil
}

func (f *chatFile) problem() Problem {
	return Problem{f.Path, fmt.Errorf("%s: mend the file, or bring back its last sound version with `chathub restore %s`",
		f.Problem, f.ID)}
}

// replaceable refuses to overwrite the file of a later release, even one that this release cannot parse.
func (f *chatFile) replaceable() error {
	return (&chat.Chat{Format: f.format, ID: f.ID}).Writable()
}

// ReadChat parses a file by the repository's rules. It gives no id for a file that is not ours, and for one that
// is ours but broken, the id and an error.
func ReadChat(path string, data []byte) (c *chat.Chat, id string, err error) {
	if !IsChatPath(path) {
		return nil, "", nil
	}
	f := parse(path, gitstore.Hash{}, data)
	if f.ours() {
		c, err = f.sound()
	}
	return c, f.ID, err
}

// readEntry parses a committed file. Links, and entries that are absent, are nobody's chat.
func (r *Repo) readEntry(path string, e gitstore.Entry) (chatFile, error) {
	if e.Hash.IsZero() || !e.IsFile() {
		return chatFile{}, nil
	}
	data, err := r.git.Blob(e.Hash)
	if err != nil {
		return chatFile{}, fmt.Errorf("cannot read %s from git: %w", path, err)
	}
	return parse(path, e.Hash, data), nil
}

// readCommitted parses the file that a commit has at path, if any.
func (r *Repo) readCommitted(commit gitstore.Hash, path string) (chatFile, error) {
	e, err := r.entryAt(commit, path)
	if err != nil {
		return chatFile{}, err
	}
	return r.readEntry(path, e)
}

// entryAt gives the zero entry for a path that the commit lacks.
func (r *Repo) entryAt(commit gitstore.Hash, path string) (gitstore.Entry, error) {
	tree, err := r.git.TreeOf(commit)
	if err != nil {
		return gitstore.Entry{}, err
	}
	e, err := r.git.Lookup(tree, path)
	if errors.Is(err, gitstore.ErrNotFound) {
		return gitstore.Entry{}, nil
	}
	return e, err
}

// readWork parses the file that is at path now, if any.
func (r *Repo) readWork(path string) (chatFile, error) {
	data, err := r.git.ReadWork(path)
	if errors.Is(err, gitstore.ErrNotFound) {
		return chatFile{}, nil
	}
	if err != nil {
		return chatFile{}, err
	}
	return r.parseWork(path, data)
}

// parseWork is parse for the work tree, where an edit may have left nothing by which to know a chat.
// Then the committed version says whose file it is.
func (r *Repo) parseWork(path string, data []byte) (chatFile, error) {
	if data == nil {
		return chatFile{}, nil
	}
	blob := gitstore.BlobHash(data)
	f := parse(path, blob, data)
	if f.chat != nil {
		return f, nil
	}
	head, err := r.git.Head()
	if err != nil {
		return f, err
	}
	was, err := r.readCommitted(head, path)
	if was.ours() {
		_, fault := chat.Decode(data, stem(path))
		f = salvage(path, blob, data, fault)
		f.ID, f.Title, f.format = was.ID, was.Title, max(f.format, was.format)
	}
	return f, err
}

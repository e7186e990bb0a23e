package remote

import (
	"bytes"
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

// file is one version of a file. The zero value is none.
type file struct {
	path  string
	entry gitstore.Entry
}

func fileAt(path string, e gitstore.Entry) file {
	if e.Hash.IsZero() {
		return file{}
	}
	return file{path, e}
}

func (f file) exists() bool { return f.path != "" }

// edit is a change to one chat, which may also have moved.
type edit struct {
	id       string
	old, new file
}

// chatData returns the file's content, or nil if it is not one that could hold a chat.
func (f file) chatData(git *gitstore.Store) ([]byte, error) {
	if !f.exists() || !f.entry.IsFile() || !repo.IsChatPath(f.path) {
		return nil, nil
	}
	return git.Blob(f.entry.Hash)
}

// read returns the chat, or nil if the file holds none that parses. later says that a later release wrote it.
func (f file) read(git *gitstore.Store) (c *chat.Chat, later bool, err error) {
	data, err := f.chatData(git)
	if data == nil {
		return nil, false, err
	}
	if c, _, _ = repo.ReadChat(f.path, data); c != nil {
		return c, c.Format > chat.Format, nil
	}
	var head struct {
		Format int `json:"format"`
	}
	_ = json.Unmarshal(data, &head) // what comes before the fault is enough
	return nil, head.Format > chat.Format, nil
}

// chatID says which chat a file holds, if any. One too broken to say belongs to whichever was there before.
func chatID(file string, data []byte, before string) string {
	// The files that we write start alike, which spares parsing every version of every chat.
	if rest, ok := bytes.CutPrefix(data, []byte("{\n  \"format\": 1,\n  \"id\": \"")); ok {
		if end := bytes.IndexAny(rest, `"\`); end > 0 && rest[end] == '"' {
			return string(rest[:end])
		}
	}
	c, id, _ := repo.ReadChat(file, data)
	if c == nil && before != "" {
		return before
	}
	return id
}

// stem is the id of a chat whose file states none.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), ".json") }

// attachmentsIn returns the paths of the attachments that a chat's file names, even if it does not parse. Text
// cannot pass for the key, since its quotes are escaped.
func attachmentsIn(data []byte) (paths []string) {
	const digits = 64
	for {
		// The search leaves out the start of the key, whose characters are everywhere.
		_, after, found := bytes.Cut(data, []byte(`256"`))
		if !found {
			return paths
		}
		isKey := bytes.HasSuffix(data[:len(data)-len(after)], []byte(`"sha256"`))
		if data = bytes.TrimLeft(after, ": \t\r\n"); isKey && len(data) > digits {
			if p := repo.AttachmentPath(string(data[1 : 1+digits])); p != "" {
				paths = append(paths, p)
			}
		}
	}
}

package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"

	"chathub/chat"
)

// File is an attachment whose bytes are in the export.
type File struct {
	Key    string // the same wherever the export mentions it
	Size   int64
	SHA256 string // set if it is to be stored
	Read   func() ([]byte, error)
}

var (
	chatGPTAssetID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bfile[-_][A-Za-z0-9]+`) })

	errLargeAttachment = errors.New("it is over the limit of 50 MiB for one attachment, so only its name is kept")
)

// addAsset notes a file that messages may refer to by an id. It reports whether the file is surely one: a zip
// or JSON file that a person once uploaded is no part of the export's own chats.
func (x *Export) addAsset(m *member) (sure bool) {
	const shortestID = 20
	name, folder := m.base(), path.Base(path.Dir(m.name))
	id := chatGPTAssetID().FindString(name)
	switch {
	case id != "" && strings.HasPrefix(name, id):
		sure = len(id) >= shortestID || path.Ext(name) == ".dat"
	case name == "content" && isRealID(folder): // Grok's
		id, sure = folder, true
	case len(name) == 64 && folder == name[:2]: // ours
		id, sure = name, true
	default:
		return false
	}
	if x.assets[id] == nil || x.assets[id].size < m.size {
		x.assets[id] = m
	}
	m.input.supports = true
	return sure && (m.name != m.input.path || len(x.inputs) > 1)
}

// attach finds the bytes of a chat's attachments. Our own chats always bring theirs: they are a backup.
func (i Item) attach(found *Found, c *conversation, store bool) {
	store = store || c.whole != nil
	for _, list := range [][]chat.Message{found.Chat.Messages, found.Chat.Alternates} {
		for m := range list {
			for n := range list[m].Attachments {
				a := &list[m].Attachments[n]
				file, ok := i.fileOf(c, a)
				if a.SHA256 = ""; !ok {
					continue
				}
				if err := file.check(a, store); err != nil && store {
					found.Skipped = append(found.Skipped, Skip{fmt.Sprintf("attachment %q of %q", a.Name, found.Chat.Title), err.Error()})
				} else if err == nil {
					found.Files = append(found.Files, file)
				}
			}
		}
	}
}

func (i Item) fileOf(c *conversation, a *chat.Attachment) (File, bool) {
	key := a.ID
	if c.whole != nil {
		key = a.SHA256
	}
	if data, ok := c.inline[key]; ok {
		return File{Key: key, Size: int64(len(data)), Read: func() ([]byte, error) { return data, nil }}, true
	}
	m := i.export.assets[key]
	if c.app == gemini {
		m = i.export.byName[path.Join(path.Dir(i.from.name), path.Base(key))]
	}
	if m == nil {
		return File{}, false
	}
	return File{Key: m.name, Size: m.size, Read: m.readAttachment}, true
}

// check reads a file that is to be stored, to give the attachment its digest and its real type.
func (f *File) check(a *chat.Attachment, store bool) error {
	if f.Size > chat.MaxAttachment {
		return errLargeAttachment
	} else if !store {
		return nil
	}
	data, err := f.Read()
	if err != nil {
		return fmt.Errorf("it cannot be read, so only its name is kept: %w", pathless(err))
	}
	f.SHA256 = chat.Digest(data)
	sniffed, _, _ := strings.Cut(http.DetectContentType(data), ";")
	a.SHA256, a.Type = f.SHA256, cmp.Or(a.Type, sniffed)
	return nil
}

func (m *member) readAttachment() ([]byte, error) {
	data, err := m.peek(m.size + 1)
	if err == nil && int64(len(data)) != m.size {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

// mediaType is the type that a source gives, if it is one. Some give an extension or a word instead.
func mediaType(given words) string {
	if !strings.Contains(string(given), "/") {
		return ""
	}
	return chat.Line(string(given), 200)
}

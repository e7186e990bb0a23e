package repo

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"chathub/chat"
	"chathub/repo/gitstore"
)

const (
	chatsDir       = "chats/"
	attachmentsDir = "attachments/"
	// PurgedDir holds a marker for each chat that was purged.
	PurgedDir = "purged/"

	maxNameLength = 64
)

// IsChatPath reports whether a chat may be kept at p: in a .json file under chats/ or at the root.
// Hidden files are left to the editors and file managers that make them.
func IsChatPath(p string) bool {
	dir, name := path.Split(p)
	return strings.HasSuffix(name, ".json") && name[0] != '.' && (dir == "" || strings.HasPrefix(dir, chatsDir))
}

// MayHoldChats is IsChatPath for a walk of the work tree, which asks about folders too.
func MayHoldChats(p string) bool {
	return IsChatPath(p) || strings.HasSuffix(p, "/") && strings.HasPrefix(p, chatsDir)
}

// PurgeMarker is the path whose presence says that a chat was purged.
func PurgeMarker(id string) string {
	return PurgedDir + chat.Digest([]byte(id))
}

// AttachmentPath is where the bytes with that digest are kept, or "" if it is no digest.
func AttachmentPath(sha256 string) string {
	if len(sha256) != 64 || !isHex(sha256) {
		return ""
	}
	return attachmentsDir + sha256[:2] + "/" + sha256
}

// stem is a file's name without .json, which is the id of a chat that states none.
func stem(p string) string {
	return strings.TrimSuffix(path.Base(p), ".json")
}

// stemFor is the name of a new file for a chat. Capitals count as unsafe, since a file system that ignores case
// would give two ids one file.
func stemFor(id string) string {
	if id == "" || len(id) > maxNameLength || id[0] == '-' || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return chat.Digest([]byte(id))[:32]
	}
	return id
}

// namedFor returns the test of whether a file has the name that a chat's would usually have.
func namedFor(id string) func(p string) bool {
	own, hashed := id+".json", stemFor(id)+".json"
	return func(p string) bool {
		name := p[strings.LastIndexByte(p, '/')+1:]
		return (name == own || name == hashed) && IsChatPath(p)
	}
}

// usualPath is where a new chat goes.
func usualPath(c *chat.Chat) string {
	return chatsDir + c.Created.UTC().Format("2006/01/02/") + stemFor(c.ID) + ".json"
}

// freePath returns p, or a name beside it if some other file is there.
func freePath(tx *gitstore.Tx, p string) (string, error) {
	for n, free := 2, p; ; n++ {
		data, edited, err := tx.Edited(free)
		if err != nil || data == nil && !edited {
			return free, err
		}
		free = fmt.Sprintf("%s-%d.json", strings.TrimSuffix(p, ".json"), n)
	}
}

// ErrPurged refuses to write a chat that was purged.
var ErrPurged = errors.New("it was purged, and its id is never used again")

// checkNotPurged returns ErrPurged if the chat has a marker.
func checkNotPurged(tx *gitstore.Tx, id string) error {
	_, err := tx.Lookup(PurgeMarker(id))
	switch {
	case err == nil:
		return fmt.Errorf("cannot save chat %s: %w", id, ErrPurged)
	case errors.Is(err, gitstore.ErrNotFound):
		return nil
	}
	return err
}

func isHex(text string) bool {
	return strings.Trim(text, "0123456789abcdef") == ""
}

package catalog

import (
	"time"

	"github.com/go-json-experiment/json"

	"chathub/chat"
)

const threadsSchema = `
CREATE TABLE threads ( -- the ThreadKeys of every chat file
	key INT, updated INT, file INT, PRIMARY KEY (key, updated, file)) WITHOUT ROWID;
CREATE TABLE thread_files (file INTEGER PRIMARY KEY, path TEXT UNIQUE, id TEXT, updated INT, keys TEXT);
`

// PutThreads indexes the chat at a path under its keys, in place of whatever was there.
func (t *Tx) PutThreads(path, id string, updated time.Time, keys []chat.ThreadKey) error {
	list, err := json.Marshal(keys)
	if err == nil {
		err = t.RemoveThreads(path)
	}
	if err == nil {
		err = t.exec(`INSERT INTO thread_files VALUES (NULL, ?, ?, ?, ?)`, path, id, updated.UnixMicro(), string(list))
	}
	if err != nil {
		return err
	}
	return t.exec(`INSERT OR IGNORE INTO threads `+threadRows, path)
}

// threadRows are those of one path. Its own list of keys saves an index by file.
const threadRows = `SELECT k.value, f.updated, f.file FROM thread_files f, json_each(f.keys) k WHERE f.path = ?`

// RemoveThreads takes a path out of the index, if it is there.
func (t *Tx) RemoveThreads(path string) error {
	if err := t.exec(`DELETE FROM threads WHERE (key, updated, file) IN (`+threadRows+`)`, path); err != nil {
		return err
	}
	return t.exec(`DELETE FROM thread_files WHERE path = ?`, path)
}

// ClearThreads empties the index.
func (t *Tx) ClearThreads() error {
	if err := t.exec(`DELETE FROM threads`); err != nil {
		return err
	}
	return t.exec(`DELETE FROM thread_files`)
}

// WithThread returns the ids of the chats that are indexed under a key, the latest activity first.
func (t *Tx) WithThread(key chat.ThreadKey, limit int) (ids []string, err error) {
	var id string
	err = t.rows(`SELECT f.id FROM threads t JOIN thread_files f USING (file) WHERE t.key = ? ORDER BY t.updated DESC LIMIT ?`,
		[]any{int64(key), limit}, []any{&id}, func() { ids = append(ids, id) })
	return ids, err
}

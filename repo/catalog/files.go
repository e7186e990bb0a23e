package catalog

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"chathub/chat"
)

// A file has the same columns in the list of now and in history, so that one query serves both.
const (
	fileColumns = `path, blob, id, title, model, created, updated, messages, pinned, archived, tags, problem, undated, words`
	fileValues  = `?, unhex(?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?`
	fileTypes   = `path TEXT, blob BLOB, id TEXT, title TEXT, model TEXT, created INT, updated INT, messages INT,
	pinned INT, archived INT, tags TEXT, problem TEXT, undated INT, words TEXT`
	fileFields = `f.path, lower(hex(f.blob)), f.id, f.title, f.model, f.created, f.updated, f.messages, f.pinned,
	f.archived, f.tags, f.problem, f.undated`
)

const filesSchema = `
CREATE TABLE files ( -- every chat file at one commit; words is its title and tags, folded
	` + fileTypes + `, PRIMARY KEY (path));
CREATE INDEX files_by_id ON files (id);
CREATE INDEX files_by_activity ON files (updated);
CREATE INDEX files_pinned ON files (updated) WHERE pinned;
CREATE INDEX files_undated ON files (path) WHERE undated;
`

// Summary is what a list shows of a chat.
type Summary struct {
	ID, Title, Path, Model string
	Created, Updated       time.Time
	Messages               int // in the current thread
	Pinned, Archived       bool
	Tags                   []string
	Deleted                time.Time // set in a list of deleted chats
	Problem                string    // why its file does not parse
}

// File is one version of a chat's file.
type File struct {
	Summary
	Blob    string
	Undated bool // it holds no times of its own, and takes them from its commits
}

func (f *File) values() []any {
	var tags []byte
	if len(f.Tags) > 0 {
		tags, _ = json.Marshal(f.Tags, chat.JSONOptions) // any strings will do under these options
	}
	return []any{f.Path, f.Blob, f.ID, f.Title, f.Model, f.Created.UnixMicro(), f.Updated.UnixMicro(), f.Messages,
		f.Pinned, f.Archived, string(tags), f.Problem, f.Undated, f.words()}
}

func (f *File) fields() []any {
	return []any{&f.Path, &f.Blob, &f.ID, &f.Title, &f.Model, (*micros)(&f.Created), (*micros)(&f.Updated), &f.Messages,
		&f.Pinned, &f.Archived, (*tagList)(&f.Tags), &f.Problem, &f.Undated}
}

// words is what a filter looks in. Tags carry their #, so that "work" and "#work" both find one.
func (s *Summary) words() string {
	return chat.Fold(strings.Join(append([]string{s.Title}, s.Tags...), " #"))
}

// tagList scans tags, which are held as a JSON list, or as "" for none.
type tagList []string

func (l *tagList) Scan(value any) error {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("%v is not a list of tags", value)
	}
	if *l = nil; text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), (*[]string)(l))
}

// files runs a query that selects fileFields.
func (t *Tx) files(query string, args ...any) (files []File, err error) {
	var f File
	err = t.rows(query, args, f.fields(), func() { files = append(files, f) })
	return files, err
}

// PutFile adds a file to the list, or replaces the one at its path.
func (t *Tx) PutFile(f File) error {
	return t.exec(`REPLACE INTO files (`+fileColumns+`) VALUES (`+fileValues+`)`, f.values()...)
}

// RemoveFile takes a path off the list, if it is there.
func (t *Tx) RemoveFile(path string) error {
	return t.exec(`DELETE FROM files WHERE path = ?`, path)
}

// ClearFiles empties the list.
func (t *Tx) ClearFiles() error {
	return t.exec(`DELETE FROM files`)
}

// DateFiles gives each undated file its times, as far as history has them yet.
func (t *Tx) DateFiles() error {
	return t.exec(`UPDATE files INDEXED BY files_undated SET created = v.created, updated = v.updated, undated = 0
		FROM versions v WHERE files.undated AND v.path = files.path AND v.died IS NULL AND v.blob = files.blob`)
}

// HasUndated reports whether some file on the list still waits for history to give it its times.
func (t *Tx) HasUndated() (bool, error) {
	return t.row(`SELECT 1 FROM files WHERE undated LIMIT 1`, nil, new(int))
}

// Troubled returns the files that do not parse, and those that share an id, by id and path.
func (t *Tx) Troubled() ([]File, error) {
	return t.files(`SELECT ` + fileFields + ` FROM files f
		WHERE problem != '' OR id IN (SELECT id FROM files GROUP BY id HAVING count(*) > 1) ORDER BY id, path`)
}

package catalog

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"time"

	"chathub/chat"
	"chathub/chat/query"
)

// The index holds no text, only where each token is. query.Tokens has already parted them with spaces, so the
// tokenizer is told that all else belongs to a token.
const wordsOptions = `USING fts5(tokens, content='', contentless_delete=1,
	tokenize="ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\]^_` + "`" + `{|}~'")`

// A passage's id is its day and a count within that, so the order in which FTS5 finds them is that of time, and a
// search for a common word can stop at the newest.
const indexSchema = `
CREATE TABLE sources ( -- the versions of files that hold the passages
	id INTEGER PRIMARY KEY, path TEXT, blob BLOB, chat TEXT,
	tags TEXT,   -- folded, each between line ends
	past BLOB,   -- a commit that has this version, or NULL for the one of now
	problem TEXT);
CREATE UNIQUE INDEX sources_now ON sources (path) WHERE past IS NULL;
CREATE INDEX sources_by_chat ON sources (chat);
CREATE INDEX sources_broken ON sources (path) WHERE problem != '';
CREATE TABLE passages (id INTEGER PRIMARY KEY, source INT, key BLOB, message TEXT, title INT, role TEXT, model TEXT, time INT);
CREATE INDEX passages_by_source ON passages (source);
CREATE VIRTUAL TABLE message_words ` + wordsOptions + `;
CREATE VIRTUAL TABLE title_words ` + wordsOptions + `;
`

// idsPerDay is small, since the index stores the gaps between ids. A day that has more runs on into the next.
const idsPerDay = 1 << 14

// Source is a version of a file, with those of its passages that the index is to find there.
type Source struct {
	File
	Commit   string // for a version of the past, a commit that has it
	Passages []query.Passage
}

// PassageKey changes whenever anything that the index knows of a passage does.
func PassageKey(p *query.Passage) string {
	facts := []string{p.Message, wordsTable(p.Title), string(p.Role), p.Model, p.Time.Format(time.RFC3339Nano)}
	return chat.Digest([]byte(strings.Join(append(facts, p.Texts...), "\x00")))[:16]
}

func wordsTable(title bool) string {
	if title {
		return "title_words"
	}
	return "message_words"
}

// newPassage is a passage on its way into the index.
type newPassage struct {
	*query.Passage
	source int64
	key    string
}

// PutSources adds versions of the past, and replaces those of now by path. Of a file that has changed, only the
// passages that differ are indexed again. One with no ID has gone.
func (t *Tx) PutSources(sources []Source) error {
	var added []newPassage
	for i := range sources {
		fresh, err := t.putSource(&sources[i])
		if err != nil {
			return err
		}
		added = append(added, fresh...)
	}
	// FTS5 starts a new segment whenever an id is lower than the last.
	slices.SortStableFunc(added, func(a, b newPassage) int { return a.Time.Compare(b.Time) })
	var id int64
	for _, p := range added {
		var err error
		if id, err = t.nextID(id, p.Time); err != nil {
			return err
		}
		if err := cmp.Or(t.ctx.Err(), t.exec(`INSERT INTO passages VALUES (?, ?, unhex(?), ?, ?, ?, ?, ?)`,
			id, p.source, p.key, p.Message, p.Title, string(p.Role), chat.Fold(p.Model), p.Time.UnixMicro())); err != nil {
			return err
		}
		if err := t.exec(`INSERT INTO `+wordsTable(p.Title)+` (rowid, tokens) VALUES (?, ?)`, id, query.Tokens(p.Texts...)); err != nil {
			return err
		}
	}
	return nil
}

// putSource stores a source, drops the passages that it no longer has, and returns those that the index lacks.
func (t *Tx) putSource(s *Source) (fresh []newPassage, err error) {
	var id sql.NullInt64
	held := map[string]int64{}
	if s.Commit == "" {
		if id, err = t.heldAt(s.Path, held); err != nil {
			return nil, err
		}
	}
	if s.ID == "" {
		err = t.exec(`DELETE FROM sources WHERE id = ?`, id)
	} else {
		_, err = t.row(`REPLACE INTO sources VALUES (?, ?, unhex(?), ?, ?, unhex(nullif(?, '')), ?) RETURNING id`,
			[]any{id, s.Path, s.Blob, s.ID, tagLines(s.Tags...), s.Commit, s.Problem}, &id)
	}
	for i := range s.Passages {
		key := PassageKey(&s.Passages[i])
		if _, ok := held[key]; !ok {
			fresh = append(fresh, newPassage{&s.Passages[i], id.Int64, key})
		}
		delete(held, key)
	}
	for _, gone := range held {
		if err == nil {
			err = t.dropPassages(`id = ?`, gone)
		}
	}
	return fresh, err
}

// heldAt returns the source of now at a path, if there is one, and adds its passages' ids to held by their keys.
func (t *Tx) heldAt(path string, held map[string]int64) (source sql.NullInt64, err error) {
	if found, err := t.row(`SELECT id FROM sources WHERE path = ? AND past IS NULL`, []any{path}, &source); !found {
		return source, err
	}
	var key string
	var id int64
	err = t.rows(`SELECT lower(hex(key)), id FROM passages WHERE source = ?`, []any{source}, []any{&key, &id},
		func() { held[key] = id })
	return source, err
}

func (t *Tx) dropPassages(where string, args ...any) error {
	for _, title := range []bool{true, false} {
		if err := t.exec(`DELETE FROM `+wordsTable(title)+` WHERE rowid IN (SELECT id FROM passages WHERE `+where+` AND title = ?)`,
			append(args[:len(args):len(args)], title)...); err != nil {
			return err
		}
	}
	return t.exec(`DELETE FROM passages WHERE `+where, args...)
}

// nextID returns a free id for a passage of that time, given the id of the last that was added, which was no later.
func (t *Tx) nextID(last int64, when time.Time) (int64, error) {
	id := max(last+1, firstID(when))
	if id == last+1 && last > 0 && id%idsPerDay != 0 {
		return id, nil
	}
	for {
		end := id - id%idsPerDay + idsPerDay
		if _, err := t.row(`SELECT ifnull(max(id) + 1, ?1) FROM passages WHERE id >= ?1 AND id < ?2`, []any{id, end}, &id); err != nil || id < end {
			return id, err
		}
	}
}

// firstID is the lowest id that a passage of that time or later can have.
func firstID(when time.Time) int64 {
	const day = 24 * 60 * 60
	return max(0, when.Unix()) / day * idsPerDay
}

func tagLines(tags ...string) string {
	return "\n" + chat.Fold(strings.Join(tags, "\n")) + "\n"
}

// ClearIndex empties the index, of the past too, and so puts the stage that fills the past back at its start.
func (t *Tx) ClearIndex(pastStage string) error {
	return t.exec(`INSERT INTO message_words (message_words) VALUES ('delete-all');
		INSERT INTO title_words (title_words) VALUES ('delete-all');
		DELETE FROM passages; DELETE FROM sources; DELETE FROM marks WHERE stage = ?`, pastStage)
}

// ClearPast takes the versions of the past out of the index.
func (t *Tx) ClearPast() error {
	if err := t.dropPassages(`source IN (SELECT id FROM sources WHERE past IS NOT NULL)`); err != nil {
		return err
	}
	return t.exec(`DELETE FROM sources WHERE past IS NOT NULL`)
}

// Unindexed returns the files of now that do not parse, and so cannot be searched.
func (t *Tx) Unindexed() (files []File, err error) {
	var f File
	err = t.rows(`SELECT path, chat, problem FROM sources WHERE problem != '' ORDER BY path`, nil,
		[]any{&f.Path, &f.ID, &f.Problem}, func() { files = append(files, f) })
	return files, err
}

package catalog

import (
	"time"

	"chathub/chat"
)

// The main line is HEAD and its first parents. Commits are numbered along it, and those that a merge brought in
// are numbered just before the merge. So what a main-line commit can reach is all that has a lower seq: a reset is
// undone by cutting off the end, and a version is current from its seq until its died.
const historySchema = `
CREATE TABLE commits (
	seq INTEGER PRIMARY KEY, hash BLOB UNIQUE, parent BLOB, time INT, action TEXT, subject TEXT,
	words TEXT,  -- the action and subject, folded
	depth INT,   -- how many first parents lie behind it; NULL off the main line
	rank INT,    -- its time, raised if need be to that of its parents, which is the order of the log
	horizon INT  -- the latest activity in any version so far
);
CREATE INDEX commits_by_rank ON commits (rank);
CREATE INDEX commits_by_depth ON commits (depth);
CREATE INDEX commits_backdated ON commits (seq, time) WHERE time < rank;

CREATE TABLE versions ( -- what each commit changed from its first parent
	seq INT,
	died INT,    -- NULL while current; equal to seq if it never was
	gone INT,    -- it records a deletion, with the file as it last was
	logged INT,  -- the change is the commit's own, not one that a merge took over from another parent
	` + fileTypes + `);
CREATE INDEX versions_by_seq ON versions (seq);
CREATE INDEX versions_by_id ON versions (id, seq);
CREATE INDEX versions_by_path ON versions (path, died);
CREATE INDEX versions_by_activity ON versions (updated, seq);
CREATE INDEX versions_pinned ON versions (updated) WHERE pinned;
CREATE INDEX versions_gone ON versions (id) WHERE gone;
`

// Version is a commit's change to one chat's file.
type Version struct {
	File
	Gone   bool // the commit deleted it, and File is how it last was
	Logged bool // false if a merge only took it over from another parent
}

// Record is a commit as history takes it in.
type Record struct {
	Commit
	Parents  []string
	MainLine bool
	Versions []Version
}

// Place is where a commit stands in history.
type Place struct {
	Seq   int64
	Depth int64 // -1 off the main line
	rank  int64
}

// Place finds a commit.
func (t *Tx) Place(hash string) (p Place, found bool, err error) {
	found, err = t.row(`SELECT seq, ifnull(depth, -1), rank FROM commits WHERE hash = unhex(?)`, []any{hash},
		&p.Seq, &p.Depth, &p.rank)
	return p, found, err
}

// Truncate forgets every commit after a main-line one, or all for 0.
func (t *Tx) Truncate(seq int64) error {
	for _, query := range []string{
		`UPDATE versions SET died = NULL WHERE path IN (SELECT path FROM versions WHERE seq > ?1) AND died > ?1 AND seq <= ?1`,
		`DELETE FROM versions WHERE seq > ?`,
		`DELETE FROM commits WHERE seq > ?`,
	} {
		if err := t.exec(query, seq); err != nil {
			return err
		}
	}
	return nil
}

// Append adds commits to the end of history. Parents come before their children.
func (t *Tx) Append(records []Record) error {
	var seq int64
	depth, horizon := int64(-1), time.Time{}
	if _, err := t.row(`SELECT seq, ifnull((SELECT max(depth) FROM commits), -1), horizon FROM commits
		ORDER BY seq DESC LIMIT 1`, nil, &seq, &depth, (*micros)(&horizon)); err != nil {
		return err
	}
	ranks := map[string]int64{}
	for _, r := range records {
		seq++
		rank, err := t.rank(r, ranks)
		if err != nil {
			return err
		}
		var ownDepth any
		if r.MainLine {
			depth++
			ownDepth = depth
		}
		for _, v := range r.Versions {
			if err := t.addVersion(seq, &r, &v); err != nil {
				return err
			}
			if v.Updated.After(horizon) {
				horizon = v.Updated
			}
		}
		if err := t.exec(`INSERT INTO commits VALUES (?, unhex(?), unhex(?), ?, ?, ?, ?, ?, ?, ?)`,
			seq, r.Hash, r.Parent, r.Time.UnixMicro(), string(r.Action), r.Subject, r.words(),
			ownDepth, rank, horizon.UnixMicro()); err != nil {
			return err
		}
	}
	return nil
}

// rank keeps a commit above its parents in the log, even if its clock was behind theirs.
func (t *Tx) rank(r Record, known map[string]int64) (int64, error) {
	rank := r.Time.UnixMicro()
	for _, parent := range r.Parents {
		of, ok := known[parent]
		if !ok {
			p, _, err := t.Place(parent)
			if err != nil {
				return 0, err
			}
			of = p.rank
		}
		rank = max(rank, of)
	}
	known[r.Hash] = rank
	return rank, nil
}

func (t *Tx) addVersion(seq int64, r *Record, v *Version) error {
	if v.Undated {
		steps, found, err := t.Timeline(v.ID, v.Blob)
		if err != nil {
			return err
		}
		if !found {
			steps = append(steps, Step{Time: r.Time})
		}
		v.Created = steps[0].Time
		if v.Updated.IsZero() {
			v.Updated = steps[len(steps)-1].Time
		}
	}
	var died any = seq
	if r.MainLine {
		if err := t.exec(`UPDATE versions SET died = ? WHERE path = ? AND died IS NULL`, seq, v.Path); err != nil {
			return err
		}
		if !v.Gone {
			died = nil
		}
	}
	return t.exec(`INSERT INTO versions (seq, died, gone, logged, `+fileColumns+`) VALUES (?, ?, ?, ?, `+fileValues+`)`,
		append([]any{seq, died, v.Gone, v.Logged}, v.values()...)...)
}

// Step is a commit to a chat, and how many messages it then had.
type Step struct {
	Time     time.Time
	Messages int
}

// Timeline returns the commits by which a chat first came to have that blob, oldest first. If it never has,
// found is false and they are all its commits. This is where a file with no times of its own gets them.
func (t *Tx) Timeline(id, blob string) (steps []Step, found bool, err error) {
	var s Step
	var reached bool
	err = t.rows(`SELECT c.time, v.messages, v.blob = unhex(?) FROM versions v JOIN commits c USING (seq)
		WHERE v.id = ? AND v.logged AND NOT v.gone ORDER BY v.seq`,
		[]any{blob, id}, []any{(*micros)(&s.Time), &s.Messages, &reached}, func() {
			if !found {
				steps, found = append(steps, s), reached
			}
		})
	return steps, found, err
}

// Deleted returns the chats that history has and its newest commit does not, the latest deletion first.
func (t *Tx) Deleted() (files []File, err error) {
	var f File
	// With max, SQLite takes the other columns from the row that has it.
	err = t.rows(`SELECT `+fileFields+`, c.time, max(f.seq) FROM versions f INDEXED BY versions_gone JOIN commits c USING (seq)
		WHERE f.gone AND f.logged AND NOT EXISTS (SELECT 1 FROM versions WHERE id = f.id AND died IS NULL)
		GROUP BY f.id ORDER BY c.rank DESC, f.seq DESC, f.id`,
		nil, append(f.fields(), (*micros)(&f.Deleted), new(int64)), func() { files = append(files, f) })
	return files, err
}

// LastSound returns the newest version of a chat that parses, which is how a deleted one last was, and a commit
// that has it. That is "" if there is none.
func (t *Tx) LastSound(id string) (f File, commit string, err error) {
	_, err = t.row(`SELECT `+fileFields+`, lower(hex(iif(f.gone, c.parent, c.hash))) FROM versions f JOIN commits c USING (seq)
		WHERE f.id = ? AND f.logged AND f.problem = '' ORDER BY c.rank DESC, f.seq DESC LIMIT 1`, []any{id}, append(f.fields(), &commit)...)
	return f, commit, err
}

func (c *Commit) words() string {
	return chat.Fold(string(c.Action) + " " + c.Subject)
}

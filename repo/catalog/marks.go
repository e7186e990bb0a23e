package catalog

import "errors"

const marksSchema = `
CREATE TABLE marks (stage TEXT PRIMARY KEY, done TEXT, target TEXT, after TEXT) WITHOUT ROWID;
`

// Mark is how far a stage has come. The zero Mark is that of an empty stage.
type Mark struct {
	Done   string // the commit that the stage matches
	Target string // if set, the stage is on its way to this commit,
	After  string // and this path or commit is the last that it took in
}

// ErrOvertaken means that another process moved a stage first. Read its mark again and go on from there.
var ErrOvertaken = errors.New("another process has moved the catalog on")

// Mark returns how far a stage has come.
func (t *Tx) Mark(stage string) (m Mark, err error) {
	_, err = t.row(`SELECT done, target, after FROM marks WHERE stage = ?`, []any{stage}, &m.Done, &m.Target, &m.After)
	return m, err
}

// Advance moves a stage's mark, provided that it is still where the caller found it. A stage changes its tables
// only in a transaction that advances its mark, so any number of processes may work on it with no lock.
func (t *Tx) Advance(stage string, from, to Mark) error {
	now, err := t.Mark(stage)
	if err != nil {
		return err
	}
	if now != from {
		return ErrOvertaken
	}
	return t.exec(`REPLACE INTO marks VALUES (?, ?, ?, ?)`, stage, to.Done, to.Target, to.After)
}

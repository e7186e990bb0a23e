package catalog

import (
	"fmt"
	"time"

	"chathub/chat"
)

// Commit is a line of the log.
type Commit struct {
	Hash, Parent string // Parent is the first, or "" if there is none
	Time         time.Time
	Action       chat.Action // external if it has no trailer
	Subject      string
	Chats        []string // the ids of those it changed
}

// LogQuery picks commits from the log.
type LogQuery struct {
	Chat   string    // only those that changed this chat
	Limit  int       // 0 is all
	After  string    // only those listed after this hash, for the next page
	Before string    // only those listed before this hash, for the previous page: the limit keeps the nearest
	Filter string    // words that must each be in the subject or the action, or start the hash
	Until  time.Time // only those made by then
}

// Log returns commits, newest first and never a parent before its child. After an unknown hash it has none.
func (t *Tx) Log(q LogQuery) ([]Commit, error) {
	from, where, args := `commits c INDEXED BY commits_by_rank`, `1`, []any(nil)
	and := func(condition string, values ...any) {
		where, args = where+` AND `+condition, append(args, values...)
	}
	if q.Chat != "" {
		from = `commits c NOT INDEXED`
		and(`c.seq IN (SELECT seq FROM versions WHERE id = ? AND logged)`, q.Chat)
	}
	order, edge, side := `DESC`, q.After, `c.rank <= ? AND (c.rank < ? OR c.seq < ?)`
	if q.Before != "" {
		order, edge, side = `ASC`, q.Before, `c.rank >= ? AND (c.rank > ? OR c.seq > ?)`
	}
	if edge != "" {
		p, found, err := t.Place(edge)
		if !found {
			return nil, err
		}
		and(side, p.rank, p.rank, p.Seq)
	}
	if !q.Until.IsZero() {
		// Only a commit that is dated before its parent ranks above its time, so the index can start near the answer.
		until := q.Until.UnixMicro()
		and(`c.time <= ? AND c.rank <= (SELECT ifnull(max(rank), ?) FROM commits INDEXED BY commits_backdated
			WHERE time < rank AND time <= ? AND rank > ?)`, until, until, until, until)
	}
	for _, word := range filterWords(q.Filter) {
		and(`(instr(c.words, ?) OR instr(lower(hex(c.hash)), ?) = 1)`, word, word)
	}
	return t.commits(fmt.Sprintf(`SELECT c.* FROM %s WHERE %s ORDER BY c.rank %s, c.seq %[3]s LIMIT %d`,
		from, where, order, noLimit(q.Limit)), args...)
}

// Commit returns one commit's line of the log, if history has it.
func (t *Tx) Commit(hash string) (Commit, bool, error) {
	log, err := t.commits(`SELECT * FROM commits WHERE hash = unhex(?)`, hash)
	if len(log) == 0 {
		return Commit{}, false, err
	}
	return log[0], true, err
}

// commits returns the rows of commits that a query selects, in the log's order and each with its chats.
func (t *Tx) commits(query string, args ...any) (log []Commit, err error) {
	var c Commit
	var id string
	err = t.rows(`SELECT lower(hex(c.hash)), lower(hex(c.parent)), c.time, c.action, c.subject, ifnull(v.id, '')
		FROM (`+query+`) c LEFT JOIN versions v ON v.seq = c.seq AND v.logged ORDER BY c.rank DESC, c.seq DESC, v.id`,
		args, []any{&c.Hash, &c.Parent, (*micros)(&c.Time), &c.Action, &c.Subject, &id}, func() {
			if len(log) == 0 || log[len(log)-1].Hash != c.Hash {
				log = append(log, c)
			}
			// A file that moved is two versions of one chat.
			if chats := &log[len(log)-1].Chats; id != "" && (len(*chats) == 0 || (*chats)[len(*chats)-1] != id) {
				*chats = append(*chats, id)
			}
		})
	return log, err
}

// AtDepth returns the main-line commit that has so many first parents behind it, or "".
func (t *Tx) AtDepth(depth int64) (hash string, err error) {
	_, err = t.row(`SELECT lower(hex(hash)) FROM commits WHERE depth = ?`, []any{depth}, &hash)
	return hash, err
}

// ByTime returns the first commit down the main line that was made by then, or "". Ranks never fall along the
// line, so an index finds it, unless it is one of the few that are dated before their parents.
func (t *Tx) ByTime(then time.Time) (hash string, err error) {
	_, err = t.row(`SELECT lower(hex(hash)) FROM commits WHERE seq = max(
		ifnull((SELECT seq FROM commits INDEXED BY commits_by_rank WHERE rank <= ?1 AND depth IS NOT NULL
			ORDER BY rank DESC, seq DESC LIMIT 1), 0),
		ifnull((SELECT seq FROM commits INDEXED BY commits_backdated WHERE time < rank AND depth IS NOT NULL AND time <= ?1
			ORDER BY seq DESC LIMIT 1), 0))`, []any{then.UnixMicro()}, &hash)
	return hash, err
}

// NearestOnMainLine returns the commit itself, or the merge that brought it in, or, for one that history lacks,
// the newest. It gives "" if there are no commits.
func (t *Tx) NearestOnMainLine(hash string) (seq int64, nearest string, err error) {
	_, err = t.row(`SELECT seq, lower(hex(hash)) FROM commits NOT INDEXED WHERE depth IS NOT NULL AND
		seq >= ifnull((SELECT seq FROM commits WHERE hash = unhex(?)), (SELECT max(seq) FROM commits)) ORDER BY seq LIMIT 1`,
		[]any{hash}, &seq, &nearest)
	return seq, nearest, err
}

package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chathub/chat"
)

// Shelf is a part of the list.
type Shelf int

// The shelves.
const (
	Everything Shelf = iota
	Active           // not archived, with the pinned chats first
	Archived
)

// Selection picks files from the list. They come with the latest activity first.
type Selection struct {
	At     int64 // a commit on the main line, by its Seq; 0 is the list of now
	Shelf  Shelf
	Filter string // words that must all be in the title or the tags
	Limit  int    // 0 is all
}

// Matches is the selection's test, for files that are not in the catalog.
func (s Selection) Matches(f *Summary) bool {
	if s.Shelf != Everything && f.Archived != (s.Shelf == Archived) {
		return false
	}
	words := f.words()
	return !slices.ContainsFunc(filterWords(s.Filter), func(w string) bool { return !strings.Contains(words, w) })
}

// Compare is the selection's order.
func (s Selection) Compare(a, b *Summary) int {
	if s.Shelf == Active && a.Pinned != b.Pinned {
		if a.Pinned {
			return -1
		}
		return 1
	}
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Path, b.Path))
}

func filterWords(filter string) []string {
	return strings.Fields(chat.Fold(filter))
}

// Select returns the chosen files. Each part of a shelf is read in the order of an index, so the cost follows the
// limit and not the number of chats.
func (t *Tx) Select(s Selection) ([]File, error) {
	table, where := listAt(s.At)
	if s.At != 0 {
		// Nothing active after the commit's horizon can have existed at it, which spares a scan of all that came later.
		where += fmt.Sprintf(` AND f.updated <= (SELECT horizon FROM commits WHERE seq = %d)`, s.At)
	}
	var args []any
	for _, word := range filterWords(s.Filter) {
		where, args = where+` AND instr(f.words, ?)`, append(args, word)
	}
	type part struct{ index, where string }
	parts := []part{{"by_activity", `1`}}
	switch s.Shelf {
	case Active:
		parts = []part{{"pinned", `f.pinned AND NOT f.archived`}, {"by_activity", `NOT f.pinned AND NOT f.archived`}}
	case Archived:
		parts[0].where = `f.archived`
	}
	var files []File
	for _, p := range parts {
		found, err := t.files(fmt.Sprintf(`SELECT %s FROM %s f INDEXED BY %[2]s_%s WHERE %s AND %s
			ORDER BY f.updated DESC, f.id, f.path LIMIT %d`,
			fileFields, table, p.index, where, p.where, noLimit(s.Limit-len(files))), args...)
		if files = append(files, found...); err != nil || s.Limit > 0 && len(files) == s.Limit {
			return files, err
		}
	}
	return files, nil
}

// WithID returns the files that hold a chat, at a commit on the main line or, for 0, now. There is one, unless
// somebody has copied it.
func (t *Tx) WithID(at int64, id string) ([]File, error) {
	table, where := listAt(at)
	return t.files(fmt.Sprintf(`SELECT %s FROM %s f INDEXED BY %[2]s_by_id WHERE f.id = ? AND %s`, fileFields, table, where), id)
}

// Named returns the files that a name may mean: those whose id starts with it, or whose title holds it.
func (t *Tx) Named(at int64, name string) ([]File, error) {
	table, where := listAt(at)
	return t.files(fmt.Sprintf(`SELECT %s FROM %s f WHERE %s AND (instr(f.id, ?1) = 1 OR instr(lower(f.id), ?2) = 1 OR instr(f.words, ?2) > 0)`,
		fileFields, table, where), name, chat.Fold(strings.TrimSpace(name)))
}

// listAt returns the table, and the condition on it, that make up the list at a commit or, for 0, now.
func listAt(seq int64) (table, where string) {
	if seq == 0 {
		return "files", "1"
	}
	return "versions", fmt.Sprintf(`f.seq <= %d AND (f.died IS NULL OR f.died > %[1]d)`, seq)
}

package catalog

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"chathub/chat/query"
)

// Probe asks the index for the passages that may match.
type Probe struct {
	query.Filter
	Terms   []query.Term // with none, every passage is a candidate
	Whole   bool         // a term's last word may not go on, and candidates are scored
	Titles  bool         // titles in place of messages
	Chat    string       // only this chat
	History bool         // the past too
}

// Candidate is a passage that passes the filters and has the terms' tokens. The spaces between those are not indexed,
// so only its text can tell whether it matches.
type Candidate struct {
	Chat, Path, Blob string
	Commit           string // set for a version of the past,
	BlobNow          string // with the chat's version of now, if it has one
	Message          string
	Title            bool
	Time             time.Time
	Score            float64 // BM25; lower is better
}

// Candidates answers a probe a row at a time, the newest days first.
func (t *Tx) Candidates(p Probe) iter.Seq2[Candidate, error] {
	return func(yield func(Candidate, error) bool) {
		var c Candidate
		statement, args := p.statement()
		if err := t.rowsWhile(statement, args, []any{&c.Chat, &c.Path, &c.Blob, &c.Commit, &c.BlobNow, &c.Message, &c.Title,
			(*micros)(&c.Time), &c.Score}, func() bool { return yield(c, nil) }); err != nil {
			yield(Candidate{}, err)
		}
	}
}

func (p Probe) statement() (string, []any) {
	where, args := `p.title = ?`, []any{p.Titles}
	and := func(condition string, values ...any) {
		where, args = where+` AND `+condition, append(args, values...)
	}
	anyOf := func(condition string, values []any) {
		if len(values) > 0 {
			and(`(`+strings.Repeat(condition+` OR `, len(values))+`0)`, values...)
		}
	}
	from, id, score := `passages p CROSS JOIN sources s ON s.id = p.source`, `p.id`, `0`
	if words := wordsTable(p.Titles); len(p.Terms) > 0 {
		from, id = words+` w CROSS JOIN passages p ON p.id = w.rowid CROSS JOIN sources s ON s.id = p.source`, `w.rowid`
		if and(words+` MATCH ?`, p.expression()); p.Whole {
			score = `bm25(` + words + `)`
		}
	} else if p.Chat != "" {
		from = `sources s CROSS JOIN passages p ON s.id = p.source`
	}
	if p.Chat != "" {
		and(`s.chat = ?`, p.Chat)
	}
	if !p.History {
		and(`s.past IS NULL`)
	}
	if !p.After.IsZero() {
		and(id+` >= ? AND p.time >= ?`, firstID(p.After), p.After.UnixMicro())
	}
	if !p.Before.IsZero() {
		and(`p.time < ?`, p.Before.UnixMicro())
	}
	for _, tag := range p.Tags {
		and(`instr(s.tags, ?)`, tagLines(tag))
	}
	anyOf(`p.role = ?`, texts(p.Roles))
	anyOf(`instr(p.model, ?)`, texts(p.Models))
	return fmt.Sprintf(`SELECT s.chat, s.path, lower(hex(s.blob)), lower(hex(s.past)),
		iif(s.past IS NULL, '', lower(hex((SELECT blob FROM sources WHERE chat = s.chat AND past IS NULL)))),
		p.message, p.title, p.time, %s FROM %s WHERE %s ORDER BY %s DESC`, score, from, where, id), args
}

// expression is the terms in FTS5's syntax. Each is one quoted string, so nothing in it can be an operator.
func (p Probe) expression() string {
	phrases := make([]string, len(p.Terms))
	for i, term := range p.Terms {
		if phrases[i] = `"` + strings.ReplaceAll(query.Tokens(term.Text), `"`, `""`) + `"`; term.Open && !p.Whole {
			phrases[i] += "*"
		}
	}
	return strings.Join(phrases, " AND ")
}

func texts[T ~string](values []T) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = string(v)
	}
	return args
}

package repo

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"chathub/chat/query"
	"chathub/repo/catalog"
)

const (
	// ranked is how many of the newest matches are put in order of relevance. A word that is in more than that
	// says little about which is best, and scoring them all would take longer the longer the history.
	ranked = 2000
	// shortRunes is the length up to which the start of a word is shared by so many that the index is slow to
	// gather them, and glanced is how many candidates are read first, in the hope that it will not have to.
	shortRunes, glanced = 3, 300
	// The first and the largest number of candidates that are checked together.
	firstPage, largestPage = 16, 2048
)

// finder gathers the hits of one search.
type finder struct {
	repo  *Repo
	tx    *catalog.Tx
	query *query.Query
	limit int
	hits  []Hit
	found map[[2]string]bool // by chat and message
}

// find returns the hits that have the words whole, by relevance, and then the rest, newest first. In each part
// titles come before messages. It stops at the limit, so what is common costs no more than what is rare.
func (r *Repo) find(ctx context.Context, tx *catalog.Tx, q SearchQuery) ([]Hit, error) {
	f := &finder{repo: r, tx: tx, query: q.Query, limit: q.Limit, found: map[[2]string]bool{}}
	probe := catalog.Probe{Filter: q.Query.Filter, Chat: q.Chat, History: q.History}
	passes := []func(context.Context, catalog.Probe) error{f.takeNewest}
	if q.Chat == "" && len(q.Query.Terms) > 0 { // one chat is quicker to read than to pick out of the index
		probe.Terms, passes = q.Query.Terms, slices.Insert(passes, 0, f.takeBest)
	}
	for _, pass := range passes {
		for _, probe.Titles = range []bool{true, false} {
			if f.full() || probe.Titles && !q.Query.CoversTitles() {
				continue
			}
			if err := pass(ctx, probe); err != nil {
				return nil, err
			}
		}
	}
	if f.full() {
		return f.hits[:f.limit], nil
	}
	return f.hits, nil
}

func (f *finder) full() bool {
	return f.limit > 0 && len(f.hits) >= f.limit
}

// takeBest adds the passages that have every word whole, the most relevant first.
func (f *finder) takeBest(ctx context.Context, probe catalog.Probe) error {
	probe.Whole = true
	var pool []catalog.Candidate
	for c, err := range f.tx.Candidates(probe) {
		if err != nil {
			return err
		}
		if pool = append(pool, c); len(pool) == ranked {
			break
		}
	}
	slices.SortStableFunc(pool, func(a, b catalog.Candidate) int {
		return cmp.Or(cmp.Compare(a.Score, b.Score), b.Time.Compare(a.Time))
	})
	for size := 0; len(pool) > 0 && !f.full(); pool = pool[size:] {
		size = min(f.pageAfter(size), len(pool))
		if err := f.check(ctx, pool[:size]); err != nil {
			return err
		}
	}
	return nil
}

// takeNewest adds all other matches, the newest first.
func (f *finder) takeNewest(ctx context.Context, probe catalog.Probe) error {
	first := len(f.hits)
	defer func() { slices.SortStableFunc(f.hits[first:], func(a, b Hit) int { return b.Time.Compare(a.Time) }) }()
	loose := probe
	loose.Terms = slices.DeleteFunc(slices.Clone(probe.Terms), func(t query.Term) bool {
		return t.Open && utf8.RuneCountInString(t.Text) <= shortRunes
	})
	if len(loose.Terms) < len(probe.Terms) && !probe.Titles {
		if done, err := f.stream(ctx, loose, glanced); done || err != nil {
			return err
		}
	}
	_, err := f.stream(ctx, probe, -1)
	return err
}

// stream checks candidates as they come, up to a budget unless that is negative. It is done if it has reached the
// limit or the last of them.
func (f *finder) stream(ctx context.Context, probe catalog.Probe, budget int) (done bool, err error) {
	var page []catalog.Candidate
	size := f.pageAfter(0)
	for c, err := range f.tx.Candidates(probe) {
		if err != nil {
			return false, err
		}
		budget--
		if page = append(page, c); len(page) == size || budget == 0 {
			if err := f.check(ctx, page); err != nil || f.full() || budget == 0 {
				return f.full(), err
			}
			page, size = page[:0], f.pageAfter(size)
		}
	}
	return true, f.check(ctx, page)
}

// pageAfter starts with as many candidates as there are hits to find, since most do match, and then doubles.
func (f *finder) pageAfter(size int) int {
	return min(max(2*size, f.limit-len(f.hits), firstPage), largestPage)
}

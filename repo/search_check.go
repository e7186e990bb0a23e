package repo

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"chathub/chat/query"
	"chathub/repo/catalog"
)

// maxReaders bounds how many chats a search holds in memory.
const maxReaders = 4

// check reads candidates' text from git, each file once, and adds those that do match in the order given. A message
// is a hit only once.
func (f *finder) check(ctx context.Context, page []catalog.Candidate) error {
	byFile := map[[2]string][]int{}
	for i, c := range page {
		if file := [2]string{c.Path, c.Blob}; !f.found[[2]string{c.Chat, c.Message}] {
			byFile[file] = append(byFile[file], i)
		}
	}
	hits := make([]*Hit, len(page))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for _, places := range byFile {
		group.Go(func() error { return f.checkFile(ctx, page, places, hits) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, hit := range hits {
		if hit != nil && !f.found[[2]string{hit.Chat, hit.Message}] {
			f.hits, f.found[[2]string{hit.Chat, hit.Message}] = append(f.hits, *hit), true
		}
	}
	return nil
}

// checkFile sets the hit for each of the places in a page that matches. They are all in one version of a file.
func (f *finder) checkFile(ctx context.Context, page []catalog.Candidate, places []int, hits []*Hit) error {
	file := page[places[0]]
	then, err := f.repo.readPassages(ctx, file.Path, file.Blob)
	if err != nil {
		return err
	}
	var now passages
	for _, i := range places {
		c := &page[i]
		p := then.matching(f.query, c)
		if p == nil {
			continue
		}
		if c.BlobNow != "" && now.byMessage == nil {
			if now, err = f.repo.readPassages(ctx, c.Path, c.BlobNow); err != nil {
				return err
			}
		}
		// A message that still matches, or does again, is a hit of now.
		if c.Commit == "" || now.matching(f.query, c) == nil {
			hits[i] = &Hit{Chat: c.Chat, Title: then.title, Message: c.Message, Role: string(p.Role), Time: c.Time,
				Snippet: f.query.Snippet(p), Commit: c.Commit}
		}
	}
	return ctx.Err()
}

// passages is what can be found in one version of a chat. The first message has the title beside it.
type passages struct {
	title     string
	byMessage map[string][]query.Passage
}

func (r *Repo) readPassages(ctx context.Context, path, blob string) (passages, error) {
	all := passages{byMessage: map[string][]query.Passage{}}
	if ctx.Err() != nil {
		return all, ctx.Err()
	}
	data, err := r.git.Blob(parseHash(blob))
	if err != nil {
		return all, fmt.Errorf("cannot read %s from git: %w", path, err)
	}
	if c := parse(path, parseHash(blob), data).chat; c != nil {
		all.title = c.Title
		for _, p := range query.Passages(c) {
			all.byMessage[p.Message] = append(all.byMessage[p.Message], p)
		}
	}
	return all, nil
}

// matching returns the candidate's passage if it matches. For a title, the first message is preferred, since the
// title is shown anyway.
func (all passages) matching(q *query.Query, c *catalog.Candidate) *query.Passage {
	beside := all.byMessage[c.Message]
	i := slices.IndexFunc(beside, func(p query.Passage) bool { return (c.Title || !p.Title) && q.Matches(&p) })
	if i < 0 {
		return nil
	}
	return &beside[i]
}

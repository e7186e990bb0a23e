package repo

import (
	"context"
	"errors"
	"slices"

	"chathub/repo/catalog"
)

type (
	// Summary is what a list shows of a chat.
	Summary = catalog.Summary
	// Shelf is a part of the list.
	Shelf = catalog.Shelf
	// Commit is a line of the log.
	Commit = catalog.Commit
	// LogQuery picks commits from the log.
	LogQuery = catalog.LogQuery
)

// The shelves. Active is the chats that are not archived, with the pinned ones first.
const (
	Everything = catalog.Everything
	Active     = catalog.Active
	Archived   = catalog.Archived
)

// ListQuery picks chats.
type ListQuery struct {
	At      string // a commit, to list the chats as they were then
	Deleted bool   // only the chats that are gone now, the latest deletion first
	Limit   int    // 0 is all
	Filter  string // words that must all be in the title or tags, in any case, accents or width
	Shelf   Shelf
	Stale   bool // answer at once from the catalog as it stands, without reading git
}

// List returns chats, the latest activity first.
func (r *Repo) List(ctx context.Context, q ListQuery) ([]Summary, error) {
	s := catalog.Selection{Shelf: q.Shelf, Filter: q.Filter, Limit: q.Limit}
	var files []catalog.File
	var err error
	switch {
	case q.Deleted:
		files, err = r.deleted(ctx)
		files = slices.DeleteFunc(files, func(f catalog.File) bool { return !s.Matches(&f.Summary) })
	case q.At != "":
		files, err = r.listAt(ctx, q.At, s)
	default:
		files, err = r.listNow(ctx, s, q.Stale)
	}
	if err != nil {
		return nil, err
	}
	if q.Limit > 0 {
		files = files[:min(len(files), q.Limit)]
	}
	list, owners := make([]Summary, len(files)), ownersOf(files)
	for i, f := range files {
		if list[i] = f.Summary; owners[f.ID] != f.Path {
			list[i].Problem = copyOf(owners[f.ID]).Error()
		}
	}
	return list, nil
}

func (r *Repo) listNow(ctx context.Context, s catalog.Selection, stale bool) (files []catalog.File, err error) {
	var undated bool
	read := func(tx *catalog.Tx) (err error) {
		if undated, err = tx.HasUndated(); err == nil {
			files, err = tx.Select(s)
		}
		return err
	}
	if stale {
		if err = r.catalog.Read(ctx, read); errors.Is(err, catalog.ErrLost) {
			return nil, nil
		}
	} else if err = r.ask(ctx, listStage, read); err == nil && undated {
		// Plain files take their times, and so their places in the list, from history.
		if err = r.ask(ctx, historyStage, func(*catalog.Tx) error { return nil }); err == nil {
			err = r.ask(ctx, listStage, read)
		}
	}
	r.markBroken(files)
	return files, err
}

// markBroken adds the faults that are only in the work tree. It looks again at the files that Scan named, since
// they may have been mended.
func (r *Repo) markBroken(files []catalog.File) {
	r.mu.Lock()
	suspects := r.suspects
	r.mu.Unlock()
	for i := range files {
		if f := &files[i]; suspects[f.Path] {
			now, err := r.readWork(f.Path)
			if f.Problem = now.Problem; err != nil {
				f.Problem = err.Error()
			}
		}
	}
}

func (r *Repo) listAt(ctx context.Context, rev string, s catalog.Selection) ([]catalog.File, error) {
	commit, err := r.resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	files, err := r.filesAt(ctx, commit, func(tx *catalog.Tx, seq int64, spare int) ([]catalog.File, error) {
		s := s
		if s.At = seq; s.Limit > 0 {
			s.Limit += spare
		}
		return tx.Select(s)
	}, func(f *catalog.File) bool { return s.Matches(&f.Summary) })
	slices.SortFunc(files, func(a, b catalog.File) int { return s.Compare(&a.Summary, &b.Summary) })
	return files, err
}

func (r *Repo) deleted(ctx context.Context) (files []catalog.File, err error) {
	err = r.ask(ctx, historyStage, func(tx *catalog.Tx) (err error) {
		files, err = tx.Deleted()
		return err
	})
	return files, err
}

// Log returns commits, newest first, those that came in through a merge included.
func (r *Repo) Log(ctx context.Context, q LogQuery) (log []Commit, err error) {
	err = r.ask(ctx, historyStage, func(tx *catalog.Tx) (err error) {
		log, err = tx.Log(q)
		return err
	})
	return log, err
}

package repo

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

const (
	batchCommits = 500
	// walkReport is how many commits are counted between two reports, while their number is not yet known.
	walkReport = 10000
)

// route is the way from the history that the catalog has to HEAD.
type route struct {
	base    gitstore.Hash // the last commit of the main line that the two share, if any
	baseSeq int64
	stops   []stop // oldest first
}

type stop struct {
	hash     gitstore.Hash
	mainLine bool
}

// followHistory keeps the record of every commit. Its mark has a Target while it is among the commits that one
// merge brought in, since those may be a whole history.
func (r *Repo) followHistory(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	m := r.meter("Reading history")
	defer m.end()
	var way route
	if err := r.catalog.Read(ctx, func(tx *catalog.Tx) (err error) {
		way, err = r.findRoute(ctx, tx, head, m)
		return err
	}); err != nil {
		return err
	}
	done := 0
	if mark.Done == way.base.String() && mark.Target != "" && mark.Target == way.markAfter(1).Target {
		done = 1 + slices.IndexFunc(way.stops, func(s stop) bool { return s.hash.String() == mark.After })
	} else if base := way.markAfter(0); mark != base {
		if err := r.commitStage(ctx, historyStage, &mark, base, func(tx *catalog.Tx) error {
			return tx.Truncate(way.baseSeq)
		}); err != nil {
			return err
		}
	}

	// Reading git and writing the catalog cost about the same, so one batch is read while the last is written.
	group, ctx := errgroup.WithContext(ctx)
	batches, rest := make(chan []catalog.Record), way.stops[done:]
	group.Go(func() error { return r.readRecords(ctx, rest, batches) })
	group.Go(func() error {
		for batch := range batches {
			done += len(batch)
			if err := r.commitStage(ctx, historyStage, &mark, way.markAfter(done), func(tx *catalog.Tx) error {
				if err := tx.Append(batch); err != nil || done < len(way.stops) {
					return err
				}
				return tx.DateFiles()
			}); err != nil {
				return err
			}
			m.show(done, len(way.stops))
		}
		return nil
	})
	return group.Wait()
}

// markAfter is history's mark once it has the first n stops.
func (w route) markAfter(n int) catalog.Mark {
	n = min(n, len(w.stops))
	mark := catalog.Mark{Done: w.base.String()}
	for _, s := range slices.Backward(w.stops[:n]) {
		if s.mainLine {
			mark.Done = s.hash.String()
			break
		}
	}
	if n > 0 && !w.stops[n-1].mainLine {
		merge := n + slices.IndexFunc(w.stops[n:], func(s stop) bool { return s.mainLine })
		mark.Target, mark.After = w.stops[merge].hash.String(), w.stops[n-1].hash.String()
	}
	return mark
}

func (r *Repo) readRecords(ctx context.Context, stops []stop, batches chan<- []catalog.Record) error {
	defer close(batches)
	for part := range slices.Chunk(stops, batchCommits) {
		batch := make([]catalog.Record, len(part))
		for i, s := range part {
			var err error
			if batch[i], err = r.record(s.hash); err != nil {
				return err
			}
			batch[i].MainLine = s.mainLine
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		select {
		case batches <- batch:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// findRoute walks down first parents from head until it meets the catalog's main line.
func (r *Repo) findRoute(ctx context.Context, tx *catalog.Tx, head gitstore.Hash, m *meter) (way route, err error) {
	known, err := tx.AtDepth(0)
	if err != nil {
		return way, err
	}
	var line []gitstore.Hash
	merged := map[gitstore.Hash][]gitstore.Hash{}
	for at := head; !at.IsZero(); {
		if known != "" {
			p, found, err := tx.Place(at.String())
			if err != nil {
				return way, err
			}
			if found && p.Depth >= 0 {
				way.base, way.baseSeq = at, p.Seq
				break
			}
		}
		c, err := r.git.Commit(at)
		if errors.Is(err, gitstore.ErrNotFound) && at != head {
			break // a shallow clone ends here
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return way, err
		}
		if len(c.Parents) > 1 {
			merged[at] = c.Parents[1:]
		}
		if line, at = append(line, at), firstParent(c); len(line)%walkReport == 0 {
			m.show(0, len(line))
		}
	}
	seen := map[gitstore.Hash]bool{}
	for _, hash := range slices.Backward(line) {
		if err := r.addBranches(ctx, tx, &way, merged[hash], seen); err != nil {
			return way, err
		}
		if way.stops = append(way.stops, stop{hash, true}); len(merged) > 0 {
			seen[hash] = true
		}
	}
	return way, nil
}

// addBranches adds to the route the commits that only tips lead to, parents first.
func (r *Repo) addBranches(ctx context.Context, tx *catalog.Tx, way *route, tips []gitstore.Hash, seen map[gitstore.Hash]bool) error {
	type visit struct {
		hash    gitstore.Hash
		leaving bool // its parents are done
	}
	var stack []visit
	push := func(hashes []gitstore.Hash) {
		for _, hash := range slices.Backward(hashes) {
			stack = append(stack, visit{hash: hash})
		}
	}
	for push(tips); len(stack) > 0 && ctx.Err() == nil; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if v.leaving {
			way.stops = append(way.stops, stop{hash: v.hash})
		}
		if seen[v.hash] {
			continue
		}
		seen[v.hash] = true
		p, found, err := tx.Place(v.hash.String())
		if err != nil {
			return err
		}
		if found && p.Seq <= way.baseSeq {
			continue
		}
		c, err := r.git.Commit(v.hash)
		if err == nil {
			stack = append(stack, visit{v.hash, true})
			push(c.Parents)
		} else if !errors.Is(err, gitstore.ErrNotFound) {
			return err
		}
	}
	return ctx.Err()
}

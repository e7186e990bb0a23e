package repo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"chathub/chat/query"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// followPast keeps the index of text that has gone. Each version of a file is looked at once, when another has
// taken its place, and gives the index what the file's latest version lacks. Whatever that one does have is looked
// at in its own turn, so nothing that any commit holds is missed.
func (r *Repo) followPast(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	m := r.meter("Indexing history")
	defer m.end()
	for done, total := 0, 0; mark != (catalog.Mark{Done: head.String()}); {
		target := cmp.Or(mark.Target, head.String())
		var lineages []catalog.Lineage
		var found bool
		if err := r.ask(ctx, historyStage, func(tx *catalog.Tx) (err error) {
			var span catalog.Span
			if span, found, err = tx.Span(hashText(parseHash(mark.Done)), target); found && done >= total {
				done = 0
				total, err = tx.CountLineages(span, mark.After)
			}
			if found && err == nil {
				lineages, err = tx.Lineages(span, mark.After, batchFiles)
			}
			return err
		}); err != nil {
			return err
		}
		if !found {
			return r.restartPast(ctx, mark, head)
		}
		sources, n, err := r.readLost(ctx, lineages)
		if err != nil {
			return err
		}
		next := catalog.Mark{Done: target}
		if done += n; done < total && n > 0 {
			next = catalog.Mark{Done: mark.Done, Target: target, After: lineages[n-1].Path}
		}
		if err := r.commitStage(ctx, pastStage, &mark, next, func(tx *catalog.Tx) error { return tx.PutSources(sources) }); err != nil {
			return err
		}
		m.show(done, total)
	}
	return nil
}

// restartPast empties the stage when the commits that it followed have been reset away, or there are none.
func (r *Repo) restartPast(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	none := catalog.Mark{Done: gitstore.Hash{}.String()}
	if err := r.commitStage(ctx, pastStage, &mark, none, (*catalog.Tx).ClearPast); err != nil || head.IsZero() {
		return err
	}
	return catalog.ErrOvertaken
}

// readLost returns what the first n lineages have lost, as many as make a batch.
func (r *Repo) readLost(ctx context.Context, lineages []catalog.Lineage) (sources []catalog.Source, n int, err error) {
	for size := 0; n < len(lineages) && size < batchBytes; n++ {
		lost, err := r.lostBy(ctx, lineages[n])
		if err != nil {
			return nil, 0, err
		}
		for _, s := range lost {
			for _, p := range s.Passages {
				size += len(p.Texts[0])
			}
		}
		sources = append(sources, lost...)
	}
	return sources, n, nil
}

// lostBy returns each passage that a path no longer has, in the last version that did.
func (r *Repo) lostBy(ctx context.Context, l catalog.Lineage) (lost []catalog.Source, err error) {
	versions := l.Superseded
	if l.Now != "" {
		versions = slices.Insert(versions, 0, catalog.PastBlob{Blob: l.Now})
	}
	known := map[string]bool{}
	var later []byte // the last version whose passages were all made known
	for _, v := range versions {
		data, err := r.git.Blob(parseHash(v.Blob))
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("cannot read %s from git: %w", l.Path, err)
		}
		if continues(later, data) {
			continue
		}
		f := parse(l.Path, parseHash(v.Blob), data)
		c, err := r.withTimes(ctx, f)
		if err != nil {
			return nil, err
		}
		if c == nil {
			continue
		}
		later = data
		var passages []query.Passage
		for _, p := range query.Passages(c) {
			if key := c.ID + catalog.PassageKey(&p); !known[key] {
				passages, known[key] = append(passages, p), true
			}
		}
		if v.Commit != "" && len(passages) > 0 {
			lost = append(lost, catalog.Source{File: f.File, Commit: v.Commit, Passages: passages})
		}
	}
	return lost, nil
}

// continues reports whether a file is an earlier one with messages added at its end. Most versions differ only so,
// and then the earlier need not be parsed.
func continues(later, earlier []byte) bool {
	start, ok := bytes.CutSuffix(earlier, []byte("\n  ]\n}\n"))
	return ok && bytes.HasPrefix(later, start)
}

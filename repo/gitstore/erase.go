package gitstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Erase leaves nothing in .git but what Refs and the index reach: no other object, and no reflog or other note
// of a commit. It can be killed at any point and run again. progress hears how many objects have been found.
func (s *Store) Erase(ctx context.Context, progress func(done, total int)) error {
	packing := s.flock("pack.lock")
	if _, err := packing.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return explain(err)
	}
	defer func() { _ = packing.Unlock() }()
	return s.Locked(func() error {
		// This keeps `git add` and `git commit` from relying on an object that is about to go.
		index, err := s.lockFile("index")
		if err != nil {
			return explain(err)
		}
		defer index.release()
		if err := s.eraseNotes(); err != nil {
			return explain(err)
		}
		return explain(s.eraseObjects(ctx, progress))
	})
}

// eraseNotes removes the files in which git quotes commits or names them, all of which it can do without.
func (s *Store) eraseNotes() error {
	var err error
	for _, dir := range append(s.linkedTrees(), s.gitPath()) {
		for _, name := range []string{
			"ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "REBASE_HEAD", "COMMIT_EDITMSG", "MERGE_MSG", "SQUASH_MSG", "gitk.cache",
			"rr-cache", "lost-found", "info/refs", "objects/info/commit-graph", "objects/info/commit-graphs",
		} {
			err = errors.Join(err, os.RemoveAll(dir+"/"+name))
		}
		Step("erase the reflogs")
		err = errors.Join(err, filepath.WalkDir(dir+"/logs", func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() && path != s.gitPath(stashLog) {
				err = os.Remove(path)
			}
			return ignoreMissing(err)
		}))
	}
	// A line that a loose file overrides still names the commit that the ref once had.
	return errors.Join(err, s.dropPacked(func(name string, h Hash) bool {
		now, err := s.Ref(name)
		return err == nil && now != h
	}))
}

func (s *Store) eraseObjects(ctx context.Context, progress func(done, total int)) error {
	db := &objects{dir: s.objects.dir}
	defer db.close()
	packs, err := db.packNames()
	if err != nil {
		return err
	}
	plan, err := newPackPlan(db, repacking{loose: true, packs: packs})
	if err != nil {
		return err
	}
	defer plan.close()
	reached, err := s.reach(ctx, plan, progress)
	if err != nil {
		return err
	}
	plan.keepOnly(reached)
	if err := s.replaceWith(ctx, plan); err != nil {
		return err
	}
	return db.eraseScraps()
}

// keepOnly drops the other items. A delta of one that goes is made again, from the next in its chain that stays.
func (p *packPlan) keepOnly(kept []bool) {
	for i := range p.items {
		item := &p.items[i]
		item.skip = !kept[i]
		for kept[i] && item.base != none && !kept[item.base] {
			item.base, item.verbatim = p.items[item.base].base, false
		}
	}
}

var errRepacked = errors.New("git added a pack meanwhile, which may hold what was to be erased")

// eraseScraps removes what killed writers left among the objects, now that one pack should hold them all, and
// makes every removal durable.
func (db *objects) eraseScraps() error {
	Step("erase the scraps")
	var dirs []string
	packs := 0
	err := filepath.WalkDir(db.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return ignoreMissing(err)
		}
		stem := strings.TrimSuffix(path, filepath.Ext(path))
		inPacks := filepath.Dir(path) == db.dir+"/pack"
		switch {
		case d.IsDir():
			dirs = append(dirs, path)
		case strings.Contains(path[len(db.dir):], "tmp"), inPacks && (!exists(stem+".pack") || !exists(stem+".idx")):
			return ignoreMissing(os.Remove(path))
		case inPacks && path == stem+".pack":
			packs++
		}
		return nil
	})
	if err == nil && packs > 1 {
		err = errRepacked
	}
	return errors.Join(err, syncPaths(slices.Concat(dirs, []string{filepath.Dir(db.dir)})...))
}

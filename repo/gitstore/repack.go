package gitstore

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

const (
	looseLimit = 10 << 20 // bytes of disk
	packLimit  = 8        // more packs than this are merged, where their sizes allow
)

// PackDue reports whether Pack has work to do. Like git, it judges the loose objects by a sample.
func (s *Store) PackDue() bool {
	return s.objects.looseDue() || len(s.objects.packsToMerge()) > 0
}

func (db *objects) looseDue() bool {
	const sampled, block = 4, 4096
	var size int64
	for first := range byte(sampled) {
		loose, _ := db.looseIn(first)
		for _, h := range loose {
			if info, err := os.Lstat(db.loosePath(h)); err == nil {
				size += (info.Size() + block - 1) / block * block
			}
		}
	}
	return size*256/sampled > looseLimit
}

// packsToMerge chooses the smallest packs, up to the last one that is not twice the size of all those below
// it. Sizes then grow geometrically, so packs are few and each byte is copied a few times in its life.
func (db *objects) packsToMerge() []string {
	names, _ := db.packNames()
	if len(names) <= packLimit {
		return nil
	}
	sizes := map[string]int64{}
	names = slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(name + ".pack")
		// Git gives a meaning to the packs that have these files.
		if err != nil || !exists(name+".idx") || exists(name+".keep") || exists(name+".promisor") || exists(name+".mtimes") {
			return true
		}
		sizes[name] = info.Size()
		return false
	})
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	var below int64
	n := 0
	for i, name := range names {
		if sizes[name] < 2*below {
			n = i + 1
		}
		below += sizes[name]
	}
	return names[:n]
}

// Pack packs the loose objects and merges small packs, if that is due. It drops no object, reachable or not,
// and takes no write lock. It returns at once if another process is packing.
func (s *Store) Pack(ctx context.Context) error {
	if !s.PackDue() && !exists(s.packTmp()) {
		return nil
	}
	lock := s.flock("pack.lock")
	if held, err := lock.TryLock(); !held {
		return explain(err)
	}
	defer func() { _ = lock.Unlock() }()
	// Two steps, so that the quick one is kept even if the slow one is always interrupted.
	if s.objects.looseDue() {
		if err := s.repack(ctx, repacking{loose: true}); err != nil {
			return err
		}
	}
	if packs := s.objects.packsToMerge(); len(packs) > 0 {
		if err := s.repack(ctx, repacking{packs: packs}); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.packTmp())
}

func (s *Store) packTmp() string { return s.gitPath("chathub", "pack-tmp") }

// repacking says which objects to move into one new pack.
type repacking struct {
	loose bool
	packs []string
}

// repack removes the old copies only once the new pack is durable. The caller holds the pack lock.
func (s *Store) repack(ctx context.Context, job repacking) error {
	// Its own handles keep the sources readable even if git removes them, and leave the readers' cache alone.
	db := &objects{dir: s.objects.dir}
	defer db.close()
	plan, err := newPackPlan(db, job)
	if err != nil {
		return err
	}
	defer plan.close()
	if err := plan.findDeltas(ctx); err != nil {
		return err
	}
	return explain(s.replaceWith(ctx, plan))
}

func (s *Store) replaceWith(ctx context.Context, plan *packPlan) error {
	if err := errors.Join(os.RemoveAll(s.packTmp()), os.MkdirAll(s.packTmp(), 0o777)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(s.packTmp()) }()
	w, err := newPackWriter(s.packTmp() + "/pack")
	if err != nil {
		return err
	}
	defer w.close()
	if err := plan.write(ctx, w); err != nil {
		return err
	}
	moves, err := w.finish(s.objects.dir)
	if err != nil {
		return err
	}
	Step("packed")
	if err := syncPaths(sources(moves)...); err != nil {
		return err
	}
	dirs, err := install(moves)
	if err == nil {
		err = syncPaths(dirs...)
	}
	if err != nil {
		return err
	}
	for _, p := range plan.packs {
		Step("remove a pack")
		if p.name+".pack" != moves[0].to {
			err = errors.Join(err, s.objects.removePack(p.name))
		}
	}
	for i, h := range plan.loose {
		if i%1000 == 1 {
			Step("remove loose objects")
		}
		err = errors.Join(err, ignoreMissing(os.Remove(s.objects.loosePath(h))))
	}
	s.objects.forgetRemoved()
	return err
}

// removePack also removes the files in which git indexes several packs at once, which would now be wrong.
func (db *objects) removePack(name string) error {
	names, err := readNames(db.dir + "/pack")
	for _, other := range names {
		if strings.HasPrefix(other, "multi-pack-index") {
			err = errors.Join(err, os.RemoveAll(db.dir+"/pack/"+other))
		}
	}
	for _, extension := range []string{".bitmap", ".idx", ".rev", ".mtimes", ".keep", ".promisor", ".pack"} {
		err = errors.Join(err, ignoreMissing(os.Remove(name+extension)))
	}
	return errors.Join(err, ignoreMissing(os.Remove(db.dir+"/info/packs")))
}

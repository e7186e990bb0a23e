package gitstore

import (
	"cmp"
	"context"

	"github.com/go-git/go-git/v5/plumbing"
)

// reaching finds which of a plan's items can be reached.
type reaching struct {
	plan     *packPlan
	reached  []bool
	count    int
	outside  map[Hash]bool // reached, but not in the plan
	lastTree Hash          // reached, with all that is in it
}

// reach follows every ref and index. A missing commit or tree is an error, since what it led to is not known.
func (s *Store) reach(ctx context.Context, plan *packPlan, progress func(done, total int)) ([]bool, error) {
	r := &reaching{plan: plan, reached: make([]bool, len(plan.items)), outside: map[Hash]bool{}}
	refs, err := s.Refs()
	if err != nil {
		return nil, err
	}
	var commits []Hash
	for _, h := range refs {
		switch h, kind, err := plan.db.peel(h, func(tag Hash) { r.mark(tag) }); {
		case err != nil:
			return nil, err
		case kind == plumbing.CommitObject:
			commits = append(commits, h)
		case kind == plumbing.TreeObject:
			if err := r.markTree(h); err != nil {
				return nil, err
			}
		default:
			r.mark(h)
		}
	}
	for len(commits) > 0 {
		h := commits[len(commits)-1]
		if commits = commits[:len(commits)-1]; !r.mark(h) {
			continue
		}
		c, err := plan.db.commit(h)
		if err == nil {
			err = r.markTree(c.Tree)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		commits = append(commits, c.Parents...)
		progress(r.count, len(plan.byID)+1)
	}
	for _, dir := range append(s.linkedTrees(), s.gitPath()) {
		if err := r.markIndex(dir + "/index"); err != nil {
			return nil, err
		}
	}
	return r.reached, nil
}

// mark reports whether the object is newly reached.
func (r *reaching) mark(h Hash) (first bool) {
	i := r.plan.find(h)
	if i == none {
		first, r.outside[h] = !r.outside[h], true
	} else if first, r.reached[i] = !r.reached[i], true; first {
		r.count++
	}
	return first
}

// markTree looks only at how a tree differs from the last one, which is little for neighbouring commits.
func (r *reaching) markTree(tree Hash) error {
	if !r.mark(tree) {
		return nil
	}
	last := r.lastTree
	r.lastTree = tree
	return r.plan.db.diff("", last, tree, func(_ string, _, e rawEntry) (bool, error) {
		return e != nil && r.mark(e.hash()), nil
	})
}

func (r *reaching) markIndex(path string) (err error) {
	x := &index{}
	if x.mapped, err = mapFile(path); x.mapped == nil {
		return ignoreMissing(err)
	}
	defer x.close()
	if x.parse() != "" {
		return damaged(path, errMalformed)
	}
	for _, e := range x.all() {
		r.mark(e.hash())
	}
	return nil
}

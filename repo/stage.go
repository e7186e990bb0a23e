package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// The stages' names, under which the catalog keeps their marks.
const (
	listStage    = "list"
	historyStage = "history"
	threadStage  = "threads"
	searchStage  = "search"
	pastStage    = "past"
	statsStage   = "stats"
)

const (
	// nearCommits is how far behind a stage may be for catching up to count as no wait.
	nearCommits = 64
	// maxLosses is how often in a row the catalog may be lost before we stop making new ones.
	maxLosses = 8
)

// A stage is a part of the catalog that follows HEAD by itself, so that a slow one never holds up another.
type stage struct {
	name string
	// run takes the stage from mark to head, in short transactions that each advance the mark.
	run func(r *Repo, ctx context.Context, mark catalog.Mark, head gitstore.Hash) error
	// onDemand leaves the stage to those who ask it something: CatchUp and keepUp pass it by.
	onDemand bool
	// apart keeps the stage in r.index, where its writes never hold up those that a turn may wait for.
	apart bool
	// busy keeps two goroutines from doing the same work. Between processes, the mark is what keeps it right.
	busy chan struct{}
}

// newStages lists the stages in the order in which they catch up, the most needed first.
func newStages() []*stage {
	stages := []*stage{
		{name: listStage, run: (*Repo).followList},
		{name: historyStage, run: (*Repo).followHistory},
		{name: threadStage, run: (*Repo).followThreads, onDemand: true},
		{name: searchStage, run: (*Repo).followSearch, onDemand: true, apart: true},
		{name: pastStage, run: (*Repo).followPast, onDemand: true, apart: true},
		{name: statsStage, run: (*Repo).followStats, onDemand: true, apart: true},
	}
	for _, s := range stages {
		s.busy = make(chan struct{}, 1)
	}
	return stages
}

func (r *Repo) stage(name string) *stage {
	return r.stages[slices.IndexFunc(r.stages, func(s *stage) bool { return s.name == name })]
}

// catalogOf is the part of the catalog that keeps a stage.
func (r *Repo) catalogOf(name string) *catalog.Catalog {
	if r.stage(name).apart {
		return r.index
	}
	return r.catalog
}

// CatchUp brings the list and history up to HEAD. It can be cancelled at any point, and goes on from there next time.
func (r *Repo) CatchUp(ctx context.Context) error {
	for _, s := range r.stages {
		if s.onDemand {
			continue
		}
		if err := r.ask(ctx, s.name, func(*catalog.Tx) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// ask brings one stage up to HEAD and then reads from it, starting over if the catalog is lost on the way.
func (r *Repo) ask(ctx context.Context, name string, read func(*catalog.Tx) error) error {
	for losses := 0; ; {
		err := r.advance(ctx, r.stage(name))
		if err == nil {
			err = r.catalogOf(name).Read(ctx, func(tx *catalog.Tx) error {
				// Another process may have emptied the stage since, or be half way to a later commit.
				if mark, err := tx.Mark(name); err != nil {
					return err
				} else if mark.Done == "" || mark.Target != "" {
					return catalog.ErrOvertaken
				}
				return read(tx)
			})
		}
		switch {
		case errors.Is(err, catalog.ErrLost):
			if losses++; losses == maxLosses {
				return fmt.Errorf("cannot keep a catalog in %s: %w", r.git.StateDir(), err)
			}
		case !errors.Is(err, catalog.ErrOvertaken):
			return err
		}
	}
}

// advance waits for its turn at a stage, and runs it.
func (r *Repo) advance(ctx context.Context, s *stage) error {
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	mark, head, err := r.standing(ctx, s.name)
	if err != nil || mark == (catalog.Mark{Done: head.String()}) {
		return err
	}
	return s.run(r, ctx, mark, head)
}

// standing returns a stage's mark, and HEAD. It reads the mark first: with an older HEAD, we would undo the work
// of a process that has seen a newer one.
func (r *Repo) standing(ctx context.Context, name string) (mark catalog.Mark, head gitstore.Hash, err error) {
	if err = r.catalogOf(name).Read(ctx, func(tx *catalog.Tx) (err error) {
		mark, err = tx.Mark(name)
		return err
	}); err == nil {
		head, err = r.git.Head()
	}
	return mark, head, err
}

// near reports whether a stage is at most a few commits behind HEAD.
func (r *Repo) near(ctx context.Context, name string) bool {
	mark, at, err := r.standing(ctx, name)
	if err != nil || mark.Target != "" {
		return false
	}
	for range nearCommits {
		if at == parseHash(mark.Done) || at.IsZero() {
			return true
		}
		c, err := r.git.Commit(at)
		if err != nil {
			return false
		}
		at = firstParent(c)
	}
	return false
}

// keepUp has the catalog take in our own commits, in the background so that a save never waits for it. A stage
// that is far behind is left to CatchUp, or to the next question that needs it.
func (r *Repo) keepUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.behind = true; r.keepingUp {
		return
	}
	r.keepingUp = true
	r.background.Go(func() {
		for r.takeBehind() {
			for _, s := range r.stages {
				if !s.onDemand && r.near(r.life, s.name) {
					_ = r.advance(r.life, s) // whoever next asks will meet the same fault, and can report it
				}
			}
		}
	})
}

func (r *Repo) takeBehind() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keepingUp, r.behind = r.behind, false
	return r.keepingUp
}

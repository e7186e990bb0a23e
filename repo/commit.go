package repo

import (
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// hashText spells a commit's id, and no commit as "".
func hashText(h gitstore.Hash) string {
	if h.IsZero() {
		return ""
	}
	return h.String()
}

func parseHash(text string) gitstore.Hash { return plumbing.NewHash(text) }

func short(h gitstore.Hash) string { return h.String()[:7] }

func firstParent(c gitstore.Commit) gitstore.Hash {
	if len(c.Parents) == 0 {
		return gitstore.Hash{}
	}
	return c.Parents[0]
}

// changes compares two commits. The zero hash is the state before the first.
func (r *Repo) changes(from, to gitstore.Hash) ([]gitstore.Change, error) {
	old, err := r.git.TreeOf(from)
	if err != nil {
		return nil, err
	}
	tree, err := r.git.TreeOf(to)
	if err != nil {
		return nil, err
	}
	return r.git.Diff(old, tree)
}

// changedChats is changes for the paths where a chat may be.
func (r *Repo) changedChats(from, to gitstore.Hash) ([]gitstore.Change, error) {
	changes, err := r.changes(from, to)
	return slices.DeleteFunc(changes, func(c gitstore.Change) bool { return !IsChatPath(c.Path) }), err
}

// changesFrom compares a commit with one of its parents. A shallow clone lacks the oldest commit's, and there
// everything is new.
func (r *Repo) changesFrom(parent gitstore.Hash, c gitstore.Commit) ([]gitstore.Change, error) {
	old, err := r.git.TreeOf(parent)
	if err != nil && !errors.Is(err, gitstore.ErrNotFound) {
		return nil, err
	}
	return r.git.Diff(old, c.Tree)
}

// record reads what a commit did to chats. It goes by the trees, since commits made by hand have no trailers.
func (r *Repo) record(hash gitstore.Hash) (rec catalog.Record, err error) {
	c, err := r.git.Commit(hash)
	if err != nil {
		return rec, err
	}
	rec.Hash, rec.Parent, rec.Time = hash.String(), hashText(firstParent(c)), c.Time.UTC()
	rec.Subject, rec.Action = readMessage(c.Message)
	for _, parent := range c.Parents {
		rec.Parents = append(rec.Parents, parent.String())
	}
	changes, err := r.changesFrom(firstParent(c), c)
	if err != nil {
		return rec, err
	}
	own, err := r.ownChanges(c)
	if err != nil {
		return rec, err
	}
	for _, change := range changes {
		versions, err := r.versions(change)
		if err != nil {
			return rec, err
		}
		for _, v := range versions {
			v.Logged = own(change.Path)
			rec.Versions = append(rec.Versions, v)
		}
	}
	return rec, nil
}

// ownChanges returns the test of whether a commit changed a path itself. As for `git log`, a merge did only if
// the path differs from every parent's.
func (r *Repo) ownChanges(c gitstore.Commit) (func(path string) bool, error) {
	others := c.Parents[min(1, len(c.Parents)):]
	differs := map[string]int{}
	for _, parent := range others {
		changes, err := r.changesFrom(parent, c)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			differs[change.Path]++
		}
	}
	return func(path string) bool { return differs[path] == len(others) }, nil
}

// versions returns what a change to a path means for chats: one went, or has a new version, or, if the id in the
// file was changed, both.
func (r *Repo) versions(change gitstore.Change) (versions []catalog.Version, err error) {
	if !IsChatPath(change.Path) {
		return nil, nil
	}
	now, err := r.readEntry(change.Path, change.New)
	if err != nil {
		return nil, err
	}
	if !now.ours() || now.ID != stem(change.Path) {
		was, err := r.readEntry(change.Path, change.Old)
		if err != nil {
			return nil, err
		}
		if was.ours() && was.ID != now.ID {
			versions = append(versions, catalog.Version{File: was.File, Gone: true})
		}
	}
	if now.ours() {
		versions = append(versions, catalog.Version{File: now.File})
	}
	return versions, nil
}

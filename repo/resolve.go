package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"chathub/chat"
	"chathub/chat/date"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

const (
	minPrefix = 4 // digits of a commit's id, as in git
	revForms  = "give a commit or the start of one, HEAD~N, or a date such as 2026-03-01"
)

// Resolve returns the commit that a person means by rev: an id or its start, HEAD, either with ~N and ^N as in
// git, or a local date or time, which is the last commit by then along first parents.
func (r *Repo) Resolve(ctx context.Context, rev string) (c Commit, err error) {
	hash, err := r.resolve(ctx, rev)
	if err != nil {
		return c, err
	}
	var known bool
	if r.catalog.Read(ctx, func(tx *catalog.Tx) (err error) {
		c, known, err = tx.Commit(hash.String())
		return err
	}) == nil && known {
		return c, nil
	}
	rec, err := r.record(hash)
	for _, v := range rec.Versions {
		if v.Logged {
			rec.Chats = append(rec.Chats, v.ID)
		}
	}
	slices.Sort(rec.Chats)
	rec.Chats = slices.Compact(rec.Chats)
	return rec.Commit, err
}

func (r *Repo) resolve(ctx context.Context, rev string) (gitstore.Hash, error) {
	head, err := r.git.Head()
	if err != nil {
		return head, err
	}
	if head.IsZero() {
		return head, notFoundf("%q names no commit: there are none yet", rev)
	}
	name, steps := strings.TrimSpace(chat.Fold(strings.ReplaceAll(rev, "〜", "~"))), ""
	if i := strings.IndexAny(name, "~^"); i >= 0 {
		name, steps = name[:i], name[i:]
	}
	at, err := r.resolveName(ctx, name, head)
	for err == nil && steps != "" {
		digits := steps[1 : 1+strings.IndexAny(steps[1:]+"~", "~^")]
		n, bad := strconv.ParseUint(cmp.Or(digits, "1"), 10, 31)
		switch {
		case bad != nil:
			return gitstore.Hash{}, fmt.Errorf("%q is not a commit or a date: %s", rev, revForms)
		case steps[0] == '~':
			at, err = r.ancestor(ctx, at, int(n))
		case n > 0:
			at, err = r.parent(at, int(n))
		}
		steps = steps[1+len(digits):]
	}
	return at, err
}

// resolveName takes digits for a commit before it takes them for a date.
func (r *Repo) resolveName(ctx context.Context, name string, head gitstore.Hash) (none gitstore.Hash, err error) {
	if name == "head" || name == "@" {
		return head, nil
	}
	prefix := isHex(name) && len(name) >= minPrefix && len(name) <= 2*len(head)
	if prefix {
		found, err := r.git.Expand(name)
		switch {
		case err != nil:
			return none, err
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return none, fmt.Errorf("%s is the start of %d commits; give more of one:%s", name, len(found), candidates(found, r.commitLine))
		}
	}
	then, err := date.Parse(name, time.Now())
	switch {
	case err == nil:
		return r.lastBy(ctx, head, then)
	case prefix:
		return none, notFoundf("no commit starts with %s: `chathub log` lists them", name)
	case name != "" && isHex(name) && len(name) < minPrefix:
		return none, fmt.Errorf("%s is too short for a commit: give at least %d digits", name, minPrefix)
	case errors.Is(err, date.ErrNotADate):
		return none, fmt.Errorf("%q is not a commit or a date: %s", name, revForms)
	}
	return none, err
}

func (r *Repo) commitLine(hash gitstore.Hash) string {
	c, err := r.git.Commit(hash)
	if err != nil {
		return hash.String()
	}
	subject, _ := readMessage(c.Message)
	return hash.String()[:12] + "  " + c.Time.Local().Format(time.DateTime) + "  " + subject
}

func (r *Repo) parent(of gitstore.Hash, n int) (gitstore.Hash, error) {
	c, err := r.git.Commit(of)
	if err != nil {
		return of, err
	}
	if n > len(c.Parents) {
		return of, notFoundf("commit %s has no parent number %d", short(of), n)
	}
	return c.Parents[n-1], nil
}

// ancestor goes n first parents back.
func (r *Repo) ancestor(ctx context.Context, from gitstore.Hash, n int) (gitstore.Hash, error) {
	if n > nearCommits {
		if hash := r.shortcut(ctx, func(tx *catalog.Tx) (string, error) {
			p, found, err := tx.Place(from.String())
			if !found || p.Depth < int64(n) {
				return "", err
			}
			return tx.AtDepth(p.Depth - int64(n))
		}); !hash.IsZero() {
			return hash, nil
		}
	}
	behind := -1
	c, found, err := r.walkBack(ctx, from, func(gitstore.Commit) bool {
		behind++
		return behind == n
	})
	if err == nil && !found {
		err = notFoundf("history does not go back %d commits from %s: the first is %[2]s~%d", n, short(from), behind)
	}
	return c.Hash, err
}

// lastBy returns the first commit down from head that was made by then.
func (r *Repo) lastBy(ctx context.Context, head gitstore.Hash, then time.Time) (gitstore.Hash, error) {
	if hash := r.shortcut(ctx, func(tx *catalog.Tx) (string, error) { return tx.ByTime(then) }); !hash.IsZero() {
		return hash, nil
	}
	c, found, err := r.walkBack(ctx, head, func(c gitstore.Commit) bool { return !c.Time.After(then) })
	if err == nil && !found {
		err = notFoundf("there is no commit by %s: the first was made at %s",
			then.Local().Format(time.DateTime), c.Time.Local().Format(time.DateTime))
	}
	return c.Hash, err
}

// shortcut asks history for a commit if that takes no wait. Where it gives none, walking git is quicker than
// building the catalog, and knows the reason if there is none to find.
func (r *Repo) shortcut(ctx context.Context, find func(*catalog.Tx) (string, error)) gitstore.Hash {
	var hash string
	if !r.near(ctx, historyStage) || r.ask(ctx, historyStage, func(tx *catalog.Tx) (err error) {
		hash, err = find(tx)
		return err
	}) != nil {
		return gitstore.Hash{}
	}
	return parseHash(hash)
}

// walkBack returns the first commit down first parents that is wanted, or else the oldest.
func (r *Repo) walkBack(ctx context.Context, from gitstore.Hash, wanted func(gitstore.Commit) bool) (c gitstore.Commit, found bool, err error) {
	for at := from; !at.IsZero() && ctx.Err() == nil; at = firstParent(c) {
		if c, err = r.git.Commit(at); err != nil || wanted(c) {
			return c, err == nil, err
		}
	}
	return c, false, ctx.Err()
}

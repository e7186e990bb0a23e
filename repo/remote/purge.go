package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

// Purged is what a purge did.
type Purged struct {
	Commits     int      // in which the chat was changed
	Attachments int      // erased with it
	Holders     []string // refs and files that are not ours, and still hold it
	Remote      string   // the one that has yet to hear of it, with any password hidden
}

// String is a few sentences for people.
func (p Purged) String() string {
	text := "Purged the chat from " + count(p.Commits, "commit")
	if p.Attachments > 0 {
		text += ", with " + count(p.Attachments, "attachment")
	}
	if text += "."; p.Remote != "" {
		text += " The next sync takes it out of the history at " + p.Remote + " too."
	}
	if len(p.Holders) > 0 {
		text += " But " + stillHeld(p.Holders) + "."
	}
	return text
}

func stillHeld(holders []string) string {
	return "these are not chathub's to rewrite, and still hold purged text: " + strings.Join(holders, ", ") +
		"; delete them, and run `chathub purge --erase`"
}

// Purge erases a chat, deleted or not, from all history and from this disk. Cancelled or killed half way, it has
// either changed nothing or is completed by Finish.
func Purge(ctx context.Context, r *repo.Repo, id string) (done Purged, err error) {
	err = exclusively(ctx, r.Git(), func() error {
		if err := finish(ctx, r); err != nil {
			return err
		}
		p, err := newLocalPurge(r, []string{id})
		if err != nil {
			return err
		}
		if err := writeState(r.Git(), jobFile, job{Chats: []string{id}}); err != nil {
			return err
		}
		if err := p.commit(ctx); err != nil {
			return errors.Join(err, p.abandon())
		}
		if done = p.result; p.link.agreed {
			done.Remote = p.link.url.String()
		}
		if err := p.settleLocal(); err != nil {
			return err
		}
		return finish(ctx, r)
	})
	return done, err
}

// purging is the rewriting of our branch, which a purge and a sync that meets one both do.
type purging struct {
	repo   *repo.Repo
	git    *gitstore.Store
	link   link
	survey *survey
	ids    []string // to be given a marker

	from    hash // the branch before apply
	synced  hash // the tracking ref before apply
	erased  int  // chats that were in our history
	holders []string
	result  Purged
}

func newPurging(r *repo.Repo, l link, purged markers) *purging {
	return &purging{repo: r, git: r.Git(), link: l, survey: newSurvey(r, purged)}
}

func newLocalPurge(r *repo.Repo, ids []string) (*purging, error) {
	l, err := readLink(r.Git())
	p := newPurging(r, l, markers{})
	for _, id := range ids {
		p.ids, p.survey.purged[repo.PurgeMarker(id)] = append(p.ids, id), true
	}
	return p, err
}

// commit rewrites the branch and adds the markers, in one step.
func (p *purging) commit(ctx context.Context) error {
	// Another chat's hand edit may use one of the attachments.
	if err := p.repo.CommitEdits(ctx); err != nil {
		return err
	}
	head, err := p.git.Head()
	if err != nil {
		return err
	}
	// The long read comes before the lock, and apply adds only what was committed meanwhile.
	if err := p.survey.add(ctx, head); err != nil {
		return err
	}
	return p.git.Write(func(tx *gitstore.Tx) error {
		if err := p.apply(ctx, tx); err != nil {
			return err
		}
		var files []gitstore.File
		for _, id := range p.ids {
			files = append(files, gitstore.Put(repo.PurgeMarker(id), []byte{}))
		}
		_, err := tx.Commit(repo.CommitMessage(chat.ActionPurge, count(len(files), "chat")+" erased from history", "", ""), files...)
		return err
	})
}

// apply rewrites all that was surveyed, and moves the transaction to the image of our branch.
func (p *purging) apply(ctx context.Context, tx *gitstore.Tx) (err error) {
	v := p.survey
	if p.synced, err = p.git.Ref(p.link.tracking()); err != nil {
		return err
	}
	p.from = tx.Base()
	if err := v.add(ctx, p.from, p.synced); err != nil {
		return err
	}
	if err := tx.Rewrite(func(w *gitstore.Rewriter) error { return v.rewrite(ctx, w, v.order) }); err != nil {
		return err
	}
	gitstore.Step("rewritten")
	if err := p.discardFiles(ctx, tx); err != nil {
		return err
	}
	if err := tx.MoveTo(v.image(p.from)); err != nil {
		return err
	}
	p.result = Purged{}
	for _, n := range v.order {
		if len(n.changes) > 0 && len(n.parents) < 2 {
			p.result.Commits++
		}
	}
	for path := range v.attachments {
		if !p.from.IsZero() && !v.nodes[p.from].shared[path] {
			p.result.Attachments++
		}
	}
	p.holders, err = p.findHolders(ctx)
	p.result.Holders = p.holders
	return err
}

// discardFiles takes the purged chats out of the work tree, whatever has been done to them by hand.
func (p *purging) discardFiles(ctx context.Context, tx *gitstore.Tx) error {
	var paths []string
	if !p.from.IsZero() {
		paths = p.survey.erased(p.survey.nodes[p.from])
	}
	edited, err := p.git.Edited(ctx, repo.MayHoldChats)
	if err != nil {
		return err
	}
	for _, path := range edited {
		if _, err := tx.Lookup(path); err == nil {
			continue
		}
		if data, err := p.git.ReadWork(path); err == nil && p.survey.purged.has(chatID(path, data, "")) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if err := tx.Discard(path); err != nil {
			return err
		}
	}
	return nil
}

// findHolders names what is not ours to rewrite, but holds a purged chat. It surveys on a copy of the sets that
// decide images, so that a ref which only this machine has can never change one.
func (p *purging) findHolders(ctx context.Context) (holders []string, err error) {
	refs, err := p.git.Refs()
	if err != nil {
		return nil, err
	}
	delete(refs, heads+p.link.local)
	delete(refs, p.link.tracking())
	others := *p.survey
	others.nodes, others.attachments, others.order = maps.Clone(others.nodes), map[string]bool{}, nil
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		commit, err := p.git.Peel(refs[name])
		if err == nil {
			err = others.add(ctx, commit)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, err)
		}
		if others.holds(commit) {
			holders = append(holders, name)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.survey.strays)) {
		holders = append(holders, "the history of the file "+path)
	}
	return holders, nil
}

// begin records the job of a sync, once the survey has put ids to its markers.
func (p *purging) begin() error {
	return writeState(p.git, jobFile, job{Chats: slices.Sorted(maps.Keys(p.survey.ids))})
}

// abandon withdraws the job after a failure, unless the branch has moved all the same. What a sync fetched or
// rewrite stored is still to be erased.
func (p *purging) abandon() error {
	if head, err := p.git.Head(); err != nil || !p.from.IsZero() && head != p.from {
		return err
	}
	if len(p.ids) > 0 {
		return removeState(p.git, jobFile)
	}
	return writeState(p.git, jobFile, job{Rewritten: true})
}

// settleLocal has the tracking ref follow the branch into the new history.
func (p *purging) settleLocal() error {
	was := p.synced
	if l, _ := readState[lease](p.git, leaseFile); l.Image == was.String() {
		was = l.remote() // an earlier purge is not pushed yet either
	}
	if err := errors.Join(track(p.git, p.link, was, p.survey.image(p.synced)), removeState(p.git, waitingFile)); err != nil {
		return err
	}
	return p.settle()
}

// settle records that only the erasing is left.
func (p *purging) settle() error {
	ids := slices.Concat(p.ids, slices.Collect(maps.Keys(p.survey.ids)))
	return writeState(p.git, jobFile, job{Chats: ids, Rewritten: true})
}

package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"chathub/repo"
	"chathub/repo/gitstore"
)

// maxRounds is how many races for the remote's branch a sync may lose.
const maxRounds = 10

// Options say where to sync, and who can be asked.
type Options struct {
	URL        string // "" is the one remembered
	Background bool   // nothing prompts: not we, nor git or ssh
	NoTerminal bool   // git and ssh fail rather than prompt at the terminal
	// Confirm puts a question to the person. Without it nothing is consented to.
	Confirm func(question string) bool
}

// Result is what a sync did.
type Result struct {
	URL            string // with any password hidden
	Changed        bool   // here or there
	Received, Sent int    // chats that were added, changed or deleted
	Purged         int    // chats erased here, as they had been on another machine
	PurgeSent      bool   // the remote's history was replaced by one without a purged chat
	Warnings       []string
}

// String is one line for people. It leaves out the warnings.
func (r Result) String() string {
	if !r.Changed {
		return "Already in sync with " + r.URL
	}
	var parts []string
	for _, part := range []struct {
		verb  string
		chats int
	}{{"received", r.Received}, {"sent", r.Sent}, {"purged", r.Purged}} {
		if part.chats > 0 {
			parts = append(parts, part.verb+" "+count(part.chats, "chat"))
		}
	}
	if r.PurgeSent {
		parts = append(parts, "sent a purge")
	}
	if len(parts) == 0 {
		return "Synced with " + r.URL
	}
	return "Synced with " + r.URL + ": " + some(parts)
}

// syncing is one call of Sync.
type syncing struct {
	repo    *repo.Repo
	git     *gitstore.Store
	options Options
	link    link
	saved   link // as the configuration has it
	remote  transport
	result  Result
}

// Sync fetches, merges and pushes. Only the merge takes the lock that a turn needs.
func Sync(ctx context.Context, r *repo.Repo, o Options) (Result, error) {
	s := &syncing{repo: r, git: r.Git(), options: o}
	if err := s.prepare(); err != nil {
		return Result{}, err
	}
	err := exclusively(ctx, s.git, func() error {
		if err := finish(ctx, r); err != nil {
			return err
		}
		if err := r.CommitEdits(ctx); err != nil {
			return err
		}
		// A purge's erasing is left until after the push, and is owed whether or not that succeeds.
		return cmp.Or(s.run(ctx), finish(ctx, r))
	})
	return s.result, err
}

// prepare settles the address, and that chats may go there.
func (s *syncing) prepare() error {
	url, err := parseAddress(s.options.URL)
	if err != nil {
		return err
	}
	git, err := findGit(s.repo, s.options)
	if err != nil {
		return err
	}
	if s.saved, err = readLink(s.git); err != nil {
		return err
	}
	if s.link = s.saved; url != "" && url != s.link.url {
		s.link.url, s.link.agreed = url, false
	}
	url = s.link.url
	s.remote, s.result.URL = transport{git, url}, url.String()
	switch {
	case url == "":
		return errors.New("there is no remote yet: make an empty private git repository, and give its address with `chathub sync URL`")
	case s.link.agreed && s.options.Background && hasState(s.git, waitingFile):
		return unconsented("a purge from another machine is waiting: " + s.howToConsent())
	case s.link.agreed:
		return nil
	}
	warning := fmt.Sprintf("All your chats and their history will be sent, unencrypted, to %s.", url)
	if s.link.agreed = s.confirm(warning + " Whoever can read that repository can read them. Send them?"); !s.link.agreed {
		return unconsented("nothing was sent. " + warning + " To agree, " + s.howToConsent())
	}
	return nil
}

func (s *syncing) howToConsent() string {
	if s.options.NoTerminal {
		return "choose Sync in the menu and answer yes"
	}
	return "sync at a terminal and answer yes, or add --yes"
}

func (s *syncing) confirm(question string) bool {
	return !s.options.Background && s.options.Confirm != nil && s.options.Confirm(question)
}

// run goes round until a push is not overtaken. A failure is put down to a race if the remote has moved since.
func (s *syncing) run(ctx context.Context) error {
	// A first address is kept even if it is offline now. One that works is replaced only by one that answers.
	if s.saved.url == "" {
		if err := s.remember(ctx); err != nil {
			return err
		}
	}
	var last hash
	var failure error
	for round := range maxRounds {
		tips, head, err := s.remote.list(ctx)
		if err != nil {
			return cmp.Or(failure, err)
		}
		s.link.remote, s.link.known = s.link.pickBranch(tips, head), true
		tip := tips[s.link.remote]
		if failure != nil && tip == last && !contended(failure) {
			return failure
		}
		if err := s.remember(ctx); err != nil {
			return err
		}
		var raced bool
		if raced, failure = s.round(ctx, tip); !raced {
			return failure
		}
		last = tip
		time.Sleep(rand.N(time.Duration(round)*50*time.Millisecond + 1)) // so that rivals fall out of step
	}
	return failure
}

func (s *syncing) remember(ctx context.Context) error {
	if s.link == s.saved {
		return nil
	}
	if s.link.url != s.saved.url {
		if err := errors.Join(removeState(s.git, waitingFile), s.git.SetRef(s.saved.tracking(), hash{})); err != nil {
			return err
		}
	}
	s.saved = s.link
	return s.link.save(ctx, s.git, s.remote.program)
}

// round syncs with the remote as it was at tip. raced says that the failure may be because it has moved.
func (s *syncing) round(ctx context.Context, tip hash) (raced bool, err error) {
	theirs, rewritten, err := s.atHand(tip)
	if err != nil {
		return false, err
	}
	if theirs.IsZero() && !tip.IsZero() && !rewritten {
		if err := s.expectPurged(); err != nil {
			return false, err
		}
		gitstore.Step("fetch")
		if err := s.remote.fetch(ctx, tip); err != nil {
			return true, err
		}
		theirs = tip
	}
	gitstore.Step("merge")
	head, theirs, err := s.takeIn(ctx, tip, theirs)
	if err != nil {
		return false, err
	}
	if head != tip {
		var lease hash
		if theirs != tip {
			lease = tip // a purge has rewritten what the remote has, and head has all that is left of it
		}
		gitstore.Step("push")
		if err := s.remote.push(ctx, head, s.link.remote, lease); err != nil {
			return true, err
		}
		gitstore.Step("pushed")
		s.result.Changed, s.result.PurgeSent = true, !lease.IsZero()
		if s.result.Sent, err = countChats(s.git, theirs, head); err != nil {
			return false, err
		}
	}
	return false, errors.Join(s.git.SetRef(s.link.tracking(), head), removeState(s.git, leaseFile))
}

// atHand returns the commit here that stands for the remote's tip, if there is one. After a purge that is the
// tip's rewritten copy, which spares bringing the purged chat back to this disk.
func (s *syncing) atHand(tip hash) (theirs hash, rewritten bool, err error) {
	synced, err := s.git.Ref(s.link.tracking())
	if err != nil || synced == tip {
		return synced, false, err
	}
	if l, _ := readState[lease](s.git, leaseFile); l == (lease{tip.String(), synced.String()}) {
		return synced, true, nil
	}
	return hash{}, false, nil
}

// takeIn merges the remote's history into ours, first purging both if they need it. It returns the new head,
// and what has become of theirs.
func (s *syncing) takeIn(ctx context.Context, tip, theirs hash) (head, image hash, err error) {
	p, err := s.meetPurges(ctx, theirs)
	if err != nil {
		return head, image, err
	}
	var m *merge
	err = s.git.Write(func(tx *gitstore.Tx) (err error) {
		if image = theirs; p != nil {
			if err := p.apply(ctx, tx); err != nil {
				return err
			}
			image = p.survey.image(theirs)
		}
		m = &merge{git: s.git, program: s.remote.program, ours: tx.Head(), theirs: image}
		err = m.commit(ctx, tx)
		head = tx.Head()
		return err
	})
	if err != nil {
		if p != nil {
			err = errors.Join(err, p.abandon())
		}
		return head, image, err
	}
	gitstore.Step("merged")
	if err := track(s.git, s.link, tip, image); err != nil {
		return head, image, err
	}
	if p != nil {
		if err := p.settle(); err != nil {
			return head, image, err
		}
		s.result.Purged += p.erased
		if len(p.holders) > 0 {
			s.result.Warnings = append(s.result.Warnings, stillHeld(p.holders))
		}
	}
	received, err := countChats(s.git, m.ours, head)
	s.result.Received += received
	s.result.Changed = s.result.Changed || head != m.ours || s.result.Purged > 0
	s.result.Warnings = append(s.result.Warnings, m.warnings...)
	return head, image, errors.Join(err, removeState(s.git, waitingFile))
}

func countChats(git *gitstore.Store, from, to hash) (n int, err error) {
	changes, err := diff(git, from, to)
	for _, c := range changes {
		if repo.IsChatPath(c.Path) {
			n++
		}
	}
	return n, err
}

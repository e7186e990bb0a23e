// Package remote owns the work on whole histories: sync, which merges ours with a git remote's, and purge, which
// erases a chat from every commit.
//
// The git program only carries objects to and from the remote. Every ref and file is written through gitstore,
// so a kill leaves no lock of git's behind, and purge needs no git at all.
package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

type hash = gitstore.Hash

// ErrConsent is wrapped by the error for a question that was refused, or that nobody was there to answer.
var ErrConsent = errors.New("consent is needed")

// unconsented is an ErrConsent in words of its own.
type unconsented string

func (e unconsented) Error() string { return string(e) }
func (unconsented) Unwrap() error   { return ErrConsent }

// MaxUnsynced is as far as Status counts a history that has never reached the remote.
const MaxUnsynced = 1000

// State is how the repository stands with its remote, as of the last sync.
type State struct {
	URL          string // with any password hidden; "" if there is no remote that the person has agreed to
	Unsynced     int    // commits that the remote lacks
	PurgeWaiting bool   // sync has stopped at a purge from another machine, for want of consent
}

// Status needs neither the network nor the git program.
func Status(ctx context.Context, r *repo.Repo) (State, error) {
	git := r.Git()
	l, err := readLink(git)
	if err != nil || !l.agreed {
		return State{}, err
	}
	state := State{URL: l.url.String(), PurgeWaiting: hasState(git, waitingFile)}
	head, err := git.Head()
	if err != nil {
		return state, err
	}
	synced, err := git.Ref(l.tracking())
	if err != nil {
		return state, err
	}
	if !synced.IsZero() {
		ahead, err := git.Ahead(head, synced)
		state.Unsynced = len(ahead)
		return state, err
	}
	for ; !head.IsZero() && state.Unsynced < MaxUnsynced; state.Unsynced++ {
		c, err := git.Commit(head)
		if err != nil {
			return state, err
		}
		head = firstParent(c)
	}
	return state, ctx.Err()
}

// link ties the current branch to one on the remote. It is kept in git's own configuration, as the remote
// origin, so that a clone is ready to sync and `git pull` works after one.
type link struct {
	url    address
	agreed bool   // the person has said that chats may go to url
	local  string // the names of the branches, without refs/heads/
	remote string
	known  bool // remote is configured, not assumed
}

const heads = "refs/heads/"

func readLink(git *gitstore.Store) (link, error) {
	branch, err := git.Branch()
	settings := git.Settings()
	l := link{url: address(settings.Get("remote", "origin", "url")), local: strings.TrimPrefix(branch, heads)}
	l.agreed = l.url != "" && settings.Get("chathub", "", "agreed") == chat.Digest([]byte(l.url))
	if l.remote = l.local; l.local != "" && settings.Get("branch", l.local, "remote") == "origin" {
		if name, ok := strings.CutPrefix(settings.Get("branch", l.local, "merge"), heads); ok {
			l.remote, l.known = name, true
		}
	}
	return l, err
}

// tracking names the ref that says how far the remote had come at the last sync.
func (l link) tracking() string { return "refs/remotes/origin/" + l.remote }

// save has git write the link, since only git can edit its configuration and keep all the rest as it was typed.
func (l link) save(ctx context.Context, git *gitstore.Store, p *program) error {
	settings := [][2]string{{"remote.origin.url", string(l.url)}, {"chathub.agreed", chat.Digest([]byte(l.url))}}
	if git.Settings().Get("remote", "origin", "fetch") == "" {
		settings = append(settings, [2]string{"remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"})
	}
	if l.known {
		settings = append(settings, [2]string{"branch." + l.local + ".remote", "origin"}, [2]string{"branch." + l.local + ".merge", heads + l.remote})
	}
	return git.EditSettings(func(path string) error {
		for _, s := range settings {
			if _, err := p.run(ctx, "config", "--file", path, "--replace-all", "--", s[0], s[1]); err != nil {
				return fmt.Errorf("cannot remember the remote: %w", err)
			}
		}
		return nil
	})
}

// pickBranch chooses among the remote's branches. One machine's main is another's master, but a side branch
// stays apart from both.
func (l link) pickBranch(tips map[string]hash, remoteHead string) string {
	for _, name := range []string{l.remote, l.local} {
		if !tips[name].IsZero() {
			return name
		}
	}
	if l.local == "main" || l.local == "master" {
		for _, name := range []string{remoteHead, "main", "master"} {
			if !tips[name].IsZero() {
				return name
			}
		}
	}
	return l.remote
}

func firstParent(c gitstore.Commit) hash {
	if len(c.Parents) == 0 {
		return hash{}
	}
	return c.Parents[0]
}

// diff compares two commits, either of which may be zero.
func diff(git *gitstore.Store, from, to hash) ([]gitstore.Change, error) {
	old, err := git.TreeOf(from)
	if err != nil {
		return nil, err
	}
	tree, err := git.TreeOf(to)
	if err != nil {
		return nil, err
	}
	return git.Diff(old, tree)
}

// count is a number with its noun, as in "1 chat" and "2 chats".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some lists the first few names.
func some(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// answerPatience is how long a remote may take to list its branches, when nobody can be typing a password.
const answerPatience = time.Minute

// transport is git's way to one address. Since git is given the address and not the name of a remote, it
// writes no ref.
type transport struct {
	*program
	url address
}

// list returns the remote's branches, and the name of its default one.
func (t transport) list(ctx context.Context) (tips map[string]hash, head string, err error) {
	if t.detached {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerPatience)
		defer cancel()
	}
	out, err := t.run(ctx, "ls-remote", "--symref", "--", string(t.url), "HEAD", heads+"*")
	if err != nil {
		return nil, "", t.explain(err, "cannot reach %s: %s. Your chats are safe here: check the address and the network, and sync again")
	}
	tips = map[string]hash{}
	for line := range strings.Lines(string(out)) {
		value, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if target, ok := strings.CutPrefix(value, "ref: "+heads); ok && ref == "HEAD" {
			head = target
		} else if name, ok := strings.CutPrefix(ref, heads); ok && plumbing.IsHash(value) {
			tips[name] = plumbing.NewHash(value)
		}
	}
	return tips, head, nil
}

// fetch brings a commit here, with all that it leads to.
func (t transport) fetch(ctx context.Context, commit hash) error {
	_, err := t.run(ctx, "fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--", string(t.url), commit.String())
	return t.explain(err, "cannot fetch from %s: %s. Nothing has changed here")
}

// push moves a branch of the remote on to a commit. With a lease it replaces the branch, if that is still there.
func (t transport) push(ctx context.Context, commit hash, branch string, lease hash) error {
	args := []string{"push", "--progress", "--no-follow-tags", "--no-recurse-submodules"}
	failure := "cannot push to %s: %s. Your chats are safe here"
	if !lease.IsZero() {
		args = append(args, "--force-with-lease="+heads+branch+":"+lease.String())
		failure = "cannot push the purge to %s: %s. The remote still has the purged chat: let it accept a forced push, and sync again"
	}
	_, err := t.run(ctx, append(args, "--", string(t.url), commit.String()+":"+heads+branch)...)
	return t.explain(err, failure)
}

// explain puts the address and what git said into a message, and keeps the password out of both.
func (t transport) explain(err error, format string) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	said := t.url.hide(err.Error())
	if errors.Is(err, context.DeadlineExceeded) {
		said = "it did not answer in time"
	}
	return fmt.Errorf(format, t.url, said)
}

// contended reports whether a push failed because another was being written at that moment.
func contended(err error) bool {
	return strings.Contains(err.Error(), "cannot lock ref") || strings.Contains(err.Error(), "failed to update ref")
}

package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

// rewrite gives each surveyed commit its image: the commit as it would be had the purged chats never existed.
//
// An image depends only on the commit and its ancestors, and not on the order of purges. So machines that purge
// apart arrive at the same ids for the history that they share, and their next merge finds its true base.
func (v *survey) rewrite(ctx context.Context, w *gitstore.Rewriter, commits []*node) error {
	m := newMeter(v.repo, "Rewriting history")
	defer m.end()
	for i, n := range commits {
		v.share(n)
		if err := cmp.Or(ctx.Err(), v.rewriteCommit(w, n)); err != nil {
			return err
		}
		m.show(i, len(commits))
	}
	return nil
}

// image returns what a rewritten commit became. A commit that only changed a purged chat becomes its parent,
// which is zero for the first.
func (v *survey) image(commit hash) hash {
	if commit.IsZero() {
		return commit
	}
	return v.nodes[commit].image
}

// share finds which attachments of the purged chats stay in a commit: those that another chat has used by then.
func (v *survey) share(n *node) {
	var more []string
	if n.shared = nil; len(n.parents) > 0 {
		n.shared = n.parents[0].shared
		for _, parent := range n.parents[1:] {
			more = slices.AppendSeq(more, maps.Keys(parent.shared))
		}
	}
	for _, use := range n.uses {
		more = append(more, use.Value())
	}
	more = slices.DeleteFunc(more, func(path string) bool { return n.shared[path] || !v.attachments[path] })
	if len(more) > 0 {
		shared := map[string]bool{}
		maps.Copy(shared, n.shared)
		for _, path := range more {
			shared[path] = true
		}
		n.shared = shared
	}
}

// erased lists the paths that a commit's image lacks, in order.
func (v *survey) erased(n *node) []string {
	paths := slices.Collect(maps.Keys(n.held))
	for path := range v.attachments {
		if !n.shared[path] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (v *survey) rewriteCommit(w *gitstore.Rewriter, n *node) (err error) {
	if n.imageTree, err = w.Without(n.tree, v.erased(n)); err != nil {
		return err
	}
	var parents []hash
	first, same := &node{}, n.imageTree == n.tree || n.tree == emptyTree()
	for _, p := range n.parents {
		if same = same && p.image == p.hash; !p.image.IsZero() && !slices.Contains(parents, p.image) {
			if parents = append(parents, p.image); len(parents) == 1 {
				first = p
			}
		}
	}
	// A commit that changed nothing to begin with was made for its message, and stays.
	idle := len(n.parents) == 1 && n.tree == n.parents[0].tree || len(n.parents) == 0 && n.tree == emptyTree()
	switch {
	case same && !n.named:
		n.image = n.hash
	case len(parents) <= 1 && n.imageTree == first.imageTree && (!idle || n.named):
		n.image = first.image
	default:
		message, err := v.newMessage(n)
		if err != nil {
			return err
		}
		n.image, err = w.Commit(n.hash, n.imageTree, parents, message)
		return err
	}
	return nil
}

// emptyTree is the id of the tree with no entries.
func emptyTree() hash {
	return hash([]byte("\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04"))
}

// newMessage returns a message for a commit that stays, if its own tells of a purged chat, and otherwise "".
// Ours can only if a trailer names the chat. A person's can if the commit changed it.
func (v *survey) newMessage(n *node) (string, error) {
	if !n.named {
		if len(n.changes) == 0 {
			return "", nil
		}
		c, err := v.git.Commit(n.hash)
		if err != nil || trailer(c.Message, "Action") != "" {
			return "", err
		}
		if quotes, err := v.quotes(c.Message, n.changes); err != nil || !quotes {
			return "", err
		}
	}
	return repo.CommitMessage(chat.ActionExternal, "(this message was purged)", "", ""), nil
}

// quotes reports whether a message has the id or the title of an edited chat, or a long word of its text.
func (v *survey) quotes(message string, edits []edit) (bool, error) {
	const longWord = 12 // bytes: shorter words turn up anywhere by chance, and passwords are seldom shorter
	words := slices.DeleteFunc(strings.Fields(message), func(word string) bool { return len(word) < longWord })
	for _, e := range edits {
		for _, f := range []file{e.old, e.new} {
			c, _, err := f.read(v.git)
			if err != nil || strings.Contains(message, e.id) {
				return true, err
			}
			if c != nil && (strings.Contains(message, c.Title) || slices.ContainsFunc(c.All(), func(m chat.Message) bool {
				return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(m.Content, word) })
			})) {
				return true, nil
			}
		}
	}
	return false, nil
}

// trailer returns the value of a line at the end of a commit's message, or "".
func trailer(message, key string) string {
	_, value, _ := strings.Cut(message[max(0, strings.LastIndex(strings.TrimSpace(message), "\n\n")):], "\n"+key+": ")
	value, _, _ = strings.Cut(value, "\n")
	return value
}

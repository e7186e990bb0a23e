package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"unique"

	"chathub/repo"
	"chathub/repo/gitstore"
)

// A survey reads histories to find where the purged chats are in them. A chat is known by the id in its file,
// so it is found wherever it was moved or copied.
type survey struct {
	repo   *repo.Repo
	git    *gitstore.Store
	purged markers

	nodes       map[hash]*node
	order       []*node         // parents first
	ids         map[string]bool // of the purged chats that were found
	attachments map[string]bool // the paths of all that those ever used
	blobs       map[hash]bool   // every version of them
	strays      map[string]bool // other files that have been a copy of one
}

// node is a commit. There is one for each in history, so it is kept small.
type node struct {
	hash, tree hash
	parents    []*node
	time       int64
	held       map[string]string       // the purged chats in its tree, id by path; shared with a parent if equal
	changes    []edit                  // what it did to them
	uses       []unique.Handle[string] // the attachments of the other chats that it changed
	named      bool                    // its message says that it is about a purged chat
	tainted    bool                    // it or an ancestor has something of one
	state      nodeState

	// What rewrite makes of it.
	image, imageTree hash
	shared           map[string]bool // those of survey.attachments that another chat has used by now
}

type nodeState byte

const (
	unread nodeState = iota
	opened           // its parents are known
	listed           // and they are all in order before it
)

func newSurvey(r *repo.Repo, purged markers) *survey {
	return &survey{repo: r, git: r.Git(), purged: purged, nodes: map[hash]*node{},
		ids: map[string]bool{}, attachments: map[string]bool{}, blobs: map[hash]bool{}, strays: map[string]bool{}}
}

// add surveys the commits that lead to tips, but for those that it has already.
func (v *survey) add(ctx context.Context, tips ...hash) error {
	m := newMeter(v.repo, "Searching history")
	defer m.end()
	start := len(v.order)
	if err := v.list(ctx, m, tips); err != nil {
		return err
	}
	for i, n := range v.order[start:] {
		if err := cmp.Or(ctx.Err(), v.examine(n)); err != nil {
			return err
		}
		m.show(i, len(v.order)-start)
	}
	return nil
}

func (v *survey) node(h hash) *node {
	if v.nodes[h] == nil {
		v.nodes[h] = &node{hash: h}
	}
	return v.nodes[h]
}

// list puts the new commits in order.
func (v *survey) list(ctx context.Context, m *meter, tips []hash) error {
	var stack []*node
	for _, tip := range slices.Backward(tips) {
		if !tip.IsZero() {
			stack = append(stack, v.node(tip))
		}
	}
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		if n.state != unread {
			if stack = stack[:len(stack)-1]; n.state == opened {
				n.state, v.order = listed, append(v.order, n)
			}
			continue
		}
		c, err := v.git.Commit(n.hash)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		n.tree, n.time, n.state = c.Tree, c.Time.Unix(), opened
		n.named = v.purged.has(trailer(c.Message, "Chat"))
		for _, parent := range c.Parents {
			n.parents = append(n.parents, v.node(parent))
		}
		for _, parent := range slices.Backward(n.parents) {
			stack = append(stack, parent)
		}
		m.show(0, len(v.nodes))
	}
	return nil
}

// examine reads what a commit changed from its first parent.
func (v *survey) examine(n *node) error {
	var before hash
	if len(n.parents) > 0 {
		before, n.held = n.parents[0].tree, n.parents[0].held
	}
	changes, err := v.git.Diff(before, n.tree)
	if err != nil {
		return err
	}
	for _, c := range changes {
		was, now := n.held[c.Path], fileAt(c.Path, c.New)
		id, data, err := v.purgedIn(now, was)
		if err != nil {
			return err
		}
		if id != was {
			n.hold(c.Path, id)
		}
		if was != "" && was != id {
			n.changes = append(n.changes, edit{id: was, old: fileAt(c.Path, c.Old)})
		}
		if id != "" {
			n.changes = append(n.changes, edit{id, fileAt(c.Path, c.Old), now})
			v.ids[id], v.blobs[c.New.Hash] = true, len(data) > 0
		} else if v.blobs[c.New.Hash] {
			v.strays[c.Path] = true
		}
		for _, path := range attachmentsIn(data) {
			if id != "" {
				v.attachments[path] = true
			} else {
				n.uses = append(n.uses, unique.Make(path))
			}
		}
	}
	n.tainted = n.named || len(n.held) > 0 || slices.ContainsFunc(n.parents, func(p *node) bool { return p.tainted })
	return nil
}

// hold notes that a path now has that purged chat, or none. The map may be a parent's, so it is copied.
func (n *node) hold(path, id string) {
	held := map[string]string{}
	maps.Copy(held, n.held)
	if held[path] = id; id == "" {
		delete(held, path)
	}
	n.held = held
}

// purgedIn returns the id of the purged chat that a file holds, if any, and the content of any chat's file.
func (v *survey) purgedIn(f file, before string) (id string, data []byte, err error) {
	if data, err = f.chatData(v.git); data == nil {
		return "", nil, err
	}
	if id = cmp.Or(chatID(f.path, data, before), stem(f.path)); !v.purged.has(id) {
		id = ""
	}
	return id, data, nil
}

// differIn reports whether a purged chat is in any commit that only one of two histories has. Its cost is that
// of those commits alone.
func (v *survey) differIn(ctx context.Context, a, b hash) (bool, error) {
	for _, side := range [][2]hash{{a, b}, {b, a}} {
		ahead, err := v.git.Ahead(side[0], side[1])
		if err != nil {
			return false, err
		}
		for _, commit := range ahead {
			if found, err := v.bringsIn(commit); found || cmp.Or(err, ctx.Err()) != nil {
				return found, cmp.Or(err, ctx.Err())
			}
		}
	}
	return false, nil
}

func (v *survey) bringsIn(commit hash) (bool, error) {
	c, err := v.git.Commit(commit)
	if err != nil {
		return false, err
	}
	changes, err := diff(v.git, firstParent(c), commit)
	for _, change := range changes {
		if id, _, err := v.purgedIn(fileAt(change.Path, change.New), ""); id != "" || err != nil {
			return id != "", err
		}
	}
	return false, err
}

// holds reports whether a surveyed commit leads to anything of a purged chat.
func (v *survey) holds(commit hash) bool {
	return !commit.IsZero() && v.nodes[commit].tainted
}

// lastVersions returns the purged chats in a surveyed commit's history, each as it last was.
func (v *survey) lastVersions(commit hash) map[string]file {
	last, times, seen := map[string]file{}, map[string]int64{}, map[*node]bool{}
	for stack := []*node{v.nodes[commit]}; len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; n == nil || !n.tainted || seen[n] {
			continue
		}
		seen[n], stack = true, append(stack, n.parents...)
		for _, e := range n.changes {
			if e.new.exists() && (!last[e.id].exists() || n.time > times[e.id]) {
				last[e.id], times[e.id] = e.new, n.time
			}
		}
	}
	return last
}

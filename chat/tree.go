package chat

import "slices"

// Tree is a chat's messages on all branches, each with its parent. Files are edited by hand, so a parent
// may be missing or form a loop, and every walk allows for that.
type Tree struct {
	byID     map[string]Message
	children map[string][]string // oldest first; the key "" lists the first messages
}

// NewTree links messages that carry their parents. Of two with one id, the later stays.
func NewTree(messages []Message) Tree {
	t := Tree{make(map[string]Message, len(messages)), make(map[string][]string, len(messages))}
	for _, m := range messages {
		t.byID[m.ID] = m
	}
	for id, m := range t.byID {
		if !t.Has(m.Parent) {
			m.Parent = ""
		}
		t.children[m.Parent] = append(t.children[m.Parent], id)
	}
	for _, ids := range t.children {
		slices.SortFunc(ids, func(a, b string) int { return byTime(t.byID[a], t.byID[b]) })
	}
	return t
}

// All returns the thread and then the alternates, every one with its parent set.
func (c *Chat) All() []Message {
	all := slices.Concat(c.Messages, c.Alternates)
	parent := ""
	for i := range c.Messages {
		all[i].Parent, parent = parent, all[i].ID
	}
	return all
}

// Tree indexes the chat's messages.
func (c *Chat) Tree() Tree {
	return NewTree(c.All())
}

// Has reports whether a message is in the tree.
func (t Tree) Has(id string) bool {
	_, ok := t.byID[id]
	return ok
}

// Message returns the message with that id, or the zero message.
func (t Tree) Message(id string) Message {
	return t.byID[id]
}

// Children returns the ids of the messages that follow one, oldest first. The id "" gives the first messages.
func (t Tree) Children(id string) []string {
	return t.children[id]
}

// NewestLeaf returns the newest message that ends a branch through id.
func (t Tree) NewestLeaf(id string) string {
	best, found := id, false
	for queue := slices.Clone(t.children[id]); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if next == id {
			continue
		}
		queue = append(queue, t.children[next]...)
		if len(t.children[next]) == 0 && (!found || byTime(t.byID[next], t.byID[best]) > 0) {
			best, found = next, true
		}
	}
	return best
}

// path returns the ids from a first message down to leaf.
func (t Tree) path(leaf string) []string {
	var ids []string
	seen := map[string]bool{}
	for id := leaf; t.Has(id) && !seen[id]; id = t.byID[id].Parent {
		ids, seen[id] = append(ids, id), true
	}
	slices.Reverse(ids)
	return ids
}

// leadsTo reports whether id comes after ancestor on one branch. Every message comes after "".
func (t Tree) leadsTo(ancestor, id string) bool {
	return ancestor != id && t.Has(id) && (ancestor == "" || slices.Contains(t.path(id), ancestor))
}

// Arrange returns the chat with the tree's messages in place of its own, and its thread ending at leaf.
func (c *Chat) Arrange(t Tree, leaf string) *Chat {
	d, path := c.Copy(), t.path(leaf)
	d.Messages, d.Alternates = make([]Message, len(path)), nil
	onThread := make(map[string]bool, len(path))
	for i, id := range path {
		d.Messages[i], onThread[id] = t.byID[id], true
		d.Messages[i].Parent = ""
	}
	for id, m := range t.byID {
		if !onThread[id] {
			d.Alternates = append(d.Alternates, m)
		}
	}
	slices.SortFunc(d.Alternates, byTime)
	return d
}

// Leaf is the id of the thread's last message, or "" if it has none.
func (c *Chat) Leaf() string {
	if len(c.Messages) == 0 {
		return ""
	}
	return c.Messages[len(c.Messages)-1].ID
}

// Index is the place of a message in the thread, or -1.
func (c *Chat) Index(id string) int {
	return index(c.Messages, id)
}

// Has reports whether a message is on any branch.
func (c *Chat) Has(id string) bool {
	return index(c.Messages, id) >= 0 || index(c.Alternates, id) >= 0
}

// Through returns the chat with its thread ending at id, or empty for "". The rest become alternates.
func (c *Chat) Through(id string) *Chat {
	if id == c.Leaf() {
		return c.Copy()
	}
	return c.Arrange(c.Tree(), id)
}

// Switch returns the chat with its thread going through id to that branch's newest leaf.
func (c *Chat) Switch(id string) *Chat {
	t := c.Tree()
	return c.Arrange(t, t.NewestLeaf(id))
}

// Append returns the chat with a message added to the end of its thread.
func (c *Chat) Append(m Message) *Chat {
	d := c.Copy()
	m.Parent = ""
	d.Messages = append(slices.Clip(c.Messages), m)
	return d
}

func index(messages []Message, id string) int {
	for i := range messages {
		if messages[i].ID == id {
			return i
		}
	}
	return -1
}

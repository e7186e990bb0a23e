package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"chathub/chat"
)

const none = -1

// folded is a source's tree with its hidden nodes gone, and its tool work moved into the replies.
type folded struct {
	nodes    []node
	byKey    map[string]int
	children [][]int
	places   []place // by node

	messages []chat.Message
	origins  []origin    // by message
	made     map[int]int // the message that a node became
	taken    map[string]bool
	size     int
}

// place is how things stand on the way down the tree, once a node has been passed.
type place struct {
	visited bool
	root    string // the key of what its tree hangs from
	message int    // the last message on the way
	waiting *waiting
}

// waiting is the nodes since the last reply, newest first. Branches share its tail.
type waiting struct {
	node    int
	before  *waiting
	hasWork bool
}

func (w *waiting) isWork() bool { return w != nil && w.hasWork }

// origin is where a message came from.
type origin struct {
	node int
	leaf bool
}

// fold walks the tree with a queue, since a thread may be thousands of nodes deep.
func fold(nodes []node) (*folded, error) {
	t := &folded{nodes: nodes, byKey: make(map[string]int, len(nodes)), children: make([][]int, len(nodes)),
		places: make([]place, len(nodes)), made: make(map[int]int, len(nodes)), taken: make(map[string]bool, len(nodes)),
		messages: make([]chat.Message, 0, len(nodes))}
	parents := t.link()
	for start := range nodes {
		if t.places[start].visited {
			continue
		}
		// Climb to the top. If the parents form a loop, it is cut where the climb meets itself.
		top := start
		for climbed := map[int]bool{}; parents[top] != none && !climbed[top]; top = parents[top] {
			climbed[top] = true
		}
		t.visit(top, place{root: nodes[top].parent, message: none})
		for queue := []int{top}; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			t.children[at] = slices.DeleteFunc(t.children[at], func(child int) bool { return child == top })
			if len(t.children[at]) == 0 {
				t.places[at] = t.settle(t.places[at])
			}
			for _, child := range t.children[at] {
				if t.visit(child, t.places[at]); t.size > maxConversation {
					return nil, errTooLarge
				}
			}
			if queue = append(queue, t.children[at]...); t.size > maxConversation {
				return nil, errTooLarge
			}
		}
	}
	return t, nil
}

// link fills in the children of each node, and returns their parents.
func (t *folded) link() []int {
	claimed := map[string]string{}
	for i := range t.nodes {
		t.byKey[t.nodes[i].key] = i
		for _, child := range t.nodes[i].children {
			claimed[child] = t.nodes[i].key
		}
	}
	delete(t.byKey, "")
	parents := make([]int, len(t.nodes))
	for i := range t.nodes {
		parent, ok := t.byKey[t.nodes[i].parent]
		if !ok {
			parent, ok = t.byKey[claimed[t.nodes[i].key]]
		}
		if parents[i] = none; ok {
			parents[i], t.children[parent] = parent, append(t.children[parent], i)
		}
	}
	return parents
}

// visit passes a node, coming from its parent's place.
func (t *folded) visit(i int, p place) {
	n := &t.nodes[i]
	empty := blank(n.Content) && blank(n.Reasoning) && len(n.Steps)+len(n.Attachments) == 0 && n.Error == ""
	switch {
	case empty && (n.Role != chat.Assistant || !p.waiting.isWork()):
	case empty, n.part != turn:
		// An empty reply after tool work waits as well: it lends its id to that work if nothing else follows.
		p.waiting = &waiting{i, p.waiting, n.part != background || p.waiting.isWork()}
	case n.Role == chat.Assistant:
		p.message, p.waiting = t.add(&waiting{node: i, before: p.waiting}, n.Role, p.message), nil
	default:
		p = t.settle(p)
		p.message = t.add(&waiting{node: i}, n.Role, p.message)
	}
	p.visited = true
	t.places[i] = p
}

// settle makes a reply of the tool work that no reply follows.
func (t *folded) settle(p place) place {
	if p.waiting.isWork() {
		p.message, p.waiting = t.add(p.waiting, chat.Assistant, p.message), nil
	}
	return p
}

// add makes a message of the newest of some nodes, with all that the others hold.
func (t *folded) add(nodes *waiting, role chat.Role, parent int) int {
	if made, ok := t.made[nodes.node]; ok {
		return made
	}
	m := t.nodes[nodes.node].Message
	if nodes.before != nil {
		t.gather(&m, nodes)
	}
	m.Role, m.ID = role, t.newID(&t.nodes[nodes.node])
	if role != chat.Assistant {
		m.Model = ""
	}
	if parent != none {
		m.Parent, t.origins[parent].leaf = t.messages[parent].ID, false
	}
	t.made[nodes.node] = len(t.messages)
	t.messages, t.origins = append(t.messages, m), append(t.origins, origin{nodes.node, true})
	return len(t.messages) - 1
}

// gather counts what it copies, since every branch repeats the work that leads to it.
func (t *folded) gather(m *chat.Message, nodes *waiting) {
	const overhead = 64
	var path []*node
	for w := nodes; w != nil; w = w.before {
		n := &t.nodes[w.node]
		path, t.size = append(path, n), t.size+len(n.Reasoning)+overhead*(1+len(n.Steps)+len(n.Attachments))
		m.Time, m.Model = cmp.Or(m.Time, n.Time), cmp.Or(m.Model, n.Model)
		if m.Feedback.Rating == "" {
			m.Feedback = n.Feedback
		}
	}
	var thoughts []string
	m.Steps, m.Attachments = nil, nil
	seen := map[string]bool{}
	for _, n := range slices.Backward(path) {
		thoughts, m.Steps = append(thoughts, n.Reasoning), append(m.Steps, n.Steps...)
		for _, step := range n.Steps {
			t.size += len(step.Text)
		}
		for _, a := range n.Attachments {
			if a.ID == "" || !seen[a.ID] {
				m.Attachments, seen[a.ID] = append(m.Attachments, a), true
			}
		}
	}
	m.Reasoning = paragraphs(thoughts...)
}

// newID derives a message's id from the source's. Where that is missing or repeated, the rest of the node helps.
func (t *folded) newID(n *node) string {
	key := n.ID
	if key == "" {
		key = contentKey(&n.Message)
	}
	if t.taken[key] {
		key = fmt.Sprint(key, ":", n.key)
	}
	if t.taken[key] {
		key = fmt.Sprint(key, ":", len(t.messages))
	}
	t.taken[key] = true
	return chat.ImportedMessageID(key)
}

func contentKey(m *chat.Message) string {
	return string(m.Role) + ":" + m.Time.Format(time.RFC3339) + ":" + m.Content
}

// leaf is the id of the message that the thread ends at: the current node's, or else the newest leaf of the
// largest tree.
func (t *folded) leaf(current string) string {
	if at, ok := t.byKey[current]; ok {
		for t.places[at].waiting.isWork() { // in the middle of a reply's work, which the thread should show
			at = t.children[at][len(t.children[at])-1]
		}
		if m := t.places[at].message; m != none {
			return t.messages[m].ID
		}
	}
	sizes := map[string]int{}
	for _, o := range t.origins {
		sizes[t.places[o.node].root]++
	}
	best := none
	for i, o := range t.origins {
		if o.leaf && (best == none || cmp.Or(
			cmp.Compare(sizes[t.places[o.node].root], sizes[t.places[t.origins[best].node].root]),
			t.messages[i].Time.Compare(t.messages[best].Time), cmp.Compare(o.node, t.origins[best].node)) > 0) {
			best = i
		}
	}
	return t.messages[best].ID
}

// standInKey identifies a chat that has no id by its first prompt, which no later edit or turn changes.
func (t *folded) standInKey() string {
	first := none
	for i := range t.messages {
		m := &t.messages[i]
		if m.Role == chat.User && (first == none || m.Parent == t.messages[first].Parent && m.Time.Before(t.messages[first].Time)) {
			first = i
		}
	}
	n := &t.nodes[t.origins[max(first, 0)].node]
	if isRealID(n.ID) {
		return n.ID
	}
	return contentKey(&n.Message)
}

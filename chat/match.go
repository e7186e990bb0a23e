package chat

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// Overlap is the part of a thread, as a client resent it, that a chat already has.
type Overlap struct {
	N    int    // how many of the thread's leading messages
	Leaf string // the id of the last of them
	// Extends says that the chat's branch stops there, but for replies that broke off.
	Extends bool
	// Continues says that so much in common makes it the same chat. A first prompt is not enough, nor are the
	// made-up exchanges that a program puts before each of its questions.
	Continues bool
}

// Match finds how much of a thread the chat already has, by position and text and on any branch. The thread may
// lack the chat's oldest messages, which clients drop to fit a context.
func (c *Chat) Match(thread []Message) Overlap {
	t := c.Tree()
	n, ends := t.follow([]string{""}, thread)
	if answered := lastReply(thread) + 1; n < answered {
		if later, laterEnds := t.follow(slices.Sorted(maps.Keys(t.byID)), thread); later >= answered {
			n, ends = later, laterEnds
		}
	}
	if n == 0 {
		return Overlap{}
	}
	// Of equal branches, the current thread wins.
	o := Overlap{N: n, Leaf: ends[len(ends)-1]}
	for i := range c.Messages {
		if slices.Contains(ends, c.Messages[i].ID) {
			o.Leaf = c.Messages[i].ID
		}
	}
	o.Extends = t.stopsAt(o.Leaf)
	o.Continues = o.Extends || n == len(thread) && lastReply(thread) >= 0 ||
		slices.ContainsFunc(t.path(o.Leaf), func(id string) bool { return t.byID[id].Model != "" })
	return o
}

// follow walks down from some messages for as long as any branch reads like the thread.
func (t Tree) follow(from []string, thread []Message) (n int, ends []string) {
	for ends = from; n < len(thread); n++ {
		var next []string
		seen := map[string]bool{}
		for queue := slices.Clone(ends); len(queue) > 0; queue = queue[1:] {
			for _, id := range t.children[queue[0]] {
				switch m := t.byID[id]; {
				case seen[id]:
				case m.resentAs(&thread[n]):
					next = append(next, id)
				case !m.spoken():
					queue = append(queue, id)
				}
				seen[id] = true
			}
		}
		if len(next) == 0 {
			break
		}
		ends = next
	}
	return n, ends
}

// resentAs reports whether a client's message is this one. Of a reply that broke off, the client may have seen less
// than was saved. It may leave attachments out, but a different picture makes a different prompt.
func (m *Message) resentAs(sent *Message) bool {
	text := strings.TrimSpace(sent.Content)
	if !sameText(m, sent) && (!m.brokeOff() || sent.Role != m.Role || !strings.HasPrefix(strings.TrimSpace(m.Content), text)) {
		return false
	}
	for _, a := range sent.Attachments {
		// An import may know of a file without having its bytes.
		kept := func(b Attachment) bool { return b.SHA256 == a.SHA256 || b.SHA256 == "" }
		if a.SHA256 != "" && !slices.ContainsFunc(m.Attachments, kept) {
			return false
		}
	}
	return true
}

// spoken reports whether the message is part of the dialogue, which every client resends.
func (m *Message) spoken() bool {
	return m.Role == User && len(m.Attachments) > 0 || m.Role != System && strings.TrimSpace(m.Content) != ""
}

func (m *Message) brokeOff() bool {
	return m.Status == Interrupted || m.Status == Failed
}

func (t Tree) stopsAt(id string) bool {
	return !slices.ContainsFunc(t.children[id], func(child string) bool {
		m := t.byID[child]
		return !m.brokeOff() || len(t.children[child]) > 0
	})
}

func lastReply(thread []Message) int {
	i := len(thread) - 1
	for i >= 0 && thread[i].Role != Assistant {
		i--
	}
	return i
}

// A ThreadKey stands for a run of dialogue, so that an index can name the chats that are worth a Match.
type ThreadKey int64

// lastExchange starts the key of a run that is not a whole thread.
const lastExchange ThreadKey = 1

// then is the key of the run with one more message.
func (k ThreadKey) then(m *Message) ThreadKey {
	if !m.spoken() {
		return k
	}
	text := append(binary.BigEndian.AppendUint64(nil, uint64(k)), m.Role...)
	sum := sha256.Sum256(append(text, strings.TrimSpace(m.Content)...))
	return ThreadKey(binary.BigEndian.Uint64(sum[:]))
}

// ThreadKeys are those to index the chat under: one for each place where a client may take it up, and, for
// clients that send only the newest messages, one for each of its last two exchanges.
func (c *Chat) ThreadKeys() (keys []ThreadKey) {
	t, upTo := c.Tree(), map[string]ThreadKey{}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, id := range t.children[parent] {
			m := t.byID[id]
			upTo[id], queue = upTo[parent].then(&m), append(queue, id)
			switch {
			case m.brokeOff():
				keys = append(keys, upTo[parent], upTo[id])
			case m.Role == Assistant || len(t.children[id]) == 0:
				keys = append(keys, upTo[id])
			}
		}
	}
	return append(keys, exchangeKeys(c.Messages, 2)...)
}

// KeysToSeek are those under which the chat that a thread continues may be, the most telling first.
func KeysToSeek(thread []Message) []ThreadKey {
	keys, key := make([]ThreadKey, len(thread)), ThreadKey(0)
	for i := range thread {
		key = key.then(&thread[i])
		keys[len(keys)-1-i] = key
	}
	return append(keys, exchangeKeys(thread, 1)...)
}

// exchangeKeys stand for the thread's newest replies, each with its prompt.
func exchangeKeys(thread []Message, most int) (keys []ThreadKey) {
	for i := lastReply(thread); i > 0 && len(keys) < most; i = lastReply(thread[:i]) {
		keys = append(keys, lastExchange.then(&thread[i-1]).then(&thread[i]))
	}
	return keys
}

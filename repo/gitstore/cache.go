package gitstore

import "sync"

// generationBytes is half of what the cache may hold.
const generationBytes = 4 << 20

// cache keeps objects lately read from packs, so that neighbours in a chain of deltas cost one step each.
// When the young generation is full it becomes the old one, and what was not used meanwhile is dropped.
type cache struct {
	mu         sync.Mutex
	young, old map[place]object
	size       int
}

type place struct {
	pack   *pack
	offset int64
}

func (c *cache) get(at place) (object, bool) {
	c.mu.Lock()
	o, young := c.young[at]
	old := false
	if !young {
		o, old = c.old[at]
	}
	c.mu.Unlock()
	if old {
		c.put(at, o)
	}
	return o, young || old
}

func (c *cache) put(at place, o object) {
	const overhead = 100
	if len(o.data) > generationBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += cap(o.data) + overhead; c.young == nil || c.size > generationBytes {
		c.old, c.young, c.size = c.young, make(map[place]object, len(c.young)), cap(o.data)
	}
	c.young[at] = o
}

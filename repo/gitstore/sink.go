package gitstore

import (
	"os"

	"github.com/go-git/go-git/v5/plumbing"
)

// Up to these limits new objects are stored loose, a file each. Past either, they stream into one pack.
const (
	maxLooseObjects = 40
	maxLooseBytes   = 1 << 20
)

// sink collects the new objects of a write. The first error waits for finish.
//
// It never skips an object because the repository has it already: that copy may be unreachable, and about to
// be pruned by git.
type sink struct {
	s         *Store
	held      []newObject // until there is a pack
	heldBytes int
	pack      *packWriter
	seen      map[Hash]chainLink
	err       error
}

type newObject struct {
	object
	id       Hash
	deflated []byte  // the data, if it has been compressed already
	previous version // what it may be a delta of
}

// chainLink is where an object is in the pack, and how many deltas it takes to read it.
type chainLink struct {
	offset int64
	depth  int
}

func (s *Store) newSink() *sink { return &sink{s: s, seen: map[Hash]chainLink{}} }

func (k *sink) add(o object, previous version) Hash {
	id := o.hash()
	k.put(newObject{object: o, id: id, previous: previous})
	return id
}

func (k *sink) put(o newObject) {
	if _, ok := k.seen[o.id]; ok || k.err != nil {
		return
	}
	if k.pack != nil {
		k.stream(o)
		return
	}
	k.seen[o.id] = chainLink{}
	k.held, k.heldBytes = append(k.held, o), k.heldBytes+len(o.data)
	if len(k.held) > maxLooseObjects || k.heldBytes > maxLooseBytes {
		if k.pack, k.err = newPackWriter(k.s.tmpPath("pack")); k.err == nil {
			for _, o := range k.held {
				k.stream(o)
			}
		}
		k.held = nil
	}
}

func (k *sink) stream(o newObject) {
	data, header, depth := o.data, entryHeader{kind: o.kind}, 0
	if base := k.seen[o.previous.hash]; base.offset != 0 && base.depth < maxDepth {
		if delta := makeDelta(o.previous.data, o.data); delta != nil {
			data, header.base, depth = delta, base.offset, base.depth+1
		}
	}
	switch header.size = int64(len(data)); {
	case o.deflated != nil:
	case o.kind == plumbing.BlobObject:
		o.deflated = fastest.deflate(data)
	default:
		o.deflated = uncompressed.deflate(data) // mostly ids, which do not compress
	}
	k.seen[o.id] = chainLink{k.pack.add(o.id, header, o.deflated), depth}
}

// finish writes what is held, and returns the moves that put the objects in the repository. Objects were
// added before whatever names them, so after any of the moves nothing names a missing object.
func (k *sink) finish() ([]move, error) {
	if k.err != nil {
		return nil, k.err
	} else if k.pack != nil {
		return k.pack.finish(k.s.objects.dir)
	}
	moves := make([]move, len(k.held))
	for i, o := range k.held {
		moves[i] = move{k.s.tmpPath(o.id.String()), k.s.objects.loosePath(o.id)}
		if err := os.WriteFile(moves[i].from, fastest.deflate(o.header(), o.data), 0o444); err != nil {
			return nil, err
		}
	}
	return moves, nil
}

func (k *sink) close() {
	if k.pack != nil {
		k.pack.close()
	}
}

package gitstore

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	maxChain      = 10_000  // git makes none over 4095; a longer one is a loop
	maxObjectSize = 1 << 32 // a larger size is taken for damage rather than allocated
)

var errMalformed = errors.New("malformed")

// pack is an open pack. None of it is held in memory.
type pack struct {
	name  string // the path, without an extension
	file  *os.File
	index *packIndex
}

func openPack(name string) (*pack, error) {
	index, err := openPackIndex(name + ".idx")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(name + ".pack")
	if err != nil {
		_ = index.file.Close()
		return nil, err
	}
	return &pack{name, file, index}, nil
}

func (p *pack) close() {
	_ = p.index.file.Close()
	_ = p.file.Close()
}

// entryHeader precedes the compressed data of an object or a delta.
type entryHeader struct {
	kind   plumbing.ObjectType
	size   int64 // of that data, inflated
	base   int64 // the offset of the object that a delta applies to
	length int   // of the header itself
}

// parseHeader reads the header at the start of b, which is what the pack holds at offset.
func (p *pack) parseHeader(b []byte, offset int64) (entryHeader, error) {
	if len(b) == 0 {
		return entryHeader{}, errMalformed
	}
	h := entryHeader{kind: plumbing.ObjectType(b[0] >> 4 & 7), size: int64(b[0] & 15), length: 1}
	if b[0] >= 0x80 {
		high, n := binary.Uvarint(b[1:])
		if n <= 0 || high > maxObjectSize>>4 {
			return h, errMalformed
		}
		h.size, h.length = h.size|int64(high)<<4, 1+n
	}
	ok := h.kind >= plumbing.CommitObject && h.kind <= plumbing.TagObject
	switch rest := b[h.length:]; {
	case h.kind == plumbing.OFSDeltaObject:
		distance, n := parseOffset(rest)
		h.base, h.length = offset-distance, h.length+n
		ok = n > 0 && h.base > 0 && h.base < offset
	case h.kind == plumbing.REFDeltaObject && len(rest) >= hashSize:
		base, err := p.index.find(Hash(rest))
		h.base, h.length, ok = base, h.length+hashSize, err == nil
	}
	if !ok {
		return h, errMalformed
	}
	return h, nil
}

// maxHeader is the most that an entryHeader takes.
const maxHeader = 10 + hashSize

// parseOffset reads git's big-endian variable-length number, and returns a length of 0 if there is none.
func parseOffset(b []byte) (value int64, length int) {
	for i, c := range b[:min(len(b), 8)] {
		if value |= int64(c & 0x7f); c < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

// read follows deltas down to a whole or cached object, then applies them on the way back.
func (p *pack) read(offset int64, c *cache) (object, error) {
	o, found := c.get(place{p, offset})
	if found {
		return o, nil
	}
	type step struct {
		offset int64
		delta  []byte
	}
	var chain []step
	in := newInflater(p.file, offset)
	defer in.release()
	for !found {
		h, data, err := p.readEntry(in, offset)
		if err != nil {
			return object{}, damaged(p.file.Name(), err)
		}
		switch {
		case !h.kind.IsDelta():
			o, found = object{h.kind, data}, true
			c.put(place{p, offset}, o)
		case len(chain) > maxChain:
			return object{}, damaged(p.file.Name(), errMalformed)
		default:
			chain, offset = append(chain, step{offset, data}), h.base
			o, found = c.get(place{p, offset})
		}
	}
	for _, step := range slices.Backward(chain) {
		var err error
		if o.data, err = packfile.PatchDelta(o.data, step.delta); err != nil {
			return object{}, damaged(p.file.Name(), err)
		}
		c.put(place{p, step.offset}, o)
	}
	return o, nil
}

func (p *pack) readEntry(in *inflater, offset int64) (entryHeader, []byte, error) {
	in.seek(p.file, offset)
	start, _ := in.Peek(maxHeader) // too little shows as a malformed header
	h, err := p.parseHeader(start, offset)
	if err != nil {
		return h, nil, err
	}
	_, _ = in.Discard(h.length)
	data, err := in.inflate(h.size)
	return h, data, err
}

package gitstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"golang.org/x/sys/unix"
)

// The layout of a version 2 pack index: a header, 256 running counts, then tables of ids, checksums, offsets
// and large offsets. See gitformat-pack(5).
const (
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	tablesStart = len(indexMagic) + 256*4
	hashSize    = len(Hash{})
	largeOffset = 1 << 31

	maxChain      = 10_000  // git makes none over 4095; a longer one is a loop
	maxObjectSize = 1 << 32 // a larger size is taken for damage rather than allocated
)

var errMalformed = errors.New("malformed")

// pack is an open pack. Its index is mapped and searched in place, so opening costs the same at any size.
// The pack itself is read, not mapped, which keeps it out of the process's memory.
type pack struct {
	name  string // the path, without an extension
	file  *os.File
	index []byte
	count int
}

func openPack(name string) (*pack, error) {
	index, err := mapFile(name + ".idx")
	if err != nil {
		return nil, err
	}
	p := &pack{name: name, index: index}
	if len(index) >= tablesStart && bytes.HasPrefix(index, []byte(indexMagic)) {
		p.count = p.countThrough(255)
	}
	if len(index) < tablesStart+p.count*(hashSize+8)+2*hashSize || !bytes.HasPrefix(index, []byte(indexMagic)) {
		p.close()
		return nil, damaged(name+".idx", errMalformed)
	}
	if p.file, err = os.Open(name + ".pack"); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// mapFile maps a file that is only ever replaced whole. An empty one gives nil.
func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
}

func (p *pack) close() {
	_ = unix.Munmap(p.index)
	_ = p.file.Close()
}

func (p *pack) countThrough(first byte) int {
	return int(binary.BigEndian.Uint32(p.index[len(indexMagic)+4*int(first):]))
}

func (p *pack) hashAt(i int) Hash { return Hash(p.index[tablesStart+i*hashSize:]) }

func (p *pack) checksumAt(i int) uint32 {
	return binary.BigEndian.Uint32(p.index[tablesStart+p.count*hashSize+i*4:])
}

// offsetAt gives an offset that cannot be read if the index is damaged.
func (p *pack) offsetAt(i int) int64 {
	offset := binary.BigEndian.Uint32(p.index[tablesStart+p.count*(hashSize+4)+i*4:])
	if at := tablesStart + p.count*(hashSize+8) + int(offset-largeOffset)*8; offset >= largeOffset && at+8 <= len(p.index) {
		return int64(binary.BigEndian.Uint64(p.index[at:]) &^ (1 << 63))
	}
	return int64(offset)
}

// search returns the position of the first id that is not below h.
func (p *pack) search(h Hash) int {
	low, high := 0, min(p.countThrough(h[0]), p.count)
	if h[0] > 0 {
		low = min(p.countThrough(h[0]-1), high)
	}
	return low + sort.Search(high-low, func(i int) bool {
		return bytes.Compare(p.index[tablesStart+(low+i)*hashSize:][:hashSize], h[:]) >= 0
	})
}

func (p *pack) find(h Hash) (offset int64, ok bool) {
	if i := p.search(h); i < p.count && p.hashAt(i) == h {
		return p.offsetAt(i), true
	}
	return 0, false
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
		h.base, ok = p.find(Hash(rest))
		h.length += hashSize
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

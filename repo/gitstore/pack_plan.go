package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// packPlan is the objects of a new pack, and which are stored as deltas of which. What a source pack has
// compressed already is copied as it is.
type packPlan struct {
	db    *objects
	packs []*pack
	loose []Hash
	items []packItem // the packs' entries in their own order, then loose objects
	byID  []int32    // one item for each id, sorted
}

// packItem is kept small, as a plan may hold millions.
type packItem struct {
	id       Hash
	checksum uint32
	offset   int64 // in its source
	written  int64 // the offset in the new pack, once it is there
	length   uint32
	base     int32  // the item that it is a delta of, or none
	source   int16  // in packs, or none
	height   uint16 // of the longest chain of deltas that rests on it
	kind     plumbing.ObjectType
	verbatim bool // the source's bytes are right for this base
	skip     bool // a duplicate, or not wanted
}

const none = -1

func newPackPlan(db *objects, job repacking) (*packPlan, error) {
	p := &packPlan{db: db}
	total := 0
	for _, name := range job.packs {
		source, err := openPack(name)
		if errors.Is(err, fs.ErrNotExist) { // git has just repacked it
			continue
		} else if err != nil {
			p.close()
			return nil, err
		}
		p.packs, total = append(p.packs, source), total+source.index.count
	}
	for first := 0; job.loose && first < 256; first++ {
		loose, err := db.looseIn(byte(first))
		if err != nil {
			p.close()
			return nil, err
		}
		p.loose = append(p.loose, loose...)
	}
	p.items = make([]packItem, 0, total+len(p.loose))
	if err := p.list(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *packPlan) close() {
	for _, source := range p.packs {
		source.close()
	}
}

func (p *packPlan) list() error {
	for i := range p.packs {
		if err := p.listPack(i); err != nil {
			return err
		}
	}
	for _, h := range p.loose {
		o, err := p.db.read(h)
		if errors.Is(err, ErrNotFound) { // git has just pruned it
			continue
		} else if err != nil {
			return err
		}
		p.items = append(p.items, packItem{id: h, source: none, base: none, kind: o.kind})
	}
	p.byID = make([]int32, len(p.items))
	for i := range p.byID {
		p.byID[i] = int32(i)
	}
	slices.SortFunc(p.byID, func(a, b int32) int {
		return cmp.Or(bytes.Compare(p.items[a].id[:], p.items[b].id[:]), cmp.Compare(a, b))
	})
	for i := 1; i < len(p.byID); i++ {
		p.items[p.byID[i]].skip = p.items[p.byID[i]].id == p.items[p.byID[i-1]].id
	}
	p.byID = slices.DeleteFunc(p.byID, func(i int32) bool { return p.items[i].skip })
	// The first copy of an object is the one kept. So a delta's base is in its own source or an earlier one,
	// and there can be no loop.
	for i := range p.items {
		if item := &p.items[i]; item.base != none && p.items[item.base].skip {
			item.base = p.find(p.items[item.base].id)
		}
	}
	return nil
}

func (p *packPlan) listPack(n int) error {
	source, start := p.packs[n], len(p.items)
	info, err := source.file.Stat()
	if err != nil {
		return err
	}
	if err := source.index.scan(0, func(e packed) bool {
		p.items = append(p.items, packItem{id: e.hash, checksum: e.checksum, offset: e.offset, source: int16(n), base: none, verbatim: true})
		return true
	}); err != nil {
		return err
	}
	items := p.items[start:]
	slices.SortFunc(items, func(a, b packItem) int { return cmp.Compare(a.offset, b.offset) })
	in := newInflater(source.file, 0)
	defer in.release()
	for i, at := 0, int64(0); i < len(items); i++ {
		item, end := &items[i], info.Size()-int64(hashSize)
		if i+1 < len(items) {
			end = items[i+1].offset
		}
		if gap := int(item.offset - at); gap < in.Buffered() {
			_, _ = in.Discard(gap)
		} else {
			in.seek(source.file, item.offset)
		}
		at = item.offset
		raw, _ := in.Peek(maxHeader)
		h, err := source.parseHeader(raw, item.offset)
		if err != nil || end <= item.offset || end-item.offset >= maxObjectSize {
			return damaged(source.file.Name(), errMalformed)
		}
		item.kind, item.length = h.kind, uint32(end-item.offset)
		if h.kind.IsDelta() {
			base, ok := slices.BinarySearchFunc(items, h.base, func(e packItem, offset int64) int { return cmp.Compare(e.offset, offset) })
			if !ok {
				return damaged(source.file.Name(), errMalformed)
			}
			item.base = int32(start + base)
		}
	}
	return nil
}

func (p *packPlan) find(h Hash) int32 {
	at, ok := slices.BinarySearchFunc(p.byID, h, func(i int32, h Hash) int { return bytes.Compare(p.items[i].id[:], h[:]) })
	if !ok {
		return none
	}
	return p.byID[at]
}

// findDeltas makes each whole file or tree a delta of the version that replaced it, which the commits among
// the items reveal. The newest versions, which are read most, stay whole.
func (p *packPlan) findDeltas(ctx context.Context) error {
	type step struct {
		time       int64
		parent, to Hash
	}
	var steps []step
	for i := range p.items {
		item := &p.items[i]
		if item.skip {
			continue
		}
		if err := p.raise(int32(i)); err != nil {
			return err
		}
		if item.kind == plumbing.CommitObject {
			c, err := p.db.commit(item.id)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			} else if len(c.Parents) > 0 {
				steps = append(steps, step{c.Time.Unix(), c.Parents[0], c.Tree})
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.time, b.time) })
	for _, step := range slices.Backward(steps) {
		parent, err := p.db.commit(step.parent)
		if err == nil {
			p.link(parent.Tree, step.to)
			err = p.db.diff("", parent.Tree, step.to, func(_ string, before, after rawEntry) (bool, error) {
				replaced := before != nil && after != nil
				if replaced {
					p.link(before.hash(), after.hash())
				}
				return replaced, nil
			})
		}
		// An unreachable commit may have lost its parent or its trees.
		if err = cmp.Or(ctx.Err(), err); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

// raise records an item's height in the items that it rests on.
func (p *packPlan) raise(i int32) error {
	for item := &p.items[i]; item.base != none && p.items[item.base].height <= item.height; item = &p.items[item.base] {
		if item.height > maxChain {
			return damaged("object "+item.id.String(), errMalformed)
		}
		p.items[item.base].height = item.height + 1
	}
	return nil
}

// link makes older a delta of newer, unless that would make a loop or too long a chain.
func (p *packPlan) link(older, newer Hash) {
	i := p.find(older)
	if i == none || p.items[i].base != none || p.items[i].skip {
		return
	}
	base := p.find(newer)
	if base == none || p.items[base].skip {
		return
	}
	depth := int(p.items[i].height)
	for at := base; at != none; at = p.items[at].base {
		if depth++; at == i || depth > maxDepth {
			return
		}
	}
	p.items[i].base, p.items[i].verbatim = base, false
	_ = p.raise(i) // the chain was just found to be short
}

func (p *packPlan) write(ctx context.Context, w *packWriter) error {
	w.entries = make([]packed, 0, len(p.byID))
	var buffer []byte
	var emit func(i int32) error
	emit = func(i int32) error {
		item := &p.items[i]
		if item.skip || item.written != 0 {
			return nil
		}
		if item.base != none {
			if err := emit(item.base); err != nil {
				return err
			}
		}
		if !item.verbatim {
			return p.encode(w, item)
		}
		buffer = slices.Grow(buffer[:0], int(item.length))[:item.length]
		return p.copy(w, item, buffer)
	}
	for i := range p.items {
		if err := cmp.Or(ctx.Err(), emit(int32(i))); err != nil {
			return err
		}
	}
	return nil
}

// copy checks what it copies, since the source is about to be removed.
func (p *packPlan) copy(w *packWriter, item *packItem, raw []byte) error {
	source := p.packs[item.source]
	if _, err := source.file.ReadAt(raw, item.offset); err != nil {
		return err
	}
	h, err := source.parseHeader(raw, item.offset)
	if err != nil || crc32.ChecksumIEEE(raw) != item.checksum {
		return damaged(source.file.Name(), errMalformed)
	}
	if item.base != none {
		h.base = p.items[item.base].written
	}
	item.written = w.add(item.id, h, raw[h.length:])
	return nil
}

func (p *packPlan) encode(w *packWriter, item *packItem) error {
	o, err := p.db.read(item.id)
	if err != nil {
		return err
	} else if o.hash() != item.id {
		return damaged("object "+item.id.String(), errMalformed)
	}
	h := entryHeader{kind: o.kind}
	if item.base != none {
		base, err := p.db.read(p.items[item.base].id)
		if err != nil {
			return err
		}
		if delta := makeDelta(base.data, o.data); delta != nil && base.kind == o.kind {
			o.data, h.base = delta, p.items[item.base].written
		}
	}
	h.size = int64(len(o.data))
	item.written = w.add(item.id, h, smallest.deflate(o.data))
	return nil
}

package gitstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"sort"
)

// The layout of a version 2 pack index: a header, 256 running counts, then tables of ids, checksums, offsets
// and large offsets. See gitformat-pack(5).
const (
	indexMagic  = "\xfftOc\x00\x00\x00\x02"
	tablesStart = len(indexMagic) + 256*4
	hashSize    = len(Hash{})
	largeOffset = 1 << 31
)

// packIndex is searched where it lies, so opening it costs the same at any size. It is read and not mapped:
// a few thousand lookups would touch every page, and a long history has tens of megabytes of them.
type packIndex struct {
	file   *os.File
	before [257]int // how many ids start with a lower byte
	count  int
}

func openPackIndex(path string) (*packIndex, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x := &packIndex{file: file}
	if err := x.readHeader(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return x, nil
}

func (x *packIndex) readHeader() error {
	var header [tablesStart]byte
	if err := x.read(header[:], 0); err != nil {
		return err
	}
	for first := range 256 {
		x.count = max(x.count, int(binary.BigEndian.Uint32(header[len(indexMagic)+4*first:])))
		x.before[first+1] = x.count
	}
	info, err := x.file.Stat()
	if err == nil && (!bytes.HasPrefix(header[:], []byte(indexMagic)) || info.Size() < int64(x.largeOffsets()+2*hashSize)) {
		return damaged(x.file.Name(), errMalformed)
	}
	return err
}

// Where the tables after the ids start.
func (x *packIndex) checksums() int    { return tablesStart + x.count*hashSize }
func (x *packIndex) offsets() int      { return x.checksums() + x.count*4 }
func (x *packIndex) largeOffsets() int { return x.offsets() + x.count*4 }

func (x *packIndex) read(b []byte, at int) error {
	if _, err := x.file.ReadAt(b, int64(at)); err != nil {
		return damaged(x.file.Name(), err)
	}
	return nil
}

// search returns the position of the first id that is not below h, and whether that is h. Ids are evenly spread,
// so h itself tells where to look, and one read is nearly always enough.
func (x *packIndex) search(h Hash) (position int, found bool, err error) {
	const window = 128
	var ids [window * hashSize]byte
	low, high := x.before[h[0]], x.before[int(h[0])+1]
	guess := low + (high-low)*int(binary.BigEndian.Uint16(h[1:]))>>16
	for low < high {
		start := max(low, min(guess-window/2, high-window))
		n := min(window, high-start)
		if err := x.read(ids[:n*hashSize], tablesStart+start*hashSize); err != nil {
			return 0, false, err
		}
		i, found := sort.Find(n, func(i int) int { return bytes.Compare(h[:], ids[i*hashSize:][:hashSize]) })
		switch {
		case found || i > 0 && i < n:
			return start + i, found, nil
		case i == 0:
			high = start
		default:
			low = start + n
		}
	}
	return low, false, nil
}

// find returns where an object is in the pack, or ErrNotFound.
func (x *packIndex) find(h Hash) (offset int64, err error) {
	i, found, err := x.search(h)
	if err != nil {
		return 0, err
	} else if !found {
		return 0, ErrNotFound
	}
	var short [4]byte
	if err := x.read(short[:], x.offsets()+4*i); err != nil {
		return 0, err
	}
	return x.widen(binary.BigEndian.Uint32(short[:]))
}

// widen turns an entry of the table of offsets into an offset.
func (x *packIndex) widen(short uint32) (int64, error) {
	if short < largeOffset {
		return int64(short), nil
	}
	var long [8]byte
	err := x.read(long[:], x.largeOffsets()+8*int(short-largeOffset))
	return int64(binary.BigEndian.Uint64(long[:]) &^ (1 << 63)), err
}

// scan visits the entries from a position on, in the order of their ids, until visit returns false.
func (x *packIndex) scan(from int, visit func(packed) bool) error {
	const chunk = 1024
	ids, checksums, offsets := make([]byte, chunk*hashSize), make([]byte, chunk*4), make([]byte, chunk*4)
	for ; from < x.count; from += chunk {
		n := min(chunk, x.count-from)
		if err := errors.Join(x.read(ids[:n*hashSize], tablesStart+from*hashSize),
			x.read(checksums[:n*4], x.checksums()+from*4), x.read(offsets[:n*4], x.offsets()+from*4)); err != nil {
			return err
		}
		for i := range n {
			offset, err := x.widen(binary.BigEndian.Uint32(offsets[i*4:]))
			if err != nil || !visit(packed{Hash(ids[i*hashSize:]), binary.BigEndian.Uint32(checksums[i*4:]), offset}) {
				return err
			}
		}
	}
	return nil
}

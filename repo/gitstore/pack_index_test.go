package gitstore

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"
)

func TestALargeIndexFindsEveryObjectAndNoOther(t *testing.T) {
	dir, rng := t.TempDir(), rand.NewChaCha8([32]byte{})
	w, err := newPackWriter(filepath.Join(dir, "pack"))
	must(t, err)
	defer w.close()
	for i := range int64(3000) {
		e := packed{checksum: uint32(i), offset: i << 21} // some are past 2 GB
		_, _ = rng.Read(e.hash[:])
		// These are bunched at both ends of two runs, so that the first guess is often wrong.
		e.hash[0], e.hash[1] = e.hash[0]&1*0xff, e.hash[1]&0x87
		w.entries = append(w.entries, e)
	}
	must(t, w.writeIndex(filepath.Join(dir, "idx")))
	x, err := openPackIndex(filepath.Join(dir, "idx"))
	must(t, err)
	defer func() { _ = x.file.Close() }()

	seen := 0
	must(t, x.scan(0, func(e packed) bool {
		equal(t, "the entry", e, w.entries[seen])
		offset, err := x.find(e.hash)
		must(t, err)
		equal(t, "its offset", offset, e.offset)
		e.hash[hashSize-1] ^= 1
		_, err = x.find(e.hash)
		equal(t, "its neighbour is missing", errors.Is(err, ErrNotFound), true)
		seen++
		return true
	}))
	equal(t, "entries", seen, len(w.entries))
}

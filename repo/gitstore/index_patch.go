package gitstore

import (
	"crypto/sha1"
	"encoding/binary"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

func newIndexEntry(path string, e Entry, stat *unix.Stat_t) indexEntry {
	entry := make(indexEntry, 0, padded(flagsAt+2+len(path)))
	for _, n := range []uint32{
		uint32(stat.Ctim.Sec), uint32(stat.Ctim.Nsec), uint32(stat.Mtim.Sec), uint32(stat.Mtim.Nsec),
		uint32(stat.Dev), uint32(stat.Ino), uint32(e.Mode), stat.Uid, stat.Gid, uint32(stat.Size),
	} {
		entry = binary.BigEndian.AppendUint32(entry, n)
	}
	entry = binary.BigEndian.AppendUint16(append(entry, e.Hash[:]...), uint16(min(len(path), maxNameLength)))
	return append(entry, path...)[:cap(entry)]
}

// patchIndex writes to the lock the index with the entries of some files replaced, and every other entry as
// it was. The files are in order. Extensions are dropped: git rebuilds them.
func (s *Store) patchIndex(lock *gitLock, files []*workFile) error {
	x, err := s.readIndex()
	if err != nil {
		return err
	}
	defer x.close()
	parts := [][]byte{nil} // the header goes first
	var count, version uint32 = 0, 2
	kept, at := 0, 0 // x.entries[kept:at] is unchanged and not yet in parts
	splice := func(skip int, e indexEntry) {
		if kept < at {
			parts = append(parts, x.entries[kept:at])
		}
		if kept = at + skip; e != nil {
			parts = append(parts, e)
			count++
		}
	}
	for path, e := range x.all() {
		for ; len(files) > 0 && files[0].path < string(path); files = files[1:] {
			splice(0, files[0].indexEntry())
		}
		if e.flags()&extendedFlag != 0 {
			version = 3
		}
		switch {
		case len(files) > 0 && files[0].path == string(path):
			splice(len(e), nil)
		case int64(e.number(mtimeAt)) >= x.written.Unix() && s.changedUnseen(x, string(path), e):
			smudged := slices.Clone(e)
			binary.BigEndian.PutUint32(smudged[sizeAt:], 0)
			splice(len(e), smudged)
		default:
			count++
		}
		at += len(e)
	}
	splice(0, nil)
	for _, f := range files {
		splice(0, f.indexEntry())
	}
	parts[0] = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("DIRC"), version), count)
	sum := sha1.New()
	for _, part := range parts {
		sum.Write(part)
	}
	return lock.write(append(parts, sum.Sum(nil))...)
}

// changedUnseen reports whether a file written in the same second as the index has changed since. Git checks
// such files by content, but would trust their times once the index is newer. A size of 0 tells it not to.
func (s *Store) changedUnseen(x *index, path string, e indexEntry) bool {
	if info, err := os.Lstat(s.workPath(path)); err != nil || x.vouchesFor(e, info) {
		return false
	}
	now, _, err := s.inspect(path, nil)
	return err != nil || now.Hash != e.hash()
}

package gitstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// The layout of git's index, by gitformat-index(5). An entry is ten numbers, the id, flags and the path.
const (
	indexHeaderSize = 12
	mtimeAt         = 8
	modeAt          = 24
	sizeAt          = 36
	idAt            = 40
	flagsAt         = idAt + hashSize
	extendedFlag    = 0x4000
	stageFlags      = 0x3000
	maxNameLength   = 0xfff
)

// index is git's index, left in its stored form. Decoding it would cost more than all the rest of a commit.
type index struct {
	entries []byte // in the form of versions 2 and 3
	written time.Time
	mapped  []byte
}

type indexEntry []byte

func (e indexEntry) number(at int) uint32 { return binary.BigEndian.Uint32(e[at:]) }
func (e indexEntry) flags() uint16        { return binary.BigEndian.Uint16(e[flagsAt:]) }
func (e indexEntry) hash() Hash           { return Hash(e[idAt:]) }

func (e indexEntry) mtime() time.Time {
	return time.Unix(int64(e.number(mtimeAt)), int64(e.number(mtimeAt+4)))
}

func (e indexEntry) pathAt() int {
	if e.flags()&extendedFlag != 0 {
		return flagsAt + 4
	}
	return flagsAt + 2
}

// path is nil if the entry is cut short.
func (e indexEntry) path() []byte {
	if len(e) < flagsAt+4 {
		return nil
	}
	if n := bytes.IndexByte(e[e.pathAt():], 0); n > 0 {
		return e[e.pathAt():][:n]
	}
	return nil
}

// padded is the length of an entry whose path ends at end: one to eight NULs follow.
func padded(end int) int { return (end + 8) &^ 7 }

// all yields each entry with its path.
func (x *index) all() iter.Seq2[[]byte, indexEntry] {
	return func(yield func([]byte, indexEntry) bool) {
		for rest := indexEntry(x.entries); len(rest) > 0; {
			path := rest.path()
			n := padded(rest.pathAt() + len(path))
			if !yield(path, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// vouchesFor reports whether a file must still have the content that its entry names. A file written in the
// same tick of the clock as the index may have changed since, with nothing to show for it.
func (x *index) vouchesFor(e indexEntry, info fs.FileInfo) bool {
	return e.number(sizeAt) == uint32(info.Size()) && e.mtime().Equal(info.ModTime()) && e.mtime().Before(x.written)
}

// readIndex maps the index. If there is none, it makes one from HEAD.
func (s *Store) readIndex() (*index, error) {
	x := &index{}
	path := s.gitPath("index")
	// The time comes first: should the file be replaced in between, too early a time only costs some checks.
	info, err := os.Stat(path)
	if err == nil {
		x.written = info.ModTime()
		x.mapped, err = mapFile(path)
	}
	if ignoreMissing(err) != nil {
		return nil, err
	} else if x.mapped == nil {
		return s.indexOfHead()
	}
	if problem := x.parse(); problem != "" {
		x.close()
		return nil, fmt.Errorf("cannot use git's index, as it is %s in %s", problem, s.dir)
	}
	return x, nil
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

func (s *Store) headTree() (Hash, error) {
	head, err := s.Head()
	if err != nil {
		return Hash{}, err
	}
	return s.TreeOf(head)
}

func (s *Store) indexOfHead() (*index, error) {
	tree, err := s.headTree()
	if err != nil {
		return nil, err
	}
	x := &index{}
	return x, s.Walk(tree, func(path string, e Entry) error {
		x.entries = append(x.entries, newIndexEntry(path, e, &unix.Stat_t{})...)
		return nil
	})
}

// parse finds the entries, or says what is wrong and what to run.
func (x *index) parse() (problem string) {
	const broken = "damaged: run `rm .git/index && git reset`"
	if len(x.mapped) < indexHeaderSize+hashSize || !bytes.HasPrefix(x.mapped, []byte("DIRC")) {
		return broken
	}
	version, count := binary.BigEndian.Uint32(x.mapped[4:]), binary.BigEndian.Uint32(x.mapped[8:])
	body := x.mapped[indexHeaderSize : len(x.mapped)-hashSize]
	var rest []byte
	var ok bool
	switch version {
	case 2, 3:
		rest, ok = skipEntries(body, count)
		x.entries = body[:len(body)-len(rest)]
	case 4:
		x.entries, rest, ok = expandEntries(body, count)
	}
	for ok && len(rest) > 0 {
		if ok = len(rest) >= 8 && int(binary.BigEndian.Uint32(rest[4:])) <= len(rest)-8; !ok {
			break
		}
		// An extension named in capitals is a cache or a convenience, which may be dropped.
		switch name := string(rest[:4]); {
		case name == "link":
			return "split: run `git config core.splitIndex false && git update-index --no-split-index`"
		case name == "sdir":
			return "sparse: run `git sparse-checkout disable`"
		case name[0] < 'A' || name[0] > 'Z':
			return broken
		}
		rest = rest[8+binary.BigEndian.Uint32(rest[4:]):]
	}
	if !ok {
		return broken
	}
	return ""
}

func skipEntries(body indexEntry, count uint32) (rest []byte, ok bool) {
	for range count {
		if len(body) < flagsAt+4 {
			return nil, false
		}
		n := padded(body.pathAt() + len(body.path()))
		if n > len(body) {
			return nil, false
		}
		body = body[n:]
	}
	return body, true
}

// expandEntries undoes version 4, in which a path is told by how it differs from the one before.
func expandEntries(body indexEntry, count uint32) (entries, rest []byte, ok bool) {
	var path []byte
	for range count {
		if len(body) < flagsAt+4 {
			return nil, nil, false
		}
		fixed := body[:body.pathAt()]
		drop, n := parseOffset(body[len(fixed):])
		suffix, after, ended := bytes.Cut(body[len(fixed)+n:], []byte{0})
		if n == 0 || !ended || drop > int64(len(path)) {
			return nil, nil, false
		}
		path, body = append(path[:len(path)-int(drop)], suffix...), after
		entries = append(append(entries, fixed...), path...)
		entries = append(entries, make([]byte, padded(len(fixed)+len(path))-len(fixed)-len(path))...)
	}
	return entries, body, true
}

func (x *index) close() {
	if x.mapped != nil {
		_ = unix.Munmap(x.mapped)
	}
}

// Tracked lists the paths in git's index that keep accepts. It reads no object.
func (s *Store) Tracked(keep func(path string) bool) ([]string, error) {
	x, err := s.readIndex()
	if err != nil {
		return nil, err
	}
	defer x.close()
	var paths []string
	for raw := range x.all() {
		// A path in conflict has up to three entries.
		if path := string(raw); keep(path) && (len(paths) == 0 || paths[len(paths)-1] != path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

package gitstore

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Entry is a file, link or folder in a tree.
type Entry struct {
	Name string
	Mode filemode.FileMode
	Hash Hash
}

// IsFile reports whether the entry is an ordinary file, not a link or a submodule.
func (e Entry) IsFile() bool { return e.Mode.IsRegular() || e.Mode == filemode.Executable }

// IsDir reports whether the entry is a folder.
func (e Entry) IsDir() bool { return e.Mode == filemode.Dir }

// Same reports whether two entries have the same content and mode.
func (e Entry) Same(other Entry) bool { return e.Hash == other.Hash && e.Mode == other.Mode }

// rawEntry is an entry as a tree stores it: an octal mode, a space, the name, a NUL and the id.
type rawEntry []byte

// firstEntry returns the entry at the start of a tree's data, or nil if there is no whole one.
func firstEntry(data []byte) rawEntry {
	if end := bytes.IndexByte(data, 0) + 1; end > 0 && end+hashSize <= len(data) {
		return rawEntry(data[:end+hashSize])
	}
	return nil
}

func (r rawEntry) name() []byte {
	head := r[:len(r)-hashSize-1]
	return head[bytes.IndexByte(head, ' ')+1:]
}

func (r rawEntry) hash() Hash { return Hash(r[len(r)-hashSize:]) }

func (r rawEntry) mode() (mode filemode.FileMode) {
	for i := 0; r[i] >= '0' && r[i] <= '7'; i++ {
		mode = mode<<3 | filemode.FileMode(r[i]-'0')
	}
	return mode
}

func (r rawEntry) isDir() bool { return r.mode() == filemode.Dir }

// entry is zero for nil.
func (r rawEntry) entry() Entry {
	if r == nil {
		return Entry{}
	}
	return Entry{string(r.name()), r.mode(), r.hash()}
}

// compare is git's order, in which a folder's name ends with a slash.
func (r rawEntry) compare(other rawEntry) int {
	a, b := r.name(), other.name()
	n := min(len(a), len(b))
	if order := bytes.Compare(a[:n], b[:n]); order != 0 {
		return order
	}
	next := func(e rawEntry, name []byte) byte {
		if len(name) > n {
			return name[n]
		} else if e.isDir() {
			return '/'
		}
		return 0
	}
	return cmp.Compare(next(r, a), next(other, b))
}

// findEntry returns the entry with a name and where it starts, or nil.
func findEntry(data []byte, name string) (rawEntry, int) {
	for at := 0; ; {
		e := firstEntry(data[at:])
		if e == nil || string(e.name()) == name {
			return e, at
		}
		at += len(e)
	}
}

// tree returns the data of a tree, having checked that it is whole entries. Damage must not pass for absence.
func (db *objects) tree(h Hash) ([]byte, error) {
	if h.IsZero() {
		return nil, nil
	}
	data, err := db.readAs(plumbing.TreeObject, h)
	for rest := data; len(rest) > 0; {
		e := firstEntry(rest)
		if e == nil {
			return nil, damaged("tree "+h.String(), errMalformed)
		}
		rest = rest[len(e):]
	}
	return data, err
}

// Tree lists a folder.
func (s *Store) Tree(h Hash) ([]Entry, error) {
	data, err := s.objects.tree(h)
	var entries []Entry
	for e := firstEntry(data); e != nil; e = firstEntry(data) {
		entries, data = append(entries, e.entry()), data[len(e):]
	}
	return entries, err
}

// Lookup finds a path in a tree.
func (s *Store) Lookup(tree Hash, path string) (Entry, error) {
	found := Entry{Mode: filemode.Dir, Hash: tree}
	for name := range strings.SplitSeq(path, "/") {
		if !found.IsDir() {
			return Entry{}, notFound(path)
		}
		data, err := s.objects.tree(found.Hash)
		if err != nil {
			return Entry{}, err
		}
		e, _ := findEntry(data, name)
		if e == nil {
			return Entry{}, notFound(path)
		}
		found = e.entry()
	}
	return found, nil
}

// ReadFile returns the content of an ordinary file in a commit. The caller must not change it.
func (s *Store) ReadFile(commit Hash, path string) ([]byte, error) {
	tree, err := s.TreeOf(commit)
	if err != nil {
		return nil, err
	}
	e, err := s.Lookup(tree, path)
	if err != nil {
		return nil, err
	} else if !e.IsFile() {
		return nil, notFound(path)
	}
	return s.Blob(e.Hash)
}

// Walk visits everything in a tree but its folders, in the order of their paths.
func (s *Store) Walk(tree Hash, visit func(path string, e Entry) error) error {
	return s.objects.diff("", Hash{}, tree, func(dir string, _, e rawEntry) (bool, error) {
		if e.isDir() {
			return true, nil
		}
		return false, visit(dir+string(e.name()), e.entry())
	})
}

func notFound(path string) error { return fmt.Errorf("%s: %w", path, ErrNotFound) }

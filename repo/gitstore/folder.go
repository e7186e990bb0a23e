package gitstore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// folder is a tree being edited. It stays in memory from one commit to the next, so a run of commits reads
// each tree once, and an edit costs one copy of its bytes.
type folder struct {
	db      *objects
	data    []byte // never changed in place: it may belong to the cache or the sink
	saved   version
	opened  map[string]*folder
	touched []string // names in opened with edits that data does not show yet
}

// version is an object that a later one may be stored as a delta of.
type version struct {
	hash Hash
	data []byte
}

func openFolder(db *objects, tree Hash) (*folder, error) {
	data, err := db.tree(tree)
	return &folder{db: db, data: data, saved: version{tree, data}}, err
}

// open returns the folder of that name, which is empty if there is none.
func (f *folder) open(name string) (*folder, error) {
	if sub := f.opened[name]; sub != nil {
		return sub, nil
	}
	var tree Hash
	if e, _ := findEntry(f.data, name); e != nil && e.isDir() {
		tree = e.hash()
	}
	sub, err := openFolder(f.db, tree)
	if err != nil {
		return nil, err
	}
	if f.opened == nil {
		f.opened = map[string]*folder{}
	}
	f.opened[name] = sub
	return sub, nil
}

// get returns the entry at a path as of the last save, or zero.
func (f *folder) get(path string) (Entry, error) {
	name, rest, deeper := strings.Cut(path, "/")
	if !deeper {
		e, _ := findEntry(f.data, name)
		return e.entry(), nil
	}
	sub, err := f.open(name)
	if err != nil {
		return Entry{}, err
	}
	return sub.get(rest)
}

// set puts an entry at a path, or removes what is there if the entry is zero.
func (f *folder) set(path string, e Entry) error {
	name, rest, deeper := strings.Cut(path, "/")
	if !deeper {
		delete(f.opened, name)
		f.data = withEntry(f.data, name, e)
		return nil
	}
	sub, err := f.open(name)
	if err != nil {
		return err
	}
	if !slices.Contains(f.touched, name) {
		f.touched = append(f.touched, name)
	}
	return sub.set(rest, e)
}

// save writes the trees that have changed, and returns this one's id. An empty folder has none.
func (f *folder) save(out *sink) Hash {
	for _, name := range f.touched {
		sub := f.opened[name]
		if sub == nil {
			continue
		}
		tree := sub.save(out)
		// A folder that has emptied leaves alone a file that took its name.
		if e, _ := findEntry(f.data, name); !tree.IsZero() || e != nil && e.isDir() {
			f.data = withEntry(f.data, name, Entry{Mode: filemode.Dir, Hash: tree})
		}
	}
	f.touched = f.touched[:0]
	if len(f.data) == 0 {
		f.saved = version{}
	} else if !slices.Equal(f.data, f.saved.data) {
		f.saved = version{out.add(object{plumbing.TreeObject, f.data}, f.saved), f.data}
	}
	return f.saved.hash
}

// saveRoot is save for the top folder, which a commit needs even if it is empty.
func (f *folder) saveRoot(out *sink) Hash {
	if tree := f.save(out); !tree.IsZero() {
		return tree
	}
	return out.add(object{kind: plumbing.TreeObject}, version{})
}

// withEntry returns a copy of a tree's data in which name is e, or is absent if e has no id.
func withEntry(data []byte, name string, e Entry) []byte {
	old, at := findEntry(data, name)
	if e.Hash.IsZero() {
		return slices.Concat(data[:at], data[at+len(old):])
	}
	raw := strconv.AppendUint(make([]byte, 0, len(name)+8+hashSize), uint64(e.Mode), 8)
	raw = append(append(append(append(raw, ' '), name...), 0), e.Hash[:]...)
	if old != nil && old.isDir() == e.IsDir() {
		return slices.Concat(data[:at], raw, data[at+len(old):])
	} else if old != nil {
		data = withEntry(data, name, Entry{})
	}
	at = 0
	for next := firstEntry(data); next != nil && next.compare(raw) < 0; next = firstEntry(data[at:]) {
		at += len(next)
	}
	return slices.Concat(data[:at], raw, data[at:])
}

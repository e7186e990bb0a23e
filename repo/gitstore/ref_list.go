package gitstore

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Refs returns everything by which a person can reach an object, by the name that git knows it by: branches,
// tags and other refs, each stash, and what linked work trees have checked out. Symbolic refs are left out.
func (s *Store) Refs() (map[string]Hash, error) {
	loose := map[string]Hash{}
	read := func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasSuffix(path, ".lock") {
			return ignoreMissing(err)
		}
		data, err := os.ReadFile(path)
		loose[strings.TrimPrefix(path, s.gitPath()+"/")] = parseHash(bytes.TrimSpace(data))
		return ignoreMissing(err)
	}
	places := []string{s.gitPath("refs"), s.gitPath("HEAD")}
	for _, tree := range s.linkedTrees() {
		places = append(places, tree+"/refs", tree+"/HEAD")
	}
	// The loose files come first because `git pack-refs` removes them last.
	for _, place := range places {
		if err := filepath.WalkDir(place, read); err != nil {
			return nil, err
		}
	}
	refs, err := s.packedRefs()
	if err != nil {
		return nil, err
	}
	for name, h := range loose {
		if refs[name] = h; h.IsZero() {
			delete(refs, name)
		}
	}
	log, err := os.ReadFile(s.gitPath(stashLog))
	stashes := bytes.Split(bytes.TrimSpace(log), []byte("\n"))
	for i, line := range stashes {
		if fields := bytes.Fields(line); len(fields) > 1 {
			delete(refs, "refs/stash")
			refs[fmt.Sprintf("stash@{%d}", len(stashes)-1-i)] = parseHash(fields[1])
		}
	}
	return refs, ignoreMissing(err)
}

// stashLog is the one reflog that holds a person's work rather than a record of it.
const stashLog = "logs/refs/stash"

// linkedTrees lists the folders in .git that belong to `git worktree add`.
func (s *Store) linkedTrees() []string {
	names, _ := readNames(s.gitPath("worktrees"))
	for i, name := range names {
		names[i] = s.gitPath("worktrees", name)
	}
	return names
}

// Peel returns the commit that an object is, or is a tag of. It is zero for a tag of something else.
func (s *Store) Peel(h Hash) (Hash, error) {
	h, kind, err := s.objects.peel(h, func(Hash) {})
	if kind != plumbing.CommitObject {
		return Hash{}, err
	}
	return h, err
}

// peel follows tags, telling passed of each.
func (db *objects) peel(h Hash, passed func(Hash)) (Hash, plumbing.ObjectType, error) {
	for {
		o, err := db.read(h)
		if err != nil || o.kind != plumbing.TagObject {
			return h, o.kind, err
		}
		passed(h)
		line, _, _ := bytes.Cut(o.data, []byte("\n"))
		h = parseHash(bytes.TrimPrefix(line, []byte("object ")))
	}
}

// SetRef points a ref that is not checked out at a commit, durably. Zero removes it.
func (s *Store) SetRef(name string, to Hash) error {
	if err := CheckPath(name); err != nil {
		return err
	}
	if now, err := s.Ref(name); err == nil && now == to {
		return nil
	}
	return s.Locked(func() error {
		if !to.IsZero() {
			return s.replace(name, func([]byte) ([]byte, error) { return []byte(to.String() + "\n"), nil })
		}
		if err := s.dropPacked(func(packed string, _ Hash) bool { return packed == name }); err != nil {
			return err
		}
		return ignoreMissing(os.Remove(s.gitPath(name)))
	})
}

// dropPacked removes some lines of packed-refs. The caller holds the write lock.
func (s *Store) dropPacked(drop func(name string, h Hash) bool) error {
	if !exists(s.gitPath("packed-refs")) {
		return nil
	}
	return s.replace("packed-refs", func(old []byte) (kept []byte, _ error) {
		dropping := false
		for line := range strings.Lines(string(old)) {
			if line[0] != '^' { // such a line belongs to the tag above it
				id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
				dropping = plumbing.IsHash(id) && drop(name, plumbing.NewHash(id))
			}
			if !dropping {
				kept = append(kept, line...)
			}
		}
		return kept, nil
	})
}

// replace changes a file in .git durably, under git's lock on it. The caller holds the write lock.
func (s *Store) replace(name string, edit func(old []byte) ([]byte, error)) error {
	lock, err := s.lockFile(name)
	if err != nil {
		return explain(err)
	}
	defer lock.release()
	data, err := os.ReadFile(lock.target)
	if err = ignoreMissing(err); err == nil {
		data, err = edit(data)
	}
	if err == nil {
		err = lock.write(data)
	}
	if err == nil {
		err = syncPaths(lock.twin)
	}
	if err == nil {
		Step("replace " + name)
		err = lock.commit()
	}
	if err == nil {
		err = syncPaths(filepath.Dir(lock.target))
	}
	return explain(err)
}

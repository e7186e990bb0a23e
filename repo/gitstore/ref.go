package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"
)

// Head returns the current commit, or zero if there is none yet.
func (s *Store) Head() (Hash, error) { return s.Ref("HEAD") }

// Branch returns the full name of the branch that HEAD names, or "" if HEAD is detached.
func (s *Store) Branch() (string, error) {
	data, err := os.ReadFile(s.gitPath("HEAD"))
	if branch, ok := strings.CutPrefix(string(data), "ref:"); ok {
		return strings.TrimSpace(branch), nil
	}
	return "", err
}

// Ref returns what a ref points to, or zero if there is no such ref.
func (s *Store) Ref(name string) (Hash, error) {
	const maxSymbolicDepth = 5 // as in git
	for range maxSymbolicDepth {
		// The loose file comes first because `git pack-refs` removes it last.
		data, err := os.ReadFile(s.gitPath(name))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.EISDIR) {
			packed, err := s.packedRefs()
			return packed[name], err
		} else if err != nil {
			return Hash{}, err
		}
		text := strings.TrimSpace(string(data))
		if plumbing.IsHash(text) {
			return plumbing.NewHash(text), nil
		}
		target, ok := strings.CutPrefix(text, "ref:")
		if !ok {
			break
		}
		name = strings.TrimSpace(target)
	}
	return Hash{}, fmt.Errorf("%s is damaged: find the last commit with `git fsck --lost-found`, and write its id there", s.gitPath(name))
}

func (s *Store) packedRefs() (map[string]Hash, error) {
	data, err := os.ReadFile(s.gitPath("packed-refs"))
	refs := map[string]Hash{}
	for line := range strings.Lines(string(data)) {
		if id, name, ok := strings.Cut(strings.TrimSpace(line), " "); ok && plumbing.IsHash(id) {
			refs[name] = plumbing.NewHash(id)
		}
	}
	return refs, ignoreMissing(err)
}

// Writable reports why commits cannot be made now, and what to run.
func (s *Store) Writable() error {
	// A rebase detaches HEAD, so these come first.
	for _, state := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(s.gitPath(state[0])) {
			return fmt.Errorf("cannot save while a git %s is unfinished: run `git %[1]s --continue` or `git %[1]s --abort` in %s", state[1], s.dir)
		}
	}
	branch, err := s.Branch()
	switch {
	case err != nil:
		return err
	case branch == "":
		return fmt.Errorf("cannot save while HEAD is detached: run `git switch %s` in %s", s.likelyBranch(), s.dir)
	case s.sparse():
		return fmt.Errorf("cannot save in a sparse checkout: run `git sparse-checkout disable` in %s", s.dir)
	}
	return explain(canWrite(s.gitPath()))
}

func (s *Store) likelyBranch() string {
	for _, name := range []string{"main", "master"} {
		if h, _ := s.Ref("refs/heads/" + name); !h.IsZero() {
			return name
		}
	}
	return "-"
}

func canWrite(dir string) error {
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return &fs.PathError{Op: "write in", Path: dir, Err: err}
	}
	return nil
}

package remote

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"chathub/repo"
	"chathub/repo/gitstore"
)

// mergeFiles deals with the remote's changes to what is not a chat, as git would.
func (m *merge) mergeFiles(ctx context.Context) error {
	var contested []string
	for p, their := range m.theirChanges {
		switch our, both := m.ourChanges[p]; {
		case !both:
			m.files[p] = gitstore.Reuse(p, their.New)
		case !our.New.Same(their.New) && !strings.HasPrefix(p, repo.PurgedDir): // a marker means the same whatever is in it
			contested = append(contested, p)
		}
	}
	for _, p := range contested {
		if err := m.mergeFile(ctx, p); err != nil {
			return err
		}
	}
	m.findClashes()
	return nil
}

// mergeFile merges a file that both sides changed. One that a side deleted may have been renamed.
func (m *merge) mergeFile(ctx context.Context, p string) (err error) {
	base, ours, theirs, target := m.ourChanges[p].Old, m.ourChanges[p].New, m.theirChanges[p].New, p
	if ours.Hash.IsZero() {
		target, err = m.renamed(ctx, p, m.ours, m.theirChanges)
		ours = m.ourChanges[target].New
	} else if theirs.Hash.IsZero() {
		target, err = m.renamed(ctx, p, m.theirs, m.ourChanges)
		theirs, m.files[p] = m.theirChanges[target].New, gitstore.Remove(p)
	}
	if err != nil {
		return err
	}
	merged := ours
	if merged.Mode == base.Mode {
		merged.Mode = theirs.Mode
	}
	switch {
	case !ours.IsFile() || !theirs.IsFile():
	case ours.Hash == base.Hash:
		merged.Hash = theirs.Hash
		fallthrough
	case theirs.Hash == base.Hash || theirs.Hash == ours.Hash:
		m.files[target] = gitstore.Reuse(target, merged)
		return nil
	case base.IsFile():
		if data, clean, err := m.mergeLines(ctx, ours, base, theirs); clean || err != nil {
			m.files[target] = gitstore.Put(target, data).WithMode(merged)
			return err
		}
	}
	m.conflicts = append(m.conflicts, p)
	return nil
}

// renamed asks git where a side has moved a file. It gives "" if nowhere, or if the other side has used that path.
func (m *merge) renamed(ctx context.Context, p string, side hash, other changes) (string, error) {
	out, err := m.program.run(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R",
		m.base.String(), side.String(), "--", ":!chats", ":!attachments")
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		if _, used := other[fields[2]]; fields[1] == p && !used {
			return fields[2], nil
		}
	}
	return "", err
}

// mergeLines has git merge three versions of a file. A binary one is never clean.
func (m *merge) mergeLines(ctx context.Context, ours, base, theirs gitstore.Entry) (data []byte, clean bool, err error) {
	dir := statePath(m.git, "merge")
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--stdout", "--"}
	for _, e := range []gitstore.Entry{ours, base, theirs} {
		name := filepath.Join(dir, e.Hash.String())
		if data, err = m.git.Blob(e.Hash); err == nil {
			err = os.WriteFile(name, data, 0o600)
		}
		if args = append(args, name); err != nil {
			return nil, false, err
		}
	}
	data, conflict := m.program.run(ctx, args...)
	return data, conflict == nil, ctx.Err()
}

// findClashes names the paths that one side made a file, and the other a folder.
func (m *merge) findClashes() {
	oursAt := func(p string) bool {
		f, replaced := m.files[p]
		return !m.ourChanges[p].New.Hash.IsZero() && (!replaced || !f.Hash.IsZero())
	}
	check := func(p string, isFile func(string) bool) {
		for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
			if isFile(dir) {
				m.conflicts = append(m.conflicts, dir)
			}
		}
	}
	for p, f := range m.files {
		if !f.Hash.IsZero() {
			check(p, oursAt)
		}
	}
	for p := range m.ourChanges {
		if oursAt(p) {
			check(p, func(dir string) bool { return !m.files[dir].Hash.IsZero() })
		}
	}
}

package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/gitstore"
)

// maxFiles bounds the files and folders that one sync brings.
const maxFiles = 2_000_000

// changes are what one side did since the common ancestor, by path.
type changes map[string]gitstore.Change

// merge takes one commit of the remote's into our branch.
type merge struct {
	git     *gitstore.Store
	program *program

	base, ours, theirs hash
	ourChanges         changes
	theirChanges       changes                    // those still to be dealt with
	steps              map[hash]map[string][]step // of each side, once they are needed

	files     map[string]gitstore.File // how the result differs from ours
	departs   bool                     // from theirs, even if we had changed nothing
	conflicts []string
	warnings  []string
}

// commit makes the merge, or fails and changes nothing. Histories that began apart have the zero base.
func (m *merge) commit(ctx context.Context, tx *gitstore.Tx) (err error) {
	if m.base, err = m.git.MergeBase(m.ours, m.theirs); err != nil || m.base == m.theirs {
		return err
	}
	if err := m.compare(); err != nil {
		return err
	}
	if err := m.screen(); err != nil {
		return err
	}
	if err := m.mergeChats(ctx); err != nil {
		return err
	}
	if err := m.mergeFiles(ctx); err != nil {
		return err
	}
	if len(m.conflicts) > 0 {
		slices.Sort(m.conflicts)
		return fmt.Errorf("cannot sync, as these files conflict with the remote's: %s. Nothing has changed. They are not chats, so settle them "+
			"with git in %s: `git fetch`, make each the same as the remote's, commit, and sync again", some(slices.Compact(m.conflicts)), m.git.Dir())
	}
	if m.base == m.ours && !m.departs {
		err = tx.MoveTo(m.theirs)
	} else {
		_, err = tx.Merge(repo.CommitMessage(chat.ActionMerge, "sync", "", ""), m.theirs, slices.Collect(maps.Values(m.files))...)
	}
	if errors.Is(err, gitstore.ErrEdited) {
		return fmt.Errorf("cannot sync, as %w and the remote has changed it too: mend or commit it, or move it away, and sync again", err)
	}
	return err
}

// compare finds what each side changed, less what both made the same.
func (m *merge) compare() error {
	var trees [3]hash
	for i, commit := range []hash{m.base, m.ours, m.theirs} {
		var err error
		if trees[i], err = m.git.TreeOf(commit); err != nil {
			return err
		}
	}
	theirs, err := m.git.DiffAtMost(maxFiles, trees[0], trees[2])
	if err != nil {
		return fmt.Errorf("cannot take in what the remote has: %w", err)
	}
	ours, err := m.git.Diff(trees[0], trees[1])
	if err != nil {
		return err
	}
	m.ourChanges, m.theirChanges, m.files = changes{}, changes{}, map[string]gitstore.File{}
	for _, c := range ours {
		m.ourChanges[c.Path] = c
	}
	for _, c := range theirs {
		if c.New.Hash.IsZero() || !c.New.Same(m.ourChanges[c.Path].New) {
			m.theirChanges[c.Path] = c
		}
	}
	return nil
}

// screen sets aside the remote's changes that would do harm here. The merge undoes them, so they stay in history
// and the remote is mended by the push.
func (m *merge) screen() error {
	for _, path := range slices.Sorted(maps.Keys(m.theirChanges)) {
		c, pending := m.theirChanges[path]
		if !pending {
			continue
		}
		fault, err := m.fault(c)
		if err != nil {
			return err
		} else if fault == "" {
			continue
		}
		m.warn(path, fault)
		delete(m.theirChanges, path)
		if c.Old.Hash.IsZero() { // it may have taken the place of a folder, whose files were not meant to go
			maps.DeleteFunc(m.theirChanges, func(under string, _ gitstore.Change) bool { return strings.HasPrefix(under, path+"/") })
		}
	}
	return nil
}

func (m *merge) warn(path, fault string) {
	m.departs = true
	m.warnings = append(m.warnings, fmt.Sprintf("left out the remote's change to %q: %s", path, fault))
}

// fault says what is wrong with a change, or gives "".
func (m *merge) fault(c gitstore.Change) (string, error) {
	top, _, _ := strings.Cut(strings.ToLower(c.Path), "/")
	ours := repo.IsChatPath(c.Path) || slices.Contains([]string{"chats", "attachments", "purged"}, top)
	safe := gitstore.CheckPath(c.Path) == nil
	switch {
	case strings.HasPrefix(c.Path, repo.PurgedDir) && c.New.Hash.IsZero() && c.Old.IsFile():
		return "the marker of a purge is never removed", nil
	case c.New.Hash.IsZero():
	case !safe:
		return "that is not a safe path", nil
	case ours && !c.New.IsFile():
		return "it is a link or a submodule", nil
	case ours && !repo.IsChatPath(c.Path) && isOurFolder(c.Path):
		return "it is a file where chathub needs a folder", nil
	case c.Path == repo.AttachmentPath(c.New.Name) && c.Old.IsFile():
		data, err := m.git.Blob(c.New.Hash)
		if err != nil || chat.Digest(data) != c.New.Name {
			return "those are not the bytes that it is named for", err
		}
	}
	return "", nil
}

// isOurFolder reports whether a path within chats, attachments or purged is one at which we may make a folder.
func isOurFolder(path string) bool {
	top, rest, _ := strings.Cut(strings.ToLower(path), "/")
	return rest == "" || top == "chats" && strings.Trim(rest, "0123456789/") == "" || top == "attachments" && len(rest) == 2
}

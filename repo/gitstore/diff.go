package gitstore

import "bytes"

// Change is a path that differs between two trees. It is never a folder, and the side that lacks it is zero.
type Change struct {
	Path     string
	Old, New Entry
}

// Diff compares two trees, reading only the folders that differ.
func (s *Store) Diff(oldTree, newTree Hash) ([]Change, error) {
	var changes []Change
	err := s.objects.diff("", oldTree, newTree, func(dir string, before, after rawEntry) (bool, error) {
		e := either(before, after)
		if !e.isDir() {
			changes = append(changes, Change{dir + string(e.name()), before.entry(), after.entry()})
		}
		return true, nil
	})
	return changes, err
}

func either(a, b rawEntry) rawEntry {
	if a != nil {
		return a
	}
	return b
}

// diffVisitor is given an entry that differs, as it is on each side, or nil. dir is "" or ends with a slash.
// For a folder, it says whether to look inside.
type diffVisitor func(dir string, before, after rawEntry) (descend bool, err error)

func (db *objects) diff(dir string, oldTree, newTree Hash, visit diffVisitor) error {
	if oldTree == newTree {
		return nil
	}
	olds, err := db.tree(oldTree)
	if err != nil {
		return err
	}
	news, err := db.tree(newTree)
	if err != nil {
		return err
	}
	for len(olds) > 0 || len(news) > 0 {
		before := firstEntry(olds)
		if before != nil && bytes.HasPrefix(news, before) {
			olds, news = olds[len(before):], news[len(before):]
			continue
		}
		after := firstEntry(news)
		if before != nil && after != nil {
			if order := before.compare(after); order < 0 {
				after = nil
			} else if order > 0 {
				before = nil
			}
		}
		olds, news = olds[len(before):], news[len(after):]
		descend, err := visit(dir, before, after)
		if e := either(before, after); err == nil && descend && e.isDir() {
			err = db.diff(dir+string(e.name())+"/", before.entry().Hash, after.entry().Hash, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package gitstore

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var errMoved = errors.New("cannot save, as git keeps moving the branch: try again when it has finished")

// publish makes a transaction's commits real. Moving the branch is the one step that decides it:
//
//  1. Everything is written under temporary names and flushed: objects, work files, the index, the branch's
//     new value, and the intent, which lists the work files. A full disk stops the write here.
//  2. The objects are moved into place and flushed, so the branch never names anything that is not on disk.
//  3. The branch moves, under git's lock, unless git has moved it.
//  4. The work files and the index are moved into place and flushed. Then the intent is removed.
//
// A kill before 3 leaves only unreachable objects. After 3, the intent lets the next start do 4. The index
// stays locked throughout, so that git cannot commit from a stale one.
func (tx *Tx) publish() error {
	s := tx.s
	files := slices.SortedFunc(maps.Values(tx.work), func(a, b *workFile) int { return strings.Compare(a.path, b.path) })
	objects, err := tx.out.finish()
	if err != nil {
		return err
	}
	index, err := s.lockFile("index")
	if err != nil {
		return err
	}
	defer index.release()
	branch, err := tx.lockBranch()
	if err != nil {
		return err
	}
	defer branch.release()
	if err := s.patchIndex(index, files); err != nil {
		return err
	}
	made, err := s.makeRoom(files, tx.dirs)
	if err != nil {
		return err
	}
	if err := s.writeIntent(files); err != nil {
		return err
	}
	Step("prepared")
	if err := syncPaths(slices.Concat(sources(objects), temps(files), []string{index.twin, branch.twin, s.tmpPath(intentFile)})...); err != nil {
		return err
	}

	dirs, err := install(objects)
	if err != nil {
		return err
	}
	if err := syncPaths(append(dirs, s.tmpPath(""))...); err != nil {
		return err
	}

	Step("move the branch")
	if err := branch.commit(); err != nil {
		return err
	}
	// One file that reached the disk before the branch would pass for a hand edit, and lose nothing. Some of
	// several would be a mix of two states.
	made = append(made, filepath.Dir(branch.target))
	if len(files) > 1 {
		if err := syncPaths(filepath.Dir(branch.target)); err != nil {
			return err
		}
	}
	return s.complete(index, files, tx.dirs, made)
}

// lockBranch locks the branch with its new value, if the transaction still starts from it.
func (tx *Tx) lockBranch() (*gitLock, error) {
	lock, err := tx.s.lockFile(tx.branch)
	if err != nil {
		return nil, err
	}
	now, err := tx.s.Ref(tx.branch)
	if current, _ := tx.s.Branch(); err == nil && (now != tx.base || current != tx.branch) {
		err = errMoved
	}
	if err == nil {
		err = lock.write([]byte(tx.head.String() + "\n"))
	}
	if err != nil {
		lock.release()
		return nil, err
	}
	return lock, nil
}

// complete is step 4 of publish. unflushed are other folders that must be durable by its end.
func (s *Store) complete(index *gitLock, files []*workFile, known realDirs, unflushed []string) error {
	dirs, err := s.checkOut(files, known)
	if err != nil {
		return err
	}
	Step("replace the index")
	if err := index.commit(); err != nil {
		return err
	}
	if err := syncPaths(slices.Concat(dirs, unflushed, []string{s.gitPath()})...); err != nil {
		return err
	}
	Step("remove the intent")
	return os.Remove(s.tmpPath(intentFile))
}

func temps(files []*workFile) []string {
	var paths []string
	for _, f := range files {
		if f.temp != "" {
			paths = append(paths, f.temp)
		}
	}
	return paths
}

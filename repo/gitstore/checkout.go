package gitstore

import (
	"io/fs"
	"os"
	"path"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"
)

// workFile is what a write does to one path of the work tree.
type workFile struct {
	path  string
	was   Hash  // the content that may be replaced; anything else there is a hand edit
	entry Entry // zero removes the file
	temp  string
	stat  unix.Stat_t // of temp
}

func (w *workFile) spool(temp string, data []byte) (err error) {
	switch w.entry.Mode {
	case filemode.Symlink:
		err = os.Symlink(string(data), temp)
	case filemode.Executable:
		err = os.WriteFile(temp, data, 0o777)
	default:
		err = os.WriteFile(temp, data, 0o666)
	}
	if err != nil {
		return err
	}
	w.temp = temp
	return unix.Lstat(temp, &w.stat)
}

// indexEntry is nil for a file that is removed.
func (w *workFile) indexEntry() indexEntry {
	if w.entry.Hash.IsZero() {
		return nil
	}
	return newIndexEntry(w.path, w.entry, &w.stat)
}

// makeRoom makes the folders that files go in and checks that they can be written, so that little can fail
// once the branch has moved. It returns the folders that it added to.
func (s *Store) makeRoom(files []*workFile, known realDirs) (changed []string, err error) {
	ready := map[string]bool{}
	for _, f := range files {
		dir := path.Dir(f.path)
		if ready[dir] || f.temp == "" && f.was.IsZero() {
			continue
		}
		ready[dir] = true
		present, err := s.checkParents(f.path, known)
		if err == nil && !present {
			err = os.MkdirAll(s.workPath(dir), 0o777)
			for above := dir; above != "."; {
				above = path.Dir(above)
				changed = append(changed, s.workPath(above))
			}
		}
		if err == nil {
			err = canWrite(s.workPath(dir))
		}
		if err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// checkOut moves files into the work tree and returns the folders that it changed. A file that someone has
// edited since the write began stays as they left it.
func (s *Store) checkOut(files []*workFile, known realDirs) (changed []string, err error) {
	var emptied []string
	for _, f := range files {
		Step("check out a file")
		target := s.workPath(f.path)
		changed = append(changed, s.workPath(path.Dir(f.path)))
		now, _, unreadable := s.inspect(f.path, known)
		switch {
		case unreadable != nil || now.Hash != f.was:
		case f.temp != "":
			err = rename(f.temp, target)
		case f.entry.Hash.IsZero():
			err = ignoreMissing(os.Remove(target))
			emptied = append(emptied, path.Dir(f.path))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, dir := range emptied {
		for dir != "." && unix.Rmdir(s.workPath(dir)) == nil {
			dir = path.Dir(dir)
		}
	}
	return changed, nil
}

// rename is os.Rename without its look at the target, which checkOut has just taken.
func rename(from, to string) error {
	if err := unix.Rename(from, to); err != nil {
		return &fs.PathError{Op: "write", Path: to, Err: err}
	}
	return nil
}

package gitstore

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// intentFile lists the work files of the write in progress, each as "was new mode path" and a NUL.
const intentFile = "intent"

func (s *Store) writeIntent(files []*workFile) error {
	var data []byte
	for _, f := range files {
		data = fmt.Appendf(data, "%s %s %s %s\x00", f.was, f.entry.Hash, f.entry.Mode, f.path)
	}
	return os.WriteFile(s.tmpPath(intentFile), data, 0o666)
}

// parseIntent drops a record that was cut short. The branch had not moved then.
func parseIntent(data string) []*workFile {
	var files []*workFile
	for {
		record, rest, whole := strings.Cut(data, "\x00")
		fields := strings.SplitN(record, " ", 4)
		if !whole || len(fields) < 4 {
			return files
		}
		mode, _ := filemode.New(fields[2]) // a bad mode matches nothing in HEAD
		files = append(files, &workFile{
			was: plumbing.NewHash(fields[0]), entry: Entry{Hash: plumbing.NewHash(fields[1]), Mode: mode}, path: fields[3],
		})
		data = rest
	}
}

// recoverWrite finishes or discards what the last writer left in the temporary folder. The caller holds the
// write lock. It can itself be killed at any point.
func (s *Store) recoverWrite() error {
	left, err := readNames(s.tmpPath(""))
	if err != nil || len(left) == 0 {
		return err
	}
	for _, name := range left {
		s.releaseStale(name)
		if name != intentFile {
			if err := ignoreMissing(os.Remove(s.tmpPath(name))); err != nil {
				return err
			}
		}
	}
	intent, err := os.ReadFile(s.tmpPath(intentFile))
	if err != nil {
		return ignoreMissing(err)
	}
	files, err := s.committed(parseIntent(string(intent)))
	if err != nil {
		return err
	}
	if len(files) > 0 {
		if err := s.rollForward(files); err != nil {
			return err
		}
	}
	return clearDir(s.tmpPath(""))
}

// committed keeps the files that HEAD has as intended. That is all of them if the branch moved and none if it
// did not, and it is still right if a person has used git since.
func (s *Store) committed(files []*workFile) ([]*workFile, error) {
	tree, err := s.headTree()
	if err != nil {
		return nil, err
	}
	root, err := openFolder(s.objects, tree)
	if err != nil {
		return nil, err
	}
	var kept []*workFile
	for _, f := range files {
		e, err := root.get(f.path)
		if err != nil {
			return nil, err
		} else if e.Same(f.entry) {
			kept = append(kept, f)
		}
	}
	return kept, nil
}

func (s *Store) rollForward(files []*workFile) error {
	index, err := s.lockFile("index")
	if err != nil {
		return err
	}
	defer index.release()
	known := realDirs{}
	for i, f := range files {
		// A file that is in place or edited gets an index entry with no times, which git checks by content.
		if now, _, err := s.inspect(f.path, known); err != nil || now.Hash != f.was || f.entry.Hash.IsZero() {
			continue
		}
		data, err := s.Blob(f.entry.Hash)
		if err != nil {
			return err
		}
		if err := f.spool(s.tmpPath("file-"+strconv.Itoa(i)), data); err != nil {
			return err
		}
	}
	if err := s.patchIndex(index, files); err != nil {
		return err
	}
	made, err := s.makeRoom(files, known)
	if err != nil {
		return err
	}
	if err := syncPaths(append(temps(files), index.twin)...); err != nil {
		return err
	}
	return s.complete(index, files, known, made)
}

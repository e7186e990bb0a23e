package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// CheckPath refuses a path that would lead out of the work tree or into .git, on any file system.
func CheckPath(path string) error {
	for name := range strings.SplitSeq(path, "/") {
		// macOS ignores these characters in a name, and Windows ignores dots and spaces at its end.
		plain := strings.TrimRight(strings.Map(func(r rune) rune {
			if r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff {
				return -1
			}
			return r
		}, name), ". ")
		if name == "" || name == "." || name == ".." || strings.ContainsRune(name, 0) || len(name) > 255 ||
			strings.EqualFold(plain, ".git") || strings.EqualFold(plain, "git~1") {
			return fmt.Errorf("%q is not a safe path in a repository", path)
		}
	}
	return nil
}

// realDirs remembers the folders of the work tree that were found to be no links.
type realDirs map[string]bool

// checkParents reports whether the folders above a path all exist, and fails if one is not a real folder.
func (s *Store) checkParents(path string, known realDirs) (bool, error) {
	for i := range len(path) {
		if path[i] != '/' || known[path[:i]] {
			continue
		}
		info, err := os.Lstat(s.workPath(path[:i]))
		if err != nil {
			return false, ignoreMissing(err)
		} else if !info.IsDir() {
			return false, fmt.Errorf("%s is a link or a file where a folder should be: move it away", s.workPath(path[:i]))
		}
		if known != nil {
			known[path[:i]] = true
		}
	}
	return true, nil
}

// inspect returns what is at a path in the work tree, as git would store it, or zero if nothing is.
func (s *Store) inspect(path string, known realDirs) (Entry, []byte, error) {
	data, mode, err := s.readWork(path, known)
	if err != nil || mode == filemode.Empty {
		return Entry{}, nil, err
	}
	return Entry{Mode: mode, Hash: BlobHash(data)}, data, nil
}

// readWork returns a file's content or a link's target. The mode is empty if there is neither.
func (s *Store) readWork(path string, known realDirs) ([]byte, filemode.FileMode, error) {
	if err := CheckPath(path); err != nil {
		return nil, filemode.Empty, err
	}
	if ok, err := s.checkParents(path, known); !ok {
		return nil, filemode.Empty, err
	}
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	file, err := os.OpenFile(s.workPath(path), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ELOOP) {
		target, err := os.Readlink(s.workPath(path))
		return []byte(target), filemode.Symlink, err
	} else if err != nil {
		return nil, filemode.Empty, ignoreMissing(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, filemode.Empty, err
	} else if !info.Mode().IsRegular() {
		return nil, filemode.Empty, notAFile(file.Name())
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(file)
	return data.Bytes(), filemode.Regular, err
}

func notAFile(path string) error {
	return fmt.Errorf("%s is not an ordinary file, and chathub follows no links: move it away", path)
}

// ReadWork returns the content of an ordinary file in the work tree.
func (s *Store) ReadWork(path string) ([]byte, error) {
	data, mode, err := s.readWork(path, nil)
	switch {
	case err != nil:
		return nil, err
	case mode == filemode.Empty:
		return nil, notFound(path)
	case mode == filemode.Symlink:
		return nil, notAFile(s.workPath(path))
	}
	return data, nil
}

// Edited lists the ordinary files that differ from HEAD, whether changed, new or deleted, among those that
// keep accepts. keep is also asked about folders, with a slash at the end. Only files whose time or size is
// not that in the index are read. A file that another writer is saving may be listed: [Tx.Edited] is certain.
func (s *Store) Edited(ctx context.Context, keep func(path string) bool) ([]string, error) {
	committed, err := s.filesOfHead(ctx, keep)
	if err != nil {
		return nil, err
	}
	x, err := s.readIndex()
	if err != nil {
		return nil, err
	}
	defer x.close()
	indexed := make(map[string]indexEntry, len(committed))
	for path, e := range x.all() {
		if e.flags()&stageFlags == 0 {
			indexed[string(path)] = e
		}
	}
	var edited []string
	known := realDirs{}
	err = fs.WalkDir(os.DirFS(s.dir), ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return ignoreMissing(err)
		case d.IsDir() && (d.Name() == ".git" || !keep(path+"/")):
			return fs.SkipDir
		case d.IsDir() || !keep(path):
			return ctx.Err()
		}
		want := committed[path]
		delete(committed, path)
		info, err := d.Info()
		if err != nil || !info.Mode().IsRegular() {
			return ignoreMissing(err)
		}
		if e := indexed[path]; e != nil && e.hash() == want && x.vouchesFor(e, info) {
			return nil
		}
		// One that cannot be read is listed, so that the caller meets the error and can name the file.
		if now, _, err := s.inspect(path, known); err != nil || now.Hash != want {
			edited = append(edited, path)
		}
		return nil
	})
	for path := range committed {
		edited = append(edited, path)
	}
	slices.Sort(edited)
	return edited, err
}

func (s *Store) filesOfHead(ctx context.Context, keep func(path string) bool) (map[string]Hash, error) {
	tree, err := s.headTree()
	if err != nil {
		return nil, err
	}
	files := map[string]Hash{}
	return files, s.objects.diff("", Hash{}, tree, func(dir string, _, raw rawEntry) (bool, error) {
		e := raw.entry()
		if e.IsFile() && keep(dir+e.Name) {
			files[dir+e.Name] = e.Hash
		}
		return e.IsDir() && keep(dir+e.Name+"/"), ctx.Err()
	})
}

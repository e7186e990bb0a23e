package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// WriteFile replaces a private file durably: a crash leaves the old content or the new.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, ".tmp-")
	if err != nil {
		return explain(err)
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return explain(err)
	}
	return explain(syncPaths(dir))
}

// syncEach flushes files and folders all at once, which lets the file system commit them together. One that
// has gone has nothing to flush.
func syncEach(paths []string, flush func(*os.File) error) error {
	var group errgroup.Group
	group.SetLimit(16)
	for _, path := range paths {
		group.Go(func() error {
			file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
			if errors.Is(err, syscall.ELOOP) { // a link is flushed with its folder
				return nil
			} else if err != nil {
				return ignoreMissing(err)
			}
			return errors.Join(flush(file), file.Close())
		})
	}
	return group.Wait()
}

// move is a finished temporary file and its place.
type move struct{ from, to string }

// install moves flushed objects into place, and returns the folders to flush.
func install(moves []move) (dirs []string, err error) {
	for _, m := range moves {
		Step("install an object")
		dir := filepath.Dir(m.to)
		dirs = append(dirs, dir)
		// `git gc` removes empty folders, even one that was made a moment ago.
		err := os.Rename(m.from, m.to)
		for try := 0; errors.Is(err, fs.ErrNotExist) && try < 5; try++ {
			if err = os.MkdirAll(dir, 0o777); err == nil {
				dirs, err = append(dirs, filepath.Dir(dir)), os.Rename(m.from, m.to)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return dirs, nil
}

func sources(moves []move) []string {
	paths := make([]string, len(moves))
	for i, m := range moves {
		paths[i] = m.from
	}
	return paths
}

func unique(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// readNames lists a folder in no order. A missing one is empty.
func readNames(dir string) ([]string, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	defer func() { _ = file.Close() }()
	names, err := file.Readdirnames(0)
	return names, ignoreMissing(err)
}

// clearDir empties a folder of files.
func clearDir(dir string) error {
	names, err := readNames(dir)
	for _, name := range names {
		err = errors.Join(err, ignoreMissing(os.Remove(dir+"/"+name)))
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// explain adds what to do to the failures of writing that a person can mend.
func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("cannot save, as the disk is full: free some space and try again (%w)", err)
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot save, as the folder is read-only: make it writable and try again (%w)", err)
	}
	return err
}

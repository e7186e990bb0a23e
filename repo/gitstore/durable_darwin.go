package gitstore

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// syncPaths makes files and folders durable. Here fsync only hands data to the drive. File.Sync also empties
// the drive's cache, which is slow and is needed just once.
func syncPaths(paths ...string) error {
	if err := syncEach(unique(paths), func(file *os.File) error { return unix.Fsync(int(file.Fd())) }); err != nil {
		return err
	}
	last := slices.IndexFunc(paths, func(path string) bool {
		info, err := os.Lstat(path)
		return err == nil && info.Mode()&os.ModeSymlink == 0
	})
	if last < 0 {
		return nil
	}
	return syncEach(paths[last:last+1], (*os.File).Sync)
}

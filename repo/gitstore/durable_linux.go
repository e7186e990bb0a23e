package gitstore

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncPaths makes files and folders durable. For many, one flush of the whole file system is far quicker.
func syncPaths(paths ...string) error {
	const many = 100
	if paths = unique(paths); len(paths) >= many {
		for _, path := range paths {
			if file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW, 0); err == nil {
				return errors.Join(unix.Syncfs(int(file.Fd())), file.Close())
			}
		}
	}
	return syncEach(paths, (*os.File).Sync)
}

package gitstore

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// Watch calls changed whenever Head changes, until ctx ends. It does not poll.
func (s *Store) Watch(ctx context.Context, changed func()) error {
	seen, _ := s.Head()
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer func() { _ = watcher.Close() }()
		err = watcher.Add(s.gitPath())
	}
	if err != nil {
		return fmt.Errorf("cannot watch %s for changes: %w", s.dir, err)
	}
	for {
		// Refs are replaced by rename, so it is their folders that are watched. HEAD may name another by now.
		if branch, _ := s.Branch(); branch != "" {
			_ = watcher.Add(filepath.Dir(s.gitPath(branch)))
		}
		if head, err := s.Head(); err == nil && head != seen {
			// The branch moves before the work tree, so let the writer finish.
			_ = s.Locked(func() error { return nil })
			seen = head
			changed()
		}
		for relevant := false; !relevant; {
			select {
			case <-ctx.Done():
				return nil
			case event := <-watcher.Events:
				relevant = !strings.HasSuffix(event.Name, ".lock") && event.Name != s.gitPath("index")
			case <-watcher.Errors: // events were lost
				relevant = true
			}
		}
	}
}

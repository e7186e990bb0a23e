package repotest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Holders names where a text still is: among a repository's objects, reachable or not, and in any file under
// a folder.
func Holders(t testing.TB, repository, folder, text string) (holders []string) {
	t.Helper()
	if strings.Contains(Git(t, repository, "cat-file", "--batch-all-objects", "--batch"), text) {
		holders = append(holders, "an object")
	}
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(text)) {
			holders = append(holders, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return holders
}

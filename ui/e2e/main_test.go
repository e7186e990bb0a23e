package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. It is generous, since tests share the machine with much else.
const patience = 90 * time.Second

// binary is the path of chathub, built as it is released.
var binary string

func TestMain(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "chathub-e2e-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Chmod(dir, 0o755); err != nil { // one scenario runs it as another user
		return err
	}
	binary = filepath.Join(dir, "chathub")
	build := exec.Command("go", "build", "-race=false", "-buildvcs=false", "-o", binary, "chathub")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build chathub: %w\n%s", err, out)
	}
	m.Run() // the test binary exits with its result
	return nil
}

// noteSources looks at every source file. Go reuses a test's result until a file that the test looked at
// changes, and it cannot see into the build above.
var noteSources = sync.OnceFunc(func() {
	for _, pattern := range []string{"*", "[^.]*/*.go", "[^.]*/*/*.go", "[^.]*/*/*/*.go"} {
		files, _ := filepath.Glob("../../" + pattern)
		for _, file := range files {
			if filepath.Ext(file) != ".git" {
				_, _ = os.Stat(file)
			}
		}
	}
})

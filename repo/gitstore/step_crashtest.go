//go:build crashtest

package gitstore

import (
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
)

var steps atomic.Int64

// Step kills the process, with no chance to clean up, if this is the step that CHATHUB_CRASH_AT gives by its
// number or name.
func Step(name string) {
	if at := os.Getenv("CHATHUB_CRASH_AT"); at == strconv.FormatInt(steps.Add(1), 10) || at == name {
		fmt.Fprintln(os.Stderr, "killed at:", name)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

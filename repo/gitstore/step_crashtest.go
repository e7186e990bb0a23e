//go:build crashtest

package gitstore

import (
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
)

// In this build the process dies, with no chance to clean up, at the step that CHATHUB_CRASH_AT numbers or names.
func init() {
	var steps atomic.Int64
	at := os.Getenv("CHATHUB_CRASH_AT")
	onStep = func(name string) {
		if at == strconv.FormatInt(steps.Add(1), 10) || at == name {
			fmt.Fprintln(os.Stderr, "killed at:", name)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
}

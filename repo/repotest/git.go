// Package repotest gives tests and benchmarks real git to check a repository with, and made-up histories of any
// size to run against.
package repotest

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Command is git, to be run in dir by a person with no configuration, whatever the machine has.
func Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "user.name=person", "-c", "user.email=person@example.com",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.quotepath=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return cmd
}

// Git runs git in dir and returns its output without the last newline. A failure ends the test.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return Run(t, Command(dir, args...))
}

// Run is Git for a command that the caller has adjusted.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(cmd.Args, " "), err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Sound fails the test unless git finds the repository whole, and `git status` shows exactly the given lines.
func Sound(t testing.TB, dir string, status ...string) {
	t.Helper()
	if out := Git(t, dir, "fsck", "--strict", "--no-dangling", "--no-progress"); out != "" {
		t.Fatalf("git fsck: %s", out)
	}
	if got, want := Git(t, dir, "status", "--porcelain", "-uall"), strings.Join(status, "\n"); got != want {
		t.Fatalf("git status shows\n%s\nand should show\n%s", got, want)
	}
}

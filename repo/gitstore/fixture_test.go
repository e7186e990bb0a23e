package gitstore

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var tester = Identity{"tester", "tester@chathub.invalid"}

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	if job := os.Getenv("CHILD_JOB"); job != "" {
		runChild(job)
	}
	os.Exit(m.Run())
}

// fixture is a repository that a test uses both through a Store and with real git.
type fixture struct {
	*Store
	t testing.TB
}

func newFixture(t testing.TB) fixture { return openFixture(t, filepath.Join(t.TempDir(), "repo")) }

func openFixture(t testing.TB, dir string) fixture {
	t.Helper()
	s, err := Open(dir, tester)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return fixture{s, t}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func failsWith(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one that says %q", err, want)
	}
}

func (f fixture) tryGit(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=person", "-c", "user.email=person@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	return strings.TrimRight(string(out), "\n"), err
}

func (f fixture) git(args ...string) string {
	f.t.Helper()
	out, err := f.tryGit(args...)
	if err != nil {
		f.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// sound checks the repository with real git. status is what `git status` may show.
func (f fixture) sound(status ...string) {
	f.t.Helper()
	equal(f.t, "git fsck", f.git("fsck", "--strict", "--no-dangling", "--no-progress"), "")
	equal(f.t, "git status", f.git("status", "--porcelain", "-uall"), strings.Join(status, "\n"))
}

func (f fixture) trySave(files ...File) error {
	return f.Write(func(tx *Tx) error {
		_, err := tx.Commit("save", files...)
		return err
	})
}

func (f fixture) save(files ...File) Hash {
	f.t.Helper()
	must(f.t, f.trySave(files...))
	return f.head()
}

func (f fixture) head() Hash {
	f.t.Helper()
	head, err := f.Head()
	must(f.t, err)
	return head
}

func put(path, text string) File { return Put(path, []byte(text)) }

// edit writes a file by hand.
func (f fixture) edit(path, text string) {
	f.t.Helper()
	must(f.t, os.MkdirAll(filepath.Dir(f.workPath(path)), 0o777))
	must(f.t, os.WriteFile(f.workPath(path), []byte(text), 0o666))
}

// onDisk returns a work file's text, or "" if there is none.
func (f fixture) onDisk(path string) string {
	f.t.Helper()
	data, err := f.ReadWork(path)
	if !errors.Is(err, ErrNotFound) {
		must(f.t, err)
	}
	return string(data)
}

package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// jobs are what a child process can be asked to do.
var jobs = map[string]func(f fixture) error{
	"open": func(fixture) error { return nil },
	"one":  func(f fixture) error { return f.trySave(put("a/1", "new")) },
	"several": func(f fixture) error {
		return f.trySave(put("a/1", "new"), Remove("b/2"), put("c/d/3", "new"))
	},
	"bulk": func(f fixture) error {
		return f.Write(func(tx *Tx) (err error) {
			for i := 0; i < 30 && err == nil; i++ {
				_, err = tx.Commit("bulk", put(fmt.Sprint("bulk/", i%3), fmt.Sprint(i)))
			}
			return err
		})
	},
	"pack": func(f fixture) error {
		packs, _ := f.objects.packNames()
		return f.repack(context.Background(), repacking{loose: true, packs: packs})
	},
	"append": func(f fixture) (err error) {
		for i := 0; i < 10 && err == nil; i++ {
			err = f.Write(func(tx *Tx) error {
				data, _, err := tx.Edited("a/1")
				if err == nil {
					_, err = tx.Commit("append", put("a/1", string(data)+"+"))
				}
				return err
			})
		}
		return err
	},
	"read, then write": func(f fixture) error {
		if data, err := f.ReadFile(mustHead(f.Store), "a/1"); err != nil || string(data) != "old" {
			return fmt.Errorf("read %q: %w", data, err)
		}
		return f.trySave(put("a/1", "new"))
	},
}

func mustHead(s *Store) Hash {
	head, _ := s.Head()
	return head
}

func runChild(job string) {
	left, _ := strconv.Atoi(os.Getenv("CHILD_STEPS"))
	onStep = func(string) {
		if left--; left == 0 {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	if os.Getenv("CHILD_UNPRIVILEGED") != "" && os.Getuid() == 0 {
		_ = syscall.Setuid(65534) // root may write anywhere
	}
	s, err := Open(os.Getenv("CHILD_DIR"), tester)
	if err == nil {
		err = jobs[job](fixture{Store: s})
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func child(dir, job string, env ...string) error {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0", "CHILD_JOB="+job, "CHILD_DIR="+dir), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// killedAt runs a job and reports whether it got as far as a step, where it dies.
func killedAt(t *testing.T, dir, job string, step int) bool {
	t.Helper()
	err := child(dir, job, fmt.Sprint("CHILD_STEPS=", step))
	if exit := new(exec.ExitError); errors.As(err, &exit) && !exit.Exited() {
		return true
	}
	must(t, err)
	return false
}

func startingPoint(t *testing.T) fixture {
	f := newFixture(t)
	f.save(put("a/1", "old"), put("b/2", "old"))
	return f
}

func (f fixture) state() string {
	return strings.Join([]string{f.onDisk("a/1"), f.onDisk("b/2"), f.onDisk("c/d/3"), f.onDisk("bulk/0"), f.onDisk("bulk/2")}, ",")
}

func TestAKillAtAnyStepLeavesTheOldStateOrTheNew(t *testing.T) {
	const before = "old,old,,,"
	for job, after := range map[string]string{"one": "new,old,,,", "several": "new,,new,,", "bulk": "old,old,,27,29"} {
		t.Run(job, func(t *testing.T) {
			seen := map[string]bool{}
			for step := 1; ; step++ {
				f := startingPoint(t)
				if !killedAt(t, f.dir, job, step) {
					break
				}
				// Recovery is killed too, each time a step later.
				for again := 1; killedAt(t, f.dir, "open", again); {
					again++
				}
				f.sound()
				seen[f.state()] = true
				f.git("commit", "--allow-empty", "-qm", "no lock is left")
			}
			if len(seen) != 2 || !seen[before] || !seen[after] {
				t.Fatalf("states after a kill: %v", seen)
			}
		})
	}
}

func TestAKillWhileCreatingOrPackingLosesNothing(t *testing.T) {
	for step, killed := 1, true; killed; step++ {
		dir := filepath.Join(t.TempDir(), "repo")
		killed = killedAt(t, dir, "open", step)
		f := openFixture(t, dir)
		f.save(put("a/1", "old"))
		f.sound()
	}
	for step, killed := 1, true; killed; step++ {
		f := startingPoint(t)
		must(t, jobs["bulk"](f))
		f.edit("staged", "only the index names this blob")
		f.git("add", "staged")
		killed = killedAt(t, f.dir, "pack", step)
		f.sound("A  staged")
		must(t, jobs["pack"](f))
		f.sound("A  staged")
	}
}

func TestRecoveryKeepsAHandEditMadeAfterTheKill(t *testing.T) {
	for step := 1; ; step++ {
		f := startingPoint(t)
		old := f.head()
		if !killedAt(t, f.dir, "several", step) {
			t.Fatal("the branch never moved")
		}
		if f.head() != old {
			f.edit("a/1", "by hand")
			equal(t, "state", openFixture(t, f.dir).state(), "by hand,,new,,")
			f.sound(" M a/1")
			return
		}
	}
}

func TestGitsOwnLockIsWaitedForAndNeverRemoved(t *testing.T) {
	f := startingPoint(t)
	// The dead writer's twin is still there, but the lock is now someone else's.
	killedAt(t, f.dir, "one", 1)
	lock := f.gitPath("index.lock")
	must(t, os.Remove(lock))
	must(t, os.WriteFile(lock, nil, 0o666))
	patience := lockPatience
	lockPatience = 20 * time.Millisecond
	err := f.trySave(put("a/1", "new"))
	lockPatience = patience
	failsWith(t, err, "while git holds "+lock)

	must(t, f.Write(func(tx *Tx) error {
		time.AfterFunc(20*time.Millisecond, func() { _ = os.Remove(lock) })
		_, err := tx.Commit("save", put("a/1", "new"))
		return err
	}))
	f.sound()
}

func TestProcessesShareARepositoryWithGitGC(t *testing.T) {
	f := startingPoint(t)
	var writers sync.WaitGroup
	for _, job := range []string{"append", "append", "append", "append"} {
		writers.Go(func() {
			if err := child(f.dir, job); err != nil {
				t.Error(err)
			}
		})
	}
	done := make(chan bool)
	go func() { writers.Wait(); close(done) }()
	for running := true; running; {
		_, _ = f.tryGit("gc", "-q") // it may lose a race for the branch's lock
		_, err := f.ReadFile(f.head(), "b/2")
		must(t, err)
		select {
		case <-done:
			running = false
		default:
		}
	}
	equal(t, "the file", f.onDisk("a/1"), "old"+strings.Repeat("+", 40))
	f.sound()
}

func TestAFullDiskIsExplainedAndChangesNothing(t *testing.T) {
	if !exists("/dev/full") {
		t.Skip("no /dev/full here")
	}
	f := startingPoint(t)
	head := f.head()
	for _, name := range []string{"file-1", BlobHash([]byte("new")).String()} {
		failsWith(t, f.Write(func(tx *Tx) error {
			must(t, os.Symlink("/dev/full", f.tmpPath(name)))
			_, err := tx.Commit("save", put("a/1", "new"))
			return err
		}), "the disk is full")
		equal(t, "head", f.head(), head)
		f.sound()
	}
	f.save(put("a/1", "new"))
}

func TestAReadOnlyFolderIsReadButNotWritten(t *testing.T) {
	for _, readOnly := range []string{".", "a", ".git/objects", ".git/refs"} {
		f := startingPoint(t)
		head := f.head()
		must(t, os.RemoveAll(f.StateDir()))
		chmod := func(args ...string) { must(t, exec.Command("chmod", args...).Run()) }
		chmod("-R", "a+rwX", filepath.Join(f.dir, "../.."))
		chmod("-R", "a-w", f.workPath(readOnly))
		err := child(f.dir, "read, then write", "CHILD_UNPRIVILEGED=1")
		chmod("-R", "u+w", f.dir)
		failsWith(t, err, "the folder is read-only")
		equal(t, "head", f.head(), head)
		f.sound()
	}
}

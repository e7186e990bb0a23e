package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"chathub/repo/repotest"
)

var kills = flag.Int("kills", 300, "how many times the crash test kills chathub at a random moment")

// mortal is chathub built to kill itself at the write step that CHATHUB_CRASH_AT counts.
var mortal = sync.OnceValues(func() (string, error) {
	path := binary + "-mortal"
	build := exec.Command("go", "build", "-race=false", "-buildvcs=false", "-tags=crashtest", "-ldflags=-s -w", "-o", path, "chathub")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build chathub with crash points: %w\n%s", err, out)
	}
	return path, nil
})

// A job is a command to kill, and what must hold once chathub has been started again.
type job struct {
	args  []string
	check func(printed string, finished bool)
}

// A victim is a machine on which one kind of job is killed again and again, so that each starts from what the
// earlier ones left.
type victim struct {
	*machine
	kind  crashKind
	round int
}

// next returns the next job. Now and then it moves to a new machine, which keeps `git fsck` quick.
func (v *victim) next(t *testing.T) job {
	if v.round%25 == 0 {
		v.machine = newMachine(t)
		v.kind.setUp(v.machine)
	}
	v.round++
	return v.kind.job(v.machine, v.round)
}

// strike runs a command until it ends, or for so long, and then kills it and all that it started, as a power cut
// would. It returns what was printed, and whether the command had finished.
func (m *machine) strike(cmd *exec.Cmd, after time.Duration) (printed string, finished bool) {
	m.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &stdout, &stderr, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	kill := time.AfterFunc(after, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	err := cmd.Wait()
	if hung := !kill.Stop() && after == patience; hung || cmd.ProcessState.ExitCode() > 0 {
		m.t.Fatalf("chathub %q: %v: %s", cmd.Args[1:], err, &stderr)
	}
	return stdout.String(), err == nil
}

// dyingAt is a command that kills itself at its nth write step.
func (m *machine) dyingAt(step int, args ...string) *exec.Cmd {
	m.t.Helper()
	path, err := mortal()
	if err != nil {
		m.t.Fatal(err)
	}
	cmd := m.command(args...)
	cmd.Path, cmd.Env = path, append(slices.Clone(m.env), fmt.Sprint("CHATHUB_CRASH_AT=", step))
	return cmd
}

// checkRecovery starts chathub, and wants all to be well with no other help.
func (m *machine) checkRecovery() {
	m.t.Helper()
	var chats []struct {
		Path string `json:"path"`
	}
	m.runJSON(&chats, "list")
	m.checkClean()
	listed := []string{}
	for _, c := range chats {
		listed = append(listed, c.Path)
	}
	slices.Sort(listed)
	if inGit := strings.Fields(m.git("ls-files", "chats")); !slices.Equal(listed, inGit) {
		m.t.Fatalf("chathub lists %q, and git has %q", listed, inGit)
	}
	_ = fs.WalkDir(os.DirFS(m.dir), ".git", func(path string, _ fs.DirEntry, _ error) error {
		if path == ".git/chathub" || path == ".git/objects" {
			return fs.SkipDir
		} else if filepath.Ext(path) == ".lock" {
			m.t.Fatalf("%s is left in git's way", path)
		}
		return nil
	})
}

func TestAKillAtAnyWriteStepLosesNothing(t *testing.T) {
	t.Parallel()
	for _, kind := range crashKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			v := &victim{kind: kind}
			for step := 1; ; step++ {
				j := v.next(t)
				printed, finished := v.strike(v.dyingAt(step, j.args...), patience)
				// The start that would repair it is killed too, at one of its first steps.
				v.strike(v.dyingAt(1+step%4, "list"), patience)
				v.checkRecovery()
				j.check(printed, finished)
				if finished && step == 1 {
					t.Fatal("it has no write steps")
				} else if finished {
					t.Logf("killed at each of %d steps", step-1)
					return
				}
			}
		})
	}
}

func TestAKillAtARandomMomentLosesNothing(t *testing.T) {
	t.Parallel()
	for i, kind := range crashKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			v, rng := &victim{kind: kind}, rand.New(rand.NewPCG(uint64(i), 1))
			share := (*kills + i) / len(crashKinds)
			// Moments are drawn from the time that the job last took, less the start, in which nothing is written.
			// Every tenth is left to finish, since the machine's speed changes.
			var took time.Duration
			for killed := 0; killed < share; {
				j, after := v.next(t), patience
				if v.round%10 != 1 {
					after = time.Duration((0.25 + 0.75*rng.Float64()) * float64(took))
				}
				start := time.Now()
				printed, finished := v.strike(v.command(j.args...), after)
				if finished {
					took = time.Since(start)
				} else {
					killed++
				}
				v.checkRecovery()
				j.check(printed, finished)
			}
			t.Logf("killed %d times in %d runs", share, v.round)
		})
	}
}

func TestEightProcessesWriteToOneChatWhileGitCollectsGarbage(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	id := m.ask("first").Chat
	var writers []*process
	for i := range 8 {
		writers = append(writers, m.start(nil, "ask", "-m", "echo", "--chat", id, fmt.Sprint("writer ", i)))
	}
	done := make(chan bool)
	var collector sync.WaitGroup
	collector.Go(func() {
		for {
			_ = repotest.Command(m.dir, "gc", "-q").Run() // it may lose a race for the branch's lock
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for _, w := range writers {
		if r := w.wait(); r.code != 0 {
			t.Errorf("%+v", r)
		}
	}
	close(done)
	collector.Wait()

	c := m.show(id)
	answered := map[string]bool{}
	for _, reply := range c.All() {
		if prompt := c.Tree().Message(reply.Parent); reply.Role == "assistant" && reply.Status == "" && reply.Content == prompt.Content {
			answered[prompt.Content] = true
		}
	}
	if len(answered) != 9 || len(c.All()) != 18 || len(m.subjects()) != 18 {
		t.Errorf("%d messages in %d commits answer %v", len(c.All()), len(m.subjects()), answered)
	}
	m.checkRecovery()
}

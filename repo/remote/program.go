package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"chathub/chat"
	"chathub/repo"
)

// program runs git in a repository.
type program struct {
	repo     *repo.Repo
	path     string
	env      []string
	detached bool // from the terminal, where ssh would ask its questions
}

func findGit(r *repo.Repo, o Options) (*program, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return nil, errors.New("cannot sync without the git program, which is not on PATH: install it (nothing else in chathub needs it)")
	}
	// These are set for a hook or an alias of some other repository, and would lead git there.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"}, name)
	})
	p := &program{repo: r, path: path, env: append(env, "LANGUAGE=en"), detached: o.NoTerminal || o.Background}
	if p.detached {
		p.env = append(p.env, "GIT_TERMINAL_PROMPT=0")
	}
	if o.Background {
		p.env = append(p.env, "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	}
	return p, nil
}

// run returns what git printed. If git fails, the error is what it said.
func (p *program) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, p.path, append([]string{"--git-dir=.git",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.writeCommitGraph=false", // nothing may outlive the call
		"-c", "fetch.fsckObjects=true", // what arrives is checked before it is kept
		"-c", "core.fsync=loose-object", // and is on disk before our branch names it
		"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=300",
	}, args...)...)
	var stdout bytes.Buffer
	stderr := &commentary{repo: p.repo}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.repo.Dir(), p.env, &stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: p.detached}
	cmd.Cancel = func() error {
		if p.detached {
			return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // with its ssh or HTTP helper
		}
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	cmd.WaitDelay = time.Second // a shared ssh connection lives on, and keeps git's stderr open
	err := cmd.Run()
	stderr.end()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(stderr.lines) > 0:
		return nil, errors.New(strings.Join(stderr.lines, "; "))
	}
	return nil, fmt.Errorf("git %s: %w", args[0], err)
}

// commentary takes git's stderr, and sorts it into progress to report and lines to keep for an error.
type commentary struct {
	repo     *repo.Repo
	partial  []byte
	lines    []string
	progress repo.Progress
}

const (
	maxLines     = 8
	maxLineBytes = 64 << 10
	maxLineRunes = 2000
)

func (c *commentary) Write(b []byte) (int, error) {
	for _, char := range b {
		if char == '\r' || char == '\n' {
			c.take()
		} else if len(c.partial) < maxLineBytes {
			c.partial = append(c.partial, char)
		}
	}
	return len(b), nil
}

func (c *commentary) take() {
	line := chat.Line(string(c.partial), maxLineRunes)
	c.partial = c.partial[:0]
	bare := strings.TrimSpace(strings.TrimPrefix(line, "remote:"))
	task, figures, _ := strings.Cut(bare, ": ")
	var percent, done, total int
	if n, _ := fmt.Sscanf(figures, "%d%% (%d/%d)", &percent, &done, &total); n == 3 {
		c.progress = repo.Progress{Task: task, Done: done, Total: total}
		c.repo.Report(c.progress)
		return
	}
	// The advice among these is about git's commands, not ours.
	if bare == "" || slices.ContainsFunc([]string{"hint:", "To ", "From ", "Total ", "Enumerating ", "Delta compression ",
		"Please make sure you have", "and the repository exists"}, func(start string) bool { return strings.HasPrefix(bare, start) }) {
		return
	}
	line = strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "), ".")
	c.lines = append(c.lines[max(0, len(c.lines)-maxLines+1):], line)
}

func (c *commentary) end() {
	if c.take(); c.progress.Done < c.progress.Total {
		c.progress.Done = c.progress.Total
		c.repo.Report(c.progress)
	}
}

package e2e

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

// machine is one person's computer: a home folder, and an environment in which nothing real can be reached.
// Nothing is created in the home until chathub does it.
type machine struct {
	t    testing.TB
	home string   // $HOME, and the working folder
	dir  string   // the repository of its user, tester
	env  []string // the last entry for a name wins

	as *syscall.SysProcAttr // set to run chathub as another user
}

func newMachine(t testing.TB) *machine {
	noteSources()
	home := t.TempDir()
	t.Cleanup(func() { awaitPacking(home) })
	return &machine{t: t, home: home, dir: filepath.Join(home, ".chathub", "tester"), env: []string{
		"HOME=" + home, "USER=tester", "PATH=" + os.Getenv("PATH"), "TZ=UTC", "LANG=C.UTF-8", "TERM=xterm-256color",
		"GIT_CONFIG_NOSYSTEM=1", "OLLAMA_HOST=" + backendtest.ClosedAddress(t),
	}}
}

// holdPacking waits for a repository's packing in the background to end, and keeps more from starting.
func holdPacking(dir string) (release func()) {
	packing := flock.New(filepath.Join(dir, ".git", "chathub", "pack.lock"))
	_ = packing.Lock() // it fails only where chathub has never written
	return func() { _ = packing.Unlock() }
}

// awaitPacking waits for every user's packing, which outlives the command that started it.
func awaitPacking(home string) {
	dirs, _ := filepath.Glob(filepath.Join(home, ".chathub", "*"))
	for _, dir := range dirs {
		holdPacking(dir)()
	}
}

func (m *machine) setenv(name, value string) {
	m.env = append(m.env, name+"="+value)
}

// write makes a file at a path relative to the home, and returns its full path.
func (m *machine) write(name, text string) string {
	m.t.Helper()
	path := filepath.Join(m.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// configure replaces config.toml.
func (m *machine) configure(text string) {
	m.t.Helper()
	m.write(".chathub/config.toml", text)
}

// startBackend starts a scripted server as the backend openai, whose models are openai/small and openai/large.
func (m *machine) startBackend() *backendtest.Server {
	server := backendtest.StartServer(m.t)
	m.setenv("OPENAI_BASE_URL", server.URL)
	return server
}

// command is chathub, ready to start. It is killed when the test ends.
func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), binary, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = m.home, m.env, m.as
	return cmd
}

// result is how a command ended.
type result struct {
	stdout, stderr string
	code           int
}

// process is a command that is still running.
type process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr transcript
}

// transcript is output that may be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *transcript) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// start runs a command in the background. Its stdin may be nil.
func (m *machine) start(stdin io.Reader, args ...string) *process {
	m.t.Helper()
	p := &process{Cmd: m.command(args...), t: m.t}
	p.Stdin, p.Stdout, p.Stderr = stdin, &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		m.t.Fatal(err)
	}
	return p
}

func (p *process) wait() result {
	p.t.Helper()
	hung := time.AfterFunc(patience, func() { _ = p.Process.Kill() })
	_ = p.Wait() // the result has the exit status
	if !hung.Stop() {
		p.t.Fatalf("%q hung, having printed %q and %q", p.Args[1:], p.stdout.String(), p.stderr.String())
	}
	return result{p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()}
}

// try runs a command that may fail.
func (m *machine) try(args ...string) result {
	m.t.Helper()
	return m.start(nil, args...).wait()
}

// pipe runs a command, which may fail, with text on its stdin.
func (m *machine) pipe(stdin string, args ...string) result {
	m.t.Helper()
	return m.start(strings.NewReader(stdin), args...).wait()
}

// run runs a command that must succeed, and returns its stdout.
func (m *machine) run(args ...string) string {
	m.t.Helper()
	r := m.try(args...)
	if r.code != 0 {
		m.t.Fatalf("chathub %q: %+v", args, r)
	}
	return r.stdout
}

// fails runs a command that must end with that exit status, and say that on stderr.
func (m *machine) fails(code int, says string, args ...string) result {
	m.t.Helper()
	r := m.try(args...)
	if r.code != code || !strings.Contains(r.stderr, says) {
		m.t.Fatalf("chathub %q: %+v; want status %d and %q", args, r, code, says)
	}
	return r
}

// runJSON runs a command with --json, and decodes its whole stdout into v.
func (m *machine) runJSON(v any, args ...string) {
	m.t.Helper()
	out := m.run(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), v); err != nil {
		m.t.Fatalf("chathub %q: %v in %s", args, err, out)
	}
}

// asked is the document of `ask --json`.
type asked struct {
	Chat    string       `json:"chat"`
	Commit  string       `json:"commit"`
	Message chat.Message `json:"message"`
}

// ask takes a turn with echo, unless the flags name another model.
func (m *machine) ask(prompt string, flags ...string) (a asked) {
	m.t.Helper()
	m.runJSON(&a, append(append([]string{"ask", "-m", "echo"}, flags...), "--", prompt)...)
	return a
}

// show is a chat as `show --json` gives it.
func (m *machine) show(name string, flags ...string) *chat.Chat {
	m.t.Helper()
	c := new(chat.Chat)
	m.runJSON(c, append([]string{"show", name}, flags...)...)
	return c
}

// git runs real git in the repository, and returns its output less the last line end.
func (m *machine) git(args ...string) string {
	m.t.Helper()
	cmd := exec.Command("git", append([]string{"-C", m.dir, "-c", "user.name=tester", "-c", "user.email=tester@example.com"}, args...)...)
	cmd.Env = m.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// subjects are those of all the commits, oldest first.
func (m *machine) subjects() []string {
	m.t.Helper()
	return strings.Split(m.git("log", "--reverse", "--format=%s"), "\n")
}

// checkClean has real git confirm that the repository is sound, that nothing is uncommitted, and that HEAD is on a branch.
func (m *machine) checkClean() {
	m.t.Helper()
	// Like `git gc`, packing in the background would take files from under fsck.
	defer holdPacking(m.dir)()
	unborn := regexp.MustCompile(`(?m)^notice: (HEAD points to an unborn|No default references).*\n?`)
	found := unborn.ReplaceAllString(m.git("fsck", "--strict", "--no-dangling", "--no-progress"), "")
	if out := found + m.git("status", "--porcelain"); out != "" {
		m.t.Fatalf("the repository is not clean:\n%s", out)
	}
	m.git("symbolic-ref", "HEAD")
}

// eventually waits for a condition, and names it if it never holds.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			t.Fatalf("it never happened: %s", what)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

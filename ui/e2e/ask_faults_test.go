package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"chathub/chat"
	bt "chathub/chat/backend/backendtest"
)

func TestABrokenReplyIsKeptMarkedAndCanBeRetried(t *testing.T) {
	t.Parallel()
	for says, c := range map[string]struct {
		kept  string
		steps []bt.Step
	}{
		"was cut":       {"Half", []bt.Step{bt.Say("Half"), bt.Cut()}},
		"out of memory": {"Half", []bt.Step{bt.Say("Half"), bt.Raw(": ping\n\ndata: {\"id\":1,\"error\":{\"message\":\"out of memory\"}}\n\n"), bt.Cut()}},
		"HTML page":     {"", []bt.Step{bt.Refuse(200, "<html><body>Sign in</body></html>", "Content-Type", "text/html")}},
		"stalled":       {"Half", []bt.Step{bt.Say("Half"), bt.NewGate().Hold}},
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			server := m.startBackend()
			if server.Script(c.steps...); says == "stalled" {
				m.configure("[backends.openai]\nstall_timeout = '50ms'")
			}
			r := m.fails(1, says, "ask", "-m", "openai/small", "Go")
			failed := m.show("Go")
			if wantLines(t, said(failed), "user: Go", "assistant: "+c.kept+" [failed]"); strings.TrimSpace(r.stdout) != c.kept {
				t.Errorf("it printed %q", r.stdout)
			}
			wantPhrases(t, m.run("show", "Go"), "[failed: ", says)

			m.configure("")
			m.follow(r.stderr)
			wantLines(t, server.Last().Thread(), "user: Go")
			retried := m.show("Go")
			if wantLines(t, said(retried), "user: Go", "assistant: Reply 2"); !retried.Has(failed.Leaf()) {
				t.Error("the failed reply is gone")
			}
			m.checkClean()
		})
	}
}

func TestARefusalSaysWhatToDoAndThePromptStays(t *testing.T) {
	t.Parallel()
	const key = "sk-test-0123456789abcdef"
	m := newMachine(t)
	server := m.startBackend()
	m.setenv("OPENAI_API_KEY", key)
	server.Script(bt.Refuse(401, `{"error":{"message":"Incorrect API key provided: `+key+`"}}`))
	server.Script(bt.Refuse(404, `{"error":{"message":"The model nope does not exist"}}`))
	for _, c := range [][2]string{
		{"openai/small", "set OPENAI_API_KEY"}, {"openai/nope", "`chathub models`"},
		{"ollama/gemma", "`ollama serve`"}, {"gpt-4", "as backend/model"},
	} {
		r := m.fails(1, c[1], "ask", "-m", c[0], "To "+c[0])
		if wantLines(t, said(m.show("To "+c[0])), "user: To "+c[0]); r.stdout != "" || strings.Contains(r.stderr, key) {
			t.Errorf("got %+v", r)
		}
	}
	if len(server.Requests()) != 2 || strings.Contains(m.git("log", "-p"), key) {
		t.Error("a backend stood in for another, or the key was committed")
	}
	m.checkClean()
}

func TestABusyBackendIsTriedAgainAFewTimes(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	server.Script(bt.Refuse(429, "slow down", "Retry-After", "0"))
	server.Script(bt.Refuse(503, "loading", "Retry-After", "0"))
	if r := m.try("ask", "-m", "openai/small", "Hi"); r.code != 0 || r.stdout != "Reply 3\n" || strings.Count(r.stderr, "retrying") != 2 {
		t.Errorf("got %+v", r)
	}
	for range 4 {
		server.Script(bt.Refuse(500, "broken", "Retry-After", "0"))
	}
	m.fails(1, "try again later", "ask", "Hi")
	server.Script(bt.Refuse(429, "slow down", "Retry-After", "3600"))
	if m.fails(1, "a wait of 1h", "ask", "Hi"); len(server.Requests()) != 8 {
		t.Errorf("%d requests", len(server.Requests()))
	}
}

func TestAScriptLearnsHowAReplyEnded(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	for status, last := range map[chat.Status]bt.Step{chat.Failed: bt.Cut(), chat.Length: bt.Finish("length")} {
		server.Script(bt.Say("Half"), last)
		var a asked
		r := m.try("ask", "--json", "-m", "openai/small", "Go")
		if err := json.Unmarshal([]byte(r.stdout), &a); err != nil || a.Message.Status != status || a.Message.Content != "Half" ||
			a.Commit != m.git("rev-parse", "HEAD") || (r.code == 1) != (status == chat.Failed) || r.stderr == "" {
			t.Errorf("%s: %+v, %v", status, r, err)
		}
	}
}

func TestRealServersThroughTheBinary(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 3000)
	t.Run("Ollama", func(t *testing.T) {
		m := newMachine(t)
		m.setenv("OLLAMA_HOST", bt.StartOllama(t))
		wantPhrases(t, m.run("models"), "ollama/tiny:latest")
		if out := m.run("ask", "-m", "ollama/tiny", long); out != bt.Reply+"\n" {
			t.Errorf("got %q", out)
		}
		if a := m.ask(long, "-c", "-m", "ollama/tiny"); a.Message.Usage.Input < 6000 {
			t.Errorf("it received only %d tokens", a.Message.Usage.Input)
		}
		wantPhrases(t, m.run("doctor"), "ollama answers, with 1 model", "new chats use ollama/tiny")
		m.fails(1, "`ollama pull gemma`", "ask", "-m", "ollama/gemma", "Hi")
		m.write("cat.png", "\x89PNG\r\n\x1a\n pixels")
		m.fails(1, "cannot read images", "ask", "--attach", "cat.png", "Look")
		m.fails(1, "no chat has", "show", "Look")
	})
	t.Run("llama-server", func(t *testing.T) {
		m := newMachine(t)
		small := bt.Tiny()
		small.Context = 4096 // holds one long prompt, and not two
		m.configure("model = 'local/tiny'\n[backends.local]\nurl = '" + bt.StartLlama(t, small) + "'")
		first := m.ask(long, "-m", "local/tiny")
		r := m.fails(1, "too long", "ask", "-c", long+"?")
		if out := m.follow(r.stderr); first.Message.Content != bt.Reply || out != bt.Reply+"\n" {
			t.Errorf("got %q and %q", first.Message.Content, out)
		}
		wantLines(t, said(m.show(first.Chat)), "user: "+long, "assistant: "+bt.Reply, "user: "+long+"?", "assistant: "+bt.Reply)
	})
}

const tooLongBody = `{"error":{"code":"context_length_exceeded","message":"too many tokens"}}`

func TestAChatThatNoLongerFitsIsShortenedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	id := m.ask(strings.Repeat("long ", 100)).Chat
	server.Script(bt.Refuse(400, tooLongBody))
	m.fails(1, "--fit", "ask", "-c", "-m", "openai/small", "Short")

	server.Script(bt.Refuse(400, tooLongBody))
	if r := m.try("ask", "--retry", "--fit"); r.stdout != "Reply 3\n" || !strings.Contains(r.stderr, "newest 1 of 3 messages") {
		t.Errorf("got %+v", r)
	}
	if wantLines(t, server.Last().Thread(), "user: Short"); len(m.show(id).Messages) != 4 {
		t.Error("the stored chat is not whole")
	}

	server.Script(bt.Refuse(400, tooLongBody))
	m.fails(1, "the last prompt alone does not fit", "ask", "--fit", "A novel")
}

func TestWithHEADDetachedChatsAreReadButThePromptIsOnlyKept(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	id := m.ask("One").Chat
	m.git("switch", "-q", "--detach")
	drafts := func() []string {
		files, _ := filepath.Glob(filepath.Join(m.dir, ".git", "chathub", "drafts", "*"))
		return files
	}
	r := m.pipe("Only here", "ask", "-c", "-m", "openai/small")
	wantPhrases(t, r.stderr, "`git switch main`", "kept as a draft", "chathub open "+id)
	if draft, _ := os.ReadFile(drafts()[0]); r.code != 1 || !strings.Contains(string(draft), "Only here") {
		t.Errorf("got %+v, and the draft %q", r, draft)
	}
	for _, args := range [][]string{{"ask", "--retry", "-m", "openai/small"}, {"rename", id, "Two"}, {"rm", id}, {"fork", id},
		{"restore", id, "--at", "HEAD~1"}, {"restore", "--all", "--at", "HEAD~1"}} {
		m.fails(1, "`git switch main`", args...)
	}
	for _, args := range [][]string{{"list"}, {"show", id}, {"log"}, {"diff", id, "HEAD~1"}} {
		wantPhrases(t, m.run(args...), "One")
	}
	wantPhrases(t, m.fails(1, "", "doctor").stdout, "`git switch main`")
	if len(server.Requests()) > 0 || len(m.subjects()) != 2 {
		t.Error("something was sent or committed")
	}

	m.git("switch", "-q", "main")
	if m.ask("Only here", "-c"); len(drafts()) > 0 {
		t.Error("the draft outlived the sending of its text")
	}
	m.checkClean()
}

func TestAReadOnlyRepositoryCanStillBeRead(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("One")
	chmod := func(dirs, files fs.FileMode) {
		if err := filepath.WalkDir(filepath.Dir(m.home), func(path string, d fs.DirEntry, err error) error {
			if err == nil && d.IsDir() {
				return os.Chmod(path, dirs)
			}
			return os.Chmod(path, files)
		}); err != nil {
			t.Fatal(err)
		}
	}
	chmod(0o555, 0o444)
	defer chmod(0o700, 0o600)
	if os.Geteuid() == 0 { // who may write anywhere
		const nobody = 65534
		m.as = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	m.fails(1, "read-only", "ask", "-c", "Two")
	m.fails(1, "read-only", "rm", "One")
	for _, args := range [][]string{{"list"}, {"show", "One"}, {"log", "One"}, {"ask", "-c", "--no-save", "One more"}} {
		wantPhrases(t, m.run(args...), "One")
	}
	wantPhrases(t, m.fails(1, "", "doctor").stdout, "make it writable")
}

func TestAReplyThatTheDiskRefusesIsStillPrintedWhole(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("One")
	long := strings.Repeat("word ", 200_000)
	m.startBackend().Script(bt.Say("Start ", long))
	p := &process{Cmd: m.command("ask", "-c", "-m", "openai/small", "Two"), t: t}
	p.Path, p.Args = "/bin/sh", slices.Concat([]string{"sh", "-c", `ulimit -f 512 && exec "$@"`, "sh"}, p.Args)
	if p.Stdout, p.Stderr = &p.stdout, &p.stderr; p.Start() != nil {
		t.Fatal("cannot start")
	}
	if r := p.wait(); r.code != 1 || r.stdout != "Start "+long+"\n" || !strings.Contains(r.stderr, "the reply is not saved") {
		t.Fatalf("status %d, %d bytes, and %q", r.code, len(r.stdout), r.stderr)
	}
	wantLines(t, said(m.show("One"))[2:], "user: Two", "assistant: Start  [interrupted]")
	m.checkClean()
}

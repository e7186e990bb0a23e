package e2e

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

// said is a chat's thread, each message as "role: text", with its status if it has one.
func said(c *chat.Chat) (thread []string) {
	for _, m := range c.Messages {
		thread = append(thread, strings.TrimSuffix(fmt.Sprintf("%s: %s [%s]", m.Role, m.Content, m.Status), " []"))
	}
	return thread
}

func wantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func wantPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}

// follow runs the last command that a message tells the person to run.
func (m *machine) follow(message string) string {
	m.t.Helper()
	_, command, _ := strings.Cut(message[max(0, strings.LastIndex(message, "`chathub ")):], "`chathub ")
	command, _, ok := strings.Cut(command, "`")
	if !ok {
		m.t.Fatalf("no command to run in %q", message)
	}
	return m.run(strings.Fields(command)...)
}

func TestAskCommitsThePromptBeforeItIsSentAndStreamsTheReply(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	gate := backendtest.NewGate()
	m.startBackend().Script(backendtest.Think("Hm."), backendtest.Say("With the "), gate.Hold, backendtest.Say("**tutorial**."))
	p := m.start(nil, "ask", "-m", "openai/small", "Where do I start?")
	eventually(t, "the first words are printed", func() bool { return p.stdout.String() == "With the " })
	wantLines(t, m.subjects(), "user: Where do I start?")
	gate.Release()
	if r := p.wait(); r != (result{stdout: "With the **tutorial**.\n"}) {
		t.Fatalf("got %+v", r)
	}
	wantLines(t, m.subjects(), "user: Where do I start?", "assistant: With the **tutorial**.")
	if reply := m.show("Where do I start?").Messages[1]; reply.Reasoning != "Hm." || reply.Model != "openai/small" || reply.Usage.Output != 5 {
		t.Errorf("stored %+v", reply)
	}
	m.checkClean()
}

func TestAskWorksWithNoGitProgram(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("PATH", t.TempDir())
	a := m.ask("日本語で")
	if a.Commit != m.git("rev-parse", "HEAD") || a.Message.Content != "日本語で" || m.show(a.Chat).Leaf() != a.Message.ID {
		t.Errorf("got %+v", a)
	}
	if info, err := os.Stat(filepath.Dir(m.dir)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the home is not private: %v, %v", info.Mode(), err)
	}
}

func TestAskContinuesTheLatestChatOrANamedOne(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	m.fails(1, "no chat to continue", "ask", "-c", "Hello?")
	m.run("ask", "-m", "openai/small", "--system", "Be brief.", "One")
	m.run("ask", "-m", "openai/large", "Other")
	m.run("ask", "--chat", "One", "Two")
	m.run("ask", "-c", "Three")
	wantLines(t, server.Last().Thread(), "system: Be brief.", "user: One", "assistant: Reply 1", "user: Two", "assistant: Reply 3", "user: Three")
	if model := server.Last().Model; model != "small" {
		t.Errorf("the chat went on with %s", model)
	}
	m.run("ask", "-c", "--system", "", "Four")
	if first := server.Last().Thread()[0]; first != "user: One" {
		t.Errorf("the system prompt was not removed: %q", first)
	}
}

func TestTheModelIsTheMostParticularOneNamed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.fails(1, "-m echo", "ask", "Hi")
	server := m.startBackend()
	m.fails(1, "openai/large\n  openai/small", "ask", "Hi")
	uses := func(want string, flags ...string) {
		t.Helper()
		if m.run(append([]string{"ask", "Hi"}, flags...)...); server.Last().Model != want {
			t.Fatalf("%q used %q, want %q", flags, server.Last().Model, want)
		}
	}
	uses("first", "-m", "OpenAI/first")
	server.Script(backendtest.Refuse(404, `{"error":{"message":"The model typo does not exist"}}`))
	m.fails(1, "has no model", "ask", "-m", "openai/typo", "Hi")
	uses("first")
	m.configure("model = 'openai/file'\n[presets.p]\nmodel = 'openai/preset'")
	uses("file")
	m.setenv("CHATHUB_MODEL", "openai/org/environment")
	uses("org/environment")
	uses("preset", "--preset", "p")
	uses("preset", "-c")
	uses("flag", "--preset", "p", "-m", "openai/flag")
}

func TestAPresetStaysWithItsChat(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	m.configure("[presets.review]\nmodel = 'openai/large'\nsystem = 'Name faults.'\ntemperature = 0\nstop = ['END']")
	m.fails(1, "choose one of review", "ask", "--preset", "reviw", "Look")
	m.run("ask", "--preset", "Review", "Look")
	m.run("ask", "-c", "Again")
	if r := server.Last(); r.Thread()[0] != "system: Name faults." || string(r.Fields["temperature"]) != "0" || string(r.Fields["stop"]) != `["END"]` {
		t.Errorf("sent %+v", r)
	}
}

func TestPipedTextIsAddedToThePromptHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("CHATHUB_MODEL", "echo")
	for _, piped := range []string{"\ta\n\n語", "\ta\n\n語\n", "\ufeff\ta\r\n\r\n語\r\n", "\xff\xfe\t\x00a\x00\n\x00\n\x00\x9e\x8a"} {
		if r := m.pipe(piped, "ask", "Review"); r.code != 0 || r.stdout != "Review\n\n\ta\n\n語\n" {
			t.Errorf("%q gave %+v", piped, r)
		}
	}
	for _, args := range [][]string{{"ask"}, {"ask", "-"}} {
		if r := m.pipe("alone\n", args...); r.stdout != "alone\n" {
			t.Errorf("%q gave %+v", args, r)
		}
	}
	before := m.git("rev-parse", "HEAD")
	for piped, want := range map[string]result{
		"\t\n":                              {"", "nothing to send", 2},
		"\x93\xfa\x96\x7b":                  {"", "not UTF-8", 1},
		strings.Repeat("x", chat.MaxText+1): {"", "limit of 16 MiB", 1},
	} {
		if r := m.pipe(piped, "ask"); r.code != want.code || !strings.Contains(r.stderr, want.stderr) {
			t.Errorf("%.20q gave %+v", piped, r)
		}
	}
	if m.git("rev-parse", "HEAD") != before {
		t.Error("a refused prompt was committed")
	}
}

func TestAttachmentsAreSentAndStoredOnce(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	const picture = "\x89PNG\r\n\x1a\n pixels"
	m.write("a, b.txt", "牛乳")
	m.write("cat.png", picture)
	m.write("paper.pdf", "%PDF-1.7")
	m.fails(1, "neither UTF-8 text nor", "ask", "-m", "openai/small", "--attach", "paper.pdf", "Read")
	m.fails(1, "cannot attach gone.txt", "ask", "-m", "openai/small", "--attach", "gone.txt", "Read")
	m.run("ask", "-m", "openai/small", "--attach", "a, b.txt", "--attach", "cat.png", "Look")
	m.run("ask", "-c", "--attach", "cat.png")
	if len(server.Requests()) != 2 {
		t.Errorf("%d requests were sent", len(server.Requests()))
	}
	wantPhrases(t, server.Last().Thread()[0], "Look", "a, b.txt", "牛乳", base64.StdEncoding.EncodeToString([]byte(picture)))
	if files := strings.Fields(m.git("ls-files", "attachments")); len(files) != 2 {
		t.Errorf("stored %q", files)
	}
	wantPhrases(t, m.run("show", "Look"), "[attached: cat.png]")
	m.checkClean()
}

func TestNoSaveLeavesNoTrace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	if a := m.ask("Secret", "--no-save"); a.Message.Content != "Secret" || a.Chat != "" || a.Commit != "" {
		t.Errorf("got %+v", a)
	}
	if left, _ := os.ReadDir(m.home); len(left) > 0 {
		t.Errorf("it made %v", left)
	}
	first := m.ask("Kept")
	m.run("ask", "-c", "--no-save", "-m", "openai/small", "Secret")
	wantLines(t, server.Last().Thread(), "user: Kept", "assistant: Kept", "user: Secret")
	wantLines(t, said(m.show(first.Chat)), "user: Kept", "assistant: Kept")
	if out := m.run("ask", "Which?"); out != "Which?\n" {
		t.Errorf("the unsaved turn changed the model: %q", out)
	}
}

func TestRetryAddsABranchAndRemovesNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	first := m.ask("Hi")
	m.run("ask", "--retry", "-m", "openai/large")
	wantLines(t, server.Last().Thread(), "user: Hi")
	c := m.show(first.Chat)
	if wantLines(t, said(c), "user: Hi", "assistant: Reply 1"); !c.Has(first.Message.ID) || c.Model != "openai/large" {
		t.Errorf("got %+v", c)
	}
	wantPhrases(t, m.run("show", first.Chat), "‹ 2/2 ›")
}

func TestASignalSavesTheReplySoFar(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		m := newMachine(t)
		m.startBackend().Script(backendtest.Say("Start by"), backendtest.NewGate().Hold)
		p := m.start(nil, "ask", "-m", "openai/small", "How?")
		eventually(t, "the first words are printed", func() bool { return p.stdout.String() == "Start by" })
		if err := p.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if r := p.wait(); r.code != 1 || !strings.Contains(r.stderr, "interrupted\nThe reply so far is saved") {
			t.Errorf("%v: %+v", signal, r)
		}
		wantLines(t, m.subjects(), "user: How?", "assistant: Start by")
		wantLines(t, said(m.show("How?")), "user: How?", "assistant: Start by [interrupted]")
		m.checkClean()
	}
}

func TestAReaderThatLeavesOrStallsLosesNothing(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20) // more than a pipe holds
	for name, stop := range map[string]func(*os.Process, *os.File) error{
		"head":    func(_ *os.Process, pipe *os.File) error { return pipe.Close() },
		"a pager": func(p *os.Process, _ *os.File) error { return p.Signal(syscall.SIGTERM) },
	} {
		m := newMachine(t)
		m.startBackend().Script(backendtest.Say(long), backendtest.NewGate().Hold)
		reader, writer, _ := os.Pipe()
		p := &process{Cmd: m.command("ask", "-m", "openai/small", "Go"), t: t}
		if p.Stdout = writer; p.Start() != nil || writer.Close() != nil {
			t.Fatal("cannot start")
		}
		if _, err := bufio.NewReader(reader).ReadByte(); err != nil || stop(p.Process, reader) != nil {
			t.Fatal(err)
		}
		if r := p.wait(); (r.code == 0) != (name == "head") {
			t.Errorf("%s: status %d", name, r.code)
		}
		_ = reader.Close()
		if reply := m.show("Go").Messages[1]; reply.Content != long || reply.Status != chat.Interrupted {
			t.Errorf("%s: kept %d bytes as %q", name, len(reply.Content), reply.Status)
		}
	}
}

func TestControlSequencesAreStoredButNeverPrinted(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	const text = "a\x1b]52;c;eA==\ab\u009b2J\tc"
	if out := m.run("ask", "-m", "echo", text); out != "a␛]52;c;eA==␇b\ufffd2J\tc\n" {
		t.Errorf("ask printed %q", out)
	}
	id := m.listChats()[0].ID
	wantLines(t, said(m.show(id)), "user: "+text, "assistant: "+text)
	for _, args := range [][]string{{"rename", id, text}, {"list"}, {"show", id}, {"log"}, {"diff", id, "HEAD~2"}, {"rm", id}, {"restore", id}} {
		if out := m.run(args...); strings.ContainsAny(out, "\x1b\a\u009b") || !strings.Contains(out, "52;c;") {
			t.Errorf("%q printed %q", args, out)
		}
	}
}

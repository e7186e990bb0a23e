package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
	"chathub/repo/repotest"
)

var (
	benchChats    = flag.Int("chats", 10_000, "how many chats BenchmarkTable's repository has")
	benchMessages = flag.Int("messages", 20, "how many messages each of those has")
	benchParts    = flag.String("parts", "", "only these parts of BenchmarkTable, such as app,search")
)

// BenchmarkTable prints the table of docs/performance.md. Each of its parts can be run alone.
func BenchmarkTable(b *testing.B) {
	t := newTable(b)
	var m *machine
	lifetime := func() *machine {
		if m == nil {
			m = t.lifetime()
		}
		return m
	}
	for _, part := range []struct {
		name string
		run  func(table)
	}{
		{"stream", table.stream},
		{"app", func(t table) { t.app(lifetime()) }},
		{"ask", func(t table) { t.ask(lifetime()) }},
		{"log", func(t table) { t.log(lifetime()) }},
		{"search", func(t table) { t.search(lifetime()) }},
		{"sync", func(t table) { t.sync(lifetime()) }},
		{"purge", func(t table) { t.purge(lifetime()) }},
		{"import", table.importing},
	} {
		if slices.Contains(strings.Split(*benchParts, ","), part.name) || *benchParts == "" {
			part.run(t)
		}
	}
	b.ReportMetric(0, "ns/op")
}

// lifetime is the large repository, with its catalog built.
func (t table) lifetime() *machine {
	m := newMachine(t.B)
	m.configure("model = 'echo'")
	repotest.History(t.B, m.dir, *benchChats, *benchMessages)
	m.git("config", "gc.auto", "0")
	took, megabytes := m.long("log", "--limit", "1", oldestChat().ID)
	t.report("build the catalog", fmt.Sprintf("%s, %d MB", round(took), megabytes))
	took, megabytes = m.long("search", repotest.Needle)
	files, _ := filepath.Glob(filepath.Join(m.dir, ".git", "chathub", "*.*"))
	var size int64
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	t.report("build the search index", fmt.Sprintf("%s, %d MB", round(took), megabytes))
	t.report("catalog and index on disk", fmt.Sprint(size/1e6, " MB"))
	m.long("__pack")
	return m
}

func oldestChat() *chat.Chat { return slices.Collect(repotest.Chats(1, 1))[0] }

// scriptStream has the server send 20 KB of Markdown, four characters to a token, at 250 tokens a second.
func scriptStream(server *backendtest.Server) {
	var text string
	for c := range repotest.Chats(100, 2) {
		if len(text) < 20_000 {
			text += c.Messages[1].Content + "\n\n"
		}
	}
	var steps []backendtest.Step
	var began time.Time
	for token := range slices.Chunk([]rune(text+"THE END"), 4) {
		say, due := backendtest.Say(string(token)), time.Duration(len(steps))*time.Second/250
		steps = append(steps, func(w http.ResponseWriter, r *http.Request) bool {
			if due == 0 {
				began = time.Now()
			}
			time.Sleep(time.Until(began.Add(due)))
			return say(w, r)
		})
	}
	server.Script(steps...)
}

func (t table) stream() {
	if _, err := exec.LookPath("aichat"); err != nil {
		t.Fatal("the first row needs aichat on PATH; -parts leaves it out")
	}
	m := newMachine(t.B)
	server := m.startBackend()
	m.configure("model = 'openai/small'")
	m.setenv("AICHAT_CONFIG_DIR", filepath.Dir(m.write("aichat/config.yaml",
		"model: mock:small\nclients:\n- type: openai-compatible\n  name: mock\n  api_base: "+server.URL+"\n")))
	t.compare("CPU to draw a 20 KB reply in the app", "aichat", 1, medians(3, func() time.Duration {
		scriptStream(server)
		app := m.open().enter("Tell me")
		app.seeReply("THE END").quit()
		return cpu(app.cmd)
	}, func() time.Duration {
		scriptStream(server)
		cmd := exec.CommandContext(t.Context(), "aichat", "Tell me")
		cmd.Env = m.env
		startTerminal(t.B, cmd, 100, 30, false).see("THE END").wait()
		return cpu(cmd)
	}))
}

func (t table) app(m *machine) {
	firstFrame := func(m *machine, text string) func() time.Duration {
		return func() time.Duration {
			began := time.Now()
			app := startTerminal(t.B, m.command(), 100, 30, false)
			app.awaitOutput(0, text)
			defer app.quit()
			return time.Since(began)
		}
	}
	empty := newMachine(t.B)
	empty.configure("model = 'echo'")
	empty.run("rm", empty.ask("Gone").Chat)
	m.ask("Latest")
	t.compare("first frame, side panel filled", "an empty repository", 1.5, medians(21, firstFrame(m, "Latest"), firstFrame(empty, "Chats")))

	app := m.open().say("One more", "saved")
	time.Sleep(10 * time.Second) // for the work that follows a turn
	t.memory("the app's peak memory after a turn", peakMegabytes(app.cmd), 80)
	before := wakeUps(app.cmd)
	time.Sleep(10 * time.Second)
	t.report("wake-ups in 10 idle seconds", fmt.Sprint(wakeUps(app.cmd)-before))
	app.quit()
}

func (t table) ask(m *machine) {
	c := oldestChat()
	t.compare("`ask`, both messages synced to disk", "two `git add` and `git commit`", 1, medians(21, m.timing("ask", "One more"), func() (took time.Duration) {
		for range 2 {
			c = c.Append(chat.NewMessage(chat.User, "One more"))
			data, _ := chat.Encode(c)
			once, err := gitCommit(m.dir, "notes.txt", data)
			if took += once; err != nil {
				t.Fatal(err)
			}
		}
		return took
	}))
}

func (t table) log(m *machine) {
	c := oldestChat()
	pair := medians(3, m.timing("log", c.ID), m.timingGit("log", "--", repotest.Path(c)))
	t.compare("`log CHAT`", "`git log -- FILE`", 0.05, pair)

	app := m.open("open", c.ID).press("ctrl+t", "enter").see("Viewing")
	hashes, at := strings.Split(strings.TrimSpace(m.run("log", c.ID)), "\n"), 0
	pair[0] = medians(min(9, len(hashes)-1), func() time.Duration {
		at++
		from := len(app.written())
		return timed(func() { app.press("down").awaitOutput(from, "Chats at "+hashes[at][:7]) })
	})[0]
	app.quit()
	t.compare("a step in time travel, oldest chat", "`git log -- FILE`", 0.05, pair)
}

func (t table) search(m *machine) {
	m.long("search", repotest.Needle)
	t.compare("`search`, a rare word", "`git grep -i`", 0.5, medians(11, m.timing("search", repotest.Needle), m.timingGit("grep", "-i", repotest.Needle)))
	for _, words := range [][2]string{{"a common word", "the"}, {"one letter", "t"}, {"one kana", "の"}} {
		t.report("`search`, "+words[0], round(medians(5, m.timing("search", words[1]))[0]))
	}
}

// sync has a second machine add a turn with git, so that each round merges, and sends one turn each way.
func (t table) sync(m *machine) {
	remote, other := t.TempDir(), newMachine(t.B)
	m.git("clone", "-q", "--bare", ".", remote)
	m.git("clone", "-q", remote, other.dir)
	repotest.Git(t.B, remote, "config", "gc.auto", "0")
	other.git("config", "gc.auto", "0")
	m.long("sync", "--yes", remote)
	other.long("list", "--limit", "1")
	round := func(work func()) func() time.Duration {
		return func() time.Duration {
			other.git("pull", "-q", "--no-rebase")
			other.ask("There")
			other.git("push", "-q")
			m.ask("Here")
			return timed(work)
		}
	}
	t.compare("`sync`, one turn each way", "`git pull` and `git push`", 3, medians(7, round(func() { m.run("sync") }), round(func() {
		m.git("pull", "-q", "--no-rebase", "--no-edit")
		m.git("push", "-q")
	})))
}

func (t table) purge(m *machine) {
	took, megabytes := m.long("purge", "--yes", oldestChat().ID)
	t.report("`purge` of the oldest chat", fmt.Sprintf("%s, %d MB", round(took), megabytes))
}

func (t table) importing() {
	m := newMachine(t.B)
	took, megabytes := m.long("import", m.writeExport("conversations.json", *benchChats, *benchMessages))
	packing := timed(func() { // which must not slow the baseline
		m.long("__pack")
		awaitPacking(m.home)
	})
	plain := t.TempDir()
	repotest.Run(t.B, exec.Command("cp", "-R", filepath.Join(m.dir, "chats"), plain))
	repotest.Git(t.B, plain, "init", "-q")
	t.compare("`import`, one `conversations.json`", "`git add` and `git commit` of the result", 3, []time.Duration{took, timed(func() {
		repotest.Git(t.B, plain, "add", ".")
		repotest.Git(t.B, plain, "-c", "gc.auto=0", "commit", "-qm", "All")
	})})
	t.memory("its peak memory", megabytes, 300)
	t.report("packing after it, in the background", round(packing))
}

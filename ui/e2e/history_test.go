package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chathub/repo/repotest"
)

// listedChat is a row of `list --json`.
type listedChat struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	Messages int       `json:"messages"`
	Path     string    `json:"path"`
}

func (m *machine) listChats(flags ...string) (chats []listedChat) {
	m.t.Helper()
	m.runJSON(&chats, append([]string{"list"}, flags...)...)
	return chats
}

func (m *machine) listedTitles(flags ...string) (titles []string) {
	m.t.Helper()
	for _, c := range m.listChats(flags...) {
		titles = append(titles, c.Title)
	}
	return titles
}

// commitOn commits everything by hand, as on that date.
func (m *machine) commitOn(date, message string) {
	m.t.Helper()
	m.git("add", "-A")
	commit := repotest.Command(m.dir, "commit", "-qm", message)
	commit.Env = append(commit.Env, "GIT_COMMITTER_DATE="+date)
	repotest.Run(m.t, commit)
}

func TestListAndLogAgreeWithGit(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	if out := m.run("list") + m.run("log") + m.run("list", "--json") + m.run("log", "--json"); out != "[]\n[]\n" {
		t.Errorf("with no chats: %q", out)
	}
	python, kyoto := m.ask("Python").Chat, m.ask("京都").Chat
	last := m.ask("More", "--chat", python[:6])
	wantLines(t, m.listedTitles(), "Python", "京都")
	wantLines(t, m.listedTitles("--limit", "1"), "Python")
	wantLines(t, m.listedTitles("--user", "work"))
	if c := m.listChats()[0]; c.ID != python || c.Messages != 4 || !c.Updated.Equal(last.Message.Time) || !c.Created.Before(c.Updated) ||
		c.Path != m.git("ls-files", "*"+python+"*") {
		t.Errorf("got %+v", c)
	}
	wantPhrases(t, m.run("list"), python+"  "+last.Message.Time.Format("2006-01-02 15:04")+"  4  Python\n"+kyoto)
	if file, _ := os.ReadFile(filepath.Join(m.dir, m.listChats()[0].Path)); m.run("show", python, "--json") != string(file) {
		t.Error("show --json is not the stored file")
	}

	m.run("restore", "--all", "--at", "HEAD~5")
	logged := func(args ...string) (lines []string) {
		var rows []map[string]string
		m.runJSON(&rows, append([]string{"log"}, args...)...)
		for _, c := range rows {
			lines = append(lines, strings.Join([]string{c["commit"], c["time"], c["action"], c["chat"], c["subject"]}, " "))
		}
		return lines
	}
	byGit := func(args ...string) []string {
		const format = "--format=%H %cd %(trailers:key=Action,valueonly,separator=) %(trailers:key=Chat,valueonly,separator=) %s"
		return strings.Split(m.git(append([]string{"log", format, "--date=format:%Y-%m-%dT%H:%M:%SZ"}, args...)...), "\n")
	}
	wantLines(t, logged(), byGit()...)
	wantLines(t, logged("--limit", "2"), byGit("-2")...)
	wantLines(t, logged("京都"), byGit("--", "*"+kyoto+"*")...)
	wantPhrases(t, m.run("log"), last.Commit[:7], python[:8], "assistant: More", "2 chats")
}

func TestADeletedChatComesBackByteForByte(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	a := m.ask("Trip")
	m.run("rename", a.Chat, "Trip to Kyoto")
	m.fails(1, "is not deleted", "restore", a.Chat)
	tree := m.git("rev-parse", "HEAD^{tree}")
	out := m.run("rm", "trip to kyoto")
	wantLines(t, m.listedTitles())
	wantLines(t, m.listedTitles("--deleted"), "Trip to Kyoto")
	wantLines(t, m.listedTitles("--at", a.Commit), "Trip")
	m.fails(1, "`chathub restore "+a.Chat, "show", a.Chat)
	wantLines(t, said(m.show("Trip to Kyoto", "--at", a.Commit)), "user: Trip", "assistant: Trip")
	wantPhrases(t, m.run("diff", a.Chat, "HEAD~1"), "- Trip")

	if m.follow(out); m.git("rev-parse", "HEAD^{tree}") != tree {
		t.Error("it came back changed")
	}
	wantLines(t, m.listedTitles("--deleted"))
	wantLines(t, m.subjects()[2:], "update: rename to Trip to Kyoto", "delete: Trip to Kyoto", "restore: Trip to Kyoto")
	m.checkClean()
}

func TestARestoreIsUndoneByTheCommandThatItNames(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	first := m.ask("One")
	m.ask("Two", "-c")
	m.ask("Later")
	tree := func(rev string) string { return m.git("rev-parse", rev+"^{tree}") }
	latest := tree("HEAD")

	out := m.run("restore", "One", "--at", first.Commit[:8])
	wantLines(t, said(m.show("One")), "user: One", "assistant: One")
	wantLines(t, m.listedTitles(), "Later", "One")
	wantPhrases(t, m.run("restore", "One", "--at", first.Commit), "already as it was")
	if m.follow(out); tree("HEAD") != latest {
		t.Error("the restore was not undone")
	}

	out = m.run("restore", "--all", "--at", first.Commit)
	if wantPhrases(t, out, "1 changed, 0 came back, 1 deleted"); tree("HEAD") != tree(first.Commit) {
		t.Error("not every chat went back")
	}
	if m.follow(out); tree("HEAD") != latest || len(m.subjects()) != 10 {
		t.Errorf("after undoing: %q", m.subjects())
	}
	m.checkClean()
}

func TestAForkOfThePastGoesItsOwnWay(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	id := m.ask("One").Chat
	m.ask("Two", "-c")
	fork := strings.TrimSuffix(m.run("fork", id, "--at", "HEAD~2"), "\n")
	m.ask("Instead", "--chat", fork)
	c := m.show(fork)
	if wantLines(t, said(c), "user: One", "assistant: One", "user: Instead", "assistant: Instead"); c.ForkedFrom != id {
		t.Errorf("forked from %q", c.ForkedFrom)
	}
	wantLines(t, said(m.show(id))[2:], "user: Two", "assistant: Two")
	wantPhrases(t, m.fails(1, "come near", "rm", "On").stderr, id, fork)
	m.run("rename", fork, "One")
	wantPhrases(t, m.fails(1, "any of 2 chats", "rm", "One").stderr, id, fork)

	var done map[string]string
	if m.runJSON(&done, "rm", fork); done["chat"] != fork || done["commit"] != m.git("rev-parse", "HEAD") {
		t.Errorf("got %v", done)
	}
	if log := m.run("log", "One"); strings.Count(log, "\n") != 4 {
		t.Errorf("the deleted fork got in the way:\n%s", log)
	}
	m.checkClean()
}

func TestDiffShowsMessagesAndNeverJSON(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("Earlier")
	id := m.ask("One").Chat
	m.ask("Two", "-c")
	m.run("rename", id, "Counting")
	if out := m.run("diff", id, "HEAD~3"); !strings.Contains(out, "+ Two") || !strings.Contains(out, "Counting") || strings.Contains(out, `"content"`) {
		t.Errorf("until now:\n%s", out)
	}
	if out := m.run("diff", id, "HEAD~1", "HEAD~3"); strings.Count(out, "- Two") != 2 || strings.Contains(out, "Counting") {
		t.Errorf("backwards:\n%s", out)
	}
	wantPhrases(t, m.run("diff", "One", "HEAD~5", "HEAD~4"), "+ One")
	m.fails(1, "did not exist at either time", "diff", id, "HEAD~6", "HEAD~5")
}

// withFirstChatHub gives a machine a repository as the first ChatHub wrote it.
func withFirstChatHub(m *machine) {
	m.write(".chathub/tester/notes.txt", "mine")
	m.git("init", "-q", "-b", "master")
	var messages []string
	for _, c := range [][2]string{
		{"2024-03-01T09:30:00+09:00", `{"role": "user", "content": [{"type": "text", "text": "\u65e5\u672c"}]}`},
		{"2024-03-01T23:00:00+09:00", `{"role": "assistant", "content": "Japan"}`},
		{"2024-03-04T08:00:00+09:00", `{"role": "user", "content": "Where?"}`},
	} {
		messages = append(messages, c[1])
		m.write(".chathub/tester/old-chat.json", `{"messages": [`+strings.Join(messages, ", ")+`]}`)
		m.commitOn(c[0], "Update chat old-chat")
	}
}

func TestAFirstChatHubRepositoryOpensAndGoesOnInPlace(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	withFirstChatHub(m)
	if c := m.listChats()[0]; c.ID != "old-chat" || c.Title != "日本" || c.Path != "old-chat.json" || c.Updated.Format(time.DateOnly) != "2024-03-03" {
		t.Errorf("got %+v", c)
	}
	if log := m.run("log", "日本"); strings.Count(log, "Update chat old-chat") != 3 || len(m.subjects()) != 3 {
		t.Errorf("got\n%s", log)
	}
	m.ask("East", "-c")
	wantLines(t, said(m.show("old")), "user: 日本", "assistant: Japan", "user: Where?", "user: East", "assistant: Where?\n\nEast")
	wantLines(t, strings.Fields(m.git("ls-files")+" "+m.git("branch", "--show-current")), "notes.txt", "old-chat.json", "master")
	if m.run("restore", "old", "--at", "HEAD~2"); m.git("diff", "HEAD~3") != "" {
		t.Error("the plain file did not come back as it was")
	}
	m.checkClean()
}

func TestEveryFormOfREV(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("TZ", "Etc/GMT-9")
	withFirstChatHub(m)
	second := m.git("rev-parse", "HEAD~1")
	for rev, messages := range map[string]int{
		"HEAD": 3, "head~2": 1, "HEAD^": 2, second: 2, strings.ToUpper(second[:7]): 2, second[:7] + "~1": 1,
		"2024-03-01": 2, "2024/3/3": 2, "2024年3月4日": 3, "2024-03-01 09:30": 1, "2024-03-01T14:00:00Z": 2, "yesterday": 3,
	} {
		if got := len(m.show("old-chat", "--at", rev).Messages); got != messages {
			t.Errorf("at %s there are %d messages, want %d", rev, got, messages)
		}
	}
	for rev, says := range map[string]string{
		"03/04/2026": "2026-03-04", "HEAD~3": "does not go back", "2020-01-01": "the first was made at 2024-03-01",
		"0000000": "no commit starts with", "soon": "not a commit or a date",
	} {
		for _, args := range [][]string{{"show", "old-chat", "--at"}, {"list", "--at"}, {"diff", "old-chat"}, {"fork", "old-chat", "--at"},
			{"restore", "old-chat", "--at"}, {"restore", "--all", "--at"}} {
			m.fails(1, says, append(args, rev)...)
		}
	}
	if len(m.subjects()) != 3 {
		t.Error("looking at the past made a commit")
	}
	m.checkClean()
}

func TestHandEditsAreCommittedAndABrokenChatIsNamedAndLeft(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("Sound")
	id := m.ask("Thw").Chat
	path := m.listChats()[0].Path
	m.write(".chathub/tester/"+path, strings.ReplaceAll(m.git("show", "HEAD:"+path), "Thw", "The"))
	m.write(".chathub/tester/notes.txt", "not a chat")
	m.git("add", "notes.txt")
	m.ask("More", "--chat", id)
	wantLines(t, m.subjects()[4:], "external: The", "user: More", "assistant: More")
	m.write(".chathub/tester/"+path, strings.ReplaceAll(m.git("show", "HEAD:"+path), "The", "A"))
	wantLines(t, m.listedTitles(), "A", "Sound")

	const broken = `{"messages": [ half-typed`
	m.write(".chathub/tester/"+path, broken)
	if r := m.try("list"); r.code != 0 || !strings.Contains(r.stderr, path) || !strings.Contains(r.stdout, "Sound") {
		t.Errorf("got %+v", r)
	}
	m.fails(1, path, "ask", "--chat", id, "More")
	wantPhrases(t, m.fails(1, "", "doctor").stdout, path)
	m.ask("Still fine", "--chat", "Sound")
	m.run("restore", id)
	if m.git("show", "HEAD~1:"+path) != broken || m.show(id).Title != "A" || m.git("status", "--porcelain") != "A  notes.txt" {
		t.Errorf("history is %q, and the status %q", m.subjects(), m.git("status", "--porcelain"))
	}
}

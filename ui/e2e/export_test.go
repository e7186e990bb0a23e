package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func (m *machine) exportedFile(pattern string) string {
	m.t.Helper()
	files, _ := filepath.Glob(filepath.Join(m.home, pattern))
	if len(files) != 1 {
		m.t.Fatalf("%s matches %q", pattern, files)
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		m.t.Fatal(err)
	}
	return string(data)
}

func TestExportOneChatOrAllToStdoutAFileOrAFolder(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	if out := m.run("export", "--format", "jsonl"); out != "" {
		t.Errorf("with no chats: %q", out)
	}
	kyoto := m.ask("京都の旅").Chat
	m.run("export", "--format", "html", "--out", "pages")
	if page := m.exportedFile("pages/京都の旅-" + kyoto[:8] + ".html"); !strings.Contains(page, "<title>京都の旅</title>") {
		t.Errorf("the page is %s", page)
	}
	m.ask("Learning Python")
	if out := m.run("export", "京都の旅", kyoto[:6], "--format", "md"); strings.Count(out, "# 京都の旅") != 1 || strings.Contains(out, "Python") {
		t.Errorf("one chat: %s", out)
	}
	if out := m.run("export", "--format", "md", "--out", "deep/notes"); out != "Exported 2 chats to deep/notes/\n" {
		t.Errorf("it said %q", out)
	}
	if got := m.exportedFile("deep/notes/Learning-Python-*.md"); got != m.run("export", "Learning Python", "--format", "md") {
		t.Errorf("the file holds %s", got)
	}
	m.run("export", "--out", "all.CSV")
	if got := m.exportedFile("all.CSV"); got != "\ufeff"+m.run("export", "--format", "csv") || !strings.Contains(got, "京都の旅") {
		t.Errorf("the file holds %s", got)
	}
	if out := m.run("export", "--format", "jsonl", "--out", "/dev/stdout"); strings.Count(out, `{"format":1,`) != 2 {
		t.Errorf("through a device: %s", out)
	}
	m.checkClean()
}

func TestExportNeverOverwritesUnaskedAndSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("Learning Python")
	if err := os.Symlink(m.write("notes.md", "mine"), filepath.Join(m.home, "link.md")); err != nil {
		t.Fatal(err)
	}
	m.fails(1, "add --overwrite", "export", "--out", "notes.md")
	m.fails(1, "add --overwrite", "export", "--out", "link.md")
	m.fails(1, "Rust", "export", "Learning Python", "Rust", "--out", "notes.md", "--overwrite")
	m.fails(1, "cannot write notes.md/in.md: not a directory", "export", "--out", "notes.md/in.md")
	m.fails(2, "--format is missing", "export")
	m.fails(2, `"pdf" is not a format`, "export", "--format", "pdf")
	if got := m.exportedFile("notes.md"); got != "mine" {
		t.Errorf("the file became %q", got)
	}
	m.run("export", "--out", "link.md", "--overwrite")
	if got := m.exportedFile("notes.md"); !strings.HasPrefix(got, "# Learning Python\n") {
		t.Errorf("the file became %q", got)
	}
}

func TestExportNamesAChatBrokenByHandAndWritesTheRest(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("Sound")
	broken := m.ask("Broken").Chat
	m.write(".chathub/tester/"+m.git("ls-files", "*"+broken+"*"), "{oops")
	if r := m.fails(1, broken, "export", "--format", "md"); !strings.HasPrefix(r.stdout, "# Sound\n") {
		t.Errorf("it wrote %q", r.stdout)
	}
}

func TestTheCommandsAndRecipesInTheManualWork(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("jq"); err != nil && os.Getenv("CI") == "" {
		t.Skip("jq is not installed")
	}
	m := newMachine(t)
	m.ask("Learning Python")
	m.run("rm", m.ask("my old password").Chat)
	m.write(".chathub/tester/chats/2026/03/01/by-hand.json", `{"format": 1, "id": "by-hand", "title": "Start here", "messages": [
		{"role": "assistant", "content": "With the Tutorial.", "model": "gemma", "usage": {"output": 5}, "feedback": {"rating": "up"}}],
		"alternates": [{"role": "assistant", "content": "Or not.", "model": "gemma", "usage": {"output": 2}}]}`)
	m.git("add", ".")
	m.git("commit", "-m", "Add a chat")
	shell := func(dir, script string) string {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, append(slices.Clone(m.env), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Errorf("%s\n%v: %s", script, err, out)
		}
		return string(out)
	}
	manual, _ := os.ReadFile("../../docs/exporting.md")
	blocks := strings.Split(strings.ReplaceAll(string(manual), "```sh\n", "```"), "```")
	shell(m.home, blocks[1])
	for _, file := range []string{"python.html", "notes/Learning*", "chats.jsonl", "messages.csv"} {
		if !strings.Contains(m.exportedFile(file), "Learning Python") {
			t.Errorf("%s lacks the chat", file)
		}
	}

	prints := []string{
		`"With the Tutorial."`, "Start here\n", " user: my old password\n", " user: Learning Python\n", " 2 echo\n",
		"Learning Python\n", `"gemma": 7`, "With the Tutorial.\n",
	}
	recipes := strings.Split(blocks[3], "\n\n")
	if len(recipes) != len(prints) {
		t.Fatalf("the manual has %d recipes, and this test knows %d", len(recipes), len(prints))
	}
	for i, recipe := range recipes {
		if out := shell(m.dir, recipe); !strings.Contains(out, prints[i]) {
			t.Errorf("%s\nprinted %q, want %q in it", recipe, out, prints[i])
		}
	}
}

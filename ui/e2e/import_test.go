package e2e

import (
	"errors"
	"os"
	"strings"
	"testing"

	"chathub/repo/repotest"
)

// writeExport makes a ChatGPT export at a path relative to the home, and returns its full path.
func (m *machine) writeExport(name string, chats, messages int) string {
	m.t.Helper()
	path := m.write(name, "")
	file, err := os.Create(path)
	if err == nil {
		err = errors.Join(repotest.WriteExport(file, chats, messages), file.Close())
	}
	if err != nil {
		m.t.Fatal(err)
	}
	return path
}

type imported struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Skipped   []struct {
		Item   string `json:"item"`
		Reason string `json:"reason"`
	} `json:"skipped"`
}

func (m *machine) wantImport(added, updated, unchanged int, args ...string) {
	m.t.Helper()
	var got imported
	m.runJSON(&got, append([]string{"import"}, args...)...)
	if got.Added != added || got.Updated != updated || got.Unchanged != unchanged || len(got.Skipped) > 0 {
		m.t.Fatalf("import %q gave %+v", args, got)
	}
}

func TestAnImportIsACommitAChatAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	export := m.writeExport("conversations.json", 3, 4)
	m.wantImport(3, 0, 0, "--dry-run", export)
	m.wantImport(3, 0, 0, export)
	m.wantImport(0, 0, 3, export)
	if m.checkClean(); len(m.subjects()) != 3 {
		t.Fatalf("the commits are %q", m.subjects())
	}
}

func TestAnImportUndoesNothingDoneHere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	older, newer := m.writeExport("older.json", 1, 2), m.writeExport("newer.json", 1, 6)
	m.run("import", older)
	id := m.listChats()[0].ID
	m.run("rename", id, "Mine")
	m.ask("Said here", "--chat", id)
	m.wantImport(0, 1, 0, newer)
	m.wantImport(0, 0, 1, older)
	if c := m.show("Mine"); len(c.All()) != 8 || c.Messages[2].Content != "Said here" {
		t.Fatalf("the chat is %+v", c)
	}
	m.run("rm", id)
	if m.run("import", newer); len(m.listChats()) != 0 {
		t.Error("the deleted chat is back")
	}
}

func TestAnExportCutShortKeepsItsWholeChats(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	data, err := os.ReadFile(m.writeExport("whole.json", 3, 2))
	if err != nil {
		t.Fatal(err)
	}
	m.fails(1, "cut.json", "import", m.write("cut.json", string(data[:len(data)-40])))
	m.fails(1, "other.json", "import", m.write("other.json", `{"name": "not an export"}`))
	if titles := m.listedTitles(); len(titles) != 2 {
		t.Fatalf("the chats are %q", titles)
	}
}

func TestOurOwnExportNeedsNoFlagForItsAttachments(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("Read this", "--attach", m.write("notes.txt", "buy milk"))
	m.run("export", "--out", "chats.jsonl")
	if out := m.run("--user", "other", "import", "chats.jsonl"); strings.Contains(out, "--attachments") {
		t.Errorf("it printed %q", out)
	}
	wantPhrases(t, m.run("--user", "other", "export", "--format", "html"), "buy milk")
}

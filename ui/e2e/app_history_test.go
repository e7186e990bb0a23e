package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chathub/chat"
)

func TestAppSearchesWhileTypingAndStepsThroughHits(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Kyoto has temples")
	app := m.open().say("設定 of c++", "Reply 1").say("temple bells", "Reply 2")
	app.press("shift+tab", "up", "e", "ctrl+u").say("something else", "Reply 3")
	commits := m.subjects()

	app.press("ctrl+f").write("設").see("1 hit", "設定 of c++").press("ctrl+u").write("templ role:user").see("2 hits", "Kyoto has temples", "temple bells")
	app.press("tab").see("Search this chat", "1 hit").press("enter").see("▌temple bells", "‹ 1/2 ›", "Hit 1 of 1")
	app.press("ctrl+f", "tab").see("2 hits").press("enter").see("Hit 1 of 2").press("n").see("Hit 2 of 2").press("N").see("Hit 1 of 2")
	app.press("ctrl+f", "ctrl+r").write("(").see("missing closing").press("esc")
	app.quit()
	m.seeSubjects(commits...)
}

func TestAppFindsTextThatIsOnlyInThePast(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("The zebrafish plan")
	m.run("rm", "The zebrafish plan")
	app := m.open().press("ctrl+f").write("zebra role:user").see("No hits").press("ctrl+t").see("with history", "1 hit", "past ")
	app.press("enter").see("Viewing", "Time travel", "▌The zebrafish plan")
}

func TestAppPinsArchivesTagsAndRates(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Older")
	m.ask("Newer")
	app := m.open().see("Older").press("tab", "down", "p").see("Pinned").press("t").enter("travel, 京都").press("down", "a").see("Archived…", "!  Newer")
	app.press("end", "enter").see("  Newer").press("home", "enter").see("┌ Older #travel #京都")
	app.press("shift+tab", "-").enter("too short").see("rated down: too short").quit()
	c := m.show("Older")
	if f := c.Messages[1].Feedback; !c.Pinned || !slices.Equal(c.Tags, []string{"travel", "京都"}) || f.Rating != chat.Down || !m.show("Newer").Archived {
		t.Fatalf("stored %+v", c)
	}
	if got := m.subjects(); len(got) != 8 {
		t.Fatalf("want a commit for each change, got %q", got)
	}
}

func TestAppShowsStatisticsAndExports(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Other")
	app := m.openSized(80, 24).say("Mine", "Reply 1").menu("statistics").see("2 chats", "4 messages").press("esc")
	app.menu("export this").enter("markdown").press("ctrl+u").enter("~/mine.md").see("Exported 1 chat")
	app.menu("export all").enter("csv").press("enter").see("Exported 2 chats")
	app.menu("export all").enter("csv").press("enter").see("Overwrite?")
	for file, want := range map[string]string{"mine.md": "Reply 1", "chats.csv": "Other"} {
		if data, err := os.ReadFile(filepath.Join(m.home, file)); !strings.Contains(string(data), want) {
			t.Errorf("%s has %q, %v", file, data, err)
		}
	}
}

const smallExport = `[{"id": "11111111-2222-3333-4444-555555555555", "title": "Sourdough", "create_time": 1680000000, "current_node": "b", "mapping": {
	"a": {"id": "a", "children": ["b"], "message": {"id": "a", "author": {"role": "user"}, "create_time": 1680000000, "content": {"content_type": "text", "parts": ["How long?"]}}},
	"b": {"id": "b", "parent": "a", "message": {"id": "b", "author": {"role": "assistant"}, "create_time": 1680000001, "content": {"content_type": "text", "parts": ["Overnight."]}}}
}}, {"id": "66666666-2222-3333-4444-555555555555", "title": "Damaged", "mapping": 7}]`

func TestAppImportsFromTheMenu(t *testing.T) {
	m, server := newChatter(t)
	m.write("Downloads/conversations.json", smallExport)
	app := m.openSized(80, 24).see("Import").menu("import an export").see("▸ ~/Downloads/conversations.json", "ChatGPT").press("enter")
	app.see("ChatGPT, from 2023-03-28", "1 new, 0 updated, 0 unchanged", "[ ] Store").press("a").see("[x] Store").press("enter")
	app.see("1 added", "Skipped:", "Damaged").press("esc").see("March 2023").point(0, "Sourdough").see("Overnight.").say("Thanks", "Reply 1")
	checkThread(t, server.Last().Thread(), "user: How long?", "assistant: Overnight.", "user: Thanks")

	path := m.write("my exports/old (1).json", smallExport)
	app.menu("import an export").see("Type a path").enter("type a path").paste(strings.NewReplacer(" ", `\ `, "(", `\(`, ")", `\)`).Replace(path))
	app.press("enter").see("0 new, 0 updated, 1 unchanged").press("esc")
	app.menu("import an export").see("Type a path").enter("type a path").write("~/my e").press("tab").see("my exports/")
	app.press("tab", "enter").see("1 unchanged").press("esc")
	app.menu("import an export").see("Browse").enter("browse").enter("my exp").see("old (1).json").press("enter").see("1 unchanged").press("esc")
	app.menu("import an export").see("Type a path").enter("type a path").enter("~/nothing.zip").see("✗", "nothing.zip")
}

func TestAppSyncsAfterAskingAndThenByItself(t *testing.T) {
	m, _ := newChatter(t)
	remote := filepath.Join(m.home, "remote.git")
	app := m.open().say("One", "Reply 1")
	m.git("init", "-q", "--bare", remote)
	app.menu("sync").enter(remote).see("unencrypted").press("y").see("· synced").say("Two", "Reply 2").see("2 unsynced").quit()

	m.configure("[sync]\nauto = true")
	m.open().see("· synced").say("Three", "Reply 3")
	eventually(t, "the remote has the new turn", func() bool { return m.git("-C", remote, "log", "-1", "--format=%s", "main") == "assistant: Reply 3" })
}

func TestAppPurgesAChatAfterItsTitleIsTyped(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Keep this")
	app := m.open().say("hunter2", "Reply 1").write("hunter2 again").menu("purge the chat").see("type its title")
	app.enter("wrong").see("not the title").press("ctrl+u").enter("hunter2").see("┌ New chat", "!hunter2", "!Purging", "Keep this").quit()
	if out, _ := exec.Command("grep", "-rl", "hunter2", m.home).Output(); len(out) > 0 || strings.Contains(m.git("log", "-p"), "hunter2") {
		t.Fatalf("the text is still in history, or in:\n%s", out)
	}
	m.checkClean()
}

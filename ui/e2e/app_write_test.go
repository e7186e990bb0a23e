package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAppCursorSitsAtTheCaret(t *testing.T) {
	m, _ := newChatter(t)
	app := m.openSized(80, 24).seeCursorAfter("> ")
	app.write("日本語 up").seeCursorAfter("日本語 up").press("left", "left", "left", "left").seeCursorAfter("日本")
	app.press("end").write(strings.Repeat("あ", 30) + "終").seeCursorAfter("終")
	_, first := app.find("日本語")
	if _, last := app.find("終"); last != first+1 {
		t.Fatalf("the text starts on row %d and ends on row %d", first, last)
	}
	app.press("ctrl+f").write("検索").seeCursorAfter("> 検索")
}

func TestAppNewLinesAndPastesArriveExactly(t *testing.T) {
	m, server := newChatter(t)
	large := strings.Repeat("\tline\n\n", 6000)
	app := m.open().write("a").press("alt+enter").write("b").press("ctrl+j").write("c").press("shift+enter")
	app.paste("x\ty\r\n\r\nz\r").paste(large).see("[pasted 12,000 lines").write("tail").see("tail")
	if len(server.Requests()) > 0 {
		t.Fatal("a paste sent the message")
	}
	app.press("enter").seeReply("Reply 1")
	checkThread(t, server.Last().Thread(), "user: a\nb\nc\nx\ty\n\nz\n"+large+"tail")
}

func TestAppRecallsEarlierPrompts(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("From last week")
	app := m.open().say("First", "Reply 1").say("Second", "Reply 2")
	app.press("up").see("> Second").press("up").see("> First").press("up").see("> From last week")
	app.press("down", "down", "down").see("> Message")
}

func TestAppSlashOpensTheMenuOrStaysText(t *testing.T) {
	m, _ := newChatter(t)
	app := m.open().write("/").see("Menu", "Import an export").write("etc").press("esc").see("> /etc", "!Menu")
	app.write("/hosts").see("> /etc/hosts").press("ctrl+u").enter("/help").see("┌ Help")
}

func TestAppWritesInAnEditorThatHasArguments(t *testing.T) {
	m, server := newChatter(t)
	m.setenv("EDITOR", "false")
	m.setenv("VISUAL", "sh "+m.write("edit.sh", `read -r typed; printf '%s %s %s\n' "$(cat "$2")" "$1" "$typed" > "$2"`)+" 'with care'")
	app := m.open().write("begun").press("ctrl+o").see("!menu").enter("and typed")
	app.see("> begun with care and typed").press("enter").seeReply("Reply 1")
	checkThread(t, server.Last().Thread(), "user: begun with care and typed")
}

func TestAppKeepsEachChatsDraft(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Stored")
	app := m.open().write("for the new chat").point(0, "Stored").see("┌ Stored", "> Message").write("for the old one")
	app.press("ctrl+n").see("> for the new chat").quit()

	app = m.open("open", "Stored").see("> for the old one").write(", and more")
	eventually(t, "the draft is on disk", func() bool {
		return exec.Command("grep", "-rq", "and more", filepath.Join(m.dir, ".git", "chathub", "drafts")).Run() == nil
	})
	_ = app.cmd.Process.Kill()
	app.wait()
	m.open("open", "Stored").see("> for the old one, and more").press("ctrl+n").see("> for the new chat").say("", "Reply 1").quit()
	m.open().see("> Message")
	m.seeSubjects("user: Stored", "assistant: Stored", "user: for the new chat", "assistant: Reply 1")
	m.checkClean()
}

func TestAppAttachesFilesAndRefusesOthers(t *testing.T) {
	m, server := newChatter(t)
	notes := m.write("my notes.txt", "the notes")
	m.write("program.bin", "\x00\x01")
	app := m.open().write("Read this").menu("attach a file").write("~/prog").press("tab").see("~/program.bin").press("enter")
	app.see("cannot attach program.bin", "> Read this")
	app.menu("attach a file").paste("'" + notes + "' ").press("enter").see("[my notes.txt]")

	if err := os.Truncate(notes, 51<<20); err != nil {
		t.Fatal(err)
	}
	app.press("enter").see("not sent", "50 MiB", "> Read this", "[my notes.txt]")
	m.write("my notes.txt", "the notes")
	app.press("enter").seeReply("Reply 1").see("attached: my notes.txt", "![my notes.txt]")
	if got := server.Requests(); len(got) != 1 || !strings.Contains(got[0].Messages[0].Text(), "the notes") {
		t.Fatalf("sent %+v", got)
	}
}

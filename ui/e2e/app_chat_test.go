package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

// paragraphs is a long reply whose parts can be told apart.
func paragraphs(from, to int) string {
	var b strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&b, "Part %03d of the reply.\n\n", i)
	}
	return b.String()
}

func TestAppFirstRunOffersEchoAndKeepsTheChat(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	app := startTerminal(t, m.command(), 80, 24, true)
	app.see("No model was found", "ollama pull", "ctrl+p menu", "Import an")
	app.enter("こんにちは world").see("Choose a model", "echo").press("enter").seeReply("echo is not a model")
	app.quit()
	m.seeSubjects("user: こんにちは world", "assistant: こんにちは world")
	m.checkClean()

	m.open().see("Today", "こんにちは world", " echo").press("tab", "enter").see("you", "▸ こんにちは")
}

func TestAppChatsWithRealOllama(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("OLLAMA_HOST", backendtest.StartOllama(t))
	name := "ollama/" + backendtest.Tiny().Name
	app := m.open().see("These were found", name)
	app.press("ctrl+l").see("enter choose", "echo", "!Asking").press("enter").say("Hi", backendtest.Reply).see("context 1%", "tokens", "tok/s").quit()
	if c := m.show("Hi"); !strings.HasPrefix(c.Model, name) || c.Messages[1].Content != backendtest.Reply {
		t.Fatalf("stored %+v", c)
	}
}

func TestAppNeedsATerminal(t *testing.T) {
	t.Parallel()
	newMachine(t).fails(1, "chathub ask")
}

func TestAppDrawsMarkdownAndNeverObeysIt(t *testing.T) {
	m, server := newChatter(t)
	server.Script(backendtest.Think("private musing"), backendtest.Say("# Head\n\n- **bold** Vec<T> <div>\n", "- [site](https://example.com/a) \\(a_1 + b_2\\)\n\n\x1b]52;c;ZXZpbA==\a\x1b[2Jend"))
	app := m.open().paste("title \x1b]0;evil\a").say("", "end")
	app.see("bold Vec<T> <div>", "https://example.com/a", `a_1 + b_2`, "▸ reasoning", "!private musing", "!**")
	app.press("shift+tab", "enter").see("private musing").press("enter").see("!private musing")
	if out := app.written(); strings.Contains(out, "\x1b]52") || strings.Contains(out, "\x1b]0;") || !strings.Contains(out, "\x1b]8;") {
		t.Fatalf("want the link marked and no other command from the text, got %q", out)
	}
}

func TestAppFollowsTheStreamUnlessScrolledUp(t *testing.T) {
	m, server := newChatter(t)
	gate := backendtest.NewGate()
	server.Script(backendtest.Say(paragraphs(1, 40)), gate.Hold, backendtest.Say(paragraphs(41, 80)))
	app := m.open().enter("Go on").see("Part 040", "!Part 020", "esc stop")
	app.press("pgup").see("Part 020", "!Part 040", "more below").write("typed meanwhile")
	gate.Release()
	app.seeReply("Part 020").see("typed meanwhile", "!Part 080")
	app.press("pgdown", "pgdown", "pgdown", "pgdown", "pgdown").see("Part 080", "!more below")
}

func TestAppReplyLandsInItsOwnChat(t *testing.T) {
	m, server := newChatter(t)
	gate := backendtest.NewGate()
	server.Script(backendtest.Say("slow start"), gate.Hold, backendtest.Say(" and late end"))
	app := m.open().enter("First").see("slow start")
	app.press("ctrl+n").resize(90, 26).see("!slow start").say("Second", "Reply 2").see("●")
	gate.Release()
	app.until("the first chat on top", func(screen string) bool { return strings.Index(screen, " First") < strings.Index(screen, "▸ Second") })
	app.see("!●", "!late end").point(0, "First").see("slow start and late end").quit()
	checkThread(t, threadOf(m.show("First")), "user: First", "assistant: slow start and late end")
	checkThread(t, threadOf(m.show("Second")), "user: Second", "assistant: Reply 2")
}

func TestAppSendsTheNextMessageWhenTheReplyEnds(t *testing.T) {
	m, server := newChatter(t)
	gate := backendtest.NewGate()
	server.Script(backendtest.Say("one"), gate.Hold)
	app := m.open().enter("First").see("one").enter("Second").see("sent when the reply ends")
	gate.Release()
	app.seeReply("Reply 2")
	checkThread(t, server.Last().Thread(), "user: First", "assistant: one", "user: Second")
}

func TestAppKeepsTheReplySoFarHoweverItEnds(t *testing.T) {
	t.Parallel()
	signal := func(s syscall.Signal) func(*terminal) {
		return func(app *terminal) {
			_ = app.cmd.Process.Signal(s)
			if app.wait(); s != syscall.SIGKILL {
				app.checkRestored()
			}
		}
	}
	for name, end := range map[string]func(*terminal){
		"esc":       func(app *terminal) { app.write("\x1b").seeReply("interrupted") },
		"ctrl+c":    func(app *terminal) { app.press("ctrl+c").seeReply("interrupted").press("ctrl+c").wait() },
		"quit":      (*terminal).quit,
		"hang-up":   signal(syscall.SIGHUP),
		"terminate": signal(syscall.SIGTERM),
		"kill":      signal(syscall.SIGKILL),
	} {
		t.Run(name, func(t *testing.T) {
			m, server := newChatter(t)
			server.Script(backendtest.Say("so far"), backendtest.NewGate().Hold)
			end(m.open().enter("Go").see("so far"))
			if c := m.show("Go"); len(c.Messages) != 2 || c.Messages[1].Content != "so far" || c.Messages[1].Status != chat.Interrupted {
				t.Fatalf("stored %+v", c.Messages)
			}
			m.checkClean()
		})
	}
}

func TestAppSaysWhyAReplyFailedAndRetries(t *testing.T) {
	m, server := newChatter(t)
	server.Script(backendtest.Refuse(401, `{"error":{"message":"bad key"}}`))
	server.Script(backendtest.Say("half a"), backendtest.Cut())
	app := m.open().enter("Go").see("OPENAI_API_KEY", "Your prompt is saved", "ctrl+r retry")
	app.press("ctrl+r").see("half a", "✗ failed", "ctrl+r retry", "!OPENAI_API_KEY")
	app.press("ctrl+r").seeReply("Reply 3").see("‹ 2/2 ›", "!half a")
	checkThread(t, server.Last().Thread(), "user: Go")
	if c := m.show("Go"); len(c.Alternates) != 1 || c.Alternates[0].Status != chat.Failed {
		t.Fatalf("alternates %+v", c.Alternates)
	}
}

func TestAppKeepsTextThatCannotBeSaved(t *testing.T) {
	m, server := newChatter(t)
	app := m.open().say("One", "Reply 1")
	m.git("checkout", "-q", "--detach")
	app.enter("Two").see("not sent", "git ", "> Two")
	m.git("checkout", "-q", "main")

	gate := backendtest.NewGate()
	server.Script(backendtest.Say("precious"), gate.Hold, backendtest.Say(" words"))
	app.press("enter").see("precious")
	m.git("checkout", "-q", "--detach")
	gate.Release()
	app.see("precious words", "not saved")
	m.git("checkout", "-q", "main")
	app.press("enter").seeReply("precious words").see("!not saved")
	checkThread(t, threadOf(m.show("One")), "user: One", "assistant: Reply 1", "user: Two", "assistant: precious words")
}

func TestAppPrintsAReplyThatItCouldNeverSave(t *testing.T) {
	m, server := newChatter(t)
	gate := backendtest.NewGate()
	server.Script(backendtest.Say("precious words"), gate.Hold)
	app := m.open().enter("One").see("precious")
	m.git("checkout", "-q", "--detach")
	gate.Release()
	if code := app.see("not saved").menu("quit").wait(); code != 1 {
		t.Fatalf("exit status %d", code)
	}
	app.see("precious words", "could not be saved").checkRestored()
}

func TestAppSidePanelOpensRenamesFiltersAndDeletes(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Kyoto trip")
	m.ask("Python学習")
	app := m.open().see("Today", "Kyoto trip", "Python学習")
	app.press("tab", "/").write("ＫＹＯ").see("Kyoto trip", "!Python").press("enter").see("┌ Kyoto trip")
	app.say("more", "more").press("tab", "esc").see("Python学習")
	app.press("r", "ctrl+u").enter("Osaka").see("┌ Osaka")
	app.press("d").see("Delete this chat?").press("y").see("Deleted", "┌ New chat", "!▸ Osaka")
	app.menu("bring back deleted").see("Osaka", "deleted 20").press("enter").see("┌ Osaka", "Restored").quit()
	if c := m.show("Osaka"); len(c.Messages) != 4 {
		t.Fatalf("stored %+v", c)
	}
	m.checkClean()
}

func TestAppShowsWhatOthersCommit(t *testing.T) {
	m, _ := newChatter(t)
	id := m.ask("Mine").Chat
	app := m.open("open", "Mine").see("┌ Mine")
	m.ask("From elsewhere")
	m.ask("Added to mine", "--chat", id)
	app.see("From elsewhere", "Added to mine")
	m.git("reset", "-q", "--hard", "HEAD~4")
	m.git("gc", "-q", "--prune=now")
	app.see("!From elsewhere", "!Added to mine").say("Again", "Again").quit()
	m.checkClean()
}

func TestAppNamesABrokenChatAndRestoresIt(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Fragile")
	path := m.git("ls-files", "chats")
	if err := os.WriteFile(filepath.Join(m.dir, path), []byte(`{"format": 1, "messages": [`), 0o600); err != nil {
		t.Fatal(err)
	}
	app := m.open().see(filepath.Base(path)).press("tab", "enter").see("cannot be read")
	app.press("enter").see("┌ Fragile", "Restored").quit()
	m.checkClean()
}

func TestAppSwitchesUser(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Home matters")
	m.ask("Work matters", "--user", "work")
	app := m.open().see("Chats of tester", "Home matters").menu("switch user").see("You are tester").enter("work")
	app.see("Chats of work", "Work matters", "!Home matters").say("New at work", "Reply 1").quit()
	if out := m.run("list", "--user", "work"); !strings.Contains(out, "New at work") {
		t.Fatalf("the other user's chats:\n%s", out)
	}
}

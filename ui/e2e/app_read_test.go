package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

func (term *terminal) seeCopied(text string) *terminal {
	term.t.Helper()
	term.until("that it copied "+text, func(string) bool { return strings.Contains(term.written(), ansi.SetSystemClipboard(text)) })
	return term
}

func TestAppCopiesMessagesAndCode(t *testing.T) {
	m, server := newChatter(t)
	const code, reply = "if x {\n\treturn\n}\n", "**Two** blocks:\n\n```sh\nls\n```\n\n```go\nif x {\n\treturn\n}\n```\n"
	m.setenv("SSH_TTY", "/dev/pts/0") // so that the clipboard of whoever runs the tests is left alone
	server.Script(backendtest.Say(reply))
	app := m.open().say("Show me", "return").press("ctrl+y").seeCopied(reply)
	app.press("shift+tab", "c").see("go, 3 lines").press("down", "enter").seeCopied(code).press("up", "y").seeCopied("Show me")

	path := m.write("main.go", "mine")
	app.press("down", "s", "down", "enter").enter("main.go").see("Overwrite?").press("enter").see("!Overwrite?")
	if data, _ := os.ReadFile(path); string(data) != "mine" {
		t.Fatalf("the file was overwritten with %q", data)
	}
	app.press("s", "down", "enter").enter("main.go").press("y").see("Saved 3 lines")
	if data, _ := os.ReadFile(path); string(data) != code {
		t.Fatalf("saved %q", data)
	}
}

// storeLongChat writes a chat of so many messages, each with its number.
func (m *machine) storeLongChat(messages int) {
	m.t.Helper()
	m.ask("Other")
	c := chat.New()
	c.Title, c.Created = "Long", chat.Now()
	for i := range messages {
		role := []chat.Role{chat.User, chat.Assistant}[i%2]
		c.Messages = append(c.Messages, chat.NewMessage(role, fmt.Sprintf("Message %04d %s", i, strings.Repeat("word ", 30))))
	}
	data, err := chat.Encode(c)
	if err != nil {
		m.t.Fatal(err)
	}
	m.write(filepath.Join(".chathub", "tester", "chats", c.ID+".json"), string(data))
	m.git("add", "chats")
	m.git("commit", "-qm", "A long chat")
}

func TestAppMovesThroughALongChat(t *testing.T) {
	m, _ := newChatter(t)
	m.storeLongChat(5000)
	app := m.open("open", "Long").see("Message 4999").point(64, "Message 4999").see("!Message 4999").point(65, "word").see("Message 4999")
	app.press("shift+tab", "g").see("▌Message 0000").write("jjjjjjjjjjk").see("▌Message 0009").point(0, "Message 0007").see("▌Message 0007")
	app.press("G").see("▌Message 4999").press("i").say("And now", "Reply 1")
}

func TestAppKeepsThePlaceWhenResized(t *testing.T) {
	m, server := newChatter(t)
	var words []string
	for i := range 2000 {
		words = append(words, fmt.Sprintf("w%04d", i))
	}
	server.Script(backendtest.Say(strings.Join(words, " ")))
	app := m.open().say("Go", "w1999").press("pgup", "pgup", "pgup")
	word := regexp.MustCompile(`w\d{4}`)
	top := word.FindString(app.write("x").until("the typed key", func(screen string) bool { return strings.Contains(screen, "> x") }))
	for _, width := range []int{50, 160} {
		if _, y := app.resize(width, 24).find(top); y > 2 {
			t.Fatalf("at %d columns, %s has moved from the top to row %d", width, top, y)
		}
	}
}

func TestAppHandsTheMouseBack(t *testing.T) {
	m, _ := newChatter(t)
	app := m.open().say("Hello", "Reply 1").press("ctrl+s").see("\nReply 1", "!│", "!Chats")
	if out := app.written(); strings.LastIndex(out, "\x1b[?1000l") < strings.LastIndex(out, "\x1b[?1000h") {
		t.Fatal("the app still has the mouse")
	}
	app.press("ctrl+s").see("Chats").point(0, "Today").see("r rename")
}

func TestAppFoldsTheSidePanesWhenNarrow(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Earlier")
	app := m.openSized(40, 12).see("!Chats").press("tab").see("Chats", "Earlier").press("enter").see("┌ Earlier", "!Chats")
	app.press("ctrl+t").see("Time travel").press("esc").see("┌ Earlier")
}

func TestAppThemeFollowsTheTerminalUnlessConfigured(t *testing.T) {
	t.Parallel()
	const darkBlue, lightBlue, white = "38;5;111m", "38;5;25m", "\x1b]11;rgb:ffff/ffff/ffff\x1b\\"
	paint := func(answer bool, prepare func(*machine)) string {
		m := newMachine(t)
		prepare(m)
		app := startTerminal(t, m.command(), 80, 24, true).see("menu")
		if answer {
			app.until("the question", func(string) bool { return strings.Contains(app.written(), ansi.RequestBackgroundColor) })
			app.write(white)
		}
		return app.press("f1").see("Help", "!rgb").written()
	}
	if out := paint(true, func(*machine) {}); !strings.Contains(out, lightBlue) {
		t.Error("a white terminal did not get the light theme")
	}
	if out := paint(false, func(m *machine) { m.configure(`theme = "dark"`) }); strings.Contains(out, lightBlue) || !strings.Contains(out, darkBlue) {
		t.Error("the configured theme was not kept")
	}
	if out := paint(false, func(m *machine) { m.setenv("TERM", "xterm") }); strings.Contains(out, "38;5;") {
		t.Error("a terminal of 16 colours was sent others")
	}
	if out := paint(false, func(m *machine) { m.setenv("NO_COLOR", "1") }); regexp.MustCompile(`\x1b\[(\d+;)*(3|4|9|10)\d[;m]`).MatchString(out) {
		t.Error("NO_COLOR was sent colours")
	}
}

func TestAppKeysCanBeRebound(t *testing.T) {
	m, _ := newChatter(t)
	m.configure("[keys]\nmenu = [\"F9\"]\nstats = \"Ctrl+G\"\n")
	app := m.open().see("f9 menu").press("ctrl+p", "f1").see("Help", "f9 ", "!ctrl+p").press("esc", "f9").see("Menu")
	app.press("esc", "ctrl+g").see("┌ Statistics")

	m.configure("[keys]\n\nsearch = \"ctrl+t\"\n")
	app = startTerminal(t, m.command(), 200, 24, false).see("config.toml, line 3", "clashes with time_travel")
	if code := app.wait(); code != 1 {
		t.Fatalf("exit status %d", code)
	}
}

func TestAppSuspendsAndComesBack(t *testing.T) {
	m, _ := newChatter(t)
	shell := exec.Command("bash", "--norc", "-i")
	shell.Dir, shell.Env = m.home, m.env
	app := startTerminal(t, shell, 100, 30, false).enter(binary).see("ctrl+p menu").write("half typed").press("ctrl+z").see("Stopped")
	app.checkRestored()
	app.enter("fg").see("> half typed").say("", "Reply 1").menu("quit").see("!menu")
}

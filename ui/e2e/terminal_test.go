package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

// terminal is a program in a pseudo-terminal, and the screen that a person would see.
type terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	pty    *os.File
	closed chan struct{} // the program has let go of the terminal

	mu     sync.Mutex
	screen *vt.Emulator
	output strings.Builder
}

// open starts the app in a window of 100 by 30, and waits for its first frame.
func (m *machine) open(args ...string) *terminal {
	m.t.Helper()
	return m.openSized(100, 30, args...)
}

func (m *machine) openSized(width, height int, args ...string) *terminal {
	m.t.Helper()
	return startTerminal(m.t, m.command(args...), width, height, false).see(" menu")
}

// startTerminal runs a program. A mute terminal answers no query.
func startTerminal(t testing.TB, cmd *exec.Cmd, width, height int, mute bool) *terminal {
	t.Helper()
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, cmd: cmd, pty: file, closed: make(chan struct{}), screen: vt.NewEmulator(width, height)}
	answers := io.Writer(file)
	if mute {
		answers = io.Discard
	}
	go func() { _, _ = io.Copy(answers, term.screen) }()
	go func() {
		_, _ = io.Copy(term, file) // it ends with an error when the program does
		close(term.closed)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = file.Close()
		_ = term.screen.InputPipe().(io.Closer).Close()
	})
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.output.Write(p)
	return term.screen.Write(p)
}

// written is every byte that the program has sent to the terminal.
func (term *terminal) written() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output.String()
}

// text is what is on the screen. It reports false in the middle of a frame.
func (term *terminal) text() (screen string, whole bool) {
	term.mu.Lock()
	defer term.mu.Unlock()
	output := term.output.String()
	return term.screen.String(), strings.LastIndex(output, ansi.SetModeSynchronizedOutput) <= strings.LastIndex(output, ansi.ResetModeSynchronizedOutput)
}

// until waits for the screen to pass a test, and returns it.
func (term *terminal) until(what string, holds func(screen string) bool) string {
	term.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		screen, whole := term.text()
		if whole && holds(screen) {
			return screen
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("the screen never showed %s:\n%s", what, screen)
		}
	}
}

// see waits until the screen has all the texts at once. One that starts with ! must be absent.
func (term *terminal) see(texts ...string) *terminal {
	term.t.Helper()
	term.until(fmt.Sprintf("%q", texts), func(screen string) bool {
		for _, text := range texts {
			if text, absent := strings.CutPrefix(text, "!"); strings.Contains(screen, text) == absent {
				return false
			}
		}
		return true
	})
	return term
}

// find waits for a text, and returns the cell at which it first starts.
func (term *terminal) find(text string) (x, y int) {
	term.t.Helper()
	before, _, _ := strings.Cut(term.until(text, func(screen string) bool { return strings.Contains(screen, text) }), text)
	return ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:]), strings.Count(before, "\n")
}

// seeCursorAfter waits until the real cursor shows just after a text.
func (term *terminal) seeCursorAfter(text string) *terminal {
	term.t.Helper()
	x, y := term.find(text)
	term.until("the cursor after "+text, func(string) bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		at := term.screen.CursorPosition()
		return !term.screen.CursorHidden() && at.X == x+ansi.StringWidth(text) && at.Y == y
	})
	return term
}

func (term *terminal) write(text string) *terminal {
	term.t.Helper()
	if _, err := term.pty.WriteString(text); err != nil {
		term.t.Fatal(err)
	}
	return term
}

// press sends keys by name. Esc has its unambiguous spelling, since the next key follows faster than any finger.
func (term *terminal) press(keys ...string) *terminal {
	term.t.Helper()
	named := map[string]string{
		"enter": "\r", "alt+enter": "\x1b\r", "shift+enter": "\x1b[13;2u", "esc": "\x1b[27u", "tab": "\t", "shift+tab": "\x1b[Z",
		"backspace": "\x7f", "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F",
		"pgup": "\x1b[5~", "pgdown": "\x1b[6~", "f1": "\x1bOP", "f2": "\x1bOQ", "f9": "\x1b[20~",
	}
	for _, key := range keys {
		if letter, ok := strings.CutPrefix(key, "ctrl+"); ok {
			key = string(letter[0] & 0x1f)
		} else if len(key) > 1 {
			key = named[key]
		}
		term.write(key)
	}
	return term
}

func (term *terminal) paste(text string) *terminal {
	term.t.Helper()
	return term.write(ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd)
}

// enter types a text and presses enter.
func (term *terminal) enter(text string) *terminal {
	term.t.Helper()
	return term.write(text).press("enter")
}

// say sends a message, and waits until a reply has come and is saved.
func (term *terminal) say(text, reply string) *terminal {
	term.t.Helper()
	return term.enter(text).seeReply(reply)
}

func (term *terminal) seeReply(reply string) *terminal {
	term.t.Helper()
	return term.see(reply, "saved ", "!esc stop")
}

// menu runs the first action that matches some words.
func (term *terminal) menu(words string) *terminal {
	term.t.Helper()
	return term.press("ctrl+p").enter(words)
}

// point presses a mouse button on a text: 0 is the left one, and 64 and 65 turn the wheel up and down.
func (term *terminal) point(button int, text string) *terminal {
	term.t.Helper()
	x, y := term.find(text)
	return term.write(fmt.Sprintf("\x1b[<%d;%d;%dM", button, x+1, y+1))
}

func (term *terminal) resize(width, height int) *terminal {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(width, height)
	_, _ = term.screen.WriteString(ansi.EraseEntireScreen)
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.t.Fatal(err)
	}
	return term
}

// wait returns the program's exit status.
func (term *terminal) wait() int {
	term.t.Helper()
	select {
	case <-term.closed:
	case <-time.After(patience):
		screen, _ := term.text()
		term.t.Fatalf("the program did not end:\n%s", screen)
	}
	_ = term.cmd.Wait() // the status says how it ended
	return term.cmd.ProcessState.ExitCode()
}

// quit leaves the app, which must end well and give the terminal back.
func (term *terminal) quit() {
	term.t.Helper()
	if code := term.menu("quit").wait(); code != 0 {
		screen, _ := term.text()
		term.t.Fatalf("exit status %d:\n%s", code, screen)
	}
	term.checkRestored()
}

func (term *terminal) checkRestored() {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	if term.screen.IsAltScreen() || term.screen.CursorHidden() {
		term.t.Fatal("the terminal was left on the other screen, or without its cursor")
	}
}

// newChatter is a machine whose model is a scripted server's.
func newChatter(t *testing.T) (*machine, *backendtest.Server) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("CHATHUB_MODEL", "openai/small")
	return m, m.startBackend()
}

// seeSubjects waits until the commits are exactly these, oldest first.
func (m *machine) seeSubjects(want ...string) {
	m.t.Helper()
	eventually(m.t, fmt.Sprintf("%d commits", len(want)), func() bool { return len(m.subjects()) >= len(want) })
	if got := m.subjects(); !slices.Equal(got, want) {
		m.t.Fatalf("the commits are %q, want %q", got, want)
	}
}

// checkThread compares a thread, as "role: text", with what it should be.
func checkThread(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("the thread is %q, want %q", got, want)
	}
}

func threadOf(c *chat.Chat) (thread []string) {
	for _, m := range c.Messages {
		thread = append(thread, string(m.Role)+": "+m.Content)
	}
	return thread
}

// converse starts a command that may ask questions.
func (m *machine) converse(args ...string) *terminal {
	return startTerminal(m.t, m.command(args...), 200, 30, false)
}

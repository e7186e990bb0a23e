package term

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/creack/pty"
)

type panicker struct{}

func (panicker) Init() tea.Cmd          { return nil }
func (panicker) Update(tea.Msg) tea.Cmd { return nil }
func (panicker) View() *Frame           { panic("on purpose") }

func TestAPanicLeavesTheTerminalAsItWasFound(t *testing.T) {
	if os.Getenv("PANIC_IN_A_TERMINAL") != "" {
		t.Fatal(Run(panicker{}))
	}
	cmd := exec.Command(os.Args[0], "-test.run="+t.Name())
	cmd.Env = append(os.Environ(), "PANIC_IN_A_TERMINAL=1", "TERM=dumb")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	out, _ := io.ReadAll(terminal) // it ends with an error when the program does
	// A terminal turns a line feed into CRLF only once it is out of raw mode.
	_, after, _ := strings.Cut(string(out), leaveModes)
	if cmd.Wait() == nil || !strings.Contains(after, "on purpose") || !strings.Contains(after, "\r\n") {
		t.Errorf("it wrote %q", out)
	}
}

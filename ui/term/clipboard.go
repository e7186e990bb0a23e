package term

import (
	"os"
	"os/exec"
	"strings"

	"github.com/atotto/clipboard"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// Copy puts text on the clipboard by every way that may reach it, as none of them says whether it did: OSC 52
// through the terminal, tmux's own buffer, which by default ignores OSC 52 from programs, and the system's
// clipboard, unless that is on the far end of ssh.
func Copy(text string) tea.Cmd {
	return tea.Batch(func() tea.Msg { return writeMsg(ansi.SetSystemClipboard(text)) }, func() tea.Msg {
		if os.Getenv("TMUX") != "" {
			tmux := exec.Command("tmux", "load-buffer", "-w", "-")
			tmux.Stdin = strings.NewReader(text)
			_ = tmux.Run()
		}
		if !overSSH() {
			_ = clipboard.WriteAll(text)
		}
		return nil
	})
}

// CopyRoutes says in words which ways Copy has here.
func CopyRoutes() string {
	routes := "the terminal (OSC 52), if it allows that"
	if os.Getenv("TMUX") != "" {
		routes = "tmux's buffer and " + routes
	}
	if !overSSH() && !clipboard.Unsupported {
		routes = "the system clipboard, and " + routes
	}
	return routes
}

func overSSH() bool {
	return os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != ""
}

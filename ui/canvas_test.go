package ui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"chathub/chat/backend"
	"chathub/chat/backend/backendtest"
	"chathub/chat/config"
	"chathub/repo"
	"chathub/repo/repotest"
	"chathub/ui/term"
)

// startApp makes an app with no terminal, on a short history, in a home and an environment of its own.
func startApp(t *testing.T) *app {
	home := t.TempDir()
	t.Chdir(home)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.Contains(name, "API_KEY") || strings.HasPrefix(name, "CHATHUB_") || strings.HasPrefix(name, "OPENAI_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("CHATHUB_MODEL", "echo")
	t.Setenv("OLLAMA_HOST", backendtest.ClosedAddress(t))
	dir := filepath.Join(home, ".chathub", "tester")
	repotest.History(t, dir, 5, 4)
	c, err := config.Load(config.Flags{User: "tester"})
	if err != nil {
		t.Fatal(err)
	}
	r, err := repo.Open(dir, c.User)
	if err != nil {
		t.Fatal(err)
	}
	a, err := newApp(Options{Config: c, Repo: r, Backends: backend.NewSet(c)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.shutDown(); err != nil {
			t.Error(err)
		}
		_ = r.Close()
	})
	return a
}

// checkFrame lets what the last input started finish, and wants all that is drawn to be inside the window.
func checkFrame(t *testing.T, a *app, after string) {
	for a.Update(wakeMsg{}); a.holds > 0; a.Update(wakeMsg{}) {
		time.Sleep(time.Millisecond)
	}
	frame := a.View()
	if len(frame.Rows) != a.height || frame.Cursor && (frame.CursorX < 0 || frame.CursorX >= a.width || frame.CursorY < 0 || frame.CursorY >= a.height) {
		t.Fatalf("after %s at %d×%d, there are %d rows and the cursor is at %d,%d", after, a.width, a.height, len(frame.Rows), frame.CursorX, frame.CursorY)
	}
	for _, span := range slices.Concat(frame.Rows...) {
		if span.X < 0 || span.X+term.Width(span.Text) > a.width || strings.ContainsAny(span.Text, "\n\r\t") || strings.Contains(span.Text, "\x1b[2J") {
			t.Fatalf("after %s at %d×%d, %q is drawn at column %d", after, a.width, a.height, span.Text, span.X)
		}
	}
}

func TestNoFrameIsWiderOrTallerThanTheWindow(t *testing.T) {
	texts := []string{"e", "日本語の文章。", "👨‍👩‍👧 e\u0301 🇯🇵", "\x1b[2J\ta\n\nb", strings.Repeat("wide", 90), "| a | 表 |\n|---|---|\n| 1 | 2 |\n\n> - ```go\n>   x := 1\n"}
	keys := strings.Fields("enter enter esc esc tab up down left right pgup end backspace")
	outside := strings.Fields("sync copy copy_reply copy_code editor suspend") // these reach beyond the home folder
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			a, rng := startApp(t), rand.New(rand.NewPCG(seed, 6))
			a.Update(tea.WindowSizeMsg{Width: 20, Height: 6})
			for range 600 {
				var did string
				switch x := a.actions[rng.IntN(len(a.actions))]; rng.IntN(6) {
				case 0:
					did = "a resize"
					a.Update(tea.WindowSizeMsg{Width: 20 + rng.IntN(1+rng.IntN(281)), Height: 6 + rng.IntN(1+rng.IntN(95))})
				case 1:
					if did = texts[rng.IntN(len(texts))]; a.dialog != nil || a.focus == inComposer {
						a.Update(term.PasteMsg(did))
					}
				case 2, 3:
					if did = x.name; a.dialog == nil && x.scope&inPanes != 0 && x.applies(a) && !slices.Contains(outside, x.name) && x.name != "menu" {
						x.run(a)
					}
				default:
					did = keys[rng.IntN(len(keys))]
					a.Update(term.Key{Name: did})
				}
				checkFrame(t, a, fmt.Sprintf("%.20q", did))
			}
		})
	}
}

package term

import (
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	xterm "golang.org/x/term"
)

// The modes that the app runs in: the other screen, no wrapping at the edge, bracketed paste, and both ways
// of asking for modified keys such as shift+enter.
const (
	enterModes = "\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[>4;1m\x1b[>5u\x1b[0m"
	leaveModes = mouseOff + "\x1b[<u\x1b[>4m\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l"
	mouseOn    = "\x1b[?1000h\x1b[?1006h"
	mouseOff   = "\x1b[?1000l\x1b[?1006l"
)

// screen draws frames in place of Bubble Tea's renderer, which hides the real cursor and runs a timer for ever.
type screen struct {
	in, out *os.File
	cooked  *xterm.State
	rows    []string // what the terminal shows; nil draws everything
	cursor  string
	mouse   bool
}

func (s *screen) enter() (err error) {
	if s.cooked, err = xterm.MakeRaw(int(s.in.Fd())); err != nil {
		return fmt.Errorf("cannot set up the terminal: %w", err)
	}
	s.rows, s.mouse = nil, false
	s.write(enterModes)
	return nil
}

func (s *screen) leave() {
	if s.cooked != nil {
		s.write(leaveModes)
		_ = xterm.Restore(int(s.in.Fd()), s.cooked) // fails only if the terminal has gone
		s.cooked = nil
	}
}

// size falls back on the traditional size where the terminal reports none, as a serial line does.
func (s *screen) size() (width, height int) {
	width, height, err := xterm.GetSize(int(s.out.Fd()))
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}

// draw writes the rows that changed, and leaves the cursor at the caret.
func (s *screen) draw(f *Frame) {
	var b strings.Builder
	all := len(s.rows) != len(f.Rows)
	if all {
		s.rows = make([]string, len(f.Rows))
	}
	for y := range f.Rows {
		if row := f.row(y); all || row != s.rows[y] {
			s.rows[y] = row
			b.WriteString(ansi.CursorPosition(1, y+1) + ansi.EraseEntireLine + row)
		}
	}
	if f.Mouse != s.mouse {
		if s.mouse = f.Mouse; s.mouse {
			b.WriteString(mouseOn)
		} else {
			b.WriteString(mouseOff)
		}
	}
	cursor := ""
	if f.Cursor {
		cursor = ansi.CursorPosition(f.CursorX+1, f.CursorY+1) + ansi.ShowCursor
	}
	if b.Len() > 0 || cursor != s.cursor {
		s.cursor = cursor
		s.write(ansi.SetModeSynchronizedOutput + ansi.HideCursor + b.String() + cursor + ansi.ResetModeSynchronizedOutput)
	}
}

// write ignores errors: a terminal that has gone also ends the input, and that stops the app.
func (s *screen) write(text string) {
	_, _ = s.out.WriteString(text)
}

package markdown

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"chathub/ui/theme"
)

// Printer draws a growing text on a terminal's ordinary screen, where it stays in the scrollback.
// It is for one goroutine.
type Printer struct {
	w      io.Writer
	stream *Stream
	height int
	draft  []string // the lines just above the cursor, which may still change
}

// NewPrinter prints from the start of the cursor's line, on a terminal of that size.
func NewPrinter(w io.Writer, width, height int, t *theme.Theme) *Printer {
	return &Printer{w: w, stream: NewStream(width, t), height: height}
}

// Write adds text and draws it.
func (p *Printer) Write(text string) error {
	p.stream.Write(text)
	p.stream.update()
	// A line that has scrolled off cannot be mended, so only the end of a tall draft is shown until it is final.
	tail := p.stream.tail
	return p.print(tail[max(0, len(tail)-max(p.height-1, 0)):])
}

// Close draws all that is left, and leaves the cursor on a new line.
func (p *Printer) Close() error {
	return p.print(p.stream.tail)
}

// print replaces the draft with the lines that have become final and a new draft, from the first that differs.
func (p *Printer) print(draft []string) error {
	lines := slices.Concat(p.stream.painter.lines, draft)
	same := 0
	for same < min(len(lines), len(p.draft)) && lines[same] == p.draft[same] {
		same++
	}
	var b strings.Builder
	if same < len(p.draft) {
		b.WriteString("\r" + ansi.CursorUp(len(p.draft)-same) + ansi.EraseScreenBelow)
	}
	for _, line := range lines[same:] {
		b.WriteString(line + "\n")
	}
	p.stream.painter.lines, p.draft = nil, lines[len(lines)-len(draft):]
	if b.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(p.w, b.String())
	return err
}

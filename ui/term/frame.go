package term

import (
	"strconv"
	"strings"
)

// Span is styled text that starts at a column.
type Span struct {
	X    int
	Text string
}

// Frame is one picture of the screen. Terminals disagree on the width of emoji, so each span is placed by its
// own column: a disagreement then stays inside the span, and never moves a border. Later spans cover earlier ones.
type Frame struct {
	Rows             [][]Span
	Cursor           bool // whether the real cursor shows, which is where input methods open
	CursorX, CursorY int
	Mouse            bool // whether the app takes the mouse from the terminal
}

// Put adds a span to a row. Rows off the screen are ignored.
func (f *Frame) Put(x, y int, text string) {
	if y >= 0 && y < len(f.Rows) && text != "" {
		f.Rows[y] = append(f.Rows[y], Span{x, text})
	}
}

// row is the output that draws one row from its start.
func (f *Frame) row(y int) string {
	var b strings.Builder
	b.Grow(512) // most rows fit
	for _, s := range f.Rows[y] {
		b.WriteString("\x1b[")
		b.WriteString(strconv.Itoa(s.X + 1))
		b.WriteByte('G')
		b.WriteString(s.Text)
	}
	return b.String()
}

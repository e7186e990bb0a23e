package editor

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"chathub/ui/term"
	"chathub/ui/theme"
)

// cell is one grapheme or chip as it is drawn.
type cell struct {
	offset int // in the text
	look   string
	width  int
	chip   bool
}

// row is one line on the screen. The caret is on the last row that starts at or before it.
type row struct {
	start, end int
	cells      []cell
}

// layout wraps the text at spaces where it can, and keeps the last column free for the caret.
func (e *Editor) layout(width int) []row {
	if e.rows != nil && e.rowsWidth == width {
		return e.rows
	}
	room := max(1, width-1)
	rows, used, chips := []row{{}}, 0, 0
	for at := 0; at < len(e.text); {
		next, last := e.after(at), &rows[len(rows)-1]
		c := cell{offset: at, look: term.CleanLine(e.text[at:next])}
		switch e.text[at:next] {
		case "\n", "\r\n":
			last.end = at
			rows, used, at = append(rows, row{start: next}), 0, next
			continue
		case "\t":
			c.look = strings.Repeat(" ", min(room, 4-used%4))
		case chip:
			c.look, c.chip = term.Truncate(label(e.chips[chips]), room), true
			chips++
		}
		c.width = term.Width(c.look)
		// A space may hang in the caret's column, so that no row starts with the one that ended a word.
		if hangs := c.look == " " && used == room; used+c.width > room && used > 0 && !hangs {
			keep := wrapPoint(last.cells, c, room)
			moved := append([]cell(nil), last.cells[keep:]...)
			start := at
			if used = 0; len(moved) > 0 {
				start = moved[0].offset
			}
			for _, m := range moved {
				used += m.width
			}
			last.cells, last.end = last.cells[:keep], last.cells[keep-1].offset
			rows = append(rows, row{start: start, cells: moved})
			last = &rows[len(rows)-1]
		}
		last.cells, used, at = append(last.cells, c), used+c.width, next
	}
	rows[len(rows)-1].end = len(e.text)
	if used > room {
		rows = append(rows, row{start: len(e.text), end: len(e.text)})
	}
	e.rows, e.rowsWidth = rows, width
	return rows
}

// wrapPoint is how many cells stay on a full row: all but the word that next belongs to, if that word can move.
func wrapPoint(cells []cell, next cell, room int) int {
	moved := next.width
	for i := len(cells); i > 0 && next.width == 1 && moved <= room; i-- {
		if c := cells[i-1]; c.width > 1 || c.look == " " {
			return i
		}
		moved += cells[i-1].width
	}
	return len(cells)
}

func label(paste string) string {
	size := humanize.Bytes(uint64(len(paste)))
	if lines := strings.Count(strings.TrimSuffix(paste, "\n"), "\n") + 1; lines > 1 {
		return fmt.Sprintf("[pasted %s lines, %s]", humanize.Comma(int64(lines)), size)
	}
	return "[pasted " + size + "]"
}

// locate returns the caret's column and row.
func (e *Editor) locate(rows []row) (x, y int) {
	for y+1 < len(rows) && rows[y+1].start <= e.caret {
		y++
	}
	for _, c := range rows[y].cells {
		if c.offset < e.caret {
			x += c.width
		}
	}
	return x, y
}

// Height is the number of rows that the text takes at a width.
func (e *Editor) Height(width int) int {
	return len(e.layout(width))
}

// MoveRow moves the caret up or down a row as last drawn, and reports whether there was one.
func (e *Editor) MoveRow(by int) bool {
	rows := e.layout(e.rowsWidth)
	x, y := e.locate(rows)
	if y += by; y < 0 || y >= len(rows) {
		return false
	}
	e.caret = rows[y].end
	for _, c := range rows[y].cells {
		if x -= c.width; x < 0 {
			e.caret = c.offset
			break
		}
	}
	return true
}

// View returns at most height rows, scrolled to hold the caret, and the caret's cell among them.
func (e *Editor) View(width, height int, chipStyle theme.Style) (lines []string, x, y int) {
	rows := e.layout(width)
	x, y = e.locate(rows)
	e.top = max(0, min(e.top, y, len(rows)-height), y-height+1)
	for _, r := range rows[min(e.top, len(rows)):min(len(rows), e.top+height)] {
		var b strings.Builder
		for _, c := range r.cells {
			if c.chip {
				c.look = chipStyle.Paint(c.look)
			}
			b.WriteString(c.look)
		}
		lines = append(lines, b.String())
	}
	return lines, min(x, width-1), y - e.top
}

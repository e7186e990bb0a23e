package ui

import (
	"chathub/ui/editor"
	"chathub/ui/term"
)

// far moves a selection to either end of any list.
const far = 1 << 30

// cursor is the selection in a list, and the window on it.
type cursor struct {
	at, top int
	height  int // as last drawn
}

func (c *cursor) move(by, length int) {
	c.at = max(0, min(c.at+by, length-1))
}

func (c *cursor) page() int {
	return max(1, c.height-1)
}

// window returns the part of the list to draw. It keeps a row in sight on each side of the selection.
func (c *cursor) window(length, height int) (from, to int) {
	margin := min(1, (height-1)/2)
	c.height = height
	c.top = max(0, min(max(min(c.top, c.at-margin), c.at+margin-height+1), length-height))
	return c.top, min(length, c.top+max(0, height))
}

// step reads the keys that move in a dialog's list, where letters are text.
func (c *cursor) step(key string) (by int) {
	switch key {
	case "up", "shift+tab":
		return -1
	case "down", "tab", "ctrl+n":
		return 1
	case "pgup":
		return -c.page()
	case "pgdown":
		return c.page()
	}
	return 0
}

// field is one line of text being typed.
type field struct{ editor.Editor }

// input takes a key or a paste, which has no name, and reports whether the text changed.
func (f *field) input(k term.Key) (changed bool) {
	before := f.Text()
	if k.Text != "" {
		f.Type(term.CleanLine(k.Text))
	} else {
		f.Key(k.Name)
	}
	return f.Text() != before
}

// draw puts the field on the first row of r, after a label.
func (f *field) draw(c *canvas, r rect, label, placeholder string, focused bool) {
	drawEditor(c, r.rows(0, 1), &f.Editor, label, placeholder, focused)
}

func drawEditor(c *canvas, r rect, e *editor.Editor, label, placeholder string, focused bool) {
	indent := term.Width(label)
	text := rect{r.x + indent, r.y, r.w - indent, r.h}
	if text.empty() {
		return
	}
	lines, x, y := e.View(text.w, text.h, c.Accent)
	if e.Empty() {
		lines = []string{c.Faint.Paint(placeholder)}
	}
	if focused {
		c.line(r, 0, c.Accent.Paint(label))
		c.caret(text, x, y)
	} else {
		c.line(r, 0, c.Faint.Paint(label))
	}
	c.lines(text, lines)
}

// filter narrows a pane's list.
type filter struct {
	field
	typing bool // it has the pane's keys
}

func (f *filter) active() bool {
	return f.typing || !f.Empty()
}

// drawIn takes the first row of r if the filter is in use, and returns the rest.
func (f *filter) drawIn(c *canvas, r rect) rect {
	if !f.active() {
		return r
	}
	f.draw(c, r, "/ ", "filter", f.typing)
	return r.rows(1, r.h)
}

// drawRow draws one row of a list. The selection shows without colour too.
func drawRow(c *canvas, r rect, row int, left, right string, selected bool) {
	if selected {
		c.line(r, row, underlay(c.Selected, spread("▸ "+left, right, r.w)))
	} else {
		c.line(r, row, spread("  "+left, right, r.w))
	}
}

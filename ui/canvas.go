package ui

import (
	"strings"

	"chathub/ui/term"
	"chathub/ui/theme"
)

type rect struct{ x, y, w, h int }

func (r rect) empty() bool { return r.w <= 0 || r.h <= 0 }

func (r rect) has(x, y int) bool { return x >= r.x && x < r.x+r.w && y >= r.y && y < r.y+r.h }

func (r rect) inset(x, y int) rect {
	return rect{r.x + x, r.y + y, max(0, r.w-2*x), max(0, r.h-2*y)}
}

// rows is n of the rectangle's rows, or as many of them as it has.
func (r rect) rows(from, n int) rect {
	from = max(0, min(from, r.h))
	return rect{r.x, r.y + from, r.w, max(0, min(n, r.h-from))}
}

// split cuts the rectangle below its first n rows.
func (r rect) split(n int) (top, bottom rect) {
	return r.rows(0, n), r.rows(n, r.h)
}

// canvas is a frame being drawn. Nothing is ever drawn outside the rectangle that it is given.
type canvas struct {
	term.Frame
	*theme.Theme
	spots []spot
}

// line draws a styled line on one row of r.
func (c *canvas) line(r rect, row int, text string) {
	if row >= 0 && row < r.h {
		c.Put(r.x, r.y+row, term.Truncate(text, r.w))
	}
}

func (c *canvas) lines(r rect, lines []string) {
	for row, text := range lines {
		c.line(r, row, text)
	}
}

// caret shows the terminal's cursor at a cell of r.
func (c *canvas) caret(r rect, x, y int) {
	c.Cursor, c.CursorX, c.CursorY = r.has(r.x+x, r.y+y), r.x+x, r.y+y
}

func (c *canvas) borderStyle(focused bool) theme.Style {
	if focused {
		return c.Focus
	}
	return c.Border
}

// box draws a border. It comes after the contents, so that it covers any character that proves wider than thought.
func (c *canvas) box(r rect, title string, focused bool) {
	style, titleStyle := c.borderStyle(focused), c.Bold
	if focused {
		titleStyle += c.Focus
	}
	c.sides(r.inset(0, 1), style)
	c.rule(r, 0, "┌", "┐", titleStyle.Paint(term.CleanLine(title)), style)
	c.rule(r, r.h-1, "└", "┘", "", style)
}

func (c *canvas) sides(r rect, style theme.Style) {
	side := style.Paint("│")
	for y := r.y; y < r.y+r.h && r.w >= 2; y++ {
		c.Put(r.x, y, side)
		c.Put(r.x+r.w-1, y, side)
	}
}

// rule draws a line across one row of r, with a styled label near its start.
func (c *canvas) rule(r rect, row int, left, right, label string, style theme.Style) {
	if r.w < 2 || row < 0 || row >= r.h {
		return
	}
	if label = term.Truncate(label, r.w-4); label != "" {
		label = " " + label + " "
	}
	c.Put(r.x, r.y+row, style.Paint(left)+label+style.Paint(strings.Repeat("─", r.w-2-term.Width(label))))
	c.Put(r.x+r.w-1, r.y+row, style.Paint(right))
}

// spread puts right at the right end of a line, and shortens left to make room. Left has the first claim to half.
func spread(left, right string, width int) string {
	right = term.Truncate(right, max(width/2, width-term.Width(left)-2))
	if right == "" {
		return term.Fit(left, width)
	}
	return term.Fit(left, width-term.Width(right)-1) + " " + right
}

// underlay gives a styled line a style beneath its own, such as that of a selected row.
func underlay(style theme.Style, line string) string {
	return style.Paint(strings.ReplaceAll(line, theme.Reset, theme.Reset+string(style)))
}

// flow joins items into as few lines as hold them, and never breaks one.
func flow(items []string, gap string, width int) (lines []string) {
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && term.Width(lines[last]+gap+item) <= width {
			lines[last] += gap + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

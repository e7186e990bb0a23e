// Package term owns what is peculiar to terminals and to Bubble Tea v1: control characters, the width of
// text, the real cursor, input that Bubble Tea misreads, and the clipboard.
package term

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Clean makes text safe to print. Line ends become LF, tabs stay, and every other control character becomes a
// visible symbol, so that nothing that a person or a model wrote can command the terminal.
func Clean(text string) string {
	return strings.Map(visible, strings.ReplaceAll(text, "\r\n", "\n"))
}

// CleanLine is Clean for text that must stay on one line, such as a title.
func CleanLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, Clean(text))
}

func visible(r rune) rune {
	const controlPictures = 0x2400
	switch {
	case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
		return r
	case r == '\r', r == '\u2028', r == '\u2029':
		return '\n'
	case r < ' ':
		return controlPictures + r
	case r < 0xa0:
		return utf8.RuneError
	case r >= '\u202a' && r <= '\u2069' && r != '\u202f' && unicode.Is(unicode.Bidi_Control, r):
		return -1 // an override would reorder the rest of the row, borders included
	}
	return r
}

// Width is the number of cells that a styled line takes.
func Width(line string) int {
	return ansi.StringWidth(line)
}

// Truncate shortens a styled line to at most width cells, ending it with an ellipsis if it was longer.
func Truncate(line string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(line, width, "…")
}

// Fit truncates or pads a styled line to exactly width cells.
func Fit(line string, width int) string {
	w := Width(line)
	if w > width {
		line = Truncate(line, width)
		w = Width(line)
	}
	return line + strings.Repeat(" ", max(0, width-w))
}

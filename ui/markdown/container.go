package markdown

import (
	"slices"
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of quotes and lists. Deeper marks are shown as text.
const maxDepth = 16

// container is a quote or a list item.
type container struct {
	mark           byte // '>', a bullet, or what follows an item's number
	offset, indent int  // the columns of an item's mark and of its text
	written, shown int  // an item's number; they differ where every item is written "1."
	task           byte // ' ' or 'x', if the item has a check box
}

func (c container) isQuote() bool   { return c.mark == '>' }
func (c container) isOrdered() bool { return c.mark == '.' || c.mark == ')' }

// matchContainers counts the open containers that a line stays in, and strips their marks from it.
func matchContainers(path []container, text string) (int, string) {
	for n, c := range path {
		indent := indentOf(text)
		switch {
		case c.isQuote():
			rest, ok := strings.CutPrefix(dedent(text, 3), ">")
			if !ok {
				return n, text
			}
			text = dedent(rest, 1)
		// Two columns are enough under any mark, since models indent so under "1." too.
		case indent >= c.offset+2 || isBlank(text):
			text = dedent(text, c.indent)
		default:
			return n, text
		}
	}
	return len(path), text
}

// openContainers returns the first matched containers of old, followed by those that the line opens.
func openContainers(old []container, matched int, text string) (path []container, rest string) {
	path = slices.Clip(old[:matched])
	for len(path) < maxDepth {
		indent, trimmed := indentOf(text), strings.TrimLeft(text, " \t")
		if indent >= 4 && (len(path) == 0 || path[len(path)-1].isQuote()) || isRule(trimmed) {
			break
		}
		if quoted, ok := strings.CutPrefix(trimmed, ">"); ok && !strings.HasPrefix(quoted, "=") {
			path, text = append(path, container{mark: '>'}), dedent(quoted, 1)
			continue
		}
		item, after, ok := listItem(trimmed, indent)
		if !ok {
			break
		}
		if n := len(path); n == matched && n < len(old) && old[n].mark == item.mark && old[n].written == item.written {
			item.shown = old[n].shown + 1
		}
		path, text = append(path, item), after
	}
	return path, text
}

func listItem(text string, offset int) (item container, rest string, ok bool) {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	marks := "-+*"
	if digits > 0 {
		marks = ".)"
	}
	if digits > 9 || digits == len(text) || strings.IndexByte(marks, text[digits]) < 0 {
		return item, "", false
	}
	rest = text[digits+1:]
	gap := indentOf(rest)
	if isBlank(rest) || gap > 4 {
		gap = 1
	}
	if gap == 0 || digits > 1 && text[0] == '0' {
		return item, "", false
	}
	item = container{mark: text[digits], offset: offset, indent: offset + digits + 1 + gap}
	item.written, _ = strconv.Atoi(text[:digits])
	item.shown, rest = item.written, dedent(rest, gap)
	if box, after, _ := strings.Cut(rest, "] "); box == "[ " || box == "[x" || box == "[X" {
		item.task, rest = box[1]|0x20, after
	}
	return item, rest, true
}

const tabStop = 4

func indentOf(text string) int {
	column := 0
	for i := 0; i < len(text) && (text[i] == ' ' || text[i] == '\t'); i++ {
		column = advance(column, text[i])
	}
	return column
}

// dedent removes up to that many columns of indentation. Later tabs stay tabs, as a Makefile needs.
func dedent(text string, columns int) string {
	for column := 0; column < columns && text != "" && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		column = advance(column, text[0])
	}
	return text
}

func advance(column int, space byte) int {
	if space == '\t' {
		return column + tabStop - column%tabStop
	}
	return column + 1
}

func isBlank(text string) bool {
	return strings.TrimLeft(text, " \t\r") == ""
}

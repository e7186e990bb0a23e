package chat

import (
	"cmp"
	"strings"
	"unicode"
)

const titleRunes = 60

// Line returns the start of text as one line of at most limit characters, without control characters.
func Line(text string, limit int) string {
	var line []rune
	gap := false
	for _, r := range text {
		if unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			gap = len(line) > 0
			continue
		}
		if gap {
			line, gap = append(line, ' '), false
		}
		if line = append(line, r); len(line) > limit {
			return strings.TrimSpace(string(line[:limit-1])) + "…"
		}
	}
	return string(line)
}

// DefaultTitle is the start of the chat's first prompt, or of whatever it has in place of one.
func (c *Chat) DefaultTitle() string {
	var other string
	for i := range c.Messages {
		line := Line(c.Messages[i].gist(), titleRunes)
		if c.Messages[i].Role == User && line != "" {
			return line
		}
		other = cmp.Or(other, line)
	}
	return cmp.Or(other, "Untitled")
}

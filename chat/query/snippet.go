package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"chathub/chat"
)

const (
	snippetRunes = 160
	leadBytes    = 30 // before the match: few enough that a narrow pane still shows it
	sightBytes   = 80 // after a match, within which another counts as beside it
	marksWeighed = 50 // of each term
)

// Snippet is one line of a passage, from the place where most of the query's words come together.
func (q *Query) Snippet(p *Passage) string {
	text, at, most := "", 0, 0
	for _, t := range p.Texts {
		if most == 0 && strings.TrimSpace(text) == "" {
			text = t
		}
		marks := q.firstMarks(t, marksWeighed)
		for i := range marks {
			if n := variety(t, marks[i:]); n > most {
				text, at, most = t, marks[i][0], n
			}
			if most >= len(q.Terms) {
				return excerpt(text, at)
			}
		}
	}
	return excerpt(text, at)
}

// variety counts the different words that are marked within sight of the first.
func variety(text string, marks [][2]int) int {
	words := map[string]bool{}
	for _, m := range marks {
		if m[0] > marks[0][0]+sightBytes {
			break
		}
		words[chat.Fold(text[m[0]:m[1]])] = true
	}
	return len(words)
}

// excerpt starts a little before at, and where a word starts if there is one.
func excerpt(text string, at int) string {
	start := max(0, at-leadBytes)
	for start < at && !utf8.RuneStart(text[start]) {
		start++
	}
	if strings.TrimSpace(text[:start]) == "" {
		return chat.Line(text, snippetRunes)
	}
	start += max(0, strings.IndexFunc(text[start:at], unicode.IsSpace))
	return "…" + chat.Line(text[start:], snippetRunes-1)
}

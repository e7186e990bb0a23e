package markdown

import (
	"strings"
	"unicode/utf8"
)

// maxPiece bounds the text that is parsed again when a token arrives, and with it the harm of input on which
// goldmark takes quadratic time.
const maxPiece = 2048

// cutPoint chooses where to cut the start of a longer line: after a word or a sentence, outside any markup if it can.
func cutPoint(window string) int {
	var open openMarkup
	best, fallback := 0, maxPiece
	for fallback > maxPiece-utf8.UTFMax && !utf8.RuneStart(window[fallback]) {
		fallback--
	}
	for i := 1; i < maxPiece; i++ {
		open.read(window, i-1)
		if i >= maxPiece/4 && window[i-1] != ' ' && (window[i] == ' ' || strings.HasSuffix(window[:i], "。")) {
			if fallback = i; open == (openMarkup{}) {
				best = i
			}
		}
	}
	if best == 0 {
		return fallback
	}
	return best
}

// balanced reports whether the text seems to close all the inline markup that it opens.
func balanced(text string) bool {
	var open openMarkup
	for i := range len(text) {
		open.read(text, i)
	}
	return open == openMarkup{}
}

// openMarkup estimates which inline markup is open. A wrong guess at worst leaves a pair of marks showing.
type openMarkup struct {
	code, stars, tildes, dollars, underscores bool
	brackets                                  int
}

func (o *openMarkup) read(text string, i int) {
	c := text[i]
	switch {
	case c > '`' && c != '~', c == ' ', i > 0 && text[i-1] == c && c != ')' && c != ']':
	case c == '`':
		o.code = !o.code
	case o.code:
	case c == '*':
		o.stars = !o.stars
	case c == '~':
		o.tildes = !o.tildes
	case c == '$':
		o.dollars = !o.dollars
	case c == '_':
		o.underscores = i == 0 || text[i-1] <= ' '
	case c == '[', c == '(':
		o.brackets++
	case c == ']', c == ')':
		o.brackets = max(0, o.brackets-1)
	}
}

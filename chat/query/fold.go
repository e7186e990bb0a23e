package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"chathub/chat"
)

// fold is chat.Fold, with each run of spaces and control characters made one space.
func fold(text string) string {
	return foldTracing(text, nil)
}

// foldTracing folds a character at a time, so that a match can be traced back to the text. If set, trace is told of
// each character's bytes, and of how long the folded text is with it.
func foldTracing(text string, trace func(from, to, folded int)) string {
	out := make([]byte, 0, len(text))
	for from, to := 0, 0; from < len(text); from = to {
		r, size := rune(text[from]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[from:])
		}
		if to = from + size; plain(r) && (to == len(text) || startsCharacter(text[to:])) {
			out = appendFolded(out, r)
		} else {
			to = max(to, from+norm.NFKC.NextBoundaryInString(text[from:], true))
			for _, r := range chat.Fold(text[from:to]) {
				out = appendFolded(out, r)
			}
		}
		if trace != nil {
			trace(from, to, len(out))
		}
	}
	return string(out)
}

// plain reports whether r is one of the common characters that need no more folding than appendFolded gives.
func plain(r rune) bool {
	return r < utf8.RuneSelf || r >= '一' && r <= '鿿' || r >= 'ぁ' && r <= 'ゖ' || r >= 'ァ' && r <= 'ー' ||
		r == '、' || r == '。' || r >= '가' && r <= '힣' || r >= 'а' && r <= 'я' && r != 'й'
}

// startsCharacter is false for a mark that joins the character before it.
func startsCharacter(text string) bool {
	return text[0] < utf8.RuneSelf || norm.NFKC.PropertiesString(text).BoundaryBefore()
}

func appendFolded(out []byte, r rune) []byte {
	switch {
	case r >= 'A' && r <= 'Z':
		return append(out, byte(r-'A'+'a'))
	case r > ' ' && r <= '~':
		return append(out, byte(r))
	case !unicode.IsSpace(r) && !unicode.IsControl(r):
		return utf8.AppendRune(out, r)
	case len(out) > 0 && out[len(out)-1] == ' ':
		return out
	}
	return append(out, ' ')
}

// inWord reports whether a folded character is part of a word. Punctuation is not, nor is any character of a script
// in which spaces do not show where a word starts. Each of those stands alone, and so matches anywhere.
func inWord(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9'
	case r >= '\u2e80' && r <= '\ua4cf': // kana, Han and their marks
		return false
	case r >= '\u0e00' && unicode.In(r, unicode.Han, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return false
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M)
}

// maxToken is how many bytes of a word go into the index. The rest of a hash or an encoded file would only fill it.
const maxToken = 32

// Tokens returns texts as an index takes them: folded, with a space after every word and every other character.
// Wherever a term matches, its tokens come in a row, the last perhaps as the start of a longer one.
func Tokens(texts ...string) string {
	var out strings.Builder
	for _, text := range texts {
		text = fold(text)
		out.Grow(len(text) + len(text)/2)
		word := 0 // bytes so far
		for _, r := range text {
			if inWord(r) {
				if word += utf8.RuneLen(r); word <= maxToken {
					out.WriteRune(r)
				}
				continue
			}
			if word > 0 {
				out.WriteByte(' ')
			}
			if word = 0; r != ' ' {
				out.WriteRune(r)
				out.WriteByte(' ')
			}
		}
		if word > 0 {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

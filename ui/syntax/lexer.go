// Package syntax finds the comments, strings, numbers and keywords in code, a line at a time.
//
// It does less than chroma, for two reasons: a chroma lexer cannot be resumed, so a growing block would be read
// from its start for every frame, and loading chroma's lexers would be most of the start-up time of every command.
package syntax

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Kind is what a token is, as far as colours go.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Keyword
	Type
	Function
	String
	Number
	Comment
	Added
	Removed
)

// Lexer reads one block of code. A copy carries on from the same place, and the zero Lexer finds only Text.
type Lexer struct {
	language *language
	inside   enclosure // the string or comment that is still open, if any
	inTag    bool
	midLine  bool // the line has had more than indentation and dashes
}

// New returns a lexer for the language that a fence's label names. It never guesses.
func New(label string) Lexer {
	name := strings.ToLower(label)
	if end := strings.IndexAny(name, " \t:,{"); end >= 0 {
		name = name[:end]
	}
	name = name[strings.LastIndex(name, ".")+1:]
	for i := range languages {
		if listed(languages[i].names, name) {
			return Lexer{language: &languages[i]}
		}
	}
	return Lexer{}
}

// Tokens splits the next stretch of a line. The tokens add up to exactly the text.
func (l *Lexer) Tokens(text string) iter.Seq2[Kind, string] {
	return func(yield func(Kind, string) bool) {
		for at := 0; at < len(text); {
			kind, n := l.next(text[:at], text[at:])
			token := text[at : at+n]
			l.midLine = l.midLine || strings.Trim(token, " \t-") != ""
			if !yield(kind, token) {
				return
			}
			at += n
		}
	}
}

// EndLine tells the lexer that a line is over.
func (l *Lexer) EndLine() {
	l.midLine = false
	if !l.inside.multiline {
		l.inside = enclosure{}
	}
}

// next returns the kind and length of the token that starts rest.
func (l *Lexer) next(before, rest string) (Kind, int) {
	lang := l.language
	switch {
	case lang == nil:
		return Text, len(rest)
	case l.inside.open != "":
		return l.enclosed(rest, 0)
	}
	for _, e := range lang.enclosures {
		if (!lang.tags || l.inTag || e.kind == Comment) && e.opens(before, rest) {
			l.inside = e
			kind, n := l.enclosed(rest, len(e.open))
			if kind == String && lang.keys != "" && strings.HasPrefix(rest[n:], ":") {
				kind = Function
			}
			return kind, n
		}
	}
	switch {
	case lang.tags:
		return l.markup(rest)
	case strings.IndexByte(lang.sigils, rest[0]) >= 0 && wordLength(rest[1:], lang.joiners) > 0:
		return Type, 1 + wordLength(rest[1:], lang.joiners)
	case rest[0] >= '0' && rest[0] <= '9':
		return Number, wordLength(rest, ".")
	case isWordByte(rest[0]):
		n := wordLength(rest, lang.joiners)
		return l.classify(before, rest[:n], rest[n:]), n
	}
	return Text, max(1, len(rest)-len(strings.TrimLeft(rest, " \t")))
}

// enclosed reads on, from an offset, to the end of the open string or comment.
func (l *Lexer) enclosed(text string, from int) (Kind, int) {
	e := l.inside
	for i := from; e.close != "" && i < len(text); i++ {
		switch {
		case e.escapes && text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], e.close):
			l.inside = enclosure{}
			return e.kind, i + len(e.close)
		}
	}
	return e.kind, len(text)
}

func (l *Lexer) classify(before, word, after string) Kind {
	lang, name := l.language, word
	if lang.anyCase {
		name = strings.ToLower(word)
	}
	after = strings.TrimLeft(after, " ")
	member := strings.HasSuffix(before, ".") || strings.HasSuffix(before, "-") && strings.Contains(lang.joiners, "-") // or a flag
	switch {
	case !l.midLine && after != "" && strings.IndexByte(lang.keys, after[0]) >= 0:
		return Function
	case !member && listed(lang.keywords, name):
		return Keyword
	case listed("true false null nil True False None NULL nullptr undefined", name):
		return Number
	case !member && listed(lang.types, name):
		return Type
	case strings.HasPrefix(after, "(") && !lang.prefixCalls:
		return Function
	case lang.capitalTypes && !member && word[0] >= 'A' && word[0] <= 'Z' && word != strings.ToUpper(word):
		return Type
	}
	return Text
}

// markup reads HTML and XML, where only what is inside a tag has a colour.
func (l *Lexer) markup(text string) (Kind, int) {
	if name := strings.TrimLeft(text, "</!?"); text[0] == '<' && wordLength(name, "") > 0 {
		l.inTag = true
		return Keyword, len(text) - len(name) + wordLength(name, "-:.")
	}
	n := wordLength(text, "-:")
	switch {
	case l.inTag && (text[0] == '>' || strings.HasPrefix(text, "/>")):
		l.inTag = false
		return Keyword, strings.IndexByte(text, '>') + 1
	case l.inTag && n > 0:
		return Function, n
	}
	return Text, max(1, n)
}

// wordLength measures the word that starts text. A joiner belongs to it only between two of its letters.
func wordLength(text, joiners string) int {
	n := 0
	for n < len(text) && (isWordByte(text[n]) ||
		n > 0 && n+1 < len(text) && isWordByte(text[n+1]) && strings.IndexByte(joiners, text[n]) >= 0) {
		n++
	}
	return n
}

// isWordByte takes all that is not ASCII for a letter, so that no token ends inside a character.
func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// listed searches a list of words in place, which leaves nothing to build at start-up.
func listed(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return true
		}
		from = end
	}
	return false
}

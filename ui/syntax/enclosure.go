package syntax

import (
	"strings"
	"unicode/utf8"
)

// enclosure is a kind of string or comment.
type enclosure struct {
	open, close string // with no close, it runs to the end of the line
	kind        Kind
	multiline   bool
	escapes     bool // a backslash hides the next character
	only        condition
}

// condition tells an opening mark from the other uses of its characters.
type condition int

const (
	anywhere     condition = iota
	afterSpace             // the # of a comment, not that of $# or of an address
	atLineStart            // the + of a diff
	ifClosed               // a quote, not an apostrophe
	oneCharacter           // 'x', not a lifetime or a prime
	asOperand              // /x/, not a division or the end of a tag
)

func (e enclosure) opens(before, rest string) bool {
	if rest[0] != e.open[0] || !strings.HasPrefix(rest, e.open) {
		return false
	}
	rest = rest[len(e.open):]
	switch e.only {
	case afterSpace:
		return before == "" || before[len(before)-1] <= ' '
	case atLineStart:
		return before == ""
	case ifClosed:
		return strings.Contains(rest, e.close)
	case asOperand:
		before = strings.TrimRight(before, " ")
		return before != "" && strings.ContainsAny(before[len(before)-1:], "(=,:") && strings.Contains(rest, e.close)
	case oneCharacter:
		_, size := utf8.DecodeRuneInString(rest)
		return strings.HasPrefix(rest, `\`) || strings.HasPrefix(rest[size:], e.close)
	}
	return true
}

var (
	slashes   = enclosure{open: "//", kind: Comment}
	hash      = enclosure{open: "#", kind: Comment, only: afterSpace}
	dashes    = enclosure{open: "--", kind: Comment}
	semicolon = enclosure{open: ";", kind: Comment, only: afterSpace}
	percent   = enclosure{open: "%", kind: Comment, only: afterSpace}
	slashStar = enclosure{open: "/*", close: "*/", kind: Comment, multiline: true}

	double       = enclosure{open: `"`, close: `"`, kind: String, escapes: true}
	single       = enclosure{open: "'", close: "'", kind: String, escapes: true, only: ifClosed}
	rawSingle    = enclosure{open: "'", close: "'", kind: String, only: ifClosed}
	character    = enclosure{open: "'", close: "'", kind: String, escapes: true, only: oneCharacter}
	tripleDouble = enclosure{open: `"""`, close: `"""`, kind: String, escapes: true, multiline: true}
	tripleSingle = enclosure{open: "'''", close: "'''", kind: String, escapes: true, multiline: true}
	template     = enclosure{open: "`", close: "`", kind: String, escapes: true, multiline: true}

	likeC      = []enclosure{slashes, slashStar, tripleDouble, double, character}
	likeScript = []enclosure{hash, double, single}
)

package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	goldmark "github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// emphasisParser reads *, _ and ~~ as their writers mean them, which is not always as CommonMark does.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, pc goldmark.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	d := goldmark.ScanDelimiter(line, before, 1, delimiter(line[0]))
	mark, rest := line[:d.Length], line[d.Length:]
	after := ' '
	if len(rest) > 0 {
		after, _ = utf8.DecodeRune(rest)
	}
	// closedWord is the word after the mark, if the same mark follows it.
	closedWord := rest[:len(rest)-len(bytes.TrimLeftFunc(rest, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }))]
	if !bytes.HasPrefix(rest[len(closedWord):], mark) {
		closedWord = nil
	}
	switch {
	case d.Char == '~' && d.Length != 2: // ~5 minutes, ~/bin
		d.CanOpen, d.CanClose = false, false
	case d.Char == '_': // __init__
		d.CanOpen = d.CanOpen && (d.Length != 2 || len(closedWord) == 0)
	case isUnspaced(before) || isUnspaced(after): // は**「重要」**です
		d.CanOpen, d.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
	case isOperand(before, ")]") && isOperand(after, "("): // 2*3*4, but e**X**tensible
		d.CanOpen = d.Length == 2 && len(closedWord) > 0 && unicode.IsLetter(before)
		d.CanClose = !unicode.IsDigit(after)
	case strings.ContainsRune("(/", before) && (after == '/' || d.Length == 1 && strings.ContainsRune(".)", after)): // src/**/*.go, COUNT(*)
		d.CanOpen, d.CanClose = false, false
	default: // *.go opens nothing, f(**kwargs) closes nothing, and **Note:**text closes
		d.CanOpen = d.CanOpen && !strings.ContainsRune(")],;", after) && (after != '.' || d.Length > 1)
		d.CanClose = (d.CanClose || d.Length == 2 && !unicode.IsSpace(before)) && !strings.ContainsRune("([", before)
	}
	d.Segment = segment.WithStop(segment.Start + d.Length)
	block.Advance(d.Length)
	pc.PushDelimiter(d)
	return d
}

func isOperand(r rune, brackets string) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(brackets, r)
}

// isUnspaced reports whether r is of a script that puts no space before a bracket or a particle.
func isUnspaced(r rune) bool {
	return r >= 0x2e80 && r <= 0xd7ff || r >= 0xf900 && r <= 0xfaff || r >= 0xff00 && r <= 0xffef || r >= 0x20000 && r <= 0x3ffff
}

// delimiter pairs the runs of one character.
type delimiter byte

func (d delimiter) IsDelimiter(c byte) bool { return c == byte(d) }

// CanOpenCloser never pairs one mark with two, as in "_private and __init__".
func (delimiter) CanOpenCloser(opener, closer *goldmark.Delimiter) bool {
	return opener.Char == closer.Char && opener.OriginalLength+closer.OriginalLength != 3
}

func (d delimiter) OnMatch(length int) ast.Node {
	if d == '~' {
		return extast.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}

package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	goldmark "github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// verbatim is maths or a bare address: text whose backslashes, stars and underscores are not markup.
type verbatim struct {
	ast.BaseInline
	text string
	look look
}

var kindVerbatim = ast.NewNodeKind("Verbatim")

func (*verbatim) Kind() ast.NodeKind              { return kindVerbatim }
func (v *verbatim) Dump(source []byte, level int) { ast.DumpHelper(v, source, level, nil, nil) }

// mathsParser keeps the marks around maths, so that nothing is lost where it is wrong.
type mathsParser struct{}

func (mathsParser) Trigger() []byte { return []byte(`$\`) }

func (mathsParser) Parse(_ ast.Node, block text.Reader, _ goldmark.Context) ast.Node {
	line, _ := block.PeekLine()
	n := 0
	switch {
	case bytes.HasPrefix(line, []byte("$$")):
		n = enclosedLength(line, "$$")
	case line[0] == '$':
		n = dollarLength(line)
	case bytes.HasPrefix(line, []byte(`\(`)):
		n = enclosedLength(line, `\)`)
	case bytes.HasPrefix(line, []byte(`\[`)):
		// \[1\] is an escaped bracket.
		if n = enclosedLength(line, `\]`); n > 0 && !bytes.ContainsAny(line[2:n-2], `\^_=+ `) {
			n = 0
		}
	}
	if n == 0 {
		return nil
	}
	block.Advance(n)
	return &verbatim{text: string(line[:n]), look: formula}
}

// enclosedLength measures from a two-byte mark through its closer. It gives 0 if the mark comes again first.
func enclosedLength(line []byte, closer string) int {
	for i := 2; i+2 <= len(line); i++ {
		switch string(line[i : i+2]) {
		case closer:
			return i + 2
		case string(line[:2]):
			return 0
		}
	}
	return 0
}

// dollarLength measures $x$, and gives 0 for prices and shell variables: "$5 and $10", "$5-$10", "$HOME/$USER".
func dollarLength(line []byte) int {
	end := 1 + bytes.IndexByte(line[1:], '$')
	if end < 2 {
		return 0
	}
	body := line[1:end]
	after, _ := utf8.DecodeRune(line[end+1:])
	padded := body[0] == ' ' || body[len(body)-1] == ' '
	if padded && !bytes.ContainsAny(body, `\^`) || after < utf8.RuneSelf && isOperand(after, "{") ||
		bytes.ContainsRune(body, '`') || bytes.Contains(body, []byte("**")) {
		return 0
	}
	return end + 1
}

// addressParser finds bare web addresses. goldmark calls parsers only at punctuation, so it starts at the colon
// and takes the scheme back from the text before it.
type addressParser struct{}

func (addressParser) Trigger() []byte { return []byte(":") }

func (addressParser) Parse(parent ast.Node, block text.Reader, _ goldmark.Context) ast.Node {
	line, _ := block.PeekLine()
	before, ok := parent.LastChild().(*ast.Text)
	if !ok || before.SoftLineBreak() || before.HardLineBreak() || !bytes.HasPrefix(line, []byte("://")) {
		return nil
	}
	for _, scheme := range []string{"http", "https"} {
		if bytes.HasSuffix(before.Value(block.Source()), []byte(scheme)) {
			rest := addressIn(line)
			before.Segment.Stop -= len(scheme)
			block.Advance(len(rest))
			return &verbatim{text: scheme + rest, look: linked}
		}
	}
	return nil
}

// addressIn returns the start of the line, up to where the sentence around the address resumes.
func addressIn(line []byte) string {
	end, depth, previous := 0, 0, ':'
	for end < len(line) {
		r, size := utf8.DecodeRune(line[end:])
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		// Japanese follows an address without a space, and is part of it only as a whole name, as in /wiki/京都.
		foreign := r >= utf8.RuneSelf &&
			(!unicode.IsLetter(r) || isUnspaced(r) && previous < utf8.RuneSelf && !strings.ContainsRune("/=#", previous))
		if r <= ' ' || depth < 0 || foreign || strings.ContainsRune("<>[]\"`", r) || r == '*' && previous == '*' {
			break
		}
		end, previous = end+size, r
	}
	return string(bytes.TrimRight(line[:end], ".,;:!?*_~'"))
}

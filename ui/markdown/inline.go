package markdown

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	goldmark "github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"chathub/ui/term"
)

// look is a set of the ways in which inline text is marked.
type look uint8

const (
	bold look = 1 << iota
	italic
	struck
	literal // a code span
	formula
	linked
	aside  // what is added to show a link's address
	hinted // an aside that a browser shows by itself
)

// span is clean text with one look.
type span struct {
	text string
	look look
	link string // set only if it is safe to follow
}

// Limits on one piece.
const (
	maxBrackets = 128  // with more it is data rather than prose, and goldmark would be slow on it
	maxAddress  = 1024 // a longer address is shown but is not live
)

// inlineParser has no parser for HTML or for link definitions, so both stay as the text that they are.
var inlineParser = sync.OnceValue(func() goldmark.Parser {
	return goldmark.NewParser(
		goldmark.WithBlockParsers(util.Prioritized(untrimmed{goldmark.NewParagraphParser()}, 0)),
		goldmark.WithInlineParsers(
			util.Prioritized(goldmark.NewCodeSpanParser(), 0),
			util.Prioritized(goldmark.NewLinkParser(), 0),
			util.Prioritized(goldmark.NewAutoLinkParser(), 0),
			util.Prioritized(emphasisParser{}, 0),
			util.Prioritized(mathsParser{}, 0),
			util.Prioritized(addressParser{}, 0)))
})

// untrimmed takes any text as one paragraph, and keeps the spaces that start its lines.
type untrimmed struct{ goldmark.BlockParser }

func (untrimmed) Close(ast.Node, text.Reader, goldmark.Context) {}
func (untrimmed) CanAcceptIndentedLine() bool                   { return true }

// inline parses the markup in a piece.
func inline(src string) []span {
	if !strings.ContainsAny(src, "*_~`[<&$\\") && !strings.Contains(src, "://") || strings.Count(src, "[") > maxBrackets {
		return []span{{text: src}}
	}
	f := flattener{source: []byte(src)}
	f.children(inlineParser().Parse(text.NewReader(f.source)), span{})
	return f.spans
}

// inlineCell is inline for a table's cell, in which <br> is the only way to write a new line.
func inlineCell(src string) []span {
	spans := inline(src)
	for i, s := range spans {
		if s.look&literal == 0 {
			for _, tag := range []string{"<br>", "<br/>", "<br />"} {
				spans[i].text = strings.ReplaceAll(spans[i].text, tag, "\n")
			}
		}
	}
	return spans
}

// flattener turns goldmark's tree into spans.
type flattener struct {
	source []byte
	spans  []span
}

func (f *flattener) add(text string, as span) {
	if n := len(f.spans); n > 0 && f.spans[n-1].look == as.look && f.spans[n-1].link == as.link {
		f.spans[n-1].text += text
	} else if text != "" {
		f.spans = append(f.spans, span{text, as.look, as.link})
	}
}

func (f *flattener) children(parent ast.Node, as span) {
	with := func(l look) span { return span{look: as.look | l, link: as.link} }
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			if n.IsRaw() {
				f.add(string(n.Value(f.source)), as)
			} else {
				f.add(decode(n.Value(f.source)), as)
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				f.add("\n", as)
			}
		case *verbatim:
			if n.look == linked && as.look&linked == 0 {
				f.add(n.text, span{look: as.look | linked, link: liveAddress(n.text)})
			} else {
				f.add(n.text, with(n.look))
			}
		case *ast.CodeSpan:
			f.children(n, with(literal))
		case *ast.Emphasis:
			f.children(n, with([]look{1: italic, 2: bold}[n.Level]))
		case *extast.Strikethrough:
			f.children(n, with(struck))
		case *ast.AutoLink:
			f.autoLink(n, as)
		case *ast.Link:
			f.link(n, "", decode(n.Destination), decode(n.Title), as)
		case *ast.Image:
			f.link(n, "!", decode(n.Destination), decode(n.Title), as)
		default:
			f.children(n, as)
		}
	}
}

// autoLink leaves the brackets on what only looks like an address, such as <std::string>.
func (f *flattener) autoLink(n *ast.AutoLink, as span) {
	label, scheme := string(n.Label(f.source)), ""
	if n.AutoLinkType == ast.AutoLinkEmail {
		scheme = "mailto:"
	}
	if link := liveAddress(scheme + label); link != "" {
		f.add(label, span{look: as.look | linked, link: link})
	} else {
		f.add("<"+label+">", as)
	}
}

// link always shows the address, so that no label can pass for another place. What cannot be followed keeps its
// marks, since it may be no link at all, as in handlers[i](x).
func (f *flattener) link(n ast.Node, mark, address, title string, as span) {
	if title != "" {
		title = ` "` + title + `"`
	}
	link := liveAddress(address)
	if link == "" {
		f.add(mark+"[", as)
		f.children(n, as)
		f.add("]("+address+title+")", as)
		return
	}
	if mark != "" {
		f.add("image: ", span{look: aside})
	}
	label := flattener{source: f.source}
	label.children(n, span{look: as.look | linked, link: link})
	if len(label.spans) == 0 {
		label.add(address, span{look: as.look | linked, link: link})
	}
	f.spans = append(f.spans, label.spans...)
	if len(label.spans) == 1 && title == "" && (label.spans[0].text == address || "mailto:"+label.spans[0].text == address) {
		return
	}
	note := aside
	if title == "" {
		note |= hinted
	}
	f.add(" (", span{look: note})
	f.add(address, span{look: note, link: link})
	f.add(title+")", span{look: note})
}

// decode undoes escapes and entities, and then cleans the text again, since &#27; is an escape character.
func decode(raw []byte) string {
	var b strings.Builder
	entities := func(text []byte) { b.Write(util.ResolveEntityNames(util.ResolveNumericReferences(text))) }
	for word := range bytes.SplitAfterSeq(raw, []byte(" ")) {
		start := 0
		for i, escapes := 0, !spellsWithBackslashes(word); escapes && i+1 < len(word); i++ {
			// Only what could have been markup needs an escape. Before anything else, a backslash is text.
			if word[i] == '\\' && (strings.IndexByte("*_`[]#+-!|<>~$&", word[i+1]) >= 0 || word[i+1] == '.' && i > 0 && util.IsNumeric(word[i-1])) {
				entities(word[start:i])
				i++
				b.WriteByte(word[i])
				start = i + 1
			}
		}
		entities(word[start:])
	}
	return term.Clean(b.String())
}

// spellsWithBackslashes reports whether a word is a path, a pattern or TeX, all of whose backslashes are text.
func spellsWithBackslashes(word []byte) bool {
	for i := 1; i < len(word); i++ {
		if word[i-1] == '\\' && util.IsAlphaNumeric(word[i]) {
			return true
		}
	}
	return false
}

// liveAddress returns an http, https or mailto address in printable ASCII, and "" for any other.
func liveAddress(address string) string {
	scheme, _, found := strings.Cut(strings.ToLower(address), ":")
	if !found || scheme != "http" && scheme != "https" && scheme != "mailto" || len(address) > maxAddress {
		return ""
	}
	var b strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || c > '~' {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

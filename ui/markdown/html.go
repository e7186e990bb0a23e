package markdown

import (
	"fmt"
	"html"
	"strings"

	"chathub/ui/syntax"
	"chathub/ui/term"
)

// HTML gives a text the structure that Render draws. Markup in the text is escaped, only http, https and mailto
// links are live, and an image is a link, so nothing is loaded.
func HTML(src string) string {
	var w htmlWriter
	parse(term.Clean(src), w.write)
	w.WriteString(w.closer)
	w.leave(0, nil)
	return w.String()
}

// htmlWriter turns pieces into HTML.
type htmlWriter struct {
	strings.Builder
	path    []container
	closer  string // the tags that end the open block
	newLine string // what goes before the block's next piece
	lexer   syntax.Lexer
	rows    rowReader
}

func (w *htmlWriter) write(next piece) {
	if next.first {
		w.open(next)
	}
	w.WriteString(w.newLine)
	w.newLine = ""
	lineBreak := ""
	switch next.kind {
	case prose, heading:
		w.spans(inline(next.text))
		lineBreak = "\n"
	case maths:
		w.WriteString(html.EscapeString(next.text))
		lineBreak = "\n"
	case code:
		w.code(next)
	case tableHead:
		w.row(next, "th")
	case tableRow:
		w.row(next, "td")
	}
	if !next.cut {
		w.newLine = lineBreak
	}
}

func (w *htmlWriter) open(next piece) {
	w.WriteString(w.closer)
	inList := w.leave(next.kept, next.path)
	for _, c := range next.path[next.kept:] {
		w.enter(c, inList)
		inList = false
	}
	w.path, w.newLine = next.path, ""
	var opener string
	switch next.kind {
	case prose:
		opener, w.closer = `<p dir="auto">`, "</p>\n"
	case heading:
		level := min(next.level+1, 6) // the page has the first level
		opener, w.closer = fmt.Sprintf(`<h%d dir="auto">`, level), fmt.Sprintf("</h%d>\n", level)
	case maths:
		opener, w.closer = `<p class="maths">`, "</p>\n"
	case rule:
		opener, w.closer = "<hr>", "\n"
	case codeLabel:
		w.lexer = syntax.New(next.text)
		opener, w.closer = "<figure><figcaption>"+html.EscapeString(next.text)+"</figcaption><pre><code>", "</code></pre></figure>\n"
	case tableHead:
		w.rows = rowReader{}
		opener, w.closer = `<div class="table"><table>`, "</table></div>\n"
	}
	w.WriteString(opener)
}

// leave closes all but the first kept containers. It reports whether a list stays open for the next path's item.
func (w *htmlWriter) leave(kept int, next []container) (inList bool) {
	for i := len(w.path) - 1; i >= kept; i-- {
		switch c := w.path[i]; {
		case c.isQuote():
			w.WriteString("</blockquote>\n")
		case i == kept && i < len(next) && next[i].mark == c.mark:
			w.WriteString("</li>\n")
			return true
		case c.isOrdered():
			w.WriteString("</li></ol>\n")
		default:
			w.WriteString("</li></ul>\n")
		}
	}
	return false
}

func (w *htmlWriter) enter(c container, inList bool) {
	list, item := "<ul>", "<li"
	switch {
	case c.isQuote():
		w.WriteString("<blockquote>")
		return
	case c.isOrdered():
		list, item = "<ol>", fmt.Sprintf(`<li value="%d"`, c.shown)
	}
	if !inList {
		w.WriteString(list)
	}
	switch c.task {
	case ' ':
		w.WriteString(item + ` class="task"><input type="checkbox" disabled>`)
	case 'x':
		w.WriteString(item + ` class="task"><input type="checkbox" disabled checked>`)
	default:
		w.WriteString(item + ">")
	}
}

func (w *htmlWriter) spans(spans []span) {
	tags := [...]string{"strong", "em", "del", "code", "var", "", "small"} // in the order of the looks
	for _, s := range spans {
		if s.look&hinted != 0 {
			continue
		}
		text := html.EscapeString(s.text)
		for bit, tag := range tags {
			if s.look&(1<<bit) != 0 && tag != "" {
				text = "<" + tag + ">" + text + "</" + tag + ">"
			}
		}
		if s.link != "" {
			text = `<a href="` + html.EscapeString(s.link) + `">` + text + "</a>"
		}
		w.WriteString(text)
	}
}

func (w *htmlWriter) code(line piece) {
	classes := [...]string{
		syntax.Keyword: "keyword", syntax.Type: "type", syntax.Function: "function", syntax.String: "string",
		syntax.Number: "number", syntax.Comment: "comment", syntax.Added: "added", syntax.Removed: "removed",
	}
	for kind, token := range w.lexer.Tokens(line.text) {
		if token = html.EscapeString(token); kind != syntax.Text {
			token = `<span class="` + classes[kind] + `">` + token + "</span>"
		}
		w.WriteString(token)
	}
	if !line.cut {
		w.lexer.EndLine()
		w.WriteByte('\n')
	}
}

func (w *htmlWriter) row(next piece, tag string) {
	classes := [...]string{centre: ` class="centre"`, right: ` class="right"`}
	w.WriteString("<tr>")
	for i, text := range w.rows.cells(next) {
		w.WriteString("<" + tag + classes[w.rows.align[i]] + ">")
		w.spans(inlineCell(text))
		w.WriteString("</" + tag + ">")
	}
	w.WriteString("</tr>\n")
}

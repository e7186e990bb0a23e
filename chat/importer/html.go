package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

var (
	spaces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[ \t\r\n]+`) })
	// An underscore inside a word, and a star between spaces, mean nothing in Markdown and stay as they are.
	markupLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`|\\*+\\S|\\B\\*\\*+|\\b_|\\\\[[:punct:]]") })
)

// markdownOf converts a reply that is stored as HTML. A tag that it does not know gives its text.
func markdownOf(text string) string {
	page, err := html.Parse(strings.NewReader(text))
	if err != nil { // it is nested too deep for the parser, which also bounds the recursion here
		return text
	}
	return blocks(page, "\n\n")
}

func isBlock(tag string) bool {
	return slices.Contains([]string{"html", "head", "body", "p", "div", "section", "h1", "h2", "h3", "h4", "h5", "h6",
		"ul", "ol", "li", "pre", "blockquote", "table", "hr", "dl", "dt", "dd", "details", "summary"}, tag)
}

// blocks is the children of a node, with gap between those that are blocks.
func blocks(parent *html.Node, gap string) string {
	var out []string
	var run strings.Builder
	flush := func(next string) {
		out = append(out, strings.TrimSpace(run.String()), next)
		run.Reset()
	}
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode && isBlock(n.Data) {
			flush(block(n))
		} else {
			run.WriteString(inline(n))
		}
	}
	flush("")
	return strings.Join(slices.DeleteFunc(out, blank), gap)
}

func block(n *html.Node) string {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return strings.Repeat("#", number(n.Data[1:])) + " " + blocks(n, " ")
	case "hr":
		return "---"
	case "pre":
		language := ""
		if code := n.FirstChild; code != nil {
			_, language, _ = strings.Cut(attribute(code, "class"), "language-")
		}
		return fenced(language, plainText(n))
	case "blockquote":
		return "> " + strings.ReplaceAll(blocks(n, "\n\n"), "\n", "\n> ")
	case "ul", "ol":
		return list(n)
	case "table":
		return table(n)
	}
	return blocks(n, "\n\n")
}

func list(parent *html.Node) string {
	var items []string
	for n := range parent.ChildNodes() {
		marker, text := "- ", strings.TrimSpace(inline(n))
		if parent.Data == "ol" {
			marker = fmt.Sprintf("%d. ", max(1, number(attribute(parent, "start")))+len(items))
		}
		if n.Type == html.ElementNode {
			text = block(n)
		}
		if text != "" {
			items = append(items, marker+strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(marker))))
		}
	}
	return strings.Join(items, "\n")
}

func table(parent *html.Node) string {
	var rows [][]string
	var caption string
	for section := range parent.ChildNodes() {
		if section.Data == "caption" {
			caption = blocks(section, " ")
			continue
		}
		for row := range section.ChildNodes() {
			var cells []string
			for cell := range row.ChildNodes() {
				if cell.Type == html.ElementNode {
					cells = append(cells, strings.NewReplacer("|", `\|`, "  \n", " ", "\n", " ").Replace(blocks(cell, " ")))
				}
			}
			if cells != nil {
				rows = append(rows, cells)
			}
		}
	}
	if rows == nil {
		return caption
	}
	// Markdown drops the cells that the first row has no place for.
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	rows[0] = append(rows[0], make([]string, width-len(rows[0]))...)
	var lines []string
	for _, row := range slices.Insert(rows, 1, slices.Repeat([]string{"---"}, width)) {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	return paragraphs(caption, strings.Join(lines, "\n"))
}

func inline(n *html.Node) string {
	switch {
	case n.Type == html.TextNode:
		return markupLike().ReplaceAllStringFunc(spaces().ReplaceAllString(n.Data, " "), strings.NewReplacer(`\`, `\\`, "*", `\*`, "`", "\\`", "_", `\_`).Replace)
	case n.Type != html.ElementNode, n.Data == "script", n.Data == "style", isBlock(n.Data) && n.Parent.Data == "ul", isBlock(n.Data) && n.Parent.Data == "ol":
		return ""
	case n.Data == "br":
		return "  \n"
	case n.Data == "img":
		return source{Title: words(attribute(n, "alt")), URL: words(attribute(n, "src"))}.link()
	case n.Data == "code":
		if code := plainText(n); strings.Contains(code, "`") {
			return "`` " + code + " ``"
		}
		return "`" + plainText(n) + "`"
	}
	var inside strings.Builder
	for child := range n.ChildNodes() {
		inside.WriteString(inline(child))
	}
	text, bare := inside.String(), strings.TrimSpace(inside.String())
	mark := map[string]string{"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~"}[n.Data]
	switch address := attribute(n, "href"); {
	case bare == "":
	case address != "":
		return "[" + text + "](" + addressEscapes.Replace(address) + ")"
	case isBlock(n.Data):
		return text + "\n"
	default:
		return strings.Replace(text, bare, mark+bare+mark, 1)
	}
	return text
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// plainText is the text in a node as it stands, with its line breaks.
func plainText(root *html.Node) string {
	var out strings.Builder
	for _, n := range append([]*html.Node{root}, slices.Collect(root.Descendants())...) {
		if n.Type == html.TextNode {
			out.WriteString(n.Data)
		} else if n.Data == "br" {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

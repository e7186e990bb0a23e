package export

import (
	"cmp"
	_ "embed" // for the style sheet
	"encoding/base64"
	"html"
	"strconv"
	"strings"
	"unicode"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

//go:embed page.css
var styleSheet string

// pageHead has the browser refuse any script, and any request that the page might make.
const pageHead = `<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
`

// page writes each chat's thread into one HTML page that needs no other file.
type page struct {
	*output
	titles []string
}

func newHTML(out *output) writer {
	p := &page{output: out}
	if p.several {
		p.head("Chats")
	}
	return p
}

func (p *page) head(title string) {
	p.print(pageHead, "<title>", escape(title), "</title>\n<style>\n", styleSheet, "</style>\n</head>\n<body>\n<main>\n")
}

func (p *page) add(c *chat.Chat) error {
	if !p.several {
		p.head(c.Title)
	}
	p.titles = append(p.titles, c.Title)
	p.print(`<article id="chat-`, strconv.Itoa(len(p.titles)), `"`, language(c), ">\n",
		`<header><h1 dir="auto">`, escape(c.Title), "</h1><p>", escape(chatCaption(c)), "</p></header>\n")
	for _, m := range thread(c) {
		p.message(m)
	}
	p.print("</article>\n")
	return nil
}

// end writes the contents last, when they are known. The style sheet shows them first.
func (p *page) end() {
	p.print("</main>\n")
	if p.several {
		p.print("<nav><h2>", plural(len(p.titles), "chat"), "</h2>\n")
		for i, title := range p.titles {
			p.print(`<a href="#chat-`, strconv.Itoa(i+1), `">`, escape(title), "</a>\n")
		}
		p.print("</nav>\n")
	}
	p.print("</body>\n</html>\n")
}

func (p *page) message(m chat.Message) {
	class, body := "other", asTyped
	switch m.Role {
	case chat.User:
		class = "user"
	case chat.Assistant:
		class, body = "assistant", markdown.HTML
	}
	p.print(`<section class="`, class, `"><header><b>`, escape(author(m)), "</b> <span>", sentAt(m), "</span></header>\n")
	if m.Reasoning != "" {
		p.folded("Reasoning", markdown.HTML(m.Reasoning))
	}
	for _, s := range m.Steps {
		p.folded(stepName(s), preformatted(s.Text))
	}
	if m.Content != "" {
		p.print(body(m.Content))
	}
	for _, a := range m.Attachments {
		p.attachment(a)
	}
	for _, remark := range remarks(m) {
		p.print(`<p class="remark">`, escape(remark), "</p>\n")
	}
	p.print("</section>\n")
}

// attachment goes by the bytes rather than the declared type, so only plain pictures and text are embedded.
func (p *page) attachment(a chat.Attachment) {
	data, _ := p.stored(a)
	file, err := chat.NewFile(a.Name, data)
	switch {
	case err == nil && file.IsImage():
		p.print(`<img alt="`, escape(a.Name), `" src="data:`, file.Type, ";base64,", base64.StdEncoding.EncodeToString(data), "\">\n")
	case err == nil || a.Text != "":
		p.folded("Attached: "+a.Name, preformatted(cmp.Or(a.Text, string(file.Data))))
	default:
		p.print(`<p class="remark">Attached, but not in this page: `, escape(a.Name), "</p>\n")
	}
}

func (p *page) folded(name, body string) {
	p.print("<details><summary>", escape(name), "</summary>\n", body, "</details>\n")
}

func asTyped(text string) string {
	return `<p dir="auto">` + escape(strings.TrimRight(text, "\r\n")) + "</p>\n"
}

func preformatted(text string) string {
	return "<pre><code>" + escape(text) + "</code></pre>\n"
}

func escape(text string) string {
	return html.EscapeString(term.Clean(text))
}

// language marks a chat that has kana as Japanese, or a browser may draw its kanji in their Chinese forms.
func language(c *chat.Chat) string {
	for _, m := range c.Messages {
		if strings.ContainsFunc(m.Content, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Hiragana, r) }) {
			return ` lang="ja"`
		}
	}
	return ""
}

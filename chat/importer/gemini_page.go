package importer

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

var geminiLinks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`gemini\.google\.com/(?:[\w/-]*/)?(?:app|gem/[\w-]+)/([0-9a-f]{8,})`)
})

// readPage reads Takeout's log in HTML, one record at a time. Any other page has no records.
func (r *reading) readPage(text io.Reader) error {
	tokens := html.NewTokenizer(text)
	tokens.SetMaxBuf(maxConversation)
	var cell []byte
	for depth := 0; ; {
		kind := tokens.Next()
		raw := tokens.Raw()
		isDiv := bytes.HasPrefix(bytes.TrimLeft(raw, "</"), []byte("div"))
		switch {
		case kind == html.ErrorToken && !errors.Is(tokens.Err(), io.EOF):
			return tokens.Err()
		case kind == html.ErrorToken && depth > 0:
			return io.ErrUnexpectedEOF
		case kind == html.ErrorToken, depth == 0 && !r.known && kind == html.StartTagToken && bytes.HasPrefix(raw, []byte("<script")):
			return nil // ChatGPT's chat.html repeats its whole export in a script
		case kind == html.StartTagToken && isDiv && bytes.Contains(raw, []byte("outer-cell")):
			if depth > 0 { // a reply left a tag open
				r.takeCell(cell)
			}
			cell, depth = cell[:0], 1
		case depth == 0:
			continue
		case kind == html.StartTagToken && isDiv:
			depth++
		case kind == html.EndTagToken && isDiv:
			depth--
		}
		if cell = append(cell, raw...); len(cell) > maxConversation {
			return errTooLarge
		} else if depth == 0 {
			r.takeCell(cell)
		}
	}
}

// takeCell keeps one record. Its first cell has the prompt, the time and the reply, parted by line breaks.
func (r *reading) takeCell(cell []byte) {
	page, err := html.Parse(bytes.NewReader(cell))
	if err != nil {
		r.activity.others++
		return
	}
	var body *html.Node
	var found record
	ours := false
	for n := range page.Descendants() {
		switch class := attribute(n, "class"); {
		case strings.Contains(class, "header-cell"):
			ours = ours || isGeminiProduct(plainText(n))
		case strings.Contains(class, "mdl-typography--caption"):
			if link := geminiLinks().FindStringSubmatch(render(n)); link != nil {
				found.thread, ours = link[1], true
			}
		case strings.Contains(class, "content-cell") && body == nil:
			body = n
		}
	}
	if ours && body != nil {
		found.readCell(slices.Collect(body.ChildNodes()))
		r.keep(found)
	}
}

func (e *record) readCell(parts []*html.Node) {
	// The time is the last line that is one, before the reply: a prompt may quote another.
	end := slices.IndexFunc(parts, func(n *html.Node) bool { return n.Type == html.ElementNode && isBlock(n.Data) })
	if end < 0 {
		end = len(parts)
	}
	when := end
	for i := end - 1; i > 0 && when == end; i-- {
		if parts[i].Type == html.TextNode && parts[i-1].Data == "br" {
			if e.at = localTime(parts[i].Data); !e.at.IsZero() {
				when = i
			}
		}
	}
	var prompt, answer strings.Builder
	for _, n := range parts[:when] {
		if link := attribute(n, "href"); link != "" && !strings.Contains(link, "://") {
			if name, err := url.PathUnescape(link); err == nil {
				e.files = append(e.files, name)
			}
		}
		prompt.WriteString(plainText(n))
	}
	for _, n := range parts[when:] {
		if n != parts[when] || when == end {
			answer.WriteString(render(n))
		}
	}
	e.prompt = strings.TrimSpace(prompt.String())
	if markdownOf(answer.String()) != "" {
		e.answers = []string{answer.String()}
	} else if title, rest, _ := strings.Cut(e.prompt, "\n"); strings.Contains(title, "Canvas") {
		if _, isPrompt := withoutPrefix(title); !isPrompt {
			e.prompt, e.canvas = title, rest
		}
	}
}

func render(n *html.Node) string {
	var out strings.Builder
	_ = html.Render(&out, n) // a Builder takes everything
	return out.String()
}

package importer

import (
	"cmp"
	"strings"

	"chathub/chat"
)

// source is a page that a search found or a reply cites. The apps agree on most of the names.
type source struct {
	Title       words `json:"title"`
	URL         words `json:"url"`
	Attribution words `json:"attribution"`
	Snippet     words `json:"snippet"`
	Preview     words `json:"preview"`
}

var (
	labelEscapes   = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	addressEscapes = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "\n", "", "\r", "")
)

// link is the source in Markdown.
func (s source) link() string {
	label := chat.Line(string(cmp.Or(s.Title, s.URL)), 300)
	if s.URL == "" {
		return label
	}
	return "[" + labelEscapes.Replace(label) + "](" + addressEscapes.Replace(string(s.URL)) + ")"
}

// listSources is the text of a search step.
func listSources(sources []source) string {
	var entries []string
	for _, s := range sources {
		lines := strings.Join([]string{string(s.Title), string(s.URL), string(cmp.Or(s.Snippet, s.Preview))}, "\n")
		entries = append(entries, strings.TrimSpace(lines))
	}
	return paragraphs(entries...)
}

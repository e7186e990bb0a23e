package importer

import (
	"cmp"
	"html"
	"regexp"
	"strings"
)

// In 2024, Claude wrote its thinking and its artifacts into the text, between tags that start a line.
var (
	claudeTagged    = regexp.MustCompile(`(?ms)^<antThinking>(.*?)</antThinking>\n*|^<antArtifact( [^>]*)>\n?(.*?)\n?</antArtifact>`)
	claudeAttribute = regexp.MustCompile(`(\w+)="([^"]*)"`)
	claudeLanguages = map[string]string{
		"application/vnd.ant.react": "jsx", "application/vnd.ant.mermaid": "mermaid", "text/html": "html", "image/svg+xml": "svg",
	}
)

// untag moves a reply's thinking to its reasoning, and makes each artifact a block of code under its title.
func (n *node) untag() {
	n.Content = claudeTagged.ReplaceAllStringFunc(n.Content, func(tagged string) string {
		parts := claudeTagged.FindStringSubmatch(tagged)
		if parts[2] == "" {
			n.Reasoning = paragraphs(n.Reasoning, parts[1])
			return ""
		}
		attributes := map[string]string{}
		for _, pair := range claudeAttribute.FindAllStringSubmatch(parts[2], -1) {
			attributes[pair[1]] = html.UnescapeString(pair[2])
		}
		body, title := parts[3], strings.TrimSpace(attributes["title"])
		if attributes["type"] != "text/markdown" {
			body = fenced(cmp.Or(attributes["language"], claudeLanguages[attributes["type"]]), body)
		}
		if title == "" {
			return body
		}
		return "**" + title + "**\n\n" + body
	})
}

package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// reference says what a marker in a reply stands for.
type reference struct {
	source
	Type    words    `json:"type"`
	Matched words    `json:"matched_text"`
	Alt     words    `json:"alt"`
	Items   []source `json:"items"`
}

// citation is the older form of a reference. Its offsets count code points.
type citation struct {
	Start  float64 `json:"start_ix"`
	End    float64 `json:"end_ix"`
	Source source  `json:"metadata"`
}

var (
	// A marker is U+E200, a kind, arguments that each follow U+E202, and U+E201. U+E203 and U+E204 only wrap text.
	markers = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue204]|【[0-9:]+†[^】\n]*】")
	})
	sandboxLinks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`!?\[([^\]\n]*)\]\(<?sandbox:(?:[^()\n]|\([^()\n]*\))*\)`)
	})
	directiveLines = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^:::(?:[A-Za-z]+(?:\{.*\})?)?\s*$`)
	})
	subjects = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:subject|title)="([^"]+)"`) })
)

// clean turns ChatGPT's own markup into Markdown. The words stay.
func (m *chatGPTMessage) clean(text string) string {
	if strings.Contains(text, "\xee\x88") || strings.Contains(text, "†") { // the first bytes of U+E200 to U+E204
		text = m.Metadata.replaceMarkers(text)
	}
	if strings.Contains(text, "sandbox:") || strings.Contains(text, ":::") {
		text = outsideCode(text, cleanLine)
	}
	return text
}

func cleanLine(line string) string {
	if !directiveLines().MatchString(line) {
		return sandboxLinks().ReplaceAllString(line, "$1")
	}
	if subject := subjects().FindStringSubmatch(line); subject != nil {
		return "**" + subject[1] + "**\n\n"
	}
	return ""
}

// outsideCode edits the lines that are not in a code fence.
func outsideCode(text string, edit func(line string) string) string {
	var out strings.Builder
	fence := ""
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		run := bare[:len(bare)-len(strings.TrimLeft(bare, "`~"))]
		switch {
		case fence == "" && len(run) >= 3:
			fence = run
		case fence == "":
			line = edit(line)
		case run == bare && strings.HasPrefix(run, fence):
			fence = ""
		}
		out.WriteString(line)
	}
	return out.String()
}

func (d *chatGPTMetadata) replaceMarkers(text string) string {
	spans := markers().FindAllStringIndex(text, -1)
	references := slices.DeleteFunc(slices.Clone(d.References), func(r reference) bool {
		return r.Type == "sources_footnote" || r.Type == "followup_a" || r.Type == "attribution"
	})
	byText, byOffset := map[words]reference{}, map[int]source{}
	for _, r := range references {
		byText[r.Matched] = r
	}
	for _, c := range d.Citations {
		byOffset[int(c.Start)] = c.Source
	}
	var out strings.Builder
	done, offset := 0, 0
	for i, span := range spans {
		marker := text[span[0]:span[1]]
		offset += len([]rune(text[done:span[0]]))
		r, ok := byText[words(marker)]
		if !ok && len(references) == len(spans) { // slim exports give only the order
			r = references[i]
		}
		if cited, ok := byOffset[offset]; ok {
			r.Items = append(r.Items, cited)
		}
		out.WriteString(text[done:span[0]])
		made := r.replace(marker)
		if strings.HasPrefix(made, " (") && (out.Len() == 0 || strings.HasSuffix(out.String(), " ")) {
			made = made[1:]
		}
		out.WriteString(made)
		done, offset = span[1], offset+len([]rune(marker))
	}
	return out.String() + text[done:]
}

func (r *reference) replace(marker string) string {
	if strings.HasPrefix(marker, "【") {
		return r.links()
	}
	fields := strings.Split(strings.Trim(marker, "\ue200\ue201\ue202\ue203\ue204"), "\ue202")
	fields = append(fields, "", "")
	kind, args := fields[0], fields[1:]
	switch kind {
	case "", "filecite":
		return ""
	case "cite":
		return r.links()
	case "url", "link":
		if strings.Contains(args[1], "://") {
			return source{Title: words(args[0]), URL: words(args[1])}.link()
		}
		return cmp.Or(string(r.Alt), args[0])
	case "i", "image_group":
		return "[images]"
	case "genui":
		return cmp.Or(string(r.Alt), "[widget]")
	}
	if list := peek[[]words]([]byte(args[0])); len(list) > 1 { // an entity: its type, and then its name
		return string(list[1])
	}
	if strings.HasPrefix(args[0], "turn") || strings.HasPrefix(args[0], "{") {
		args[0] = ""
	}
	if kind == "video" || kind == "navlist" {
		if strings.Contains(string(r.Alt), args[0]) {
			return cmp.Or(string(r.Alt), args[0])
		}
		return paragraphs(args[0], string(r.Alt))
	}
	return cmp.Or(args[0], string(r.Alt))
}

// links is a citation as it stands after a sentence, or nothing if its address is unknown.
func (r *reference) links() string {
	var links []string
	for _, s := range append([]source{r.source}, r.Items...) {
		if s.Title = cmp.Or(s.Attribution, s.Title); strings.HasPrefix(string(s.URL), "http") && !slices.Contains(links, s.link()) {
			links = append(links, s.link())
		}
	}
	if len(links) > 0 {
		return " (" + strings.Join(links, ", ") + ")"
	} else if strings.Contains(string(r.Alt), "](http") {
		return " " + strings.TrimSpace(string(r.Alt))
	}
	return ""
}

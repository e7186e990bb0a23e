package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// chatGPTBody is what the content of a ChatGPT message holds, whichever of the many types it has.
type chatGPTBody struct {
	kind, text, language string
	assets               []chat.Attachment
}

type chatGPTPart struct {
	Type    words `json:"content_type"`
	Text    words `json:"text"`
	Pointer words `json:"asset_pointer"`
	Audio   struct {
		Pointer words `json:"asset_pointer"`
	} `json:"audio_asset_pointer"`
}

func readChatGPTContent(raw jsontext.Value) chatGPTBody {
	if raw.Kind() != '{' {
		return chatGPTBody{text: textOf(raw)}
	}
	in := peek[struct {
		Type     words                     `json:"content_type"`
		Parts    jsontext.Value            `json:"parts"`
		Language words                     `json:"language"`
		Thoughts []map[string]words        `json:"thoughts"`
		Rest     map[string]jsontext.Value `json:",embed"`
	}](raw)
	body := chatGPTBody{kind: string(in.Type), language: string(in.Language)}
	parts := []jsontext.Value{in.Parts}
	if in.Parts.Kind() == '[' {
		parts = peek[[]jsontext.Value](in.Parts)
	}
	var texts []string
	for _, part := range parts {
		texts = append(texts, body.readPart(part))
	}
	for _, thought := range in.Thoughts {
		texts = append(texts, string(thought["summary"]), string(thought["content"]))
	}
	body.text = paragraphs(append(texts, otherFields(in.Rest)...)...)
	return body
}

// readPart returns a part's text, and notes the file that it points to.
func (b *chatGPTBody) readPart(raw jsontext.Value) string {
	if raw.Kind() != '{' {
		return textOf(raw)
	}
	part := peek[chatGPTPart](raw)
	if pointer := string(cmp.Or(part.Pointer, part.Audio.Pointer)); pointer != "" {
		_, id, _ := strings.Cut(pointer, "://")
		b.assets = append(b.assets, chat.Attachment{ID: cmp.Or(chatGPTAssetID().FindString(id), id, pointer)})
	}
	if strings.HasSuffix(string(part.Type), "asset_pointer") || part.Type == "audio_transcription" {
		return string(part.Text)
	}
	return textOf(raw)
}

// otherFields is the text of the types that have no parts. Every field that is not known to be bookkeeping counts,
// so that a type which is new loses nothing.
func otherFields(fields map[string]jsontext.Value) (texts []string) {
	first := []string{"name", "title", "url", "user_profile", "user_instructions"}
	bookkeeping := []string{"domain", "tether_id", "ref_id", "response_format_name", "source_analysis_msg_id",
		"pub_timestamp", "crawl_timestamp", "assets"}
	for _, key := range first {
		texts = append(texts, textOf(fields[key]))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		kind := fields[key].Kind()
		if (kind == '"' || kind == '[' || kind == '{') && !slices.Contains(first, key) && !slices.Contains(bookkeeping, key) {
			texts = append(texts, textOf(fields[key]))
		}
	}
	return texts
}

// shown is the text as Markdown.
func (b *chatGPTBody) shown() string {
	if b.kind != "code" || blank(b.text) {
		return b.text
	}
	if b.language == "unknown" {
		return fenced("", b.text)
	}
	return fenced(b.language, b.text)
}

func fenced(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + chat.Line(language, 40) + "\n" + strings.TrimRight(code, "\r\n") + "\n" + fence
}

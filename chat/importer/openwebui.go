package importer

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// webUIItem is a chat with its wrapper. The older exports have only what is now inside.
type webUIItem struct {
	webUIChat
	Chat     *webUIChat `json:"chat"`
	Created  moment     `json:"created_at"`
	Updated  moment     `json:"updated_at"`
	Archived flag       `json:"archived"`
	Pinned   flag       `json:"pinned"`
	Meta     struct {
		Tags []jsontext.Value `json:"tags"`
	} `json:"meta"`
}

type webUIChat struct {
	ID      words            `json:"id"`
	Title   words            `json:"title"`
	Started moment           `json:"timestamp"`
	Tags    []jsontext.Value `json:"tags"`
	System  words            `json:"system"`
	Params  map[string]words `json:"params"`
	History struct {
		Messages map[string]webUIMessage `json:"messages"`
		Current  words                   `json:"currentId"`
	} `json:"history"`
	Messages []webUIMessage `json:"messages"` // a copy of the thread
}

type webUIMessage struct {
	ID         words            `json:"id"`
	Parent     words            `json:"parentId"`
	Children   []string         `json:"childrenIds"`
	Role       words            `json:"role"`
	Content    words            `json:"content"`
	Time       moment           `json:"timestamp"`
	Model      words            `json:"model"`
	Done       *flag            `json:"done"`
	Error      words            `json:"error"`
	Usage      map[string]words `json:"usage"`
	Annotation map[string]words `json:"annotation"`
	Files      []webUIFile      `json:"files"`
	Sources    []struct {
		Source   map[string]words `json:"source"`
		Document words            `json:"document"`
	} `json:"sources"`
	Output []map[string]words `json:"output"`
}

type webUIFile struct {
	ID   words `json:"id"`
	Name words `json:"name"`
	URL  words `json:"url"`
	File struct {
		Data map[string]words `json:"data"`
	} `json:"file"`
}

func isOpenWebUI(v *value) bool {
	return v.has("chat") && (bytes.Contains(v.data, []byte(`"history"`)) || bytes.Contains(v.data, []byte(`"messages"`))) ||
		v.has("history") && bytes.Contains(v.data, []byte(`"messages"`)) || v.has("models", "messages")
}

func readOpenWebUI(_ *reading, v value) (*conversation, error) {
	item, odd, err := decode[webUIItem](v.data)
	if err != nil {
		return nil, err
	}
	in := cmp.Or(item.Chat, &item.webUIChat)
	c := &conversation{app: chat.OpenWebUI, id: string(cmp.Or(item.ID, in.ID)), title: string(cmp.Or(item.Title, in.Title)),
		created: cmp.Or(item.Created.at, in.Started.at), updated: item.Updated.at, system: string(cmp.Or(in.Params["system"], in.System)),
		pinned: bool(item.Pinned), archived: bool(item.Archived), current: string(in.History.Current), oddity: odd, inline: map[string][]byte{}}
	for _, raw := range slices.Concat(item.Meta.Tags, in.Tags) {
		tag := chat.Line(cmp.Or(string(peek[map[string]words](raw)["name"]), textOf(raw)), 100)
		if tag != "" && !chat.HasTag(c.tags, tag) {
			c.tags = append(c.tags, tag)
		}
	}
	for key, m := range in.History.Messages {
		m.ID = cmp.Or(m.ID, words(key))
		c.nodes = append(c.nodes, m.node(key, c))
	}
	if sortByAge(c.nodes); len(c.nodes) == 0 {
		for i, m := range in.Messages {
			c.nodes = append(c.nodes, m.node(strconv.Itoa(i), c))
		}
		chain(c.nodes)
	}
	return c, nil
}

func (m *webUIMessage) node(key string, c *conversation) node {
	n := node{key: key, parent: string(m.Parent), children: m.Children, Message: chat.Message{ID: string(m.ID),
		Role: roleOf(m.Role), Content: string(m.Content), Time: m.Time.at, Model: string(m.Model)}}
	for _, f := range m.Files {
		n.Attachments = append(n.Attachments, f.attachment(c))
	}
	if n.Role != chat.Assistant {
		return n
	}
	n.takeDetails()
	n.takeOutput(m.Output)
	for _, s := range m.Sources {
		n.addStep(stepSearch, string(cmp.Or(s.Source["name"], s.Source["id"])), string(s.Document))
	}
	n.Usage.Input, _ = strconv.Atoi(string(cmp.Or(m.Usage["prompt_tokens"], m.Usage["input_tokens"], m.Usage["prompt_eval_count"])))
	n.Usage.Output, _ = strconv.Atoi(string(cmp.Or(m.Usage["completion_tokens"], m.Usage["output_tokens"], m.Usage["eval_count"])))
	if rating := map[words]string{"1": chat.Up, "-1": chat.Down}[m.Annotation["rating"]]; rating != "" {
		n.Feedback = chat.Feedback{Rating: rating, Text: string(m.Annotation["comment"])}
	}
	if m.Error != "" && m.Error != "false" {
		n.Status, n.Error = chat.Failed, string(m.Error)
	} else if m.Done != nil && !*m.Done {
		n.Status = chat.Interrupted
	}
	return n
}

func (f *webUIFile) attachment(c *conversation) chat.Attachment {
	a := chat.Attachment{ID: string(f.ID), Name: chat.Line(string(cmp.Or(f.Name, f.ID, "image")), 300), Text: string(f.File.Data["content"])}
	if head, encoded, ok := strings.Cut(string(f.URL), ";base64,"); ok {
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			a.ID, a.Type = cmp.Or(a.ID, chat.Digest(data)[:24]), mediaType(words(strings.TrimPrefix(head, "data:")))
			c.inline[a.ID] = data
		}
	}
	return a
}

var (
	webUIDetails = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<details\s+type="(reasoning|tool_calls|code_interpreter)"((?:[^>"]|"[^"]*")*)>\s*(?:<summary>.*?</summary>)?(.*?)(?:</details>\s*|\z)`)
	})
	webUIAttributes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w+)="([^"]*)"`) })
)

// takeDetails moves the reasoning and tool work out of the reply's text, where they stand as HTML.
func (n *node) takeDetails() {
	if !strings.Contains(n.Content, "<details") {
		return
	}
	for _, block := range webUIDetails().FindAllStringSubmatch(n.Content, -1) {
		body := html.UnescapeString(strings.TrimSpace(block[3]))
		if block[1] == "reasoning" {
			var thought strings.Builder
			for line := range strings.Lines(body) {
				thought.WriteString(strings.TrimPrefix(strings.TrimPrefix(line, ">"), " "))
			}
			n.Reasoning = paragraphs(n.Reasoning, thought.String())
			continue
		}
		given := map[string]string{"name": block[1]}
		for _, pair := range webUIAttributes().FindAllStringSubmatch(block[2], -1) {
			given[pair[1]] = html.UnescapeString(pair[2])
		}
		n.addStep(stepCall, given["name"], paragraphs(given["arguments"], body))
		n.addStep(stepResult, given["name"], cmp.Or(given["result"], given["output"]))
	}
	n.Content = webUIDetails().ReplaceAllString(n.Content, "")
}

// takeOutput reads the newer list of a reply's parts, for whatever the text did not have.
func (n *node) takeOutput(output []map[string]words) {
	var listed node
	for _, part := range output {
		switch part["type"] {
		case "message":
			listed.Content = paragraphs(listed.Content, string(part["content"]))
		case "reasoning":
			listed.Reasoning = paragraphs(listed.Reasoning, string(cmp.Or(part["content"], part["summary"])))
		case "function_call":
			listed.addStep(stepCall, string(part["name"]), string(part["arguments"]))
		default:
			listed.addStep(stepResult, string(part["name"]), string(cmp.Or(part["output"], part["content"])))
		}
	}
	n.Content, n.Reasoning = cmp.Or(n.Content, listed.Content), cmp.Or(n.Reasoning, listed.Reasoning)
	if len(n.Steps) == 0 {
		n.Steps = listed.Steps
	}
}

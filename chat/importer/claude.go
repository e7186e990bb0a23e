package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

type claudeConversation struct {
	ID       words           `json:"uuid"`
	Name     words           `json:"name"`
	Model    words           `json:"model"`
	Created  moment          `json:"created_at"`
	Updated  moment          `json:"updated_at"`
	Starred  flag            `json:"is_starred"`
	Current  words           `json:"current_leaf_message_uuid"`
	Messages []claudeMessage `json:"chat_messages"`
}

type claudeMessage struct {
	ID          words          `json:"uuid"`
	Parent      words          `json:"parent_message_uuid"`
	Sender      words          `json:"sender"`
	Text        words          `json:"text"`
	Created     moment         `json:"created_at"`
	Stop        words          `json:"stop_reason"`
	Content     jsontext.Value `json:"content"`
	Attachments []claudeFile   `json:"attachments"`
	Files       []claudeFile   `json:"files"`
	FilesV2     []claudeFile   `json:"files_v2"`
}

type claudeFile struct {
	Name words `json:"file_name"`
	Type words `json:"file_type"`
	Text words `json:"extracted_content"`
}

type claudeBlock struct {
	Type      words          `json:"type"`
	Text      words          `json:"text"`
	Thinking  words          `json:"thinking"`
	Prompt    words          `json:"prompt"`
	Name      words          `json:"name"`
	Input     jsontext.Value `json:"input"`
	Content   jsontext.Value `json:"content"`
	Citations []struct {
		source
		Details source `json:"details"`
	} `json:"citations"`
}

func isClaude(v *value) bool { return v.has("chat_messages") }

func readClaude(_ *reading, v value) (*conversation, error) {
	in, odd, err := decode[claudeConversation](v.data)
	if err != nil {
		return nil, err
	}
	c := &conversation{app: "claude", id: string(in.ID), title: string(in.Name), created: in.Created.at,
		updated: in.Updated.at, pinned: bool(in.Starred), current: string(in.Current), oddity: odd}
	branches := slices.ContainsFunc(in.Messages, func(m claudeMessage) bool { return m.Parent != "" })
	for i, m := range in.Messages {
		n := node{key: string(m.ID), parent: string(m.Parent)}
		if !branches || n.key == "" {
			n.key = strconv.Itoa(i)
		}
		n.ID, n.Role, n.Time, n.Model = string(m.ID), roleOf(m.Sender), m.Created.at, string(in.Model)
		m.fill(&n)
		if n.Role == chat.User && len(n.Steps) > 0 { // what the platform told the model belongs to the reply
			told := node{key: n.key + ":told", parent: n.parent, part: background, Message: chat.Message{Steps: n.Steps}}
			n.parent, n.Steps, c.nodes = told.key, nil, append(c.nodes, told)
		}
		c.nodes = append(c.nodes, n)
	}
	if !branches {
		chain(c.nodes)
	}
	return c, nil
}

func (m *claudeMessage) fill(n *node) {
	blocks := peek[[]jsontext.Value](m.Content)
	var texts []string
	for _, raw := range blocks {
		texts = append(texts, readClaudeBlock(n, raw))
	}
	// The flat text is a poorer copy of the blocks, with a notice in place of each tool.
	if n.Content = paragraphs(texts...); n.Content == "" && n.Reasoning == "" && (len(n.Steps) == 0 || n.Role == chat.User) {
		n.Content = string(m.Text)
		if m.Content.Kind() == '"' {
			n.Content = cmp.Or(n.Content, textOf(m.Content))
		}
	}
	if n.Role == chat.Assistant {
		n.untag()
	}
	switch m.Stop {
	case "max_tokens":
		n.Status = chat.Length
	case "user_canceled":
		n.Status = chat.Interrupted
	}
	for _, f := range m.Attachments {
		name := cmp.Or(chat.Line(string(f.Name), 300), "pasted text")
		n.Attachments = append(n.Attachments, chat.Attachment{Name: name, Type: mediaType(f.Type), Text: string(f.Text)})
	}
	if len(m.Files) < len(m.FilesV2) {
		m.Files = m.FilesV2
	}
	withText := len(n.Attachments)
	for _, f := range m.Files {
		name := cmp.Or(chat.Line(string(f.Name), 300), "attachment")
		if !slices.ContainsFunc(n.Attachments[:withText], func(a chat.Attachment) bool { return a.Name == name }) {
			n.Attachments = append(n.Attachments, chat.Attachment{Name: name})
		}
	}
}

// readClaudeBlock returns the text that a block shows, and adds the rest to the node.
func readClaudeBlock(n *node, raw jsontext.Value) string {
	if raw.Kind() != '{' {
		return textOf(raw)
	}
	switch b := peek[claudeBlock](raw); b.Type {
	case "text", "voice_note":
		var cited []source
		for _, c := range b.Citations {
			cited = append(cited, cmp.Or(c.source, c.Details))
		}
		n.addStep(stepSearch, "citations", listSources(slices.Compact(cited)))
		return string(b.Text)
	case "thinking":
		n.Reasoning = paragraphs(n.Reasoning, string(b.Thinking))
	case "tool_use":
		in := peek[map[string]words](b.Input)
		if document := string(cmp.Or(in["file_text"], in["content"])); !blank(document) && (b.Name == "artifacts" || b.Name == "create_file") {
			n.addStep(stepDocument, string(cmp.Or(in["title"], in["path"], b.Name)), document)
		} else {
			n.addStep(stepCall, string(b.Name), cmp.Or(compact(b.Input), string(b.Name)))
		}
	case "tool_result":
		n.addStep(stepResult, string(b.Name), claudeResult(b.Content))
	case "injected_prompt_block":
		n.addStep(stepContext, "", string(b.Prompt))
	case "token_budget":
	default:
		n.addStep(stepContext, string(b.Type), textOf(raw))
	}
	return ""
}

func claudeResult(content jsontext.Value) string {
	if content.Kind() != '[' {
		return textOf(content)
	}
	var texts []string
	for _, part := range peek[[]jsontext.Value](content) {
		if page := peek[source](part); page.URL != "" {
			texts = append(texts, listSources([]source{page}), string(peek[claudeBlock](part).Text))
		} else {
			texts = append(texts, textOf(part))
		}
	}
	return paragraphs(texts...)
}

// claudeIndex explains the file that Claude's link gives: it only lists the downloads.
func (r *reading) claudeIndex(v value) error {
	var names []string
	for _, f := range peek[struct {
		Files []map[string]words `json:"data_files"`
	}](v.data).Files {
		if name := chat.Line(string(f["filename"]), 100); f["category"] == "conversations" || strings.HasPrefix(name, "conversations") {
			names = append(names, name)
		}
	}
	if r.member.name != r.member.input.path && len(r.export.members) > 1 {
		return nil // they may well be beside it
	}
	return advice{fmt.Errorf("this is only the list of Claude's downloads: fetch %s from the export_url in it, and import that",
		cmp.Or(strings.Join(names, " and "), "the conversations zip"))}
}

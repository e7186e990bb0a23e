package importer

import (
	"bytes"
	"cmp"
	"strings"

	"chathub/chat"
)

type deepSeekConversation struct {
	ID      words  `json:"id"`
	Title   words  `json:"title"`
	Created moment `json:"inserted_at"`
	Updated moment `json:"updated_at"`
	Mapping map[string]struct {
		Parent   words           `json:"parent"`
		Children []words         `json:"children"`
		Message  deepSeekMessage `json:"message"`
	} `json:"mapping"`
}

type deepSeekMessage struct {
	Model     words          `json:"model"`
	Created   moment         `json:"inserted_at"`
	Files     []deepSeekFile `json:"files"`
	Fragments []struct {
		Type    words          `json:"type"`
		Content words          `json:"content"`
		Results []source       `json:"results"`
		Files   []deepSeekFile `json:"files"`
	} `json:"fragments"`
}

type deepSeekFile struct {
	ID      words `json:"id"`
	Name    words `json:"file_name"`
	Content words `json:"content"`
}

func isDeepSeek(v *value) bool {
	return v.has("mapping") && !v.has("create_time") && (v.has("inserted_at") || bytes.Contains(v.data, []byte(`"fragments"`)))
}

func readDeepSeek(_ *reading, v value) (*conversation, error) {
	in, odd, err := decode[deepSeekConversation](v.data)
	if err != nil {
		return nil, err
	}
	c := &conversation{app: "deepseek", id: string(in.ID), title: string(in.Title), created: in.Created.at, updated: in.Updated.at, oddity: odd}
	for key, entry := range in.Mapping {
		prompt, reply := entry.Message.sides()
		// A node has no role, and may hold both sides.
		prompt.key, prompt.parent, prompt.ID = key+":prompt", string(entry.Parent), key
		reply.key, reply.parent, reply.ID = key, prompt.key, key
		c.nodes = append(c.nodes, prompt, reply)
	}
	sortByAge(c.nodes)
	return c, nil
}

func (m *deepSeekMessage) sides() (prompt, reply node) {
	prompt.Role, prompt.Time = chat.User, m.Created.at
	reply.Role, reply.Time, reply.Model = chat.Assistant, m.Created.at, string(m.Model)
	for _, f := range m.Fragments {
		switch text := string(f.Content); strings.ToUpper(string(f.Type)) {
		case "REQUEST":
			prompt.Content = paragraphs(prompt.Content, text)
		case "RESPONSE", "TEMPLATE_RESPONSE":
			reply.Content = paragraphs(reply.Content, text)
		case "THINK":
			reply.Reasoning = paragraphs(reply.Reasoning, text)
		case "SEARCH":
			reply.addStep(stepSearch, "", paragraphs(text, listSources(f.Results)))
		default:
			reply.addStep(stepResult, string(f.Type), paragraphs(text, listSources(f.Results)))
		}
		m.Files = append(m.Files, f.Files...)
	}
	owner := &prompt
	if prompt.Content == "" && reply.Content != "" {
		owner = &reply
	}
	for _, f := range m.Files {
		owner.Attachments = append(owner.Attachments,
			chat.Attachment{ID: string(f.ID), Name: chat.Line(string(cmp.Or(f.Name, f.ID, "attachment")), 300), Text: string(f.Content)})
	}
	return prompt, reply
}

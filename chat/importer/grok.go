package importer

import (
	"cmp"
	"slices"
	"strconv"

	"chathub/chat"
)

type grokItem struct {
	Conversation struct {
		ID      words  `json:"id"`
		OldID   words  `json:"conversation_id"`
		Title   words  `json:"title"`
		Created moment `json:"create_time"`
		Updated moment `json:"modify_time"`
		Starred flag   `json:"starred"`
		Current words  `json:"leaf_response_id"`
	} `json:"conversation"`
	Responses []struct {
		grokResponse              // where a tool has taken it out of its wrapper
		Response     grokResponse `json:"response"`
	} `json:"responses"`
}

type grokResponse struct {
	ID       words    `json:"_id"`
	OldID    words    `json:"response_id"`
	Parent   words    `json:"parent_response_id"`
	Sender   words    `json:"sender"`
	Message  words    `json:"message"`
	Created  moment   `json:"create_time"`
	Model    words    `json:"model"`
	Thinking words    `json:"thinking_trace"`
	Partial  flag     `json:"partial"`
	Results  []source `json:"web_search_results"`
	Files    []words  `json:"file_attachments"`
	Images   []words  `json:"generated_image_urls"`
	Metadata struct {
		Request struct {
			Model words `json:"modelId"`
		} `json:"requestModelDetails"`
	} `json:"metadata"`
}

func isGrok(v *value) bool { return v.has("conversation", "responses") }

func readGrok(_ *reading, v value) (*conversation, error) {
	in, odd, err := decode[grokItem](v.data)
	if err != nil {
		return nil, err
	}
	head := in.Conversation
	c := &conversation{app: "grok", id: string(cmp.Or(head.ID, head.OldID)), title: string(head.Title), created: head.Created.at,
		updated: head.Updated.at, pinned: bool(head.Starred), current: string(head.Current), oddity: odd}
	for i, entry := range in.Responses {
		m := entry.Response
		if m.Sender == "" && m.Message == "" {
			m = entry.grokResponse
		}
		id := string(cmp.Or(m.ID, m.OldID))
		n := node{key: cmp.Or(id, strconv.Itoa(i)), parent: string(m.Parent), Message: chat.Message{ID: id, Role: roleOf(m.Sender),
			Content: string(m.Message), Time: m.Created.at, Model: string(cmp.Or(m.Model, m.Metadata.Request.Model)), Reasoning: string(m.Thinking)}}
		if m.Partial && n.Role == chat.Assistant {
			n.Status = chat.Interrupted
		}
		n.addStep(stepSearch, "", listSources(m.Results))
		for _, file := range slices.Concat(m.Files, m.Images) {
			n.Attachments = append(n.Attachments, chat.Attachment{ID: string(file), Name: chat.Line(string(file), 300)})
		}
		c.nodes = append(c.nodes, n)
	}
	if !slices.ContainsFunc(c.nodes, func(n node) bool { return n.parent != "" }) {
		chain(c.nodes)
	}
	return c, nil
}

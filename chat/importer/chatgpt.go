package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

type chatGPTConversation struct {
	ID             words                   `json:"id"`
	ConversationID words                   `json:"conversation_id"`
	Title          words                   `json:"title"`
	Created        moment                  `json:"create_time"`
	Updated        moment                  `json:"update_time"`
	Current        words                   `json:"current_node"`
	Model          words                   `json:"default_model_slug"`
	Archived       flag                    `json:"is_archived"`
	Starred        flag                    `json:"is_starred"`
	Pinned         flag                    `json:"pinned_time"`
	Mapping        map[string]*chatGPTNode `json:"mapping"`
}

type chatGPTNode struct {
	Parent   words           `json:"parent"`
	Children []string        `json:"children"`
	Message  *chatGPTMessage `json:"message"`
}

type chatGPTMessage struct {
	ID     words `json:"id"`
	Author struct {
		Role words `json:"role"`
		Name words `json:"name"`
	} `json:"author"`
	Created   moment          `json:"create_time"`
	Content   jsontext.Value  `json:"content"`
	Status    words           `json:"status"`
	Recipient words           `json:"recipient"`
	Metadata  chatGPTMetadata `json:"metadata"`
}

type chatGPTMetadata struct {
	Model     words `json:"model_slug"`
	Hidden    flag  `json:"is_visually_hidden_from_conversation"`
	HiddenOld flag  `json:"is_visually_hidden"`
	Finish    struct {
		Type words `json:"type"`
	} `json:"finish_details"`
	Attachments []struct {
		ID      words `json:"id"`
		Name    words `json:"name"`
		Type    words `json:"mime_type"`
		TypeOld words `json:"mimeType"`
	} `json:"attachments"`
	Instructions struct {
		User  words `json:"about_user_message"`
		Model words `json:"about_model_message"`
	} `json:"user_context_message_data"`
	SDK struct {
		State jsontext.Value `json:"widget_state"`
	} `json:"chatgpt_sdk"`
	Results []struct {
		Entries []source `json:"entries"`
	} `json:"search_result_groups"`
	References []reference `json:"content_references"`
	Citations  []citation  `json:"citations"`
}

func isChatGPT(v *value) bool { return v.has("mapping") }

func readChatGPT(r *reading, v value) (*conversation, error) {
	in, odd, err := decode[chatGPTConversation](v.data)
	if err != nil {
		return nil, err
	}
	c := &conversation{app: "chatgpt", id: string(cmp.Or(in.ConversationID, in.ID)), title: string(in.Title),
		created: in.Created.at, updated: in.Updated.at, current: string(in.Current), oddity: odd,
		pinned: bool(in.Starred || in.Pinned), archived: bool(in.Archived), nodes: make([]node, 0, len(in.Mapping))}
	if in.Model == "auto" {
		in.Model = ""
	}
	for key, entry := range in.Mapping {
		if entry == nil {
			continue
		}
		n := node{key: key, parent: string(entry.Parent), children: entry.Children}
		if m := entry.Message; m != nil {
			m.fill(&n)
			n.Model = string(cmp.Or(m.Metadata.Model, in.Model))
			r.export.sides.complete(&n)
		}
		c.nodes = append(c.nodes, n)
	}
	sortByAge(c.nodes)
	return c, nil
}

// sortByAge orders the nodes of a source that keeps them in a map. The tree alone gives the order of a thread.
func sortByAge(nodes []node) {
	slices.SortFunc(nodes, func(a, b node) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(len(a.key), len(b.key)), cmp.Compare(a.key, b.key))
	})
}

// complete adds what the side files say of a message.
func (s *sideFiles) complete(n *node) {
	n.Feedback = s.feedback[n.ID]
	for i := range n.Attachments {
		a := &n.Attachments[i]
		a.Name = chat.Line(cmp.Or(a.Name, s.names[a.ID], a.ID, "attachment"), 300)
	}
}

// fill decides what the message is to the chat: a turn, or one of the many kinds of work behind a reply.
func (m *chatGPTMessage) fill(n *node) {
	n.ID, n.Time, n.Role = cmp.Or(string(m.ID), n.key), m.Created.at, roleOf(m.Author.Role)
	body := readChatGPTContent(m.Content)
	n.Attachments = m.attachments(body.assets)
	isTool, hidden := strings.EqualFold(string(m.Author.Role), "tool"), bool(m.Metadata.Hidden || m.Metadata.HiddenOld)
	told := paragraphs(string(m.Metadata.Instructions.User), string(m.Metadata.Instructions.Model))
	switch n.part = work; {
	case body.kind == "user_editable_context", told != "":
		n.part = background
		n.addStep(stepInstructions, "", cmp.Or(body.text, told))
	case body.kind == "model_editable_context", n.Role == chat.System, hidden && n.Role == chat.User:
		n.part = background
		n.addStep(stepContext, "", body.text)
	case body.kind == "thoughts", body.kind == "reasoning_recap", isTool && m.Author.Name == "a8km123":
		n.Reasoning = body.text
	case isTool:
		n.addStep(stepResult, string(m.Author.Name), m.clean(body.text))
	case n.Role == chat.Assistant && m.Recipient != "" && m.Recipient != "all":
		n.addCall(string(m.Recipient), body.text)
	case hidden:
		n.addStep(stepContext, "", m.clean(body.text))
	case n.Role == chat.User:
		n.part, n.Content = turn, body.shown()
	default:
		n.part, n.Content, n.Status = turn, m.clean(body.shown()), m.status()
	}
	if n.part == work {
		var found []source
		for _, group := range m.Metadata.Results {
			found = append(found, group.Entries...)
		}
		n.addStep(stepSearch, "", listSources(found))
	}
	if title, report := m.research(); report != "" {
		n.addStep(stepResearch, title, report)
	}
}

func (m *chatGPTMessage) status() chat.Status {
	switch m.Metadata.Finish.Type {
	case "interrupted":
		return chat.Interrupted
	case "max_tokens":
		return chat.Length
	}
	return ""
}

// attachments joins the two lists that may name a file: the parts of the content, and the metadata.
func (m *chatGPTMessage) attachments(assets []chat.Attachment) []chat.Attachment {
	place := map[string]int{}
	for i, a := range assets {
		place[a.ID] = i
	}
	for _, listed := range m.Metadata.Attachments {
		a := chat.Attachment{ID: string(listed.ID), Name: string(listed.Name), Type: mediaType(cmp.Or(listed.Type, listed.TypeOld))}
		if i, ok := place[a.ID]; ok {
			assets[i] = a
		} else if a.ID != "" || a.Name != "" {
			assets = append(assets, a)
		}
	}
	return assets
}

// research is the report of a deep research, which is a whole message inside the state of a widget.
func (m *chatGPTMessage) research() (title, report string) {
	state := m.Metadata.SDK.State
	if state.Kind() == '"' {
		state = jsontext.Value(peek[string](state))
	}
	widget := peek[struct {
		Report *chatGPTMessage `json:"report_message"`
		Plan   struct {
			Title words `json:"title"`
		} `json:"plan"`
	}](state)
	if widget.Report == nil {
		return "", ""
	}
	return string(widget.Plan.Title), widget.Report.clean(readChatGPTContent(widget.Report.Content).text)
}

// addCall adds what the model sent to a tool. Of a canvas it keeps the document, and not its JSON wrapping.
func (n *node) addCall(tool, payload string) {
	if tool == "bio" {
		n.addStep(stepMemory, tool, payload)
		return
	}
	if strings.HasPrefix(tool, "canmore.") {
		canvas := peek[struct {
			Name    words `json:"name"`
			Content words `json:"content"`
			Updates []struct {
				Pattern     words `json:"pattern"`
				Replacement words `json:"replacement"`
			} `json:"updates"`
		}]([]byte(payload))
		document := string(canvas.Content)
		if len(canvas.Updates) == 1 && canvas.Updates[0].Pattern == ".*" {
			document = string(canvas.Updates[0].Replacement)
		}
		if !blank(document) {
			n.addStep(stepDocument, cmp.Or(string(canvas.Name), tool), document)
			return
		}
	}
	n.addStep(stepCall, tool, payload)
}

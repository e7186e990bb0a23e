package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
	"chathub/chat/config"
)

const (
	chatHeader      = "X-Chathub-Chat"
	webUIChatHeader = "X-OpenWebUI-Chat-Id"
	webUIUserHeader = "X-OpenWebUI-User-Id"
	webUITaskHeader = "X-OpenWebUI-Task"
	webUIJWTHeader  = "X-OpenWebUI-User-Jwt"

	maxChatName = 255
	// taskOpening starts Open WebUI's own prompts: those of its background tasks, and the one around documents.
	taskOpening = "### Task:"
)

// sender is what a request says of where it belongs.
type sender struct {
	user, chat string // either may be ""
	webUI      bool
	task       string
	tellsTasks bool // so that no task means a real turn
}

// pipelineMetadata is what the inlet saves of a request's metadata, which Open WebUI strips before the completion.
type pipelineMetadata struct {
	Chat string `json:"chat_id"`
	Task string `json:"task,omitempty"`
}

func senderOf(header http.Header, q *request) (sender, error) {
	// A release that does not know a placeholder in a custom header sends it as it is.
	value := func(name string) (text string, sent bool) {
		if text = header.Get(name); strings.HasPrefix(text, "{{") && strings.HasSuffix(text, "}}") {
			return "", false
		}
		return text, len(header.Values(name)) > 0
	}
	var user struct {
		ID string `json:"id"`
	}
	if q.User.Kind() == '{' && json.Unmarshal(q.User, &user, chat.JSONOptions) != nil {
		return sender{}, invalid("user/id", "the user's id must be a text")
	}
	piped := cmp.Or(q.Pipeline, &pipelineMetadata{})
	ownName, _ := value(chatHeader)
	name, _ := value(webUIChatHeader)
	id, _ := value(webUIUserHeader)
	task, tellsTasks := value(webUITaskHeader)
	from := sender{user: cmp.Or(id, user.ID), chat: cmp.Or(ownName, name, piped.Chat),
		task: cmp.Or(task, piped.Task), tellsTasks: tellsTasks || q.Pipeline != nil}
	from.webUI = from.user != "" || name != "" || from.tellsTasks

	switch err := config.CheckUser(from.user); {
	case from.user != "" && err != nil:
		return sender{}, refuse(http.StatusBadRequest, "invalid_user", "%v", err)
	case from.user == "" && header.Get(webUIJWTHeader) != "":
		// Going on would put everybody's chats in the repository of the one who started the server.
		return sender{}, refuse(http.StatusBadRequest, "invalid_user",
			"chathub does not read %s: give the connection the custom header %s with the value {{USER_ID}}", webUIJWTHeader, webUIUserHeader)
	case len(from.chat) > maxChatName:
		return sender{}, invalid("", "the chat's name is over the limit of 255 bytes")
	}
	return from, nil
}

// unrecorded says why a request is only to be answered, or gives "".
func (from sender) unrecorded(v *conversation, streamed bool) string {
	switch {
	case strings.HasPrefix(from.chat, "temporary:"), strings.HasPrefix(from.chat, "local:"), from.webUI && from.chat == "local":
		return "temporary"
	case from.task != "":
		return "task"
	case from.tellsTasks || streamed || len(v.thread) > 1:
		return ""
	}
	// People start prompts this way too, so with no sign of Open WebUI it takes more to leave one unrecorded.
	text := v.thread[0].Content
	_, _, retrieved := cutRetrieved(text)
	if strings.HasPrefix(text, taskOpening) && !retrieved && (from.webUI || strings.Contains(text, "<chat_history>")) {
		return "task"
	}
	return ""
}

// asTyped returns the thread as it is recorded. Open WebUI puts retrieved documents before the newest prompt, but
// resends and exports the prompt without them. So they become its attachment, and the next turn is no branch.
func asTyped(thread []chat.Message) []chat.Message {
	thread = slices.Clone(thread)
	for i := range thread {
		m := &thread[i]
		if documents, prompt, ok := cutRetrieved(m.Content); ok && m.Role == chat.User {
			m.Content = prompt
			m.Attachments = append(slices.Clip(m.Attachments), chat.Attachment{Name: "retrieved documents", Text: documents})
		}
	}
	return thread
}

// cutRetrieved knows Open WebUI's default template, and the older one that went on to repeat the prompt.
func cutRetrieved(text string) (documents, prompt string, ok bool) {
	if !strings.HasPrefix(text, taskOpening) {
		return "", text, false
	}
	if _, prompt, ok = strings.Cut(text, "</source>\n</context>"); !ok {
		return "", text, false
	}
	if strings.HasPrefix(strings.TrimSpace(prompt), "<user_query>") {
		_, prompt, _ = strings.Cut(prompt, "</user_query>")
	}
	prompt = strings.TrimLeft(prompt, "\n")
	return strings.TrimSpace(strings.TrimSuffix(text, prompt)), prompt, true
}

// filtered is what Open WebUI sends an inlet or an outlet. The answer takes the place of its body.
type filtered struct {
	Body map[string]jsontext.Value `json:"body"`
}

func (c *call) readFiltered() (f filtered, err error) {
	if err = c.read(&f); err == nil && f.Body == nil {
		err = invalid("body", "the request has no body to filter")
	}
	return f, err
}

// inlet moves the chat's id and the task to where they will reach the completion.
func inlet(c *call) error {
	f, err := c.readFiltered()
	if err != nil {
		return err
	}
	var kept pipelineMetadata
	if metadata := f.Body["metadata"]; len(metadata) > 0 && json.Unmarshal(metadata, &kept, chat.JSONOptions) != nil {
		return invalid("body/metadata", "the chat_id and task in the metadata must be texts")
	}
	older, _ := textOf(f.Body["chat_id"])
	kept.Chat = cmp.Or(kept.Chat, older)
	if f.Body["pipeline_metadata"], err = json.Marshal(kept, chat.JSONOptions); err != nil {
		return err
	}
	return c.respond(http.StatusOK, f.Body)
}

// outlet changes nothing: the reply was saved before the client had its end.
func outlet(c *call) error {
	f, err := c.readFiltered()
	if err != nil {
		return err
	}
	return c.respond(http.StatusOK, f.Body)
}

package httpapi

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
	"chathub/chat/config"
)

// request is the body of a chat completion.
type request struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Stream        bool      `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Choices int `json:"n"`

	Temperature         *float64       `json:"temperature"`
	TopP                *float64       `json:"top_p"`
	MaxTokens           int            `json:"max_tokens"`
	MaxCompletionTokens int            `json:"max_completion_tokens"`
	Seed                *int           `json:"seed"`
	Stop                jsontext.Value `json:"stop"` // a text or a list of them
	ReasoningEffort     string         `json:"reasoning_effort"`

	ToolChoice   jsontext.Value `json:"tool_choice"`
	FunctionCall jsontext.Value `json:"function_call"`

	User     jsontext.Value    `json:"user"` // OpenAI's is a text, which picks no repository; Open WebUI's is an object
	Pipeline *pipelineMetadata `json:"pipeline_metadata"`
	Others   chat.Extra        `json:",embed"`
}

type message struct {
	Role             string         `json:"role"`
	Content          jsontext.Value `json:"content"` // a text or a list of parts
	Reasoning        string         `json:"reasoning"`
	ReasoningContent string         `json:"reasoning_content"`
	ToolCalls        jsontext.Value `json:"tool_calls"`
	FunctionCall     jsontext.Value `json:"function_call"`
}

type part struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	Refusal string         `json:"refusal"`
	Image   jsontext.Value `json:"image_url"` // an address, or an object with one as its url
	File    struct {
		Name string `json:"filename"`
		Data string `json:"file_data"`
	} `json:"file"`
}

// conversation is a request in our own terms.
type conversation struct {
	system string         // the system messages that open the request
	thread []chat.Message // the rest, less the empty ones
	files  []chat.File
	params chat.Params
}

func (q *request) conversation() (v conversation, err error) {
	forced := func(choice jsontext.Value) bool { return choice.Kind() == '{' || string(choice) == `"required"` }
	switch {
	case strings.TrimSpace(q.Model) == "":
		return v, invalid("model", "the request names no model: give one from /v1/models, as backend/model")
	case len(q.Messages) > maxMessages:
		return v, refuse(http.StatusRequestEntityTooLarge, "request_too_large", "the request is over the limit of 10,000 messages")
	case q.Choices > 1:
		return v, invalid("n", "chathub gives one reply to a request: leave n out, and ask again for another")
	case forced(q.ToolChoice) || forced(q.FunctionCall):
		return v, noTools("tool_choice", "the request forces one")
	}
	if v.params, err = q.params(); err != nil {
		return v, err
	}
	var system []string
	for i := range q.Messages {
		m, err := v.read(&q.Messages[i], fmt.Sprint("messages/", i))
		switch {
		case err != nil:
			return v, err
		case strings.TrimSpace(m.Content) == "" && len(m.Attachments) == 0:
		case m.Role == chat.System && len(v.thread) == 0 && len(m.Attachments) == 0:
			system = append(system, m.Content)
		default:
			v.thread = append(v.thread, m)
		}
	}
	if v.system = strings.Join(system, "\n\n"); len(v.thread) == 0 {
		return v, invalid("messages", "there is no prompt to answer: messages must hold one from the user that is not empty")
	}
	return v, nil
}

func (q *request) params() (chat.Params, error) {
	p := chat.Params{Temperature: q.Temperature, TopP: q.TopP, MaxTokens: cmp.Or(q.MaxCompletionTokens, q.MaxTokens),
		Seed: q.Seed, ReasoningEffort: strings.ToLower(q.ReasoningEffort)}
	if stop, ok := textOf(q.Stop); ok {
		p.Stop = []string{stop}
	} else if json.Unmarshal(q.Stop, &p.Stop, chat.JSONOptions) != nil {
		return p, invalid("stop", "stop must be a text or a list of texts")
	}
	p.Stop = slices.DeleteFunc(p.Stop, func(stop string) bool { return stop == "" })
	if err := config.CheckParams(p); err != nil {
		return p, invalid("", "%v", err)
	}
	return p, nil
}

// ignored names what the request asks for that would change the reply, but that no backend of ours is sent.
func (q *request) ignored() (names []string) {
	for _, name := range []string{"tools", "functions", "response_format", "frequency_penalty", "presence_penalty",
		"logit_bias", "logprobs"} {
		if given(q.Others[name]) {
			names = append(names, name)
		}
	}
	return names
}

// read converts the message that param points to, and keeps its files.
func (v *conversation) read(sent *message, param string) (chat.Message, error) {
	role := chat.Role(sent.Role)
	if role == "developer" {
		role = chat.System
	}
	m := chat.NewMessage(role, "")
	switch {
	case role == "tool" || role == "function" || given(sent.ToolCalls) || given(sent.FunctionCall):
		return m, noTools(param, param+" holds one, or its result")
	case role != chat.System && role != chat.User && role != chat.Assistant:
		return m, invalid(param+"/role", "%s has the role %q, which is not system, developer, user or assistant", param, brief(sent.Role))
	}
	param += "/content"
	var parts []part
	if text, ok := textOf(sent.Content); ok {
		parts = []part{{Type: "text", Text: text}}
	} else if json.Unmarshal(sent.Content, &parts, chat.JSONOptions) != nil {
		return m, invalid(param, "%s must be a text or a list of parts", param)
	}
	var texts []string
	for _, p := range parts {
		if p.Type == "text" || p.Type == "refusal" {
			texts = append(texts, p.Text+p.Refusal)
			continue
		}
		f, err := p.file()
		if err != nil {
			return m, invalid(param, "%s: %v", param, err)
		}
		v.files, m.Attachments = append(v.files, f), append(m.Attachments, f.Attachment)
	}
	if m.Content = strings.Join(texts, "\n\n"); len(m.Content) > chat.MaxText {
		return m, refuse(http.StatusRequestEntityTooLarge, "request_too_large", "%s: %v", param, chat.ErrTooLarge)
	}
	if role == chat.Assistant {
		m.Reasoning = cmp.Or(sent.ReasoningContent, sent.Reasoning)
		// Some clients give a reply back with its reasoning folded into the text.
		if rest, ok := strings.CutPrefix(m.Content, "<think>"); ok && m.Reasoning == "" {
			if thought, reply, ok := strings.Cut(rest, "</think>"); ok {
				m.Reasoning, m.Content = strings.TrimSpace(thought), strings.TrimLeft(reply, "\n")
			}
		}
	}
	return m, nil
}

// file takes only bytes that came with the request. Fetching an address would let any client steer the server.
func (p *part) file() (chat.File, error) {
	name, address := cmp.Or(brief(p.File.Name), "file"), p.File.Data
	switch p.Type {
	case "file":
	case "image_url":
		var image struct {
			URL string `json:"url"`
		}
		_ = json.Unmarshal(p.Image, &image) // it may be a bare address
		bare, _ := textOf(p.Image)
		name, address = "image", cmp.Or(image.URL, bare)
	default:
		return chat.File{}, fmt.Errorf("a part of type %q is not supported: send text, images and text files", brief(p.Type))
	}
	head, encoded, _ := strings.Cut(address, ";base64,")
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil || encoded == "" || !strings.HasPrefix(head, "data:") {
		return chat.File{}, fmt.Errorf("send the %s itself, as data:TYPE;base64,BYTES, since chathub fetches no address", strings.TrimSuffix(p.Type, "_url"))
	}
	f, err := chat.NewFile(name, data)
	if p.Type == "image_url" && f.IsImage() {
		f.Name += "." + strings.TrimPrefix(f.Type, "image/")
	}
	return f, err
}

func noTools(param, why string) error {
	f := invalid(param, "tool calls are not supported yet, and %s", why)
	f.code = "tools_not_supported"
	return f
}

// textOf reads a value that is a text, null or absent.
func textOf(v jsontext.Value) (text string, ok bool) {
	ok = len(v) == 0 || json.Unmarshal(v, &text, chat.JSONOptions) == nil
	return text, ok
}

// given reports whether a value asks for anything. Many clients spell out every default.
func given(v jsontext.Value) bool {
	return !slices.Contains([]string{"", "null", "false", "0", "0.0", "[]", "{}"}, string(v))
}

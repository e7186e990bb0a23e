package backend

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
	"chathub/chat/config"
)

// ollama uses Ollama's own API. Its OpenAI-compatible one cuts long prompts and hides crashes, both silently.
type ollama struct {
	*service

	mu     sync.Mutex
	models map[string]ollamaModel
	sizes  map[string]int // the context last given to each model
}

func newOllama(settings config.Backend) chat.Backend {
	s := newService(settings)
	if s.Name == "ollama" {
		s.title = "Ollama"
	}
	s.startHint = "start it with `ollama serve`"
	s.modelHint = func(model string) string {
		return fmt.Sprintf("get it with `ollama pull %s`, or pick one from `chathub models`", chat.Line(model, 80))
	}
	return &ollama{service: s, models: map[string]ollamaModel{}, sizes: map[string]int{}}
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages"`
	Stream   bool            `json:"stream"`
	// Left to itself, Ollama truncates a prompt that does not fit, and shifts its start out as the reply grows.
	Truncate bool           `json:"truncate"`
	Shift    bool           `json:"shift"`
	Think    jsontext.Value `json:"think,omitzero"`
	Options  ollamaOptions  `json:"options"`
}

type ollamaOptions struct {
	Context     int      `json:"num_ctx"`
	Temperature *float64 `json:"temperature,omitzero"`
	TopP        *float64 `json:"top_p,omitzero"`
	MaxTokens   int      `json:"num_predict,omitzero"`
	Seed        *int     `json:"seed,omitzero"`
	Stop        []string `json:"stop,omitempty"`
}

type ollamaMessage struct {
	Role     chat.Role `json:"role"`
	Content  string    `json:"content"`
	Thinking string    `json:"thinking,omitempty"`
	Images   [][]byte  `json:"images,omitempty"`
}

type ollamaChunk struct {
	Message ollamaMessage  `json:"message"`
	Error   jsontext.Value `json:"error"`
	Done    bool           `json:"done"`
	Reason  string         `json:"done_reason"`
	Input   int            `json:"prompt_eval_count"`
	Output  int            `json:"eval_count"`
	Nanos   int64          `json:"eval_duration"`
}

func (o *ollama) Stream(ctx context.Context, req chat.Request, emit func(chat.Delta)) (chat.Result, error) {
	model, err := o.model(ctx, req.Model)
	if hasFault(err, chat.Unreachable) {
		return chat.Result{}, err // any other trouble is for the request itself to report
	}
	p := req.Params
	body := ollamaRequest{Model: req.Model, Stream: true, Think: model.think(p.ReasoningEffort),
		Options: ollamaOptions{o.contextFor(ctx, req, model), p.Temperature, p.TopP, p.MaxTokens, p.Seed, p.Stop}}
	for _, m := range req.Messages {
		message := ollamaMessage{Role: m.Role, Content: m.Content}
		for _, image := range m.Images {
			message.Images = append(message.Images, image.Data)
		}
		body.Messages = append(body.Messages, message)
	}
	for {
		result, err := o.persist(ctx, emit, func(ctx context.Context, out *relay) (chat.Result, error) {
			return o.chat(ctx, body, out)
		})
		size := body.Options.Context
		larger := model.clamp(2 * size)
		switch tooLong := hasFault(err, chat.TooLong); {
		case tooLong && larger > size && size < mostTokens(req):
			body.Options.Context = larger // the estimate was short
			continue
		case tooLong:
			return result, o.tooLong(req.Model, size)
		case result.Cut && larger > size && result.Usage.Input+result.Usage.Output >= size:
			emit(chat.Delta{Notice: fmt.Sprintf("the reply filled its context of %d tokens: ask it to go on, and it will have more", size)})
			size = larger
		}
		if err == nil {
			o.remember(req.Model, size)
		}
		return result, err
	}
}

func (o *ollama) tooLong(model string, size int) error {
	fault := o.fault(chat.TooLong, "the chat is too long for the context of %s, %d tokens", FullName(o.Name, model), size)
	if fault.Limit = size; size == o.MaxContext {
		fault.Text += ", as max_context caps it"
	}
	return fault
}

func (o *ollama) chat(ctx context.Context, body ollamaRequest, out *relay) (chat.Result, error) {
	req, err := o.request(ctx, "/api/chat", body)
	if err != nil {
		return chat.Result{}, err
	}
	resp, err := o.send(req, body.Model)
	if err != nil {
		return chat.Result{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	lines := newLineScanner(resp.Body)
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		var chunk ollamaChunk
		switch err := decode(line, &chunk); {
		case err != nil && out.began:
			return chat.Result{}, o.cut(lines.Err())
		case err != nil:
			return chat.Result{}, o.unexpected(line)
		case present(chunk.Error):
			return chat.Result{}, o.interruption(readComplaint(chunk.Error), body.Model, out.began)
		}
		out.add(chunk.Message.Content, chunk.Message.Thinking)
		if chunk.Done {
			usage := chat.Usage{Input: chunk.Input, Output: chunk.Output, MS: int(time.Duration(chunk.Nanos).Milliseconds())}
			return chat.Result{Usage: usage, Cut: chunk.Reason == "length"}, nil
		}
	}
	return chat.Result{}, o.cut(lines.Err())
}

package backend

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"chathub/chat"
	"chathub/chat/config"
)

// openAI talks to any server that speaks OpenAI's chat completions.
type openAI struct {
	*service

	// What this server turned out to want, learnt from its refusals.
	wantsCompletionTokens, refusesStreamOptions atomic.Bool

	mu     sync.Mutex
	models map[string]chat.ModelInfo // nil until they have been listed
}

func newOpenAI(settings config.Backend) chat.Backend {
	return &openAI{service: newService(settings)}
}

// openAIChunk stands in for go-openai's, which lacks errors, timings and one of the two names for reasoning.
type openAIChunk struct {
	Choices []struct {
		Delta struct {
			Content          string `json:"content"`
			Refusal          string `json:"refusal"`
			Reasoning        string `json:"reasoning"`
			ReasoningContent string `json:"reasoning_content"`
		} `json:"delta"`
		Finish string         `json:"finish_reason"`
		Error  jsontext.Value `json:"error"`
	} `json:"choices"`
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
	Timings struct {
		MS float64 `json:"predicted_ms"`
	} `json:"timings"`
	Error jsontext.Value `json:"error"`
}

func (o *openAI) Stream(ctx context.Context, req chat.Request, emit func(chat.Delta)) (chat.Result, error) {
	for {
		params := o.params(req)
		result, err := o.persist(ctx, emit, func(ctx context.Context, out *relay) (chat.Result, error) {
			return o.complete(ctx, req, params, out)
		})
		switch {
		case !hasFault(err, chat.Rejected):
			return result, err
		case params.MaxTokens > 0 && strings.Contains(err.Error(), "max_completion_tokens"):
			o.wantsCompletionTokens.Store(true)
		case params.StreamOptions != nil && strings.Contains(err.Error(), "stream_options"):
			o.refusesStreamOptions.Store(true)
		default:
			return result, err
		}
	}
}

// params holds only what was set, since some services refuse any field that they do not know.
func (o *openAI) params(req chat.Request) openAIParams {
	p := req.Params
	params := openAIParams{Temperature: p.Temperature, TopP: p.TopP, MaxTokens: p.MaxTokens,
		Seed: p.Seed, Stop: p.Stop, ReasoningEffort: p.ReasoningEffort}
	// OpenAI's reasoning models refuse the older name for the limit, and some other servers ignore the newer.
	reasons := slices.ContainsFunc([]string{"o1", "o3", "o4", "gpt-5", "gpt-6"}, func(series string) bool {
		return strings.HasPrefix(req.Model, series)
	})
	if reasons || o.wantsCompletionTokens.Load() {
		params.MaxTokens, params.MaxCompletionTokens = 0, p.MaxTokens
	}
	if !o.refusesStreamOptions.Load() {
		params.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	return params
}

func (o *openAI) complete(ctx context.Context, req chat.Request, params openAIParams, out *relay) (result chat.Result, err error) {
	call := &exchange{service: o.service, model: req.Model, params: params}
	settings := openai.DefaultConfig("")
	settings.BaseURL, settings.HTTPClient = o.URL, call
	stream, err := openai.NewClientWithConfig(settings).CreateChatCompletionStream(ctx,
		openai.ChatCompletionRequest{Model: req.Model, Messages: openAIMessages(req.Messages)})
	if _, ours := errors.AsType[*chat.BackendError](err); ours {
		return result, err
	} else if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		return result, o.fault(chat.UnknownModel, "%s is not a chat model: pick another", FullName(o.Name, req.Model))
	} else if err != nil {
		return result, o.unreachable(err)
	}
	defer func() { _ = stream.Close() }()

	finished := false
	for {
		data, err := stream.RecvRaw()
		switch {
		case err != nil && (finished || call.done):
			return result, nil
		case errors.Is(err, io.EOF) && !call.streamed && len(call.other) > 0:
			return result, o.noStream(call.other, req.Model)
		case err != nil:
			return result, o.cut(err)
		}
		var chunk openAIChunk
		if err := decode(data, &chunk); errors.Is(err, io.ErrUnexpectedEOF) {
			return result, o.cut(nil)
		} else if err != nil {
			return result, o.unexpected(data)
		}
		result.Usage.Input = cmp.Or(chunk.Usage.Input, result.Usage.Input)
		result.Usage.Output = cmp.Or(chunk.Usage.Output, result.Usage.Output)
		result.Usage.MS = cmp.Or(int(chunk.Timings.MS), result.Usage.MS)

		var finish string
		if len(chunk.Choices) > 0 {
			choice := chunk.Choices[0]
			out.add(choice.Delta.Content+choice.Delta.Refusal, cmp.Or(choice.Delta.ReasoningContent, choice.Delta.Reasoning))
			if finish = choice.Finish; present(choice.Error) {
				chunk.Error = choice.Error
			}
		}
		switch {
		case present(chunk.Error) || finish == "error":
			return result, o.interruption(readComplaint(chunk.Error), req.Model, out.began)
		case finish == "content_filter":
			return result, o.fault(chat.Broken, "the content filter of %s stopped the reply: reword the prompt, or pick another model", o.title)
		case finish != "":
			finished, result.Cut = true, finish == "length"
			out.finishing()
		}
	}
}

// noStream explains a success that held no event. Some servers send their errors so.
func (o *openAI) noStream(body []byte, model string) error {
	var chunk openAIChunk
	if decode(body, &chunk) == nil && present(chunk.Error) {
		return o.interruption(readComplaint(chunk.Error), model, false)
	}
	return o.unexpected(body)
}

func openAIMessages(prompts []chat.Prompt) []openai.ChatCompletionMessage {
	messages := make([]openai.ChatCompletionMessage, len(prompts))
	for i, p := range prompts {
		m := &messages[i]
		if m.Role = string(p.Role); len(p.Images) == 0 {
			m.Content = p.Content
			continue
		}
		if p.Content != "" {
			m.MultiContent = append(m.MultiContent, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: p.Content})
		}
		for _, image := range p.Images {
			address := "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
			m.MultiContent = append(m.MultiContent, openai.ChatMessagePart{
				Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: address}})
		}
	}
	return messages
}

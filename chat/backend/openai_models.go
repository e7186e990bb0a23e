package backend

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"chathub/chat"
)

// modelList is OpenAI's list of models, with the facts that other servers add to it.
type modelList struct {
	Data []struct {
		ID string `json:"id"`

		ContextLength  int `json:"context_length"`   // OpenRouter
		ContextWindow  int `json:"context_window"`   // Groq
		MaxModelLen    int `json:"max_model_len"`    // vLLM
		MaxInputTokens int `json:"max_input_tokens"` // Anthropic
		Meta           struct {
			Context int `json:"n_ctx"` // llama-server
		} `json:"meta"`
		Architecture struct {
			Inputs []string `json:"input_modalities"` // OpenRouter
		} `json:"architecture"`
	} `json:"data"`
	Loaded []struct {
		Capabilities []string `json:"capabilities"`
	} `json:"models"` // llama-server, of its one model
}

// anyModel is the key for a server that answers every name with the one model that it has loaded.
const anyModel = ""

func (o *openAI) Models(ctx context.Context) ([]string, error) {
	models, err := o.list(ctx)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(models)), func(name string) bool { return name == anyModel }), err
}

func (o *openAI) Describe(ctx context.Context, model string) (chat.ModelInfo, error) {
	o.mu.Lock()
	models := o.models
	o.mu.Unlock()
	if models == nil {
		var err error
		if models, err = o.list(ctx); err != nil && o.MaxContext == 0 {
			return chat.ModelInfo{}, err
		}
	}
	info := cmp.Or(models[model], models[anyModel])
	info.Context = o.capped(info.Context)
	return info, nil
}

func (o *openAI) list(ctx context.Context) (map[string]chat.ModelInfo, error) {
	req, err := o.request(ctx, "/models", nil)
	if err != nil {
		return nil, err
	}
	// Anthropic's compatible API has no list, and its own wants other headers and comes in pages.
	if o.Name == "anthropic" || o.host == "api.anthropic.com" {
		key, err := o.key.get(ctx)
		if err != nil {
			return nil, err
		}
		req.Header.Set("X-Api-Key", key)
		req.Header.Set("Anthropic-Version", "2023-06-01")
		req.URL.RawQuery = "limit=1000"
	}
	var list modelList
	if err := o.lookUp(req, "", &list); err != nil {
		return nil, err
	}
	models := make(map[string]chat.ModelInfo, len(list.Data))
	for _, m := range list.Data {
		inputs := m.Architecture.Inputs
		info := chat.ModelInfo{
			Context:  cmp.Or(m.ContextLength, m.ContextWindow, m.MaxModelLen, m.MaxInputTokens, m.Meta.Context),
			TextOnly: len(inputs) > 0 && !slices.Contains(inputs, "image"),
		}
		if len(list.Data) == 1 && len(list.Loaded) == 1 && len(list.Loaded[0].Capabilities) > 0 {
			info.TextOnly = !slices.Contains(list.Loaded[0].Capabilities, "multimodal")
			models[anyModel] = info
		}
		if o.Name == "gemini" {
			m.ID = strings.TrimPrefix(m.ID, "models/")
		}
		models[m.ID] = info
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.models = models
	return models, nil
}

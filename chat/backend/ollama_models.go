package backend

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// ollamaModel is what /api/show tells of a model. It is zero if Ollama would not say.
type ollamaModel struct {
	limit        int // the trained context, or the configured cap
	preferred    int // the num_ctx in its Modelfile
	family       string
	capabilities []string
}

func (o *ollama) Models(ctx context.Context) ([]string, error) {
	var list struct {
		Models []struct {
			Name string `json:"name"`
		} `json:"models"`
	}
	if err := o.ask(ctx, "/api/tags", "", nil, &list); err != nil {
		return nil, err
	}
	var names []string
	for _, m := range list.Models {
		names = append(names, m.Name)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.models) // one may have been pulled anew
	return names, nil
}

func (o *ollama) Describe(ctx context.Context, name string) (chat.ModelInfo, error) {
	m, err := o.model(ctx, name)
	return chat.ModelInfo{Context: m.limit, TextOnly: len(m.capabilities) > 0 && !m.can("vision")}, err
}

func (o *ollama) model(ctx context.Context, name string) (ollamaModel, error) {
	o.mu.Lock()
	m, ok := o.models[name]
	o.mu.Unlock()
	if ok {
		return m, nil
	}
	var show struct {
		Info         map[string]jsontext.Value `json:"model_info"`
		Parameters   string                    `json:"parameters"`
		Capabilities []string                  `json:"capabilities"`
	}
	if err := o.ask(ctx, "/api/show", name, map[string]string{"model": name}, &show); err != nil {
		return ollamaModel{limit: o.MaxContext}, err
	}
	m = ollamaModel{family: strings.Trim(string(show.Info["general.architecture"]), `"`), capabilities: show.Capabilities}
	var trained int
	for key, value := range show.Info {
		if family, ok := strings.CutSuffix(key, ".context_length"); ok && !strings.Contains(family, ".") {
			trained, _ = strconv.Atoi(string(value)) // 0 stands for unknown
		}
	}
	m.limit = o.capped(trained)
	for line := range strings.Lines(show.Parameters) {
		if value, ok := strings.CutPrefix(line, "num_ctx "); ok {
			m.preferred, _ = strconv.Atoi(strings.TrimSpace(value))
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.models[name] = m
	return m, nil
}

func (m ollamaModel) can(capability string) bool {
	return slices.Contains(m.capabilities, capability)
}

func (m ollamaModel) clamp(tokens int) int {
	return min(tokens, cmp.Or(m.limit, tokens))
}

// think puts a reasoning effort in Ollama's terms. A model that cannot think refuses any, and only gpt-oss has levels.
func (m ollamaModel) think(effort string) jsontext.Value {
	switch {
	case effort == "" || !m.can("thinking"):
		return nil
	case m.family != "gptoss":
		return jsontext.Value(strconv.FormatBool(effort != "none"))
	}
	levels := map[string]string{"none": "low", "minimal": "low", "low": "low", "medium": "medium"}
	return jsontext.Value(strconv.Quote(cmp.Or(levels[effort], "high")))
}

// contextFor sizes num_ctx for a request. Any change makes Ollama load the model again, so the size doubles
// from step to step, and one that is large enough already is kept.
func (o *ollama) contextFor(ctx context.Context, req chat.Request, m ollamaModel) int {
	const smallest, roomToReply, roomToReason, bytesPerToken = 4096, 3072, 12288, 3
	room := roomToReply
	if m.can("thinking") && req.Params.ReasoningEffort != "none" {
		room = roomToReason
	}
	need := mostTokens(req)/bytesPerToken + min(cmp.Or(req.Params.MaxTokens, room), chat.MaxText)
	size := smallest
	for size < need {
		size *= 2
	}
	o.mu.Lock()
	last := o.sizes[req.Model]
	o.mu.Unlock()
	if loaded := o.loadedContext(ctx, req.Model); loaded >= max(need, last) {
		return m.clamp(loaded)
	}
	return m.clamp(max(size, last, m.preferred))
}

func (o *ollama) remember(model string, size int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sizes[model] = size
}

// loadedContext is the context with which a model is in memory, for whichever client, or else 0.
func (o *ollama) loadedContext(ctx context.Context, model string) int {
	var loaded struct {
		Models []struct {
			Name    string `json:"name"`
			Context int    `json:"context_length"`
		} `json:"models"`
	}
	_ = o.ask(ctx, "/api/ps", "", nil, &loaded) // not knowing costs a reload at worst
	for _, m := range loaded.Models {
		if m.Name == model || m.Name == model+":latest" {
			return m.Context
		}
	}
	return 0
}

// mostTokens bounds a request's size from above: no token is shorter than a byte.
func mostTokens(req chat.Request) int {
	const framing, perImage = 32, 6000
	total := 0
	for _, m := range req.Messages {
		total += framing + len(m.Content) + perImage*len(m.Images)
	}
	return total
}

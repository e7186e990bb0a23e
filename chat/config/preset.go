package config

import (
	"fmt"
	"slices"
	"strings"

	"chathub/chat"
)

// Preset bundles a model, a system prompt and parameters under a name.
type Preset struct {
	Model, System string
	Params        chat.Params
}

// CheckParams refuses values that no backend takes.
func CheckParams(p chat.Params) error {
	if key, rule := badParam(p); key != "" {
		return fmt.Errorf("%s %s", key, rule)
	}
	return nil
}

func badParam(p chat.Params) (key, rule string) {
	within := func(n *float64, most float64) bool { return n == nil || *n >= 0 && *n <= most }
	efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	switch {
	case !within(p.Temperature, 2):
		return "temperature", "must be from 0 to 2"
	case !within(p.TopP, 1):
		return "top_p", "must be from 0 to 1"
	case p.MaxTokens < 0:
		return "max_tokens", "must not be negative"
	case slices.Contains(p.Stop, ""):
		return "stop", "must not hold an empty text"
	case p.ReasoningEffort != "" && !slices.Contains(efforts, p.ReasoningEffort):
		return "reasoning_effort", "must be one of " + strings.Join(efforts, ", ")
	}
	return "", ""
}

func readPresets(all *table) map[string]Preset {
	presets := map[string]Preset{}
	for _, name := range all.names() {
		t := all.table(name)
		p := Preset{Model: t.word("model"), System: t.text("system"), Params: chat.Params{
			Temperature: t.number("temperature"), TopP: t.number("top_p"),
			MaxTokens: t.count("max_tokens"), Seed: t.integer("seed"),
			Stop: t.texts("stop"), ReasoningEffort: strings.ToLower(t.word("reasoning_effort")),
		}}
		if key, rule := badParam(p.Params); key != "" {
			t.refuse(key, rule)
		}
		presets[name] = p
	}
	return presets
}

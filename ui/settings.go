package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"chathub/chat"
	"chathub/chat/config"
)

// configure changes the open chat's own fields. A new chat keeps them until its first prompt is committed.
func (a *app) configure(subject string, set func(*chat.Chat)) {
	c := a.chat.Copy()
	set(c)
	if a.show(c); isStored(a) {
		a.describeModel()
		a.commit(func() (*chat.Chat, string, error) {
			return a.repo.Edit(c.ID, chat.ActionUpdate, subject, func(c *chat.Chat) *chat.Chat {
				set(c)
				return c
			})
		})
	}
}

func (a *app) editSystem() {
	p := newPrompt("System prompt", "It is sent before this chat's messages. Leave it empty for none.", a.chat.System, func(text string) error {
		a.configure("set the system prompt", func(c *chat.Chat) { c.System = strings.TrimSpace(text) })
		return nil
	})
	p.long = true
	a.dialog = p
}

func (a *app) choosePreset() {
	p := &picker{title: "Presets", empty: "No preset is listed.", note: "Presets are set under [presets.NAME] in " + homely(a.config.Path) + "."}
	var choices []choice
	for _, name := range slices.Sorted(maps.Keys(a.config.Presets)) {
		preset := a.config.Presets[name]
		choices = append(choices, choice{label: name, detail: preset.Model, run: func() {
			a.configure("use the preset "+name, func(c *chat.Chat) {
				c.Model, c.System, c.Params = cmp.Or(preset.Model, c.Model), preset.System, preset.Params
			})
		}})
	}
	p.set(choices)
	a.dialog = p
}

// parameter is one of chat.Params as text. Empty text leaves it to the backend.
type parameter struct {
	name, help string
	get        func(chat.Params) string
	set        func(p *chat.Params, text string) error
}

func parameters() []parameter {
	decimal := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	return []parameter{
		{"temperature", "From 0 to 2. Lower is more predictable.",
			func(p chat.Params) string { return showNumber(p.Temperature) },
			func(p *chat.Params, text string) error { return readNumber(&p.Temperature, text, decimal) }},
		{"top_p", "From 0 to 1: the share of the likeliest tokens to draw from.",
			func(p chat.Params) string { return showNumber(p.TopP) },
			func(p *chat.Params, text string) error { return readNumber(&p.TopP, text, decimal) }},
		{"max_tokens", "The longest reply, in tokens.",
			func(p chat.Params) string { return strings.TrimPrefix(strconv.Itoa(p.MaxTokens), "0") },
			func(p *chat.Params, text string) error {
				var n *int
				err := readNumber(&n, text, strconv.Atoi)
				p.MaxTokens = *cmp.Or(n, new(int))
				return err
			}},
		{"seed", "A whole number. It makes replies repeatable, where the backend can.",
			func(p chat.Params) string { return showNumber(p.Seed) },
			func(p *chat.Params, text string) error { return readNumber(&p.Seed, text, strconv.Atoi) }},
		{"stop", `The reply ends before any of these. Put each in quotes: "THE END" "###".`,
			func(p chat.Params) string { return strings.Trim(fmt.Sprintf("%q", p.Stop), "[]") },
			func(p *chat.Params, text string) (err error) {
				p.Stop, err = readStops(text)
				return err
			}},
		{"reasoning_effort", "For models that reason: none, minimal, low, medium, high, xhigh or max.",
			func(p chat.Params) string { return p.ReasoningEffort },
			func(p *chat.Params, text string) error {
				p.ReasoningEffort = strings.ToLower(text)
				return nil
			}},
	}
}

func showNumber[N int | float64](n *N) string {
	if n == nil {
		return ""
	}
	return fmt.Sprint(*n)
}

// readNumber also takes the full-width digits that an input method types.
func readNumber[N int | float64](into **N, text string, parse func(string) (N, error)) error {
	if *into = nil; text == "" {
		return nil
	}
	n, err := parse(width.Narrow.String(text))
	if err != nil {
		return fmt.Errorf("%q is not a number of that kind", text)
	}
	*into = &n
	return nil
}

// readStops reads quoted texts, with escapes such as \n. Text with no quotes is one stop.
func readStops(text string) (stops []string, err error) {
	if text != "" && !strings.HasPrefix(text, `"`) {
		return []string{text}, nil
	}
	for text != "" {
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return nil, fmt.Errorf("put %s in double quotes", text)
		}
		stop, _ := strconv.Unquote(quoted) // it was just found to be quoted
		stops, text = append(stops, stop), strings.TrimLeft(text[len(quoted):], ", ")
	}
	return stops, nil
}

func (a *app) editParams() {
	var choices []choice
	for _, param := range parameters() {
		value := param.get(a.chat.Params)
		choices = append(choices, choice{label: param.name, detail: cmp.Or(value, "default"), run: func() {
			a.dialog = newPrompt(param.name, param.help+" Leave it empty for the backend's default.", value, func(text string) error {
				text = strings.TrimSpace(text)
				tried := a.chat.Params
				if err := param.set(&tried, text); err != nil {
					return err
				}
				if err := config.CheckParams(tried); err != nil {
					return err
				}
				a.configure("set "+param.name, func(c *chat.Chat) { _ = param.set(&c.Params, text) }) // it was just tried
				a.say(param.name + " is now " + cmp.Or(text, "the backend's default") + ".")
				return nil
			})
		}})
	}
	p := &picker{title: "Parameters", verb: "edit"}
	p.set(choices)
	a.dialog = p
}

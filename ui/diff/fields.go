package diff

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
	"chathub/ui/term"
)

// field is one stored value, named by the keys that lead to it, as in "params temperature".
type field struct{ name, text string }

func (f field) isOneOf(keys ...string) bool {
	key, _, _ := strings.Cut(f.name, " ")
	return slices.Contains(keys, key)
}

func chatFields(c *chat.Chat) []field {
	c = c.Copy()
	c.Messages, c.Alternates = nil, nil
	return flatten(c)
}

func messageFields(m chat.Message) []field {
	m.ID, m.Parent, m.Content = "", "", ""
	return flatten(m)
}

// flatten works from the stored form, so that no field can be forgotten, not even one that chathub does not know.
// The values in a list are joined into one field, and empty ones are left out.
func flatten(value any) []field {
	data, err := json.Marshal(value, chat.JSONOptions)
	if err != nil {
		return []field{{"cannot be shown", err.Error()}}
	}
	var fields []field
	for d := jsontext.NewDecoder(bytes.NewReader(data), chat.JSONOptions); ; {
		token, err := d.ReadToken()
		if err != nil {
			return fields
		}
		inside, read := d.StackIndex(d.StackDepth())
		text := token.String()
		switch isKey := inside == '{' && read%2 == 1; {
		case isKey || text == "" || strings.ContainsRune("{}[]", rune(token.Kind())):
			continue
		case token.Kind() == 't':
			text = "yes"
		case token.Kind() == 'f':
			text = "no"
		}
		name := keysOf(d)
		if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
			fields[i].text += ", " + text
		} else {
			fields = append(fields, field{name, text})
		}
	}
}

// keysOf names the value that was just read.
func keysOf(d *jsontext.Decoder) string {
	var keys []string
	for i, key := range slices.Collect(d.StackPointer().Tokens()) {
		if inside, _ := d.StackIndex(i + 1); inside == '{' {
			keys = append(keys, strings.ReplaceAll(key, "_", " "))
		}
	}
	return strings.Join(keys, " ")
}

func (p *page) changedFields(before, after []field) {
	was := make(map[string]string, len(before))
	for _, f := range before {
		was[f.name] = f.text
	}
	for _, f := range after {
		switch old := was[f.name]; {
		case old == "":
			p.put(added, p.label(f.name)+term.Clean(f.text))
		case old != f.text:
			p.editedText(p.label(f.name), old, f.text)
		}
		delete(was, f.name)
	}
	for _, f := range before {
		if was[f.name] != "" {
			p.put(removed, p.label(f.name)+term.Clean(f.text))
		}
	}
}

func (p *page) label(name string) string {
	return p.theme.Faint.Paint(term.CleanLine(name) + ": ")
}

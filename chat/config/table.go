package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// table reads typed values from one table of the file. A value of the wrong kind is noted as a mistake and
// read as zero, so that one run reports them all.
type table struct {
	doc      *document
	path     []string
	values   map[string]any
	read     []string // the keys asked for, as the file spells them
	children []*table
}

func (t *table) names() []string {
	return slices.Sorted(maps.Keys(t.values))
}

func (t *table) refuse(key, rule string) {
	t.doc.mistakes = append(t.doc.mistakes, errors.New(t.describe(key, rule)))
}

func (t *table) describe(key, text string) string {
	return t.doc.describe(append(slices.Clone(t.path), key), text)
}

// get finds a key in any letter case, and gives nil if it is not there.
func (t *table) get(key string) any {
	if _, ok := t.values[key]; !ok {
		names := t.names()
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 {
			key = names[i]
		}
	}
	t.read = append(t.read, key)
	return t.values[key]
}

func value[T any](t *table, key, rule string) (v T, ok bool) {
	raw := t.get(key)
	if v, ok = raw.(T); !ok && raw != nil {
		t.refuse(key, rule)
	}
	return v, ok
}

func (t *table) table(key string) *table {
	child := &table{doc: t.doc, path: append(slices.Clone(t.path), key)}
	child.values, _ = value[map[string]any](t, key, "must be a table, headed ["+strings.Join(child.path, ".")+"]")
	t.children = append(t.children, child)
	return child
}

func (t *table) text(key string) string {
	text, _ := value[string](t, key, "must be text in quotes")
	return text
}

// word is text in which spaces at either end mean nothing.
func (t *table) word(key string) string {
	return strings.TrimSpace(t.text(key))
}

// secret is a word that other people must not read.
func (t *table) secret(key string) string {
	word := t.word(key)
	t.doc.holdsKey = t.doc.holdsKey || word != ""
	return word
}

// texts takes one text or a list of them.
func (t *table) texts(key string) []string {
	const rule = "must be text in quotes, or a list of such"
	if one, ok := t.get(key).(string); ok {
		return []string{one}
	}
	list, _ := value[[]any](t, key, rule)
	var texts []string
	for _, item := range list {
		text, ok := item.(string)
		if !ok {
			t.refuse(key, rule)
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

func (t *table) flag(key string) bool {
	on, _ := value[bool](t, key, "must be true or false, without quotes")
	return on
}

func (t *table) integer(key string) *int {
	if n, ok := value[int64](t, key, "must be a whole number, without quotes"); ok {
		return new(int(n))
	}
	return nil
}

func (t *table) count(key string) int {
	switch n := t.integer(key); {
	case n == nil:
	case *n < 0:
		t.refuse(key, "must not be negative")
	default:
		return *n
	}
	return 0
}

func (t *table) number(key string) *float64 {
	if n, ok := t.get(key).(int64); ok {
		return new(float64(n))
	}
	if n, ok := value[float64](t, key, "must be a number, without quotes"); ok {
		return &n
	}
	return nil
}

func (t *table) duration(key string) time.Duration {
	const rule = `must be a length of time in quotes, such as "90s" or "5m"`
	text, ok := value[string](t, key, rule)
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if ok && (err != nil || d <= 0) {
		t.refuse(key, rule)
	}
	return d
}

// unknownKeys warns of each key that nothing asked for, here and in the tables below.
func (t *table) unknownKeys() []string {
	var warnings []string
	for _, name := range t.names() {
		if !slices.Contains(t.read, name) {
			warnings = append(warnings, t.describe(name, "is not a key that chathub knows, and is ignored"))
		}
	}
	for _, child := range t.children {
		warnings = append(warnings, child.unknownKeys()...)
	}
	return warnings
}

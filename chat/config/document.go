package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// document is a parsed file, which can tell the line of a key. Its messages never quote a value, since any
// value may be a secret in the wrong place.
type document struct {
	path     string
	text     []byte
	root     *table
	mistakes []error
	holdsKey bool
}

func parse(path string, data []byte) (*document, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	d := &document{path: path, text: bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))}
	d.root = &table{doc: d}
	if err := toml.Unmarshal(d.text, &d.root.values); err != nil {
		return nil, d.syntaxError(err)
	}
	return d, nil
}

func (d *document) syntaxError(err error) error {
	e, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	number, column := e.Position()
	lines := strings.Split(string(d.text), "\n")
	line, reason := lines[min(number, len(lines))-1], strings.TrimPrefix(e.Error(), "toml: ")
	if r, _ := utf8.DecodeRuneInString(line[min(column-1, len(line)):]); r == '\u3000' || r == '\u00a0' {
		return fmt.Errorf("%s, line %d: it has a full-width or no-break space (%U): type a plain one", d.path, number, r)
	}
	key, value, _ := strings.Cut(line, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if value == "" || strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz_.") != "" {
		return fmt.Errorf("%s, line %d: %s", d.path, number, reason)
	}
	// The parser quotes what it took for a number, which may be a key that lacks its quotes.
	if !strings.ContainsAny(value[:1], `"'[{`) && !strings.Contains(reason, "already") {
		reason = `not a value: put text in straight quotes, as in "text"`
	}
	return fmt.Errorf("%s, line %d: %s: %s", d.path, number, key, reason)
}

func (d *document) describe(key []string, text string) string {
	return fmt.Sprintf("%s, line %d: %s %s", d.path, d.line(key), strings.Join(key, "."), text)
}

// line finds where a key is set, or else the first line that sets as much of its path as any does.
func (d *document) line(key []string) int {
	var p unstable.Parser
	p.Reset(d.text)
	var section []string
	line, best := 1, 0
	for p.NextExpression() {
		e := p.Expression()
		var path []string
		if e.Kind == unstable.KeyValue {
			path = slices.Clone(section)
		}
		var at unstable.Range
		for parts := e.Key(); parts.Next(); {
			path, at = append(path, string(parts.Node().Data)), parts.Node().Raw
		}
		if e.Kind != unstable.KeyValue {
			section = path
		}
		shared := 0
		for shared < min(len(path), len(key)) && strings.EqualFold(path[shared], key[shared]) {
			shared++
		}
		if shared > best {
			line, best = p.Shape(at).Start.Line, shared
		}
	}
	return line
}

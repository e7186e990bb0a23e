package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// decode reads JSON as apps write it, with half surrogate pairs and repeated names. A value of the wrong kind
// is passed over, since a field that has changed its shape should not cost the chat; odd says where the first is.
func decode[T any](data []byte) (v T, odd string, err error) {
	lax := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err = json.Unmarshal(data, &v, lax)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		var again T
		err = json.Unmarshal(data, &again, lax, jsonv1.ReportErrorsWithLegacySemantics(true))
		if _, malformed := errors.AsType[*jsonv1.SyntaxError](err); !malformed {
			return again, cmp.Or(string(wrong.JSONPointer), "/"), nil
		}
	}
	if err != nil {
		err = fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return v, "", err
}

// peek is decode for a detail that may as well be missing.
func peek[T any](data []byte) (v T) {
	if len(data) > 0 {
		v, _, _ = decode[T](data)
	}
	return v
}

// words is a field for text or an id, whatever kind of value an app puts there.
type words string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (w *words) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '"' {
		token, err := in.ReadToken()
		if err == nil {
			*w = words(token.String())
		}
		return err
	}
	raw, err := in.ReadValue()
	if err == nil {
		*w = words(textOf(raw))
	}
	return err
}

// textOf is the text in any value: that of its parts if it has some, and otherwise the JSON itself.
func textOf(raw jsontext.Value) string {
	list := []jsontext.Value{raw}
	if raw.Kind() == '[' {
		list = peek[[]jsontext.Value](raw)
	}
	var texts []string
	for _, v := range list {
		switch v.Kind() {
		case '"':
			texts = append(texts, peek[string](v))
		case '{':
			part := peek[struct {
				Text    string `json:"text"`
				Content string `json:"content"`
			}](v)
			texts = append(texts, cmp.Or(part.Text, part.Content, compact(v)))
		default:
			texts = append(texts, compact(v))
		}
	}
	return paragraphs(texts...)
}

// compact spells a value in one way, however the export was laid out. It is "" for one that holds nothing.
func compact(raw jsontext.Value) string {
	raw = raw.Clone()
	_ = raw.Format(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.ReorderRawObjects(true))
	if text := string(raw); text != "null" && text != "{}" && text != "[]" {
		return text
	}
	return ""
}

// flag is a field that is set if it holds anything but null, false, zero or "".
type flag bool

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (f *flag) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	raw, err := in.ReadValue()
	text := strings.ToLower(strings.Trim(string(raw), `"`))
	*f = text != "null" && text != "false" && text != "0" && text != ""
	return err
}

// moment is a time in any of the spellings of exports. One that cannot be read is unknown, and no error.
type moment struct{ at time.Time }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (m *moment) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	raw, err := in.ReadValue()
	text := string(raw)
	switch raw.Kind() {
	case '{': // {"$date": "…"} or {"$date": {"$numberLong": "…"}}
		_, text, _ = strings.Cut(text, ":")
		if strings.HasPrefix(strings.TrimSpace(text), "{") {
			_, text, _ = strings.Cut(text, ":")
		}
		text = strings.Trim(text, "\"} \t\r\n")
	case '"':
		text = peek[string](raw)
	}
	m.at = parseTime(strings.TrimSpace(text))
	return err
}

func parseTime(text string) time.Time {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		// Seconds, or thousandths of them up to three times over: no chat is from before 1973 or after 5000.
		for range 4 {
			if n > 0 && n < 1e11 {
				return time.UnixMicro(int64(n*1e6 + 0.5)).UTC().Truncate(time.Millisecond)
			}
			n /= 1000
		}
		return time.Time{}
	}
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1970 && t.Year() < 5000 {
			return t.UTC().Truncate(time.Millisecond)
		}
	}
	return time.Time{}
}

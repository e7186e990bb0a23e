package chat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrNotChat means that a file is valid JSON but has no messages: it is somebody else's file, not a broken chat.
var ErrNotChat = errors.New(`it has no "messages"`)

// JSONOptions give the stored spelling of JSON, less its indentation: fixed key order and no needless escapes.
var JSONOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// Encode returns the chat's file.
func Encode(c *Chat) ([]byte, error) {
	c = c.Copy()
	c.Format = max(c.Format, Format)
	data, err := json.Marshal(c, JSONOptions, jsontext.WithIndent("  "))
	if err != nil {
		return nil, fmt.Errorf("cannot write chat %s as JSON: %w", c.ID, err)
	}
	return append(data, '\n'), nil
}

// Decode reads a chat's file, in format 1 or as a plain file, which comes back with Format 0. The name, which
// is the file's without .json, serves as the id where the file has none.
func Decode(data []byte, name string) (*Chat, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	c := new(Chat)
	if err := json.Unmarshal(data, c); err != nil {
		if c, err = decodePlain(data, err); err != nil {
			return nil, locate(data, err)
		}
	}
	if c.Messages == nil {
		return nil, ErrNotChat
	}
	c.ID, c.Created = cmp.Or(c.ID, name), c.Created.UTC()
	c.identifyMessages()
	if c.Title == "" {
		c.Title = c.DefaultTitle()
	}
	return c, nil
}

// Writable refuses a chat from a later release, which may mean things by its fields that this one would undo.
func (c *Chat) Writable() error {
	if c.Format > Format {
		return fmt.Errorf("chat %s is in format %d, and this chathub writes only format %d: update chathub to change it",
			c.ID, c.Format, Format)
	}
	return nil
}

// identifyMessages gives an id to each message that lacks one of its own. It comes from position and text, so
// that every reader of the file derives the same.
func (c *Chat) identifyMessages() {
	seen := make(map[string]bool, len(c.Messages)+len(c.Alternates))
	for _, list := range [][]Message{c.Messages, c.Alternates} {
		for i := range list {
			m := &list[i]
			if m.ID == "" || seen[m.ID] {
				m.ID = ImportedMessageID(fmt.Sprintf("%d:%s:%s", len(seen), m.Role, m.Content))
			}
			seen[m.ID], m.Time = true, m.Time.UTC()
		}
	}
}

// locate puts a line number on a JSON error, since people mend these files in an editor.
func locate(data []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: %w", line(e.ByteOffset), e.Err)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("line %d: %s has a value of the wrong kind", line(e.ByteOffset), e.JSONPointer)
	}
	return err
}

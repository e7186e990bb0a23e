package export

import (
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"

	"chathub/chat"
)

// jsonLines writes each chat as it is stored, on one line that also holds the bytes of its attachments.
type jsonLines struct{ *output }

func newJSONLines(out *output) writer { return jsonLines{out} }

func (w jsonLines) add(c *chat.Chat) error {
	const key = "attachment_data"
	line := struct {
		chat.Chat
		Data map[string][]byte `json:"attachment_data,omitempty"`
	}{*c, map[string][]byte{}}
	line.Format, line.Extra = max(c.Format, chat.Format), maps.Clone(c.Extra)
	delete(line.Extra, key)
	for _, m := range c.All() {
		for _, a := range m.Attachments {
			if _, done := line.Data[a.SHA256]; done {
				continue
			}
			if data, ok := w.stored(a); ok {
				line.Data[a.SHA256] = data
			}
		}
	}
	data, err := json.Marshal(&line, chat.JSONOptions)
	if err != nil {
		return fmt.Errorf("cannot write chat %s as JSON: %w", c.ID, err)
	}
	_, err = w.buffer.Write(append(data, '\n'))
	return err
}

func (jsonLines) end() {}

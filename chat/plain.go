package chat

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decodePlain reads the files of the first ChatHub that format 1 cannot: those with content as a list of
// parts, or with half a surrogate pair, which Python writes. For any other file it returns cause.
func decodePlain(data []byte, cause error) (*Chat, error) {
	var whole jsontext.Value
	if json.Unmarshal(data, &whole, JSONOptions) != nil {
		return nil, cause
	}
	var file struct {
		Format   int     `json:"format"`
		Messages []Extra `json:"messages"`
		Extra    Extra   `json:",embed"`
	}
	err := json.Unmarshal(data, &file, JSONOptions)
	if whole.Kind() != '{' || err == nil && file.Messages == nil {
		return nil, ErrNotChat
	}
	if err != nil || file.Format != 0 {
		return nil, cause
	}
	for _, m := range file.Messages {
		if err := flattenParts(m); err != nil {
			return nil, cause
		}
	}
	c := new(Chat)
	if data, err = json.Marshal(file, JSONOptions); err != nil || json.Unmarshal(data, c, JSONOptions) != nil {
		return nil, cause
	}
	return c, nil
}

// flattenParts makes a message's content its text. A list that holds more than text stays beside it as
// "parts", so that the upgrade to format 1 loses nothing.
func flattenParts(message Extra) (err error) {
	list := message["content"]
	if list.Kind() != '[' {
		return nil
	}
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	if err := json.Unmarshal(list, &parts, JSONOptions); err != nil {
		return err
	}
	var texts []string
	var others []Attachment
	for _, p := range parts {
		if p.Type == "text" || p.Text != "" {
			texts = append(texts, p.Text)
		} else {
			others = append(others, Attachment{Name: strings.TrimSuffix(p.Type, "_url")})
		}
	}
	if len(others) > 0 {
		message["parts"] = list
		if message["attachments"], err = json.Marshal(others); err != nil {
			return err
		}
	}
	message["content"], err = json.Marshal(strings.Join(texts, "\n\n"), JSONOptions)
	return err
}

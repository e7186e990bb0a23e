package repotest

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"chathub/chat"
)

type exportedChat struct {
	ID      string                  `json:"conversation_id"`
	Title   string                  `json:"title"`
	Created int64                   `json:"create_time"`
	Updated int64                   `json:"update_time"`
	Mapping map[string]exportedNode `json:"mapping"`
	Current string                  `json:"current_node"`
}

type exportedNode struct {
	ID      string `json:"id"`
	Parent  string `json:"parent,omitempty"`
	Message struct {
		ID      string            `json:"id"`
		Author  map[string]string `json:"author"`
		Created int64             `json:"create_time"`
		Content struct {
			Type  string   `json:"content_type"`
			Parts []string `json:"parts"`
		} `json:"content"`
	} `json:"message"`
}

// WriteExport writes Chats(chats, messages) as ChatGPT's conversations.json.
func WriteExport(w io.Writer, chats, messages int) error {
	out := bufio.NewWriter(w)
	separator := "["
	for c := range Chats(chats, messages) {
		_, _ = out.WriteString(separator) // Flush reports a failure
		if err := json.MarshalWrite(out, exported(c)); err != nil {
			return err
		}
		separator = ","
	}
	return errors.Join(out.WriteByte(']'), out.Flush())
}

func exported(c *chat.Chat) exportedChat {
	e := exportedChat{ID: "chat-" + c.ID, Title: c.Title, Created: c.Created.Unix(), Mapping: map[string]exportedNode{}}
	for _, m := range c.Messages {
		n := exportedNode{ID: fmt.Sprint("node-", m.ID), Parent: e.Current}
		n.Message.ID, n.Message.Created, n.Message.Author = n.ID, m.Time.Unix(), map[string]string{"role": string(m.Role)}
		n.Message.Content.Type, n.Message.Content.Parts = "text", []string{m.Content}
		e.Mapping[n.ID], e.Current, e.Updated = n, n.ID, m.Time.Unix()
	}
	return e
}

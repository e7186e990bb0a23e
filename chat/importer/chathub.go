package importer

import (
	"errors"

	"chathub/chat"
)

func isChathub(v *value) bool { return v.has("messages") && (v.has("format", "id") || v.has("title")) }

// readChathub reads one of our own chats: a stored file, or a line of an export, which has its attachments inside.
func readChathub(_ *reading, v value) (*conversation, error) {
	const inlineKey = "attachment_data"
	whole, err := chat.Decode(v.data, "")
	if err != nil {
		return nil, err
	}
	c := &conversation{whole: whole, title: whole.Title, inline: peek[map[string][]byte](whole.Extra[inlineKey])}
	if delete(whole.Extra, inlineKey); len(whole.Extra) == 0 {
		whole.Extra = nil
	}
	if whole.ID == "" {
		if len(whole.Messages) == 0 {
			return c, errors.New("it has no id and no messages")
		}
		whole.ID = chat.ImportedID("chathub", whole.Title+"\n"+contentKey(&whole.Messages[0]))
	}
	return c, whole.Writable()
}

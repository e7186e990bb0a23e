package transcript

import (
	"strings"

	"chathub/chat"
)

// Live is a reply that is not in its chat yet.
type Live struct {
	Message chat.Message // without its text
	Note    string       // shown beside its name, such as "writing…"

	content, reasoning strings.Builder
}

// Add appends the next piece.
func (l *Live) Add(d chat.Delta) {
	l.content.WriteString(d.Content)
	l.reasoning.WriteString(d.Reasoning)
}

// SoFar returns the message with the text that has come.
func (l *Live) SoFar() chat.Message {
	m := l.Message
	m.Content, m.Reasoning = l.content.String(), l.reasoning.String()
	return m
}

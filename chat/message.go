package chat

import (
	"cmp"
	"strings"
	"time"
)

// Role says who wrote a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	System    Role = "system"
)

// Status says why a reply is not whole. A whole one has none.
type Status string

// The statuses.
const (
	Interrupted Status = "interrupted"
	Failed      Status = "failed"
	Length      Status = "length"
)

// Message is one node of a chat's tree.
type Message struct {
	ID          string       `json:"id"`
	Parent      string       `json:"parent,omitempty"` // stored only on alternates
	Role        Role         `json:"role"`
	Content     string       `json:"content"`
	Time        time.Time    `json:"time,omitzero"`
	Model       string       `json:"model,omitempty"` // only a label
	Reasoning   string       `json:"reasoning,omitempty"`
	Status      Status       `json:"status,omitempty"`
	Error       string       `json:"error,omitempty"`
	Usage       Usage        `json:"usage,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Feedback    Feedback     `json:"feedback,omitempty"`
	Steps       []Step       `json:"steps,omitempty"`
	Extra       Extra        `json:",embed"`
}

// Usage is what a reply cost: tokens in and out, and the milliseconds spent writing it.
type Usage struct {
	Input  int   `json:"input,omitzero"`
	Output int   `json:"output,omitzero"`
	MS     int   `json:"ms,omitzero"`
	Extra  Extra `json:",embed"`
}

// Feedback is a person's verdict on a reply.
type Feedback struct {
	Rating string `json:"rating,omitempty"` // Up or Down
	Text   string `json:"text,omitempty"`
	Extra  Extra  `json:",embed"`
}

// The ratings.
const (
	Up   = "up"
	Down = "down"
)

// Step is imported tool work that led to a reply. It is shown folded and never sent to a model.
type Step struct {
	Kind  string `json:"kind,omitempty"`
	Name  string `json:"name,omitempty"`
	Text  string `json:"text,omitempty"`
	Extra Extra  `json:",embed"`
}

// NewMessage makes a message with a random id, dated now.
func NewMessage(role Role, content string) Message {
	return Message{ID: randomID(messageIDDigits), Role: role, Content: content, Time: Now()}
}

// Silent reports whether the message has neither text nor reasoning.
func (m *Message) Silent() bool {
	return m.Content == "" && m.Reasoning == ""
}

// gist is the text that stands for the message in a title or a commit subject.
func (m *Message) gist() string {
	if strings.TrimSpace(m.Content) == "" && len(m.Attachments) > 0 {
		return m.Attachments[0].Name
	}
	return cmp.Or(m.Content, string(m.Status))
}

// sameText compares as a client that resends a thread would: it may have trimmed the text.
func sameText(a, b *Message) bool {
	return a.Role == b.Role && strings.TrimSpace(a.Content) == strings.TrimSpace(b.Content)
}

// byTime is the order of siblings, and of the alternates in a file.
func byTime(a, b Message) int {
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID))
}

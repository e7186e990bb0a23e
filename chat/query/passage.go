package query

import (
	"time"

	"chathub/chat"
)

// Passage is what one hit lies within: a message on any branch, or a title.
type Passage struct {
	Message string // for a title, the first message, at which the chat opens
	Title   bool
	Role    chat.Role
	Model   string
	Time    time.Time
	Texts   []string // a phrase never runs from one into the next
}

// Passages returns all of a chat that can be found, the title last. One that only repeats the first prompt is left out.
func Passages(c *chat.Chat) []Passage {
	all := c.All()
	passages := make([]Passage, len(all), len(all)+1)
	for i := range all {
		m := &all[i]
		texts := []string{m.Content}
		if m.Reasoning != "" {
			texts = append(texts, m.Reasoning)
		}
		for _, a := range m.Attachments {
			texts = append(texts, a.Name)
		}
		passages[i] = Passage{Message: m.ID, Role: m.Role, Model: m.Model, Time: c.TimeOf(m), Texts: texts}
	}
	if c.Title == c.DefaultTitle() {
		return passages
	}
	title := Passage{Title: true, Time: c.Created, Texts: []string{c.Title}}
	if len(all) > 0 {
		title.Message, title.Role, title.Time = passages[0].Message, passages[0].Role, passages[0].Time
	}
	return append(passages, title)
}

package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"chathub/chat"
)

// The words that the Markdown and the HTML put around a chat's own text.

func chatCaption(c *chat.Chat) string {
	var source, tags string
	if c.Source.App != "" {
		source = "from " + c.Source.App
	}
	if len(c.Tags) > 0 {
		tags = "tagged " + strings.Join(c.Tags, ", ")
	}
	length := plural(len(c.Messages), "message")
	if len(c.Alternates) > 0 {
		length += fmt.Sprintf(" (and %d on other branches, not shown)", len(c.Alternates))
	}
	return joinKnown(" · ", localTime(c.Created, "2006-01-02 15:04 MST"), length, source, tags)
}

func author(m chat.Message) string {
	switch m.Role {
	case chat.User:
		return "You"
	case chat.Assistant:
		return cmp.Or(m.Model, "Assistant")
	case chat.System:
		return "System"
	}
	return cmp.Or(string(m.Role), "Unknown")
}

func sentAt(m chat.Message) string {
	return localTime(m.Time, "2006-01-02 15:04")
}

// thread is the messages to show, with the system prompt first.
func thread(c *chat.Chat) []chat.Message {
	if c.System == "" {
		return c.Messages
	}
	return slices.Concat([]chat.Message{{Role: chat.System, Content: c.System}}, c.Messages)
}

func stepName(s chat.Step) string {
	return cmp.Or(joinKnown(": ", s.Kind, s.Name), "Step")
}

// remarks say how a reply ended, and what the person thought of it.
func remarks(m chat.Message) []string {
	status := string(m.Status)
	switch m.Status {
	case chat.Interrupted:
		status = "Interrupted"
	case chat.Failed:
		status = "Failed"
	case chat.Length:
		status = "Stopped at the limit on its length"
	}
	var rating string
	if m.Feedback.Rating != "" {
		rating = "Rated " + m.Feedback.Rating
	}
	return known(joinKnown(": ", status, m.Error), joinKnown(": ", rating, m.Feedback.Text))
}

func localTime(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(layout)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func known(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func joinKnown(separator string, parts ...string) string {
	return strings.Join(known(parts...), separator)
}

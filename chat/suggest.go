package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const titleRequest = "Write a title of at most six words for the conversation below, in its language. " +
	"Answer with the title alone.\n"

// SuggestTitle has a model write a title from the start of a chat. Nothing is stored.
func (m *Manager) SuggestTitle(ctx context.Context, c *Chat, model string) (string, error) {
	const messages, runesEach = 4, 500
	var prompt strings.Builder
	prompt.WriteString(titleRequest)
	for _, message := range c.Messages[:min(messages, len(c.Messages))] {
		fmt.Fprintf(&prompt, "\n%s: %s", message.Role, Line(message.gist(), runesEach))
	}
	reply, err := m.Begin(ctx, Turn{Chat: New(), Add: []Message{NewMessage(User, prompt.String())}, Model: model, Unsaved: true})
	if err != nil {
		return "", err
	}
	if err := errors.Join(reply.Run(ctx, func(Delta) {}), ctx.Err()); err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(reply.Message.Content), "\n")
	title := Line(strings.Trim(first, " \t\r\"'“”「」*#`.。"), titleRunes)
	if title == "" {
		return "", fmt.Errorf("%s wrote no title: try again, or rename the chat yourself", model)
	}
	return title, nil
}

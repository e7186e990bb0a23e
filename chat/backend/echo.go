package backend

import (
	"context"
	"strings"

	"chathub/chat"
	"chathub/chat/config"
)

// echo lets a person try everything with no model at hand.
type echo struct{}

func newEcho(config.Backend) chat.Backend { return echo{} }

func (echo) Models(context.Context) ([]string, error) { return []string{config.Echo}, nil }

func (echo) Describe(context.Context, string) (chat.ModelInfo, error) { return chat.ModelInfo{}, nil }

func (echo) Stream(ctx context.Context, req chat.Request, emit func(chat.Delta)) (chat.Result, error) {
	emit(chat.Delta{Notice: "echo is not a model: it only sends your message back"})
	var text string
	for _, m := range req.Messages {
		if m.Role == chat.User {
			text = m.Content
		}
	}
	// A word at a time, or several where the text is so long that this would be slow.
	const mostPieces = 256
	least := len(text) / mostPieces
	for text != "" {
		if err := ctx.Err(); err != nil {
			return chat.Result{}, err
		}
		end, from := len(text), min(least, len(text))
		if i := strings.IndexAny(text[from:], " \n"); i >= 0 {
			end = from + i + 1
		}
		emit(chat.Delta{Content: text[:end]})
		text = text[end:]
	}
	return chat.Result{}, nil
}

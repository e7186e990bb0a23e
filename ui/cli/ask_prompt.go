package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"chathub/chat"
	"chathub/repo"
)

// readPrompt makes the one message that ask sends: its argument, then whatever is piped in, with the attachments.
// An argument of "-" is stdin alone, even at a terminal.
func readPrompt(ctx context.Context, text string, paths []string) ([]chat.Message, []chat.File, error) {
	message := chat.NewMessage(chat.User, "")
	var files []chat.File
	for _, path := range paths {
		f, err := await(ctx, func() (chat.File, error) { return chat.ReadFile(path) }) // it may be a pipe
		if err != nil {
			return nil, nil, err
		}
		files, message.Attachments = append(files, f), append(message.Attachments, f.Attachment)
	}
	parts := []string{text}
	if text == "-" {
		parts = nil
	}
	if text == "-" || !interactive() {
		piped, err := await(ctx, readStdin)
		if err != nil {
			return nil, nil, err
		}
		parts = append(parts, piped)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
	message.Content, message.Time = strings.Join(parts, "\n\n"), chat.Now()
	switch {
	case len(message.Content) > chat.MaxText:
		return nil, nil, chat.ErrTooLarge
	case !utf8.ValidString(message.Content) || strings.ContainsRune(message.Content, 0):
		return nil, nil, errors.New("the prompt is not UTF-8 text: convert it with iconv, or send an image with --attach")
	case message.Content == "" && len(files) == 0:
		return nil, nil, usagef("there is nothing to send: give a PROMPT, or pipe one in")
	}
	return []chat.Message{message}, files, nil
}

// readStdin takes text as a paste is taken: its line ends become LF.
func readStdin() (string, error) {
	const lastLineEnd = len("\r\n")
	decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, int64(chat.MaxText+lastLineEnd+1)))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the prompt: %w", err)
	case len(data) > chat.MaxText+lastLineEnd:
		return "", chat.ErrTooLarge
	}
	return strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), nil
}

// draftOf names the draft that the app shows for a chat, which is "" for one that is not stored yet.
func draftOf(c *chat.Chat) string {
	if c.Created.IsZero() && len(c.Messages) == 0 {
		return ""
	}
	return c.ID
}

// keepPrompt adds a prompt that could not be committed to its chat's draft, since what was piped in may exist
// nowhere else. It returns the cause, with what became of the prompt.
func keepPrompt(r *repo.Repo, turn chat.Turn, cause error) error {
	id, text := draftOf(turn.Chat), turn.Add[0].Content
	draft, err := r.Draft(id)
	if err == nil && !strings.Contains(draft.Text, text) {
		draft.Text = strings.TrimPrefix(draft.Text+"\n\n"+text, "\n\n")
		err = r.SaveDraft(id, draft)
	}
	if err != nil || text == "" {
		return fmt.Errorf("%w\nNothing was sent. To ask without saving, add --no-save", cause)
	}
	open := "chathub"
	if id != "" {
		open += " open " + shellWord(id)
	}
	return fmt.Errorf("%w\nNothing was sent. The prompt is kept as a draft, which `%s` shows", cause, open)
}

// dropKeptPrompt removes the draft that keepPrompt made, now that the same prompt is committed.
func dropKeptPrompt(r *repo.Repo, turn chat.Turn) {
	id := draftOf(turn.Chat)
	if draft, err := r.Draft(id); err == nil && draft.Text != "" && draft.Text == turn.Add[0].Content && len(draft.Files) == 0 {
		_ = r.SaveDraft(id, repo.Draft{}) // at worst the draft stays
	}
}

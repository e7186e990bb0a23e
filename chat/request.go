package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// request turns the thread into what a backend is sent. The notice names any attachment that is left out.
func (r *Reply) request(ctx context.Context) (req Request, notice string) {
	_, req.Model = SplitModel(r.turn.Model)
	req.Params = r.Chat.Params
	add := func(p Prompt) {
		last := len(req.Messages) - 1
		switch {
		case strings.TrimSpace(p.Content) == "" && len(p.Images) == 0:
		case last >= 0 && req.Messages[last].Role == p.Role:
			req.Messages[last].Content = joinText(req.Messages[last].Content, p.Content)
			req.Messages[last].Images = append(req.Messages[last].Images, p.Images...)
		default:
			req.Messages = append(req.Messages, p)
		}
	}
	add(Prompt{Role: System, Content: r.Chat.System})

	textOnly := sync.OnceValue(func() bool { return r.manager.textOnly(ctx, r.turn.Model) })
	var missing []string
	thread := r.Chat.Messages
	if r.turn.Send != nil {
		thread = r.turn.Send
	}
	for i, m := range thread {
		if m.Role != System && (i < r.turn.Skip || m.Role != User && m.Role != Assistant) {
			continue
		}
		p := Prompt{Role: m.Role, Content: m.Content}
		for _, a := range m.Attachments {
			f := r.file(a)
			switch {
			case a.Text != "":
				p.Content = joinText(p.Content, quoteFile(a.Name, a.Text))
			case f.Type == "text/plain":
				p.Content = joinText(p.Content, quoteFile(a.Name, string(f.Data)))
			case f.IsImage() && m.Role == User && !textOnly():
				p.Images = append(p.Images, f)
			case m.Role == User:
				p.Content = joinText(p.Content, fmt.Sprintf("[attachment not included: %s]", a.Name))
				missing = append(missing, a.Name)
			}
		}
		add(p)
	}
	if len(missing) > 0 {
		notice = "sent without " + Line(strings.Join(missing, ", "), titleRunes) + ": not stored, or of no use to this model"
	}
	return req, notice
}

// file returns an attachment's bytes, typed by their content, or the zero File if they cannot be had.
func (r *Reply) file(a Attachment) File {
	if i := slices.IndexFunc(r.turn.Files, func(f File) bool { return f.SHA256 == a.SHA256 }); i >= 0 {
		return r.turn.Files[i]
	}
	if a.SHA256 == "" || r.manager.Store == nil {
		return File{}
	}
	data, err := r.manager.Store.Attachment(a.SHA256)
	if err != nil {
		return File{}
	}
	a.Type = mediaType(data)
	return File{a, data}
}

func quoteFile(name, text string) string {
	return fmt.Sprintf("<file name=%q>\n%s\n</file>", name, strings.TrimPrefix(text, "\ufeff"))
}

func joinText(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}

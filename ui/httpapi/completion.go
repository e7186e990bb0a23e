package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"chathub/chat"
)

// completion is a whole reply, or one chunk of a stream.
type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitzero"`
}

type choice struct {
	Index   int     `json:"index"`
	Message *said   `json:"message,omitzero"`
	Delta   *said   `json:"delta,omitzero"`
	Finish  *string `json:"finish_reason"`
}

type said struct {
	Role      chat.Role `json:"role,omitempty"`
	Content   *string   `json:"content,omitzero"`
	Reasoning string    `json:"reasoning_content,omitempty"`
}

type usage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
	Total  int `json:"total_tokens"`
}

// complete takes one turn. The model reads what the client sent, whatever else the recorded chat may hold.
func (s *Server) complete(c *call) error {
	var q request
	if err := c.read(&q); err != nil {
		return err
	}
	from, err := senderOf(c.r.Header, &q)
	if err != nil {
		return err
	}
	user := cmp.Or(from.user, s.config.User)
	c.note("user", user)
	v, err := q.conversation()
	if err != nil {
		return err
	}
	c.note("model", brief(q.Model))
	if ignored := q.ignored(); len(ignored) > 0 {
		c.note("ignored", strings.Join(ignored, ","))
	}
	backend, _ := chat.SplitModel(q.Model)
	if _, err := s.backends.Get(backend); err != nil {
		return err
	}

	ctx, manager := c.r.Context(), &chat.Manager{Backend: s.backends.Get}
	turn := chat.Turn{Send: v.thread, Files: v.files, Model: q.Model, Set: func(c *chat.Chat) {
		v.params.Extra = c.Params.Extra
		c.System, c.Params = v.system, v.params
	}}
	if why := from.unrecorded(&v, q.Stream); why != "" {
		c.note("unrecorded", why)
		turn.Chat, turn.Unsaved = chat.New(), true
		turn.Chat.Messages = v.thread
		reply, err := manager.Begin(ctx, turn)
		if err != nil {
			return err
		}
		return c.relay(reply, &q)
	}

	o, err := s.shelf.take(ctx, user, s.patience)
	if err != nil {
		return err
	}
	defer s.shelf.release(o)
	defer o.wake()
	manager.Store = o.repo
	reply, err := o.begin(ctx, manager, turn, from.chat)
	if err != nil {
		return err
	}
	c.note("chat", brief(reply.Chat.ID))
	c.w.Header().Set(chatHeader, reply.Chat.ID)
	return c.relay(reply, &q)
}

// relay runs a reply and passes it on. Its end is sent only once it is saved.
func (c *call) relay(reply *chat.Reply, q *request) error {
	head := completion{ID: "chatcmpl-" + reply.Message.ID, Object: "chat.completion.chunk", Created: reply.Message.Time.Unix(), Model: q.Model}
	chunk := func(delta said, finish *string) error {
		if c.status == 0 {
			delta.Role = chat.Assistant
		}
		event := head
		event.Choices = []choice{{Delta: &delta, Finish: finish}}
		return c.event(event)
	}
	ctx, stop := context.WithCancel(c.r.Context())
	defer stop()
	err := reply.Run(ctx, func(d chat.Delta) {
		if !q.Stream || d.Content == "" && d.Reasoning == "" {
			return
		}
		if chunk(said{Content: &d.Content, Reasoning: d.Reasoning}, nil) != nil {
			stop()
		}
	})
	m := &reply.Message
	if _, unsaved := errors.AsType[*chat.SaveError](err); unsaved {
		return err
	} else if _, explained := errors.AsType[*chat.BackendError](err); err != nil && !explained {
		return &chat.BackendError{Fault: chat.Broken, Text: err.Error()}
	} else if err != nil {
		return err
	} else if m.Status == chat.Interrupted {
		return context.Canceled
	}

	finish, used := "stop", &usage{m.Usage.Input, m.Usage.Output, m.Usage.Input + m.Usage.Output}
	if m.Status == chat.Length {
		finish = "length"
	}
	if !q.Stream {
		head.Object, head.Usage = "chat.completion", used
		head.Choices = []choice{{Message: &said{chat.Assistant, &m.Content, m.Reasoning}, Finish: &finish}}
		return c.respond(http.StatusOK, head)
	}
	// The turn is safe by now, whether or not the client stays for the rest.
	_ = chunk(said{}, &finish)
	if head.Usage = used; q.StreamOptions.IncludeUsage {
		_ = c.event(head)
	}
	_ = c.write([]byte("data: [DONE]\n\n"))
	return nil
}

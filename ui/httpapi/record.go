package httpapi

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"chathub/chat"
	"chathub/repo"
)

// begin commits what is new in a turn's thread, to the chat with that name, or else to the one that it continues.
func (o *opened) begin(ctx context.Context, m *chat.Manager, t chat.Turn, name string) (*chat.Reply, error) {
	thread := asTyped(t.Send)
	// Requests for one chat take turns at this. When a client asks two models at once, the second finds the prompt saved.
	rivals := name
	if name == "" {
		rivals = strings.TrimSpace(thread[0].Content)
		o.followsThreads.Store(true)
	}
	lock := &o.starting[crc32.ChecksumIEEE([]byte(rivals))%uint32(len(o.starting))]
	lock.Lock()
	defer lock.Unlock()

	c, err := o.find(ctx, name, thread)
	if err != nil {
		return nil, err
	}
	if err := c.Writable(); err != nil {
		return nil, err
	}
	known := c.Match(thread)
	t.Chat, t.Add, t.FromPast = c.Through(known.Leaf), thread[known.N:], true
	return m.Begin(ctx, t)
}

// find gives a new chat if there is none to go on with. One with a name gets the id that its import would have.
func (o *opened) find(ctx context.Context, name string, thread []chat.Message) (*chat.Chat, error) {
	if name == "" {
		c, err := o.repo.Continued(ctx, thread)
		if c == nil {
			c = chat.New()
		}
		return c, err
	}
	hashed := chat.ImportedID(chat.OpenWebUI, name)
	for _, id := range []string{name, hashed} {
		if c, err := o.repo.Load(id); !errors.Is(err, repo.ErrNotFound) {
			return c, err
		}
		if o.repo.WasPurged(id) {
			return nil, fmt.Errorf("cannot record chat %s: %w", brief(name), repo.ErrPurged)
		}
	}
	return &chat.Chat{Format: chat.Format, ID: hashed, Source: chat.Source{App: chat.OpenWebUI, ID: name}}, nil
}

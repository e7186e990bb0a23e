package repo

import (
	"context"
	"errors"

	"chathub/chat"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// mostRivals bounds how many chats are read to find the one that a thread continues. They all begin alike.
const mostRivals = 16

// Continued finds the chat that a client's thread continues, or returns nil if it starts a new one.
func (r *Repo) Continued(ctx context.Context, thread []chat.Message) (*chat.Chat, error) {
	// A lone prompt can only be the retry of one that got no reply, which is not worth waiting for an index.
	if len(thread) == 1 && !r.near(ctx, threadStage) {
		return nil, nil
	}
	var ids []string
	keys := chat.KeysToSeek(thread)
	if err := r.ask(ctx, threadStage, func(tx *catalog.Tx) (err error) {
		for _, key := range keys {
			if ids, err = tx.WithThread(key, mostRivals); err != nil || len(ids) > 0 {
				break
			}
		}
		return err
	}); err != nil {
		return nil, err
	}
	var best *chat.Chat
	var most chat.Overlap
	for _, id := range ids {
		c, err := r.Load(id)
		if _, broken := errors.AsType[Problem](err); broken || errors.Is(err, ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		o := c.Match(thread)
		if !o.Continues || c.Writable() != nil || o.Extends && r.Answering(id, o.Leaf) && o.N == 1 {
			continue
		}
		if o.N > most.N || o.N == most.N && o.Extends && !most.Extends {
			best, most = c, o
		}
		if most.Extends && most.N >= len(thread)-1 {
			break
		}
	}
	return best, nil
}

// IndexThreads does beforehand what Continued would wait for.
func (r *Repo) IndexThreads(ctx context.Context) error {
	return r.ask(ctx, threadStage, func(*catalog.Tx) error { return nil })
}

func (r *Repo) followThreads(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	return r.follow(ctx, mark, head, follower{name: threadStage, task: "Indexing threads", clear: (*catalog.Tx).ClearThreads,
		prepare: func(changes []fileChange) func(*catalog.Tx) error {
			keys := make([][]chat.ThreadKey, len(changes))
			for i, c := range changes {
				if c.now.chat != nil {
					keys[i] = c.now.chat.ThreadKeys()
				}
			}
			return func(tx *catalog.Tx) (err error) {
				for i, c := range changes {
					if c.now.chat != nil {
						err = tx.PutThreads(c.path, c.now.ID, c.now.Updated, keys[i])
					} else {
						err = tx.RemoveThreads(c.path)
					}
					if err != nil {
						return err
					}
				}
				return nil
			}
		}})
}

// WasPurged reports whether a chat with that id has been erased for good.
func (r *Repo) WasPurged(id string) bool {
	return r.isCommitted(PurgeMarker(id))
}

package repo

import (
	"context"

	"chathub/chat"
	"chathub/chat/query"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// Index catches the search index up with HEAD. It can be cancelled at any point, and goes on from there next time.
// The past is left to the first search that waits for it.
func (r *Repo) Index(ctx context.Context) error {
	return r.ask(ctx, searchStage, func(*catalog.Tx) error { return nil })
}

// followSearch keeps the index of the chats of now.
func (r *Repo) followSearch(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	return r.follow(ctx, mark, head, follower{name: searchStage, task: "Indexing chats",
		clear: func(tx *catalog.Tx) error { return tx.ClearIndex(pastStage) },
		prepare: func(changes []fileChange) func(*catalog.Tx) error {
			chats, err := r.chatsIn(ctx, changes)
			if err != nil {
				return func(*catalog.Tx) error { return err }
			}
			sources := make([]catalog.Source, len(changes))
			for i, c := range chats {
				if sources[i].File, sources[i].Path = changes[i].now.File, changes[i].path; c != nil {
					sources[i].Passages = query.Passages(c)
				}
			}
			return func(tx *catalog.Tx) error { return tx.PutSources(sources) }
		}})
}

// chatsIn returns withTimes for each of the changes.
func (r *Repo) chatsIn(ctx context.Context, changes []fileChange) (chats []*chat.Chat, err error) {
	chats = make([]*chat.Chat, len(changes))
	for i := 0; i < len(changes) && err == nil; i++ {
		chats[i], err = r.withTimes(ctx, changes[i].now)
	}
	return chats, err
}

// withTimes returns a file's chat, dated by its commits if it has no times of its own, or nil if it holds none.
func (r *Repo) withTimes(ctx context.Context, f chatFile) (*chat.Chat, error) {
	if !f.Undated {
		return f.chat, nil
	}
	timeline, err := r.timeline(ctx, f)
	return dated(f.chat, timeline), err
}

// Unsearched names the chats whose committed files do not parse, and which every answer therefore leaves out.
func (r *Repo) Unsearched(ctx context.Context) (problems []Problem, err error) {
	var files []catalog.File
	err = r.ask(ctx, searchStage, func(tx *catalog.Tx) (err error) {
		files, err = tx.Unindexed()
		return err
	})
	for _, f := range files {
		problems = append(problems, (&chatFile{File: f}).problem())
	}
	return problems, err
}

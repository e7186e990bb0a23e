package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chathub/chat"
	"chathub/repo/catalog"
)

// timeline returns the commits that date a plain file, which has no times of its own. A version that is not yet
// committed is as old as its file.
func (r *Repo) timeline(ctx context.Context, f chatFile) (steps []catalog.Step, err error) {
	var committed bool
	err = r.ask(ctx, historyStage, func(tx *catalog.Tx) (err error) {
		steps, committed, err = tx.Timeline(f.ID, f.Blob)
		return err
	})
	if !committed {
		written := chat.Now()
		if info, err := os.Stat(filepath.Join(r.Dir(), f.Path)); err == nil {
			written = info.ModTime().UTC().Truncate(time.Second)
		}
		steps = append(steps, catalog.Step{Time: written, Messages: f.Messages})
	}
	return steps, err
}

// dated gives a plain chat the times of its commits: it was created by the first, and each message came with the
// commit since which the chat has been that long.
func dated(c *chat.Chat, timeline []catalog.Step) *chat.Chat {
	if !c.Created.IsZero() || len(timeline) == 0 {
		return c
	}
	timed := !c.Updated().IsZero()
	c = c.Copy()
	c.Created = timeline[0].Time
	if timed {
		return c
	}
	c.Messages = slices.Clone(c.Messages)
	step := len(timeline) - 1
	for i := len(c.Messages) - 1; i >= 0; i-- {
		// The last message takes the last commit, which may have been its regeneration.
		for i < len(c.Messages)-1 && step > 0 && timeline[step-1].Messages > i {
			step--
		}
		c.Messages[i].Time = timeline[step].Time
	}
	return c
}

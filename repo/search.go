package repo

import (
	"context"
	"errors"
	"time"

	"chathub/chat/query"
	"chathub/repo/catalog"
)

// nudgePatience is how long a search that does not wait may spend on taking in the last few commits.
const nudgePatience = 150 * time.Millisecond

// SearchQuery is a search, and where to look.
type SearchQuery struct {
	Query   *query.Query
	Chat    string // only in this chat
	History bool   // also in text that is now only in past commits
	Limit   int    // 0 is all
	Wait    bool   // catch the index up first, however long that takes
}

// Hit is a message that matches. One in a chat's title stands at its first message.
type Hit struct {
	Chat    string    `json:"chat"`
	Title   string    `json:"title"`
	Message string    `json:"message"`
	Role    string    `json:"role"`
	Time    time.Time `json:"time"`
	Snippet string    `json:"snippet"`
	Commit  string    `json:"commit,omitempty"` // for past text, a commit that holds it
}

// Search returns hits, the best first. Unless it is to wait, it answers from the index as that stands, and behind
// says that the answer may be partial: ask again with Wait for the whole one.
func (r *Repo) Search(ctx context.Context, q SearchQuery) (hits []Hit, behind bool, err error) {
	if q.Query.Empty() {
		return nil, false, nil
	}
	stages := []string{searchStage}
	if q.History {
		stages = append(stages, pastStage)
	}
	for losses := 0; ; {
		head, err := r.git.Head()
		if err != nil {
			return nil, false, err
		}
		for _, name := range stages {
			if !q.Wait {
				r.nudge(ctx, name)
			} else if err := r.ask(ctx, name, func(*catalog.Tx) error { return nil }); err != nil {
				return nil, false, err
			}
		}
		err = r.index.Read(ctx, func(tx *catalog.Tx) (err error) {
			if behind, err = r.isBehind(tx, stages, head.String()); err == nil && (!behind || !q.Wait) {
				hits, err = r.find(ctx, tx, q)
			}
			return err
		})
		lost := errors.Is(err, catalog.ErrLost)
		if lost {
			losses++
		}
		switch {
		case lost && losses < maxLosses, err == nil && behind && q.Wait:
		case err != nil:
			return nil, false, err
		default:
			return hits, behind, nil
		}
	}
}

// isBehind reports whether some stage matches neither the commit that was HEAD when the search began, nor HEAD now.
func (r *Repo) isBehind(tx *catalog.Tx, stages []string, began string) (bool, error) {
	head, err := r.git.Head()
	if err != nil {
		return false, err
	}
	for _, name := range stages {
		if mark, err := tx.Mark(name); err != nil || mark.Target != "" || mark.Done != began && mark.Done != head.String() {
			return true, err
		}
	}
	return false, nil
}

// nudge lets a stage take in the last few commits, if that is quick. Saves leave the index alone, so without this
// every search after a turn would be behind.
func (r *Repo) nudge(ctx context.Context, name string) {
	if r.near(ctx, name) {
		ctx, cancel := context.WithTimeout(ctx, nudgePatience)
		defer cancel()
		_ = r.advance(ctx, r.stage(name)) // the mark tells how far it came, and a search that waits reports the fault
	}
}

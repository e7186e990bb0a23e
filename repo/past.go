package repo

import (
	"context"
	"fmt"
	"slices"

	"chathub/chat"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// LoadAt returns a chat as it was at a commit. Nothing on disk changes.
func (r *Repo) LoadAt(id, commit string) (*chat.Chat, error) {
	hash, err := r.resolve(r.life, commit)
	if err != nil {
		return nil, err
	}
	f, err := r.locateAt(r.life, id, hash)
	if err != nil || !f.Undated {
		return f.chat, err
	}
	timeline, err := r.timeline(r.life, f)
	return dated(f.chat, timeline), err
}

// locateAt returns the file that held a chat at a commit, if it was sound. Files seldom move, so history is asked
// only if the chat was not then where it is now.
func (r *Repo) locateAt(ctx context.Context, id string, commit gitstore.Hash) (chatFile, error) {
	asItWas := func(ctx context.Context, id string) ([]string, error) {
		files, err := r.filesAt(ctx, commit, func(tx *catalog.Tx, seq int64, _ int) ([]catalog.File, error) {
			return tx.WithID(seq, id)
		}, func(f *catalog.File) bool { return f.ID == id })
		return pathsOf(files), err
	}
	f, _, err := seek(ctx, id, func(path string) (chatFile, error) { return r.readCommitted(commit, path) },
		r.lastSeen, r.asListed, r.byName, asItWas)
	switch {
	case err != nil:
		return chatFile{}, err
	case !f.ours():
		return f, notFoundf("chat %s did not exist at %s", id, short(commit))
	case f.chat == nil:
		return chatFile{}, Problem{f.Path, fmt.Errorf("it was broken at %s: %s", short(commit), f.Problem)}
	}
	return f, nil
}

// filesAt answers a question about the chats at a commit. The catalog knows them along the main line, and pick
// asks it there. For any other commit, pick is asked at a nearby one, for spare more files than are wanted, and
// those that differ between the two are read from git and put to the test of keep.
func (r *Repo) filesAt(ctx context.Context, commit gitstore.Hash,
	pick func(tx *catalog.Tx, seq int64, spare int) ([]catalog.File, error), keep func(*catalog.File) bool,
) (files []catalog.File, err error) {
	var changes []gitstore.Change
	err = r.ask(ctx, historyStage, func(tx *catalog.Tx) error {
		seq, near, err := tx.NearestOnMainLine(commit.String())
		if files, changes = nil, nil; err == nil && near != commit.String() {
			changes, err = r.changedChats(parseHash(near), commit)
		}
		if err == nil && near != "" {
			files, err = pick(tx, seq, len(changes))
		}
		return err
	})
	if err != nil || len(changes) == 0 {
		return files, err
	}
	changed := make(map[string]bool, len(changes))
	for _, c := range changes {
		changed[c.Path] = true
	}
	files = slices.DeleteFunc(files, func(f catalog.File) bool { return changed[f.Path] })
	for _, c := range changes {
		f, err := r.readEntry(c.Path, c.New)
		if err == nil && f.Undated {
			var timeline []catalog.Step
			timeline, err = r.timeline(ctx, f)
			f.Summary = summarize(dated(f.chat, timeline), f.Path)
		}
		if err != nil {
			return nil, err
		}
		if f.ours() && keep(&f.File) {
			files = append(files, f.File)
		}
	}
	return files, ctx.Err()
}

package repo

import (
	"context"
	"slices"

	"chathub/chat"
	"chathub/repo/catalog"
)

// place is where a chat was last seen. It is only ever a hint: the file is read to see that it holds the chat.
type place struct {
	path     string
	timeline []catalog.Step // for a plain file, the commits that date it
}

func (r *Repo) recall(id string) place {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.places[id]
}

func (r *Repo) remember(id string, p place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.places[id] = p; p.path == "" {
		delete(r.places, id)
	}
}

// Load returns a chat as it is now, a hand edit included.
func (r *Repo) Load(id string) (*chat.Chat, error) {
	f, err := r.locate(r.life, id)
	if err != nil {
		return nil, err
	}
	c, err := f.sound()
	if err != nil {
		return nil, err
	}
	p := place{path: f.Path}
	if f.Undated {
		if p.timeline, err = r.timeline(r.life, f); err != nil {
			return nil, err
		}
	}
	r.remember(id, p)
	return dated(c, p.timeline), nil
}

// locate finds the file that holds a chat now, sound or not. It waits for the catalog only if the chat is
// neither where it was last seen nor under its usual name.
func (r *Repo) locate(ctx context.Context, id string) (chatFile, error) {
	f, vanished, err := r.glance(ctx, id)
	if err != nil || f.ours() {
		return f, err
	}
	var listed []catalog.File
	if err := r.ask(ctx, listStage, func(tx *catalog.Tx) (err error) {
		listed, err = tx.WithID(0, id)
		return err
	}); err != nil {
		return f, err
	}
	paths := pathsOf(listed)
	if vanished || len(paths) > 0 {
		// It may be in the middle of a save, or have been moved by hand and not yet committed.
		r.awaitWriter()
		edited, err := r.git.Edited(ctx, MayHoldChats)
		if err != nil {
			return f, err
		}
		paths = append(paths, edited...)
	}
	if f, err = firstHolding(id, paths, r.readWork); err == nil && !f.ours() {
		err = notFoundf("there is no chat with the id %s", id)
	}
	return f, err
}

// glance looks for a chat wherever that takes no wait: where it was last seen, in the catalog as it stands, and
// under its usual name. If it is not found, vanished says that there was reason to expect it.
func (r *Repo) glance(ctx context.Context, id string) (f chatFile, vanished bool, err error) {
	return seek(ctx, id, r.readWork, r.lastSeen, r.asListed, r.byName)
}

// A hint gives paths where a chat may be.
type hint func(ctx context.Context, id string) ([]string, error)

// seek follows hints, the cheapest first, until read shows a file that holds the chat.
func seek(ctx context.Context, id string, read func(path string) (chatFile, error), hints ...hint) (f chatFile, hinted bool, err error) {
	for _, h := range hints {
		paths, err := h(ctx, id)
		if err == nil {
			f, err = firstHolding(id, paths, read)
		}
		if err != nil || f.ours() {
			return f, false, err
		}
		hinted = hinted || len(paths) > 0
	}
	return f, hinted, nil
}

func (r *Repo) lastSeen(_ context.Context, id string) ([]string, error) {
	if p := r.recall(id); p.path != "" {
		return []string{p.path}, nil
	}
	return nil, nil
}

// asListed asks the catalog without bringing it up to date. One that cannot answer just has no hint to give.
func (r *Repo) asListed(ctx context.Context, id string) ([]string, error) {
	var files []catalog.File
	_ = r.catalog.Read(ctx, func(tx *catalog.Tx) (err error) {
		files, err = tx.WithID(0, id)
		return err
	})
	return pathsOf(files), ctx.Err()
}

func (r *Repo) byName(_ context.Context, id string) ([]string, error) {
	return r.git.Tracked(namedFor(id))
}

// firstHolding reads the files at paths until one holds the chat.
func firstHolding(id string, paths []string, read func(path string) (chatFile, error)) (chatFile, error) {
	for _, path := range ownerFirst(id, paths) {
		if f, err := read(path); err != nil || f.ours() && f.ID == id {
			return f, err
		}
	}
	return chatFile{}, nil
}

// ownerFirst settles which of several files with one id is the chat: the one named for it, or else the first.
func ownerFirst(id string, paths []string) []string {
	slices.Sort(paths)
	if i := slices.IndexFunc(paths, namedFor(id)); i > 0 {
		paths[0], paths[i] = paths[i], paths[0]
	}
	return paths
}

func pathsOf(files []catalog.File) []string {
	paths := make([]string, len(files))
	for i := range files {
		paths[i] = files[i].Path
	}
	return paths
}

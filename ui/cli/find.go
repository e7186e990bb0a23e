package cli

import (
	"context"
	"errors"

	"chathub/chat"
	"chathub/repo"
)

// findChat opens the repository and returns the id of the chat that a CHAT argument names.
func (s *session) findChat(ctx context.Context, name string, in repo.Scope) (*repo.Repo, string, error) {
	r, err := s.repo()
	if err != nil {
		return nil, "", err
	}
	id, err := r.Find(ctx, name, in)
	return r, id, err
}

// findPastChat is findChat for a question about history. A deleted chat counts, if no other has that name.
func (s *session) findPastChat(ctx context.Context, name, at string) (*repo.Repo, string, error) {
	r, id, err := s.findChat(ctx, name, repo.Scope{At: at})
	if errors.Is(err, repo.ErrNotFound) {
		return s.findChat(ctx, name, repo.Scope{At: at, Deleted: true})
	}
	return r, id, err
}

// pin opens the repository and turns a REV into a commit once, so that HEAD~1 keeps its meaning while commits are
// made. No REV gives "", which stands for now.
func (s *session) pin(ctx context.Context, rev string) (*repo.Repo, string, error) {
	r, err := s.repo()
	if err != nil || rev == "" {
		return r, "", err
	}
	c, err := r.Resolve(ctx, rev)
	return r, c.Hash, err
}

// loadChat returns the chat that CHAT names, as it was at a REV, or with none, as it is now.
func (s *session) loadChat(ctx context.Context, name, rev string) (*repo.Repo, *chat.Chat, error) {
	r, at, err := s.pin(ctx, rev)
	var id string
	switch {
	case err != nil:
	case at == "":
		id, err = r.Find(ctx, name, repo.Scope{})
	default:
		_, id, err = s.findPastChat(ctx, name, at)
	}
	if err != nil {
		return nil, nil, err
	}
	c, err := loadVersion(r, id, at)
	return r, c, err
}

func loadVersion(r *repo.Repo, id, commit string) (*chat.Chat, error) {
	if commit == "" {
		return r.Load(id)
	}
	return r.LoadAt(id, commit)
}

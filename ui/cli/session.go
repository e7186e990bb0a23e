package cli

import (
	"context"
	"os"

	"chathub/chat/backend"
	"chathub/chat/config"
	"chathub/repo"
)

// session is what the commands share. Its config and backends are ready when a command runs, unless that is
// marked noConfig; the repository is opened only by those that ask for it.
type session struct {
	flags         config.Flags
	json          bool
	started       bool
	exampleConfig string

	config   *config.Config
	backends *backend.Set
	opened   *repo.Repo

	stdout, stderr *stream
	meter          *meter
}

func newSession(exampleConfig string) *session {
	stderr := newStream(os.Stderr)
	return &session{exampleConfig: exampleConfig, stdout: newStream(os.Stdout), stderr: stderr, meter: &meter{out: stderr}}
}

func (s *session) configure() error {
	c, err := config.Load(s.flags)
	if err != nil {
		return err
	}
	s.config, s.backends = c, backend.NewSet(c)
	return s.backends.Check()
}

// repo opens the user's repository, once. It is closed when the command ends.
func (s *session) repo() (*repo.Repo, error) {
	if s.opened != nil {
		return s.opened, nil
	}
	r, err := repo.Open(s.config.RepoDir(s.config.User), s.config.User)
	if err != nil {
		return nil, err
	}
	r.OnProgress(func(p repo.Progress) { s.meter.show(p.Task, int64(p.Done), int64(p.Total)) })
	s.opened = r
	return r, nil
}

// findChat opens the repository and returns the id of the chat that a CHAT argument names.
func (s *session) findChat(ctx context.Context, name string, in repo.Scope) (*repo.Repo, string, error) {
	r, err := s.repo()
	if err != nil {
		return nil, "", err
	}
	id, err := r.Find(ctx, name, in)
	return r, id, err
}

func (s *session) close() error {
	if s.opened == nil {
		return nil
	}
	return s.opened.Close()
}

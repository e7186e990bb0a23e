package cli

import (
	"context"
	"os"
	"path/filepath"

	"chathub/chat/backend"
	"chathub/chat/config"
	"chathub/repo"
	"chathub/repo/remote"
)

// session is what the commands share. Its config and backends are ready when a command runs, unless that is
// marked noConfig; the repository is opened only by those that ask for it.
type session struct {
	flags         config.Flags
	json          bool
	started       bool
	exampleConfig string

	config    *config.Config
	backends  *backend.Set
	opened    *repo.Repo
	firstHead string // HEAD when the repository was opened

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
	if err := remote.Finish(context.Background(), r); err != nil {
		s.warnf("a purge was cut off, and cannot be finished: %v", err)
	}
	s.opened = r
	s.firstHead, _ = r.Head() // whoever needs HEAD reports what is wrong with it
	return r, nil
}

// hasRepo reports whether the user has a repository yet, for the commands that must not make one.
func (s *session) hasRepo() bool {
	_, err := os.Stat(filepath.Join(s.config.RepoDir(s.config.User), ".git"))
	return err == nil
}

func (s *session) close() error {
	if s.opened == nil {
		return nil
	}
	if head, _ := s.opened.Head(); head != s.firstHead && s.opened.Git().PackDue() {
		defer s.packInBackground()
	}
	return s.opened.Close()
}

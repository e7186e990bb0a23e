package cli

import (
	"errors"
	"io"
	"os"

	"chathub/chat/backend"
	"chathub/chat/config"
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
	opened   []io.Closer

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

func (s *session) close() (err error) {
	for _, c := range s.opened {
		err = errors.Join(err, c.Close())
	}
	return err
}

package gitstore

import (
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Settings is the repository's own git configuration.
type Settings struct{ config *config.Config }

// Settings reads .git/config.
func (s *Store) Settings() Settings { return Settings{readConfig(s.gitPath("config"))} }

// Get returns the first value of a key, or "". The subsection may be "".
func (c Settings) Get(section, subsection, key string) string {
	options := c.config.Section(section).Options
	if subsection != "" {
		options = c.config.Section(section).Subsection(subsection).Options
	}
	if values := options.GetAll(key); len(values) > 0 {
		return values[0]
	}
	return ""
}

// EditSettings has edit change a copy of .git/config, and puts that in its place in one step.
func (s *Store) EditSettings(edit func(path string) error) error {
	return s.Locked(func() error {
		return s.replace("config", func(old []byte) ([]byte, error) {
			draft := s.tmpPath("config")
			defer func() { _ = os.Remove(draft) }()
			if err := os.WriteFile(draft, old, 0o600); err != nil {
				return nil, err
			}
			if err := edit(draft); err != nil {
				return nil, err
			}
			return os.ReadFile(draft)
		})
	})
}

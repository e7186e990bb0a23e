// Package config owns the settings: config.toml, the environment that beats it, and the names of users.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
)

// FileName is the configuration's name inside the home folder.
const FileName = "config.toml"

// Config is every setting in force.
type Config struct {
	Home      string // holds the configuration and a repository for each user
	Path      string // of the file, which need not exist
	User      string
	Model     string // as backend/model, or "" if none is set
	Theme     string // "auto", "dark" or "light"
	AutoTitle bool
	Keys      map[string][]string // by action; the app checks both
	Presets   map[string]Preset
	Backends  map[string]Backend // built-in and named
	Serve     Serve
	Sync      Sync
	Warnings  []string

	file *document
}

// Serve holds the settings of the endpoint.
type Serve struct {
	Listen, Key string
	Origins     []string
}

// Sync holds the settings of sync.
type Sync struct {
	Auto bool
}

// Flags are the global flags, which beat everything else.
type Flags struct {
	Config, User string
}

// Locate returns the home folder and the path of the configuration, without reading either.
func Locate(f Flags) (home, path string, err error) {
	if home = env("CHATHUB_HOME"); home == "" {
		if home, err = os.UserHomeDir(); err != nil {
			return "", "", fmt.Errorf("cannot find a home folder (%w): set CHATHUB_HOME", err)
		}
		home = filepath.Join(home, ".chathub")
	}
	if home, err = filepath.Abs(home); err != nil {
		return "", "", fmt.Errorf("cannot find the home folder: %w", err)
	}
	return home, cmp.Or(f.Config, filepath.Join(home, FileName)), nil
}

// Load reads the file and the environment. It writes nothing, runs nothing, and needs no file unless one is named.
func Load(f Flags) (*Config, error) {
	home, path, err := Locate(f)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil && (f.Config != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	c := &Config{Home: home, Path: path}
	if c.file, err = parse(path, data); err != nil {
		return nil, err
	}
	c.read(c.file.root)
	if err := errors.Join(c.file.mistakes...); err != nil {
		return nil, err
	}
	c.Warnings = c.file.root.unknownKeys()

	c.Model = cmp.Or(env("CHATHUB_MODEL"), c.Model)
	c.Serve.Key = cmp.Or(env("CHATHUB_SERVE_KEY"), c.Serve.Key)
	if c.User = cmp.Or(f.User, env("CHATHUB_USER"), c.User); c.User == "" {
		c.User = loginName()
	}
	if err := CheckUser(c.User); err != nil {
		return nil, err
	}
	return c, nil
}

// HoldsKey reports whether a key is written in the file itself.
func (c *Config) HoldsKey() bool { return c.file != nil && c.file.holdsKey }

// Mistake is an error that names the line of a key, for a value that only another package can judge.
func (c *Config) Mistake(text string, key ...string) error {
	if c.file == nil {
		return fmt.Errorf("%s %s", strings.Join(key, "."), text)
	}
	return errors.New(c.file.describe(key, text))
}

func (c *Config) read(t *table) {
	c.User, c.Model, c.AutoTitle = t.word("user"), t.word("model"), t.flag("auto_title")
	if err := CheckUser(c.User); c.User != "" && err != nil {
		t.refuse("user", "is not allowed: "+userRule)
	}
	switch c.Theme = cmp.Or(strings.ToLower(t.word("theme")), "auto"); c.Theme {
	case "auto", "dark", "light":
	default:
		t.refuse("theme", `must be "auto", "dark" or "light"`)
	}

	keys := t.table("keys")
	c.Keys = map[string][]string{}
	for _, action := range keys.names() {
		c.Keys[strings.ToLower(action)] = keys.texts(action)
	}
	c.Presets = readPresets(t.table("presets"))
	c.Backends = readBackends(t.table("backends"))

	serve := t.table("serve")
	c.Serve = Serve{cmp.Or(serve.word("listen"), "127.0.0.1:8787"), serve.secret("key"), serve.texts("origins")}
	if _, _, err := net.SplitHostPort(c.Serve.Listen); err != nil {
		serve.refuse("listen", `must be an address and a port, such as "127.0.0.1:8787"`)
	}
	c.Sync.Auto = t.table("sync").flag("auto")
}

func env(name string) string {
	return strings.TrimSpace(os.Getenv(name))
}

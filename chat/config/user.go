package config

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"unicode"
)

const (
	userRule = "a user name is letters, digits, '.', '_', '-' and '@', does not start with a dot or a dash, " +
		"is at most 255 bytes, and is not " + FileName
	maxUserBytes = 255 // the longest name of a folder
)

// CheckUser refuses a name that cannot safely be a folder beside the configuration.
func CheckUser(name string) error {
	if name == "" || len(name) > maxUserBytes || name != safeName(name) || strings.EqualFold(name, FileName) {
		return fmt.Errorf("cannot use %.80q as a user: %s", name, userRule)
	}
	return nil
}

// RepoDir is where a user's repository is, or would be.
func (c *Config) RepoDir(user string) string {
	return filepath.Join(c.Home, user)
}

// Users lists those who have a repository, by name.
func (c *Config) Users() []string {
	entries, _ := os.ReadDir(c.Home) // with no home folder there are none
	var users []string
	for _, e := range entries {
		if _, err := os.Stat(filepath.Join(c.RepoDir(e.Name()), ".git")); err == nil && CheckUser(e.Name()) == nil {
			users = append(users, e.Name())
		}
	}
	return users
}

func loginName() string {
	name := cmp.Or(env("USER"), env("LOGNAME"))
	if name == "" {
		if u, err := user.Current(); err == nil {
			name = u.Username
		}
	}
	return safeName(cmp.Or(name, "default"))
}

// safeName puts an underscore for each character that a user name may not have.
func safeName(name string) string {
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "-") {
		name = "_" + name[1:]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-@", r) {
			return r
		}
		return '_'
	}, name)
}

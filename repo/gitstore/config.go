package gitstore

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Identity is the author of commits.
type Identity struct{ Name, Email string }

// readConfig returns as much of a git configuration file as parses, which is nothing if there is no file.
func readConfig(path string) *config.Config {
	c := config.New()
	if data, err := os.ReadFile(path); err == nil {
		_ = config.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).Decode(c)
	}
	return c
}

// checkFormat refuses the kinds of repository that would be misread.
func (s *Store) checkFormat() error {
	c := readConfig(s.gitPath("config"))
	extensions := c.Section("extensions")
	var problem string
	switch {
	case strings.EqualFold(extensions.Option("objectformat"), "sha256"):
		problem = "it has SHA-256 ids: copy it with `git fast-export --all`, and `git fast-import` that in a folder made by `git init --object-format=sha1`"
	case strings.EqualFold(extensions.Option("refstorage"), "reftable"):
		problem = "it keeps refs in a reftable: run `git refs migrate --ref-format=files` there"
	case extensions.HasOption("compatobjectformat"):
		problem = "it has two kinds of id: run `git config --unset extensions.compatObjectFormat` there"
	case exists(s.gitPath("shallow")):
		problem = "it is a shallow clone: run `git fetch --unshallow` there"
	case exists(s.gitPath("objects/info/alternates")):
		problem = "it borrows objects from another: run `git repack -a -d && rm .git/objects/info/alternates` there"
	default:
		return nil
	}
	return fmt.Errorf("cannot open the repository %s, as %s", s.dir, problem)
}

// sparse reports whether files are left out of the work tree on purpose. They would be taken for deleted.
func (s *Store) sparse() bool {
	if !exists(s.gitPath("info/sparse-checkout")) {
		return false
	}
	option := func(file string) string { return readConfig(s.gitPath(file)).Section("core").Option("sparsecheckout") }
	return strings.EqualFold(cmp.Or(option("config.worktree"), option("config")), "true")
}

// readIdentity looks where git does, in git's order.
func (s *Store) readIdentity(fallback Identity) Identity {
	home, _ := os.UserHomeDir()
	var files []string
	if os.Getenv("GIT_CONFIG_NOSYSTEM") == "" {
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		files = append(files, global)
	} else {
		files = append(files, cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config")+"/git/config", home+"/.gitconfig")
	}
	found := identitySearch{home: home, gitDir: s.gitPath()}
	for _, file := range append(files, s.gitPath("config"), s.gitPath("config.worktree")) {
		found.read(file, 0)
	}
	// These would break the header of a commit.
	clean := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "").Replace
	first := func(values ...string) string {
		for i := range values {
			values[i] = strings.TrimSpace(clean(values[i]))
		}
		return cmp.Or(values...)
	}
	return Identity{
		Name:  first(os.Getenv("GIT_AUTHOR_NAME"), found.Name, fallback.Name, "chathub"),
		Email: first(os.Getenv("GIT_AUTHOR_EMAIL"), found.Email, fallback.Email),
	}
}

type identitySearch struct {
	Identity
	home, gitDir string
}

func (f *identitySearch) read(file string, depth int) {
	const maxIncludeDepth = 10 // as in git
	if depth > maxIncludeDepth {
		return
	}
	include := func(paths []string) {
		for _, path := range paths {
			if path = f.expand(path); !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file), path)
			}
			f.read(path, depth+1)
		}
	}
	for _, section := range readConfig(file).Sections {
		switch {
		case section.IsName("user"):
			f.Name, f.Email = cmp.Or(section.Option("name"), f.Name), cmp.Or(section.Option("email"), f.Email)
		case section.IsName("include"):
			include(section.OptionAll("path"))
		case section.IsName("includeIf"):
			for _, sub := range section.Subsections {
				dir, ok := strings.CutPrefix(sub.Name, "gitdir:")
				if ok && strings.HasPrefix(f.gitDir+"/", strings.TrimRight(f.expand(dir), "/*")+"/") {
					include(sub.OptionAll("path"))
				}
			}
		}
	}
}

func (f *identitySearch) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return f.home + "/" + rest
	}
	return path
}

package ui

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-shellwords"
)

// askPath asks for a path, which tab completes.
func (a *app) askPath(title, intro, text string, then func(path string)) {
	p := newPrompt(title, intro, text, func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("type a path, or drag a file in")
		}
		path, err := filepath.Abs(typedPath(text))
		if err == nil {
			then(path)
		}
		return err
	})
	p.complete = func() {
		before := p.Text()
		a.load(func() result {
			text, names := completePath(before)
			return func() {
				if p.Text() == before {
					p.Set(text)
					p.below = names
				}
			}
		})
	}
	a.dialog = p
}

// unquote reads a path as a terminal pastes a file that is dragged in: quoted, escaped, or as an address.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, `'`) || strings.HasPrefix(text, `"`) || strings.Contains(text, `\`) {
		if words, err := shellwords.Parse(text); err == nil && len(words) == 1 {
			text = words[0]
		}
	}
	if address, err := url.Parse(text); err == nil && address.Scheme == "file" {
		return address.Path
	}
	return text
}

// typedPath is the path that a person means.
func typedPath(text string) string {
	path := unquote(text)
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// homely is a path as people write it.
func homely(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", home+"/") {
		return "~" + path[len(home):]
	}
	return path
}

// completePath extends a path as far as it has only one way to go, and returns the names that it could go on to.
func completePath(text string) (longer string, names []string) {
	if text = unquote(text); text == "~" {
		return "~/", nil
	}
	dir, start := filepath.Split(text)
	for _, name := range listFolder(filepath.Clean(typedPath(dir)), strings.HasPrefix(start, ".")) {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return text, nil
	}
	common := []rune(names[0])
	for _, name := range names {
		for !strings.HasPrefix(name, string(common)) {
			common = common[:len(common)-1]
		}
	}
	if len(names) == 1 {
		names = nil
	}
	if len(common) < len([]rune(start)) {
		return text, names
	}
	return dir + string(common), names
}

// listFolder returns the names in a folder, those of folders with a slash. One that cannot be read has none.
func listFolder(dir string, hidden bool) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			name += "/"
		}
		if hidden || !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

// browse picks a file or a folder by walking from dir.
func (a *app) browse(dir string, then func(path string)) {
	a.load(func() result {
		names := listFolder(dir, false)
		return func() {
			var choices []choice
			for _, name := range append(names, "../") {
				path, run := filepath.Join(dir, name), then
				if strings.HasSuffix(name, "/") {
					run = func(path string) { a.browse(path, then) }
				}
				choices = append(choices, choice{label: name, run: func() { run(path) }})
			}
			p := &picker{title: homely(dir)}
			p.set(append(choices, choice{label: "This whole folder", run: func() { then(dir) }}))
			a.dialog = p
		}
	})
}

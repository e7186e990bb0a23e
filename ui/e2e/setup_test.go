package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestConfigInitWritesThePrivateExampleOnce(t *testing.T) {
	m := newMachine(t)
	path := filepath.Join(m.home, ".chathub", "config.toml")
	if out := m.run("config", "init"); !strings.Contains(out, path) {
		t.Errorf("it said %q", out)
	}
	example, _ := os.ReadFile("../../config.example.toml")
	if written, err := os.ReadFile(path); err != nil || string(written) != string(example) {
		t.Errorf("it did not write the example: %v", err)
	}
	for path, mode := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}

	m.configure("theme = 'dark'")
	m.fails(1, "already exists", "config", "init")
	if kept, _ := os.ReadFile(path); string(kept) != "theme = 'dark'" {
		t.Errorf("the file became %q", kept)
	}
	m.run("config", "init", "--config", "elsewhere/c.toml")
	m.run("models", "--config", "elsewhere/c.toml")
}

func TestAMistakeInTheConfigurationStopsOnlyWhatNeedsIt(t *testing.T) {
	m := newMachine(t)
	m.configure("\n[backends.work]\nurl = 'http://127.0.0.1'\ntype = 'bard'\n")
	m.fails(1, "config.toml, line 4: backends.work.type must be", "models")
	m.run("help", "models")
	if out := m.run("version"); !strings.HasPrefix(out, "chathub ") || !strings.Contains(out, runtime.Version()) || out != m.run("--version") {
		t.Errorf("version: %q", out)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if !strings.Contains(m.run("completion", shell), "__complete") {
			t.Errorf("no script for %s", shell)
		}
	}
}

func TestModelsListsWhatAnswersAndWarnsOfTheRest(t *testing.T) {
	m := newMachine(t)
	m.startBackend()
	m.configure("colour = 'red'")
	r := m.try("models")
	if r.code != 0 || r.stdout != "openai/large\nopenai/small\necho\n" ||
		!strings.Contains(r.stderr, "`ollama serve`") || !strings.Contains(r.stderr, "line 1: colour is not a key") {
		t.Errorf("got %+v", r)
	}
	var models []string
	if m.runJSON(&models, "models"); !slices.Equal(models, strings.Fields(r.stdout)) {
		t.Errorf("as JSON: %q", models)
	}
}

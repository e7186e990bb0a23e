package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"chathub/chat/backend/backendtest"
)

// diagnose runs doctor, which must end with that status, and returns its findings as "area status: text: mend".
func (m *machine) diagnose(code int) (report string) {
	m.t.Helper()
	var findings []map[string]string
	if err := json.Unmarshal([]byte(m.fails(code, "", "doctor", "--json").stdout), &findings); err != nil {
		m.t.Fatal(err)
	}
	for _, f := range findings {
		report += f["area"] + " " + f["status"] + ": " + f["text"] + ": " + f["mend"] + "\n"
	}
	return report
}

func TestDoctorPassesAFreshMachineAndLeavesItSo(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	wantPhrases(t, m.run("doctor"), "Configuration", "Repository", "Backends", "`ollama serve`", "Terminal", "No problems")
	if left, _ := os.ReadDir(m.home); len(left) > 0 {
		t.Errorf("it made %v", left)
	}
	m.setenv("CHATHUB_HOME", filepath.Join(m.write("file", ""), "home"))
	m.write("empty.toml", "")
	wantPhrases(t, m.fails(1, "", "doctor", "--config", "empty.toml").stdout, "set CHATHUB_HOME")
}

func TestDoctorNamesEachMistakeInTheConfiguration(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.configure("theme = 'blue'\nauto_title = 'yes'")
	wantPhrases(t, m.diagnose(1), "line 1: theme", "line 2: auto_title", "repository warning: not checked", "terminal ok")
	m.configure("[keys]\nsearch = 'ctrl+t'")
	wantPhrases(t, m.diagnose(1), "line 2: keys.search clashes with time_travel")
}

func TestDoctorChecksBackendsAndModelsAndNeverPrintsAKey(t *testing.T) {
	t.Parallel()
	const key = "sk-test-0123456789abcdef"
	m := newMachine(t)
	server := m.startBackend()
	m.configure("model = 'ollama/gemma'\nmodl = 'x'\n[backends.openai]\napi_key = '" + key + "'\n" +
		"[backends.work]\nurl = 'http://tester:" + key + "@" + backendtest.ClosedAddress(t) + "'\n" +
		"[presets.a]\nmodel = 'openai/small'\n[presets.b]\nmodel = 'openai/medium'\n[presets.c]\nmodel = 'gemini/flash'")
	if err := os.Chmod(filepath.Join(m.home, ".chathub", "config.toml"), 0o644); err != nil {
		t.Fatal(err)
	}
	report := m.diagnose(1)
	wantPhrases(t, report, "line 2: modl", "chmod 600", "problem: cannot reach Ollama", "problem: cannot reach work", "ok: openai answers, with 2 models",
		"ok: the preset a uses", "warning: the preset b uses", "problem: the preset c uses gemini/flash, but gemini needs an API key: set GEMINI_API_KEY")
	if strings.Contains(report+m.try("doctor").stdout, key[8:]) || len(server.Requests()) > 0 {
		t.Errorf("it printed the key, or sent a prompt:\n%s", report)
	}
}

func TestDoctorMendsADamagedCatalogAndWarnsOfAPoorTerminal(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("One")
	catalogs, _ := filepath.Glob(filepath.Join(m.dir, ".git", "chathub", "catalog*"))
	for _, path := range catalogs {
		if err := os.WriteFile(path, []byte(strings.Repeat("junk", 4096)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if len(catalogs) == 0 {
		t.Fatal("there is no catalog to damage")
	}
	m.env = append(m.env, "TERM=dumb", "LANG=C", "EDITOR=no-such-editor --wait")
	wantPhrases(t, m.diagnose(0), "ok: every chat can be read (1)", `warning: TERM is "dumb"`, "set LANG", "no-such-editor is not installed")
}

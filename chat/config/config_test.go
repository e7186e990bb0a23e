package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"chathub/chat"
)

// emptyHome gives the test a home folder, and an environment that sets nothing else.
func emptyHome(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"CHATHUB_USER", "CHATHUB_MODEL", "CHATHUB_SERVE_KEY", "WORK_KEY"} {
		t.Setenv(name, "")
	}
	for _, b := range builtIns() {
		for _, name := range []string{b.urlEnv, b.keyEnv} {
			if name != "" {
				t.Setenv(name, "")
			}
		}
	}
	home := t.TempDir()
	t.Setenv("CHATHUB_HOME", home)
	t.Setenv("USER", "tester")
	return home
}

func load(t *testing.T, text string, f Flags) (*Config, error) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(os.Getenv("CHATHUB_HOME"), FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Load(f)
	if c != nil {
		c.file = nil
	}
	return c, err
}

func mustLoad(t *testing.T, text string) *Config {
	t.Helper()
	c, err := load(t, text, Flags{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func example(t *testing.T) (asShipped, switchedOn string) {
	t.Helper()
	data, err := os.ReadFile("../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data), regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(data), "$1")
}

func inUse(c *Config) []string {
	var names []string
	for name, b := range c.Backends {
		if b.InUse {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestNoFileIsNeededAndTheExampleChangesNothing(t *testing.T) {
	emptyHome(t)
	bare, err := Load(Flags{})
	if err != nil {
		t.Fatal(err)
	}
	if bare.User != "tester" || bare.Model != "" || bare.Theme != "auto" || !slices.Equal(inUse(bare), []string{"echo", "ollama"}) {
		t.Errorf("defaults: %+v", bare)
	}
	bare.file = nil
	if text, _ := example(t); !reflect.DeepEqual(mustLoad(t, text), bare) {
		t.Error("the example as shipped changes a setting")
	}
	if _, err := Load(Flags{Config: filepath.Join(bare.Home, "absent.toml")}); err == nil {
		t.Error("a file that was named but is missing went unreported")
	}
}

func TestEveryExampleWorksWhenSwitchedOn(t *testing.T) {
	emptyHome(t)
	_, text := example(t)
	c := mustLoad(t, text)
	for _, pair := range [][2]any{
		{c.Warnings, []string(nil)},
		{[]any{c.User, c.Model, c.AutoTitle, c.Sync.Auto}, []any{"personal", "ollama/gemma2:9b", true, true}},
		{c.Keys, map[string][]string{"menu": {"ctrl+p", "f2"}}},
		{c.Serve, Serve{"127.0.0.1:8787", "a long random text", []string{"http://localhost:3000"}}},
		{c.Backends["ollama"].MaxContext, 32768},
		{c.Backends["work"], Backend{Name: "work", Type: "openai", URL: "https://llm.example.com/v1",
			Key: "paste the key here", KeyEnv: "WORK_KEY", KeyCommand: "pass show llm/work", NeedsKey: true, InUse: true,
			FirstTokenTimeout: 10 * time.Minute, StallTimeout: 2 * time.Minute}},
		{c.Presets["review"], Preset{"work/gpt-4.1", "Review this code. Name faults before style.", chat.Params{
			Temperature: new(0.2), TopP: new(0.9), MaxTokens: 2000, Seed: new(7), Stop: []string{"THE END"}, ReasoningEffort: "low"}}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got %+v, want %+v", pair[0], pair[1])
		}
	}
}

func TestTheExampleExplainsEveryKey(t *testing.T) {
	emptyHome(t)
	_, text := example(t)
	d, err := parse(FileName, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	new(Config).read(d.root)
	var check func(*table)
	check = func(tb *table) {
		for _, key := range tb.read {
			if _, builtIn := builtIns()[key]; !builtIn && !strings.Contains(text, "\n"+key+" = ") && !strings.Contains(text, "\n["+key) &&
				!strings.Contains(text, "."+key+"]") {
				t.Errorf("%v %s is not in the example", tb.path, key)
			}
		}
		for _, child := range tb.children {
			check(child)
		}
	}
	check(d.root)
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	emptyHome(t)
	const clean = "theme = \"dark\"\n[presets.ja]\nsystem = \"\"\"\n日本語で\n答えて\"\"\"\ntemperature = 1.0\n[backends.ollama]\nstall_timeout = \"5m\"\n"
	want := mustLoad(t, clean)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          wide,
		"case and spaces": strings.NewReplacer("theme", "Theme", "dark", " Dark ", "backends.ollama", "Backends.Ollama", "5m", "5 m", "1.0", "1").Replace(clean),
	} {
		if got := mustLoad(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestFlagsBeatTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	emptyHome(t)
	const text = "user = 'file'\nmodel = 'a/file'\nserve.key = 'file'\n[backends.openai]\nurl = 'http://file.test'\napi_key = 'file'\n"
	for _, name := range []string{"CHATHUB_USER", "CHATHUB_MODEL", "CHATHUB_SERVE_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"} {
		t.Setenv(name, "env")
	}
	c := mustLoad(t, text)
	if got := []string{c.User, c.Model, c.Serve.Key, c.Backends["openai"].Key, c.Backends["openai"].URL}; !slices.Equal(got, slices.Repeat([]string{"env"}, 5)) {
		t.Errorf("got %q", got)
	}
	if c, _ := load(t, text, Flags{User: "flag"}); c.User != "flag" {
		t.Errorf("user %q", c.User)
	}
}

func TestAHostedBackendIsInUseOnceItHasAKey(t *testing.T) {
	emptyHome(t)
	t.Setenv("ANTHROPIC_API_KEY", "k")
	got := inUse(mustLoad(t, "[backends.gemini]\napi_key_command = 'true'\n[backends.openrouter]\nmax_context = 9\n"))
	if !slices.Equal(got, []string{"anthropic", "echo", "gemini", "ollama"}) {
		t.Errorf("in use: %q", got)
	}
}

func TestAMistakeIsReportedWithItsLineAndKeyButNoSecret(t *testing.T) {
	emptyHome(t)
	const work = "[backends.work]\nurl = 'http://llm.test'\n"
	for text, want := range map[string]string{
		"\nmodel = 3":                        "line 2: model must be text",
		"model = ollama/x":                   "line 1: model: not a value",
		"model\u3000= 'echo'":                "line 1: it has a full-width",
		"model =\u00a0'echo'":                "line 1: it has a full-width",
		"model = '日本'\u3000# x":              "line 1: it has a full-width",
		"theme = 'blue'":                     "line 1: theme must be",
		"user = '../x'":                      "line 1: user is not allowed",
		"auto_title = 'yes'":                 "line 1: auto_title must be true or false",
		"backends = 1":                       "line 1: backends must be a table",
		"\n[backends.work]\ntype = 'ollama'": "line 2: backends.work.url is missing",
		"[backends.echo]":                    "line 1: backends.echo needs another name",
		"[presets.a]\n\ntemperature = 3":     "line 3: presets.a.temperature must be from 0 to 2",
		"[presets]\na = {top_p = nan}":       "line 2: presets.a.top_p must be from 0 to 1",
		"[keys]\nmenu = ['f2', 3]":           "line 2: keys.menu must be text",
		"[serve]\nlisten = '8787'":           "line 2: serve.listen must be an address",
		"user = 'a'\nuser = 'b'":             "line 2: user: ",
		work + "stall_timeout = 30":          "line 3: backends.work.stall_timeout must be a length of time",
		work + "api_key = sk-5ecret":         "line 3: api_key: not a value",
		work + "api_key = 5ecret":            "line 3: api_key: not a value",
		work + "api_key = \"sk-5ecret":       "line 3: api_key: ",
		work + "api_key = ['sk-5ecret']":     "line 3: backends.work.api_key must be text",
		work + "sk-5ecret":                   "line 3: ",
		"backends.w.url = 'me:5ecret@host'":  "line 1: backends.w.url must be an address",
	} {
		_, err := load(t, text, Flags{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "5ecret") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAnUnknownKeyIsAWarning(t *testing.T) {
	emptyHome(t)
	c := mustLoad(t, "modl = 'x'\n[backends.ollama]\n\napikey = '5ecret'\n")
	all := strings.Join(c.Warnings, "\n")
	if len(c.Warnings) != 2 || !strings.Contains(all, "line 1: modl ") || !strings.Contains(all, "line 4: backends.ollama.apikey ") || strings.Contains(all, "5ecret") {
		t.Errorf("warnings: %q", c.Warnings)
	}
}

func TestOllamaHostIsReadAsOllamaReadsIt(t *testing.T) {
	for text, want := range map[string]string{
		"box":                     "http://box:11434",
		"box:80":                  "http://box:80",
		":9000":                   "http://127.0.0.1:9000",
		"0.0.0.0":                 "http://127.0.0.1:11434",
		"::1":                     "http://[::1]:11434",
		"http://[::]:9":           "http://127.0.0.1:9",
		"http://box":              "http://box",
		`"https://box/llm/"`:      "https://box/llm",
		"http://localhost:114/v1": "http://localhost:114",
	} {
		if got := ollamaURL(text); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestUserNames(t *testing.T) {
	home := emptyHome(t)
	for _, name := range []string{"", ".", "..", ".git", "-rf", "a/b", "a b", "a\x00", "\xff", "config.toml", "Config.TOML", strings.Repeat("a", 256)} {
		if CheckUser(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
	t.Setenv("USER", `.CORP\tester s`)
	c := mustLoad(t, "")
	if c.User != "_CORP_tester_s" {
		t.Errorf("the login name became %q", c.User)
	}
	for _, dir := range []string{"a.b-c_d@e/.git", "田中/.git", "notes", ".trash/.git"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if got := c.Users(); !slices.Equal(got, []string{"a.b-c_d@e", "田中"}) {
		t.Errorf("users: %q", got)
	}
}

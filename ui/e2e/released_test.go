package e2e

// What is in this file has been released. Add to it, and change nothing that is there.

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/repo/repotest"
)

// withFormat1 is a machine with a repository that the first release wrote, its draft and catalog included.
func withFormat1(t *testing.T) *machine {
	t.Parallel()
	m := newMachine(t)
	m.configure("")
	repotest.Run(t, exec.Command("tar", "-xzf", "testdata/format1.tar.gz", "--no-same-owner", "-C", filepath.Dir(m.dir)))
	return m
}

func canonical(t *testing.T, text string) string {
	t.Helper()
	value := jsontext.Value(text)
	if err := value.Canonicalize(); err != nil {
		t.Fatal(err)
	}
	return string(value)
}

func TestARepositoryOfFormat1OpensWhole(t *testing.T) {
	m := withFormat1(t)
	commits := strings.Fields(m.git("rev-list", "HEAD"))
	for _, commit := range commits {
		for _, path := range strings.Fields(m.git("ls-tree", "-r", "--name-only", commit, "chats")) {
			got := m.run("show", "--json", "--at", commit, strings.TrimSuffix(filepath.Base(path), ".json"))
			if want := m.git("show", commit+":"+path); canonical(t, got) != canonical(t, want) {
				t.Errorf("at %s it shows %s for %s", commit, got, want)
			}
		}
	}
	if len(commits) != 9 {
		t.Errorf("the commits are %q", commits)
	}
	wantPhrases(t, m.run("list", "--deleted"), "Shopping (fork)")
	wantPhrases(t, m.run("search", "--history", "mistake"), "Shopping")
	wantPhrases(t, m.run("export", "--format", "html", "Shopping"), "notes.txt", "buy milk")
	m.open("open", "Shopping").see("an unsent draft").quit()

	m.run("ask", "--chat", "Every field", "More")
	if removed := regexp.MustCompile(`(?m)^-[^-].*`).FindAllString(m.git("diff", commits[0], "HEAD"), -1); len(removed) > 0 {
		t.Errorf("a turn removed %q", removed)
	}
	m.checkClean()
}

func TestReleasedFlagsAreStillThere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for command, flags := range map[string]string{
		"open": "--user --config --json", "config init": "", "completion": "", "version": "", "models": "", "doctor": "",
		"ask":  "-m --model -c --continue --chat --system --attach --no-save --preset --retry --fit",
		"list": "-n --limit --at --deleted", "show": "--at --reasoning", "log": "-n --limit", "diff": "",
		"restore": "--at --all", "fork": "--at", "rename": "", "rm": "", "stats": "",
		"pin": "--undo", "archive": "--undo", "tag": "--undo", "rate": "--undo --message",
		"import": "--dry-run --attachments", "export": "--format --out --overwrite",
		"search": "-n --limit --regex --history --chat", "serve": "--listen", "sync": "-y --yes", "purge": "-y --yes --erase",
	} {
		help := m.run(append(strings.Fields(command), "--help")...)
		for _, name := range append(strings.Fields(flags), "chathub "+command) {
			if !regexp.MustCompile(" " + name + `[ ,\n]`).MatchString(help) {
				t.Errorf("%s lacks %s", command, name)
			}
		}
	}
}

func TestReleasedJSONKeysAreStillThere(t *testing.T) {
	m := withFormat1(t)
	m.writeExport("export.json", 1, 2)
	for _, c := range [][2]string{
		{"list", "id title created updated messages path"},
		{"log Shopping", "commit time action chat subject"},
		{"search --history mistake", "chat title message role time snippet commit"},
		{"stats", "chats messages alternates by_model by_month by_day by_hour by_source models"},
		{"ask -m echo Hello", "chat commit message"},
		{"import export.json", "added updated unchanged skipped"},
		{"fork Hello", "chat commit"}, {"rename Hello Hi", "chat commit"}, {"pin Hi", "chat commit"}, {"archive Hi", "chat commit"},
		{"tag Hi a", "chat commit"}, {"rate Hi up", "chat commit"}, {"rm Hi", "chat commit"}, {"restore Hi", "chat commit"},
		{"doctor", "area status text"}, {"version", "version go platform"},
	} {
		var document jsontext.Value
		m.runJSON(&document, strings.Fields(c[0])...)
		for _, key := range strings.Fields(c[1]) {
			if !strings.Contains(canonical(t, string(document)), `"`+key+`":`) {
				t.Errorf("%s lacks %s: %s", c[0], key, document)
			}
		}
	}
}

func TestReleasedConfigurationKeysAndRoutesAreStillThere(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.startBackend()
	m.configure(`user = "tester"
model = "echo"
theme = "dark"
auto_title = false
keys = {menu = ["ctrl+p", "f3"], help = "f1"}
serve = {listen = "127.0.0.1:0", key = "", origins = ["http://localhost:3000"]}
sync = {auto = false}
[backends.work]
type = "openai"
url = "` + server.URL + `"
api_key_env = "WORK_KEY"
api_key = "key"
api_key_command = "echo key"
first_token_timeout = "10m"
stall_timeout = "2m"
max_context = 32768
[presets.all]
model = "work/small"
system = "Be brief."
temperature = 0.2
top_p = 0.9
max_tokens = 2000
seed = 7
stop = ["END"]
reasoning_effort = "low"`)
	if r := m.try("ask", "--preset", "all", "Hello"); r != (result{stdout: "Reply 1\n"}) {
		t.Errorf("got %+v", r)
	}
	e := m.serve()
	e.url = strings.TrimSuffix(e.url, "/v1")
	for _, prefix := range []string{"", "/v1"} {
		if r := e.send(http.MethodGet, prefix+"/models", ""); r.status != http.StatusOK {
			t.Errorf("%s/models gave %+v", prefix, r)
		}
		e.post(prefix+"/chat/completions", `{"model": "echo", "messages": [{"role": "user", "content": "Hello"}]}`)
		e.post(prefix+"/work/small/filter/inlet", `{"body": {}}`)
		e.post(prefix+"/work/small/filter/outlet", `{"body": {}}`)
	}
}

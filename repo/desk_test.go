package repo

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"chathub/chat"
	"chathub/repo/repotest"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

// desk is a person at work on one repository: with chathub, with an editor and with git.
type desk struct {
	*Repo
	t testing.TB
}

func newDesk(t testing.TB) *desk { return deskAt(t, filepath.Join(t.TempDir(), "tester")) }

// deskAt starts another chathub on a repository.
func deskAt(t testing.TB, dir string) *desk {
	t.Helper()
	r, err := Open(dir, "tester")
	d := &desk{r, t}
	d.ok(err)
	t.Cleanup(d.quit)
	return d
}

// quit is Close for a slow machine, on which Close may return before the catalog is done with the folder.
func (d *desk) quit() {
	d.background.Wait()
	d.ok(d.Close())
}

// restart quits, and starts again. With lose, the catalog is deleted in between.
func (d *desk) restart(lose bool) *desk {
	d.t.Helper()
	d.quit()
	if lose {
		d.ok(d.catalog.Discard())
		d.ok(d.index.Discard())
	}
	return deskAt(d.t, d.Dir())
}

func (d *desk) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) equal(what string, got, want any) {
	d.t.Helper()
	if !reflect.DeepEqual(got, want) {
		d.t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// refused wants an error that says all of these things.
func (d *desk) refused(err error, says ...string) {
	d.t.Helper()
	for _, words := range says {
		if err == nil || !strings.Contains(err.Error(), words) {
			d.t.Fatalf("got the error %v, and want one that says %q", err, words)
		}
	}
}

func (d *desk) run(args ...string) string {
	d.t.Helper()
	return repotest.Git(d.t, d.Dir(), args...)
}

// commitAt commits everything by hand, with the clock at that time.
func (d *desk) commitAt(when, message string) string {
	d.t.Helper()
	d.run("add", "-A")
	cmd := repotest.Command(d.Dir(), "commit", "-q", "--allow-empty", "-m", message)
	cmd.Env = append(cmd.Env, "GIT_COMMITTER_DATE="+when)
	repotest.Run(d.t, cmd)
	return d.head()
}

func (d *desk) sound(status ...string) {
	d.t.Helper()
	repotest.Sound(d.t, d.Dir(), status...)
}

func (d *desk) head() string {
	d.t.Helper()
	head, err := d.Head()
	d.ok(err)
	return head
}

func (d *desk) put(path, text string) {
	d.t.Helper()
	path = filepath.Join(d.Dir(), path)
	d.ok(os.MkdirAll(filepath.Dir(path), 0o777))
	d.ok(os.WriteFile(path, []byte(text), 0o666))
}

func (d *desk) file(path string) string {
	d.t.Helper()
	data, err := os.ReadFile(filepath.Join(d.Dir(), path))
	d.ok(err)
	return string(data)
}

func (d *desk) replace(path, old, text string) {
	d.t.Helper()
	d.put(path, strings.ReplaceAll(d.file(path), old, text))
}

// parrot is a backend that repeats the last prompt.
type parrot struct{ chat.Backend }

func (parrot) Describe(context.Context, string) (chat.ModelInfo, error) { return chat.ModelInfo{}, nil }

func (parrot) Stream(_ context.Context, req chat.Request, emit func(chat.Delta)) (chat.Result, error) {
	emit(chat.Delta{Content: "re: " + req.Messages[len(req.Messages)-1].Content})
	return chat.Result{}, nil
}

// begin saves a prompt, and leaves its reply to come.
func (d *desk) begin(c *chat.Chat, prompt string, files ...chat.File) (*chat.Reply, error) {
	m := chat.NewMessage(chat.User, prompt)
	for _, f := range files {
		m.Attachments = append(m.Attachments, f.Attachment)
	}
	manager := chat.Manager{Store: d.Repo, Backend: func(string) (chat.Backend, error) { return parrot{}, nil }}
	return manager.Begin(d.t.Context(), chat.Turn{Chat: c, Add: []chat.Message{m}, Files: files, Model: "test/parrot"})
}

// say takes a whole turn.
func (d *desk) say(c *chat.Chat, prompt string, files ...chat.File) *chat.Chat {
	d.t.Helper()
	reply, err := d.begin(c, prompt, files...)
	d.ok(err)
	d.ok(reply.Run(d.t.Context(), func(chat.Delta) {}))
	return reply.Chat
}

// start takes the first turn of a new chat, and returns it with its path.
func (d *desk) start(prompt string) (*chat.Chat, string) {
	d.t.Helper()
	c := d.say(chat.New(), prompt)
	return c, usualPath(c)
}

func (d *desk) load(id string) *chat.Chat {
	d.t.Helper()
	c, err := d.Load(id)
	d.ok(err)
	return c
}

func (d *desk) loadAt(id, commit string) *chat.Chat {
	d.t.Helper()
	c, err := d.LoadAt(id, commit)
	d.ok(err)
	return c
}

func (d *desk) list(q ListQuery) []Summary {
	d.t.Helper()
	list, err := d.List(d.t.Context(), q)
	d.ok(err)
	return list
}

// titles is a list as one line.
func (d *desk) titles(q ListQuery) string {
	d.t.Helper()
	return joinEach(d.list(q), func(s Summary) string { return s.Title })
}

func (d *desk) log(q LogQuery) []Commit {
	d.t.Helper()
	log, err := d.Log(d.t.Context(), q)
	d.ok(err)
	return log
}

// actions is a chat's log as one line, newest first.
func (d *desk) actions(id string) string {
	d.t.Helper()
	return joinEach(d.log(LogQuery{Chat: id}), func(c Commit) string { return string(c.Action) })
}

// scan returns the paths of the files that Scan names.
func (d *desk) scan() string {
	d.t.Helper()
	problems, err := d.Scan(d.t.Context())
	d.ok(err)
	return joinEach(problems, func(p Problem) string { return p.Path })
}

// threadOf is a chat's thread as one line.
func threadOf(c *chat.Chat) string {
	return joinEach(c.Messages, func(m chat.Message) string { return m.Content })
}

func joinEach[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

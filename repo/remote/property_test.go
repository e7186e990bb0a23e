package remote

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chathub/chat"
	"chathub/repo"
	"chathub/repo/repotest"
)

var seeds = flag.Int("seeds", 4, "how many seeds the property test tries")

func TestMain(m *testing.M) {
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

// world is three machines and their remote, and what must be true of them in the end.
type world struct {
	t        *testing.T
	rng      *rand.Rand
	remote   string
	machines []*repo.Repo
	said     map[string]string // the chat of each text
	taken    map[string]bool   // texts that a delete or a restore removed somewhere
	purged   map[string]bool
	chats    int
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) sync(r *repo.Repo) {
	w.t.Helper()
	done, err := Sync(w.t.Context(), r, Options{URL: w.remote, Confirm: func(string) bool { return true }})
	if w.ok(err); len(done.Warnings) > 0 {
		w.t.Fatalf("it warns %q", done.Warnings)
	}
}

// say adds a message after parent. Its text names the chat, so that a purge can be checked.
func (w *world) say(r *repo.Repo, c *chat.Chat, parent string) {
	m := chat.NewMessage(chat.User, fmt.Sprintf("%s %d.", mark(c.ID), len(w.said)))
	_, err := r.Update(c.ID, func(*chat.Chat) (chat.Change, error) {
		return chat.Change{Chat: c.Through(parent).Append(m), Action: chat.ActionUser, Text: m.Content}, nil
	})
	w.ok(err)
	w.said[m.Content] = c.ID
}

func mark(id string) string { return "secret" + id + "x" }

// removing runs a change, and notes the messages that it took from the chat.
func (w *world) removing(r *repo.Repo, c *chat.Chat, change func() (string, error)) {
	_, err := change()
	w.ok(err)
	after, _ := r.Load(c.ID)
	for _, m := range c.All() {
		w.taken[m.Content] = w.taken[m.Content] || after == nil || !after.Has(m.ID)
	}
}

func (w *world) step() {
	ctx, n := w.t.Context(), w.rng.IntN(len(w.machines))
	r, kind := w.machines[n], w.rng.IntN(20)
	listed, err := r.List(ctx, repo.ListQuery{})
	w.ok(err)
	if kind < 6 {
		w.t.Log(n, "syncs")
		w.sync(r)
		return
	} else if kind < 8 || len(listed) == 0 {
		w.chats++
		w.t.Log(n, "starts", w.chats)
		w.say(r, &chat.Chat{Format: chat.Format, ID: fmt.Sprintf("%016x", w.chats), Title: "New", Created: chat.Now()}, "")
		return
	}
	slices.SortFunc(listed, func(a, b repo.Summary) int { return strings.Compare(a.ID, b.ID) })
	c, err := r.Load(listed[w.rng.IntN(len(listed))].ID)
	w.ok(err)
	w.t.Log(n, "does", kind, "to", c.ID)
	switch kind {
	case 14:
		w.say(r, c, c.All()[w.rng.IntN(len(c.All()))].Parent)
	case 15:
		_, _, err = r.Rename(c.ID, fmt.Sprint(mark(c.ID), w.rng.IntN(100)))
	case 16:
		w.removing(r, c, func() (string, error) { return r.Delete(c.ID) })
	case 17, 18:
		log, err := r.Log(ctx, repo.LogQuery{Chat: c.ID})
		w.ok(err)
		if at := log[w.rng.IntN(len(log))].Hash; w.holds(r, c.ID, at) {
			w.removing(r, c, func() (string, error) { return r.Restore(ctx, c.ID, at) })
		}
	case 19:
		_, err = Purge(ctx, r, c.ID)
		w.purged[c.ID] = true
	default:
		w.say(r, c, c.Leaf())
	}
	w.ok(err)
}

func (w *world) holds(r *repo.Repo, id, commit string) bool {
	_, err := r.LoadAt(id, commit)
	return err == nil
}

func (w *world) check() {
	t, first := w.t, w.machines[0]
	history := repotest.Git(t, w.remote, "log", "--all", "-p", "-m")
	for _, r := range w.machines {
		repotest.Sound(t, r.Dir())
		if got, want := repotest.Git(t, r.Dir(), "rev-parse", "main^{tree}"), repotest.Git(t, w.remote, "rev-parse", "main^{tree}"); got != want {
			t.Fatalf("%s has the tree %s, and the remote %s", r.Dir(), got, want)
		}
		for id := range w.purged {
			if holders := repotest.Holders(t, r.Dir(), r.Dir(), mark(id)); len(holders) > 0 || strings.Contains(history, mark(id)) {
				t.Fatalf("the purged chat %s is in %q, or in the remote's history", id, holders)
			}
		}
	}
	for _, text := range slices.Sorted(maps.Keys(w.said)) {
		if id := w.said[text]; w.purged[id] {
			continue
		} else if !strings.Contains(history, text) {
			t.Fatalf("%q is gone from history", text)
		} else if !w.taken[text] {
			c, err := first.Load(id)
			if err != nil || !slices.ContainsFunc(c.All(), func(m chat.Message) bool { return m.Content == text }) {
				t.Fatalf("%q is lost from %+v (%v)", text, c, err)
			}
		}
	}
}

func TestThreeMachinesEndAlikeWithNothingLostAndNothingPurgedLeft(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{t: t, rng: rand.New(rand.NewPCG(seed, 8)), remote: t.TempDir(),
				said: map[string]string{}, taken: map[string]bool{}, purged: map[string]bool{}}
			repotest.Git(t, w.remote, "init", "-q", "--bare", "-b", "main")
			for range 3 {
				r, err := repo.Open(filepath.Join(t.TempDir(), "tester"), "tester")
				w.ok(err)
				t.Cleanup(func() { w.ok(r.Close()) })
				w.machines = append(w.machines, r)
			}
			for range 70 {
				w.step()
			}
			for _, r := range slices.Concat(w.machines, w.machines) {
				w.sync(r)
			}
			w.check()
		})
	}
}

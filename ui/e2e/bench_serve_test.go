package e2e

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"

	"chathub/chat"
	"chathub/repo/repotest"
)

const (
	crowdClients = 50
	crowdUsers   = 10
)

// crowd has every client hold a chat of so many streamed turns with echo, all at once. Half of them name their chats.
// It checks that each chat is whole, once, in its user's repository.
func crowd(m *machine, turns int) (took time.Duration) {
	m.t.Helper()
	server := m.serve()
	user := func(client int) string { return fmt.Sprint("user", client%crowdUsers) }
	ids, threads := make([]string, crowdClients), make([][]string, crowdClients)
	var clients sync.WaitGroup
	began := time.Now()
	for i := range crowdClients {
		e := server.with("X-OpenWebUI-User-Id", user(i))
		if i < crowdClients/2 {
			e = e.with("X-OpenWebUI-Chat-Id", fmt.Sprint("chat", i))
		}
		clients.Go(func() {
			for turn := range turns {
				prompt := fmt.Sprintf("Client %d, turn %d.%s", i, turn, strings.Repeat(" 京都 and more", 20))
				stream, err := e.client().CreateChatCompletionStream(m.t.Context(), completionOf("echo", append(threads[i], prompt)...))
				if err != nil {
					m.t.Error(err)
					return
				}
				reply, err := restOf(stream)
				if _ = stream.Close(); err != nil || reply != prompt {
					m.t.Errorf("the reply is %q, %v", reply, err)
				}
				ids[i], threads[i] = stream.Header().Get("X-Chathub-Chat"), append(threads[i], prompt, reply)
			}
		})
	}
	clients.Wait()
	took = time.Since(began)
	server.stop()
	for i := range crowdClients {
		theirs := m.repoOf(user(i))
		theirs.holds(ids[i], strings.Join(threads[i], " > "), "")
		if i >= crowdUsers {
			continue
		}
		if theirs.checkClean(); len(theirs.subjects()) != 2*turns*crowdClients/crowdUsers {
			m.t.Errorf("%s has %d commits", user(i), len(theirs.subjects()))
		}
	}
	return took
}

func TestACrowdOfClientsLosesNoTurn(t *testing.T) {
	t.Parallel()
	crowd(newMachine(t), 2)
}

// gitCommit times one `git add` and `git commit` of a file, with git's default settings but for its packing.
func gitCommit(dir, path string, data []byte) (time.Duration, error) {
	began := time.Now()
	if err := os.WriteFile(filepath.Join(dir, path), data, 0o600); err != nil {
		return 0, err
	}
	for _, args := range [][]string{{"add", path}, {"commit", "--quiet", "--message", "Update chat"}} {
		cmd := repotest.Command(dir, append([]string{"-c", "gc.auto=0"}, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("git %s: %w: %s", args[0], err, out)
		}
	}
	return time.Since(began), nil
}

// BenchmarkServeCrowd is 50 clients over 10 users, of 10 turns each. The baseline only makes as many commits with
// git, the ten repositories at once.
func BenchmarkServeCrowd(b *testing.B) {
	const turns = 10
	var ours, gits time.Duration
	for b.Loop() {
		ours += crowd(newMachine(b), turns)

		var users sync.WaitGroup
		began := time.Now()
		for range crowdUsers {
			dir := b.TempDir()
			repotest.Git(b, dir, "init", "--quiet")
			users.Go(func() {
				for i := range 2 * turns * crowdClients / crowdUsers {
					if _, err := gitCommit(dir, fmt.Sprint(i/(2*turns), ".json"), []byte(strings.Repeat("A message. ", 30*(1+i%(2*turns))))); err != nil {
						b.Error(err)
					}
				}
			})
		}
		users.Wait()
		gits += time.Since(began)
	}
	all := float64(b.N * turns * crowdClients)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(all/ours.Seconds(), "turns/s")
	b.ReportMetric(all/gits.Seconds(), "git-turns/s")
}

// BenchmarkServeFirstToken is how much later the first token comes through chathub than straight from the backend,
// in a repository of 10,000 chats, beside one `git add` and `git commit` there. Each figure is a median.
func BenchmarkServeFirstToken(b *testing.B) {
	const chats, messages = 10_000, 20
	m := newMachine(b)
	repotest.History(b, m.dir, chats, messages)
	backend, server := m.startBackend(), m.serve()
	direct := *server
	direct.url = backend.URL
	next, stop := iter.Pull(repotest.Chats(chats, messages))
	defer stop()
	// A request like these waits for the catalog, which a repository in use already has.
	server.with("X-Chathub-Chat", "first").say("A")
	server.say("A", "Reply 1", "B")

	firstToken := func(e *endpoint, req openai.ChatCompletionRequest) time.Duration {
		began := time.Now()
		stream := e.stream(req)
		_, err := stream.Recv()
		took := time.Since(began)
		if _, ended := restOf(stream); err != nil || ended != nil {
			b.Fatal(err, ended)
		}
		return took
	}
	for _, kind := range []string{"new-named", "new-unnamed", "continued-named", "continued-unnamed"} {
		b.Run(kind, func(b *testing.B) {
			var added, gits []time.Duration
			for b.Loop() {
				c, _ := next()
				req, name := completionOf("openai/small", "One more question about "+c.ID), "new-"+c.ID
				if strings.HasPrefix(kind, "continued") {
					var past []openai.ChatCompletionMessage
					for _, message := range c.Messages {
						past = append(past, openai.ChatCompletionMessage{Role: string(message.Role), Content: message.Content})
					}
					req.Messages, name = append(past, req.Messages...), c.ID
				}
				e := server
				if strings.HasSuffix(kind, "-named") {
					e = e.with("X-Chathub-Chat", name)
				}
				before := m.git("rev-parse", "HEAD")
				added = append(added, firstToken(e, req)-firstToken(&direct, req))
				if m.git("rev-parse", "HEAD~2") != before {
					b.Fatal("the turn was not recorded as two commits")
				}

				c, _ = next()
				data, _ := chat.Encode(c.Append(chat.NewMessage(chat.User, "One more question")))
				took, err := gitCommit(m.dir, repotest.Path(c), data)
				if gits = append(gits, took); err != nil {
					b.Fatal(err)
				}
			}
			slices.Sort(added)
			slices.Sort(gits)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(added[b.N/2].Seconds()*1000, "added-ms")
			b.ReportMetric(gits[b.N/2].Seconds()*1000, "git-ms")
		})
	}
}

package repotest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"chathub/chat"
)

// The rare words. Both end the last message of every thousandth chat, from the first, and are nowhere else.
const (
	Needle         = "zebrafish"
	JapaneseNeedle = "鍵"
)

// Chats makes up n chats of so many messages, oldest first, and the same on every run. They span the three
// years from March 2023, two in five are in Japanese, and a message averages about 1 KB.
func Chats(n, messages int) iter.Seq[*chat.Chat] {
	return func(yield func(*chat.Chat) bool) {
		const span = 3 * 365 * 24 * time.Hour
		rng := rand.New(rand.NewPCG(1, 1))
		en, ja := english(rng), japanese(rng)
		start := time.Date(2023, time.March, 1, 9, 0, 0, 0, time.UTC)
		for i := range n {
			l, model := en, []string{"ollama/gemma2:9b", "openai/gpt-4o", "ollama/qwen3:8b"}[i%3]
			if i%5 < 2 {
				l = ja
			}
			c := &chat.Chat{Format: chat.Format, ID: fmt.Sprintf("%016x", rng.Uint64()), Title: fmt.Sprint(l.phrase(4), " ", i),
				Created: start.Add(span / time.Duration(n) * time.Duration(i)).Truncate(time.Second)}
			for j := range messages {
				m := chat.Message{ID: fmt.Sprintf("%012x", rng.Uint64()>>16), Role: chat.User, Content: l.prompt(),
					Time: c.Created.Add(time.Duration(j) * 10 * time.Second)}
				if j%2 == 1 {
					m.Role, m.Content, m.Model = chat.Assistant, l.reply(), model
					m.Usage = chat.Usage{Input: 200 * j, Output: len(m.Content) / 4, MS: 2 * len(m.Content)}
				}
				if j == messages-1 && i%1000 == 0 {
					m.Content += " " + Needle + " 合" + JapaneseNeedle + "です"
				}
				c.Messages = append(c.Messages, m)
			}
			if !yield(c) {
				return
			}
		}
	}
}

// Path is where History keeps a chat.
func Path(c *chat.Chat) string {
	return "chats/" + c.Created.Format("2006/01/02/") + c.ID + ".json"
}

// History makes dir a repository of Chats(chats, messages), with a commit for every message, dated as it is.
// It has no catalog yet. If CHATHUB_TEST_DATA names a folder, each size is made once, there, and then copied.
func History(t testing.TB, dir string, chats, messages int) {
	t.Helper()
	store := os.Getenv("CHATHUB_TEST_DATA")
	if store == "" {
		build(t, dir, chats, messages)
		return
	}
	kept := filepath.Join(store, fmt.Sprintf("history-%dx%d", chats, messages))
	if _, err := os.Stat(kept); err != nil {
		fresh := fmt.Sprint(kept, ".", rand.Uint32())
		build(t, fresh, chats, messages)
		if os.Rename(fresh, kept) != nil { // another test was quicker
			_ = os.RemoveAll(fresh)
		}
	}
	Copy(t, kept, dir)
}

// Copy makes a second repository just like the first, with git's index told of the new files' times.
func Copy(t testing.TB, from, to string) {
	t.Helper()
	if err := os.MkdirAll(to, 0o700); err != nil {
		t.Fatal(err)
	}
	Run(t, exec.Command("cp", "-Rp", from+"/.", to))
	Git(t, to, "update-index", "-q", "--refresh")
}

// build goes through real git, so that what tests read was not written by the code that they test.
func build(t testing.TB, dir string, chats, messages int) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	Git(t, dir, "init", "-q", "-b", "main")
	stream, input := io.Pipe()
	defer func() { _ = stream.Close() }()
	go func() {
		out := bufio.NewWriterSize(input, 1<<20)
		for c := range Chats(chats, messages) {
			if err := errors.Join(writeCommits(out, c), out.Flush()); err != nil {
				input.CloseWithError(err)
				return
			}
		}
		_ = input.Close()
	}()
	cmd := Command(dir, "-c", "pack.compression=1", "fast-import", "--quiet")
	cmd.Stdin = stream
	Run(t, cmd)
	Git(t, dir, "reset", "-q", "--hard")
}

// writeCommits writes a chat's commits for `git fast-import`. Each version of its file is the start of the last
// one, which is far quicker to cut than to encode again.
func writeCommits(out *bufio.Writer, c *chat.Chat) error {
	const messageEnd, fileEnd = "\n    }", "\n  ]\n}\n"
	file, err := chat.Encode(c)
	if err != nil {
		return err
	}
	end := 0
	for _, m := range c.Messages {
		end += bytes.Index(file[end:], []byte(messageEnd)) + len(messageEnd)
		text := fmt.Sprintf("%s: %s\n\nChat: %s\nAction: %[1]s\n", m.Role, chat.Line(m.Content, 60), c.ID)
		if m.Model != "" {
			text += "Model: " + m.Model + "\n"
		}
		_, _ = fmt.Fprintf(out, "commit refs/heads/main\ncommitter person <person@example.com> %d +0000\ndata %d\n%s"+
			"M 100644 inline %s\ndata %d\n%s%s", m.Time.Unix(), len(text), text, Path(c), end+len(fileEnd), file[:end], fileEnd)
	}
	return nil
}

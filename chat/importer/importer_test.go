package importer

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"chathub/chat"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// read imports a file whose name says nothing of its format.
func read(t testing.TB, data []byte) (chats []*chat.Chat, skipped []Skip, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "download")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	x, err := Open(t.Context(), []string{path})
	if err != nil {
		return nil, nil, err
	}
	defer x.Close()
	for item := range x.Items(t.Context()) {
		found := item.Read(true)
		if skipped = append(skipped, found.Skipped...); found.Chat != nil {
			chats = append(chats, found.Chat)
		}
	}
	return chats, skipped, x.Err()
}

func only(t testing.TB, data []byte) *chat.Chat {
	t.Helper()
	chats, skipped, err := read(t, data)
	if err != nil || len(chats) != 1 || len(skipped) > 0 {
		t.Fatalf("got %d chats, the skips %q and the error %v", len(chats), skipped, err)
	}
	return chats[0]
}

func zipped(t testing.TB, files map[string][]byte) []byte {
	t.Helper()
	var data bytes.Buffer
	z := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := z.Create(name)
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// outline is a chat in a few lines: its head, its thread, and then its alternates.
func outline(c *chat.Chat) string {
	lines := []string{fmt.Sprintf("%s %q %s", c.Source.App, c.Title, c.Created.Format("2006-01-02 15:04"))}
	for i, m := range slices.Concat(c.Messages, c.Alternates) {
		line := fmt.Sprintf("%s %q", m.Role, m.Content)
		if i >= len(c.Messages) {
			line = "or " + line
		}
		details := []string{m.Model, m.Reasoning, string(m.Status), m.Feedback.Rating, m.Feedback.Text}
		for _, a := range m.Attachments {
			details = append(details, a.Name)
		}
		if len(m.Steps) > 0 {
			details = append(details, fmt.Sprint("steps:", len(m.Steps)))
		}
		lines = append(lines, strings.Join(append([]string{line}, slices.DeleteFunc(details, func(s string) bool { return s == "" })...), " | "))
	}
	return strings.Join(lines, "\n")
}

var outlines = map[string]string{
	"chatgpt.json": `chatgpt "Tides and moons" 2023-11-14 22:13
user "Why are there tides?" | file-harbour
assistant "The Moon pulls." | gpt-4o | Gravity, mostly. | steps:2
or assistant "月の" | interrupted | steps:1`,
	"claude.json": `claude "Bread" 2025-06-01 10:00
user "Why is it flat?" | recipe.txt
assistant "Let me look.\n\nAdd yeast." | No yeast. | steps:1`,
	"openwebui.json": `open-webui "Knots" 2025-02-19 21:20
user "Which knot?"
assistant "A bowline." | qwen3:8b | It must hold.
or assistant "A reef knot." | gemma2:9b`,
	"gemini.json": `gemini "What grows in shade?" 2026-02-01 09:00
user "What grows in shade?"
assistant "**Ferns** & moss."
user "And in winter?"
assistant "- Kale"`,
	"gemini.html": `gemini "日陰で育つのは？" 2026-08-01 00:00
user "日陰で育つのは？"
assistant "シダです。"`,
	"deepseek.json": `deepseek "茶" 2025-09-01 00:00
user "水温多少？"
assistant "八十度。" | deepseek-reasoner | 绿茶。`,
	"grok.json": `grok "Stars" 2025-06-01 10:00
user "The nearest star?"
assistant "The Sun." | grok-3 | A trick.`,
}

func TestEachFormatIsReadHoweverItWasSavedOrPacked(t *testing.T) {
	for name, want := range outlines {
		data := fixture(t, name)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		if err != nil {
			t.Fatal(err)
		}
		inner := zipped(t, map[string][]byte{"../../" + name: data, "user.json": []byte(`{"email": "tester@example.com"}`)})
		for form, file := range map[string][]byte{
			"plain":         data,
			"BOM and CRLF":  append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...),
			"UTF-16":        wide,
			"zip":           inner,
			"zip in a zip ": zipped(t, map[string][]byte{"Activity/part.zip": inner, "report.html": []byte("<p>Your data</p>")}),
		} {
			t.Run(name+" "+form, func(t *testing.T) {
				if got := outline(only(t, file)); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			})
		}
	}
}

func TestChatGPTsSideFilesGiveRatingsAndAttachments(t *testing.T) {
	picture := []byte("\x89PNG\r\n\x1a\n and so on")
	c := only(t, zipped(t, map[string][]byte{
		"conversations-000.json":             fixture(t, "chatgpt.json"),
		"file-harbour.dat":                   picture,
		"conversation_asset_file_names.json": []byte(`{"file-harbour.dat": "harbour.png"}`),
		"message_feedback.json": []byte(`[{"message_id": "first", "conversation_id": "chatwithtools", "rating": "thumbsUp",
			"content": "{\"text\": \"Clear\"}"}]`),
	}))
	if a := c.Messages[0].Attachments[0]; a.Name != "harbour.png" || a.Type != "image/png" || a.SHA256 != chat.Digest(picture) {
		t.Errorf("the attachment is %+v", a)
	}
	if f := c.Messages[1].Feedback; f.Rating != chat.Up || f.Text != "Clear" || !c.Pinned || c.System != "" || c.Model != "" {
		t.Errorf("the chat is %+v", c)
	}
}

func TestClaudesOldTagsBecomeReasoningAndCode(t *testing.T) {
	tagged := `<antThinking>A list.</antThinking>\n\n<antArtifact title=\"Salt &amp; all\" language=\"go\">\nx := 1\n</antArtifact>`
	reply := only(t, bytes.Replace(fixture(t, "claude.json"), []byte("Add yeast."), []byte(tagged), 1)).Messages[1]
	if reply.Reasoning != "No yeast.\n\nA list." || reply.Content != "Let me look.\n\n**Salt & all**\n\n```go\nx := 1\n```" {
		t.Errorf("the reply is %+v", reply)
	}
}

func TestOneBadItemCostsOnlyItself(t *testing.T) {
	good := bytes.Trim(fixture(t, "claude.json"), "[]\n")
	chats, skipped, err := read(t, fmt.Appendf(nil, `[7, {"title": "Odd", "mapping": []}, %s]`, good))
	if err != nil || len(chats) != 1 || len(skipped) != 2 {
		t.Errorf("got %d chats, the skips %q and the error %v", len(chats), skipped, err)
	}
}

func TestZipsPastTheLimitsAreRefused(t *testing.T) {
	nested := fixture(t, "claude.json")
	for range 5 {
		nested = zipped(t, map[string][]byte{"inner.zip": nested})
	}
	swelling := zipped(t, map[string][]byte{"conversations.json": append([]byte("["), bytes.Repeat([]byte(" "), 101<<20)...)})
	for limit, data := range map[string][]byte{"3": nested, "200": swelling} {
		chats, skipped, err := read(t, data)
		if said := fmt.Sprint(skipped, errors.Unwrap(err), err); len(chats) > 0 || !strings.Contains(said, " "+limit+" ") {
			t.Errorf("got %d chats and %s; want the limit of %s", len(chats), said, limit)
		}
	}
}

// exportAt is a chat as ChatGPT exported it when it had so many messages, each a child of the one that parents names.
func exportAt(parents []int, messages int) []byte {
	nodes := []string{`"n0": {"id": "n0"}`}
	for i := 1; i <= messages; i++ {
		nodes = append(nodes, fmt.Sprintf(`"n%d": {"id": "n%[1]d", "parent": "n%d", "message": {"id": "n%[1]d", "create_time": %[3]d,
			"author": {"role": %[4]q}, "content": {"content_type": "text", "parts": ["text %[1]d"]}}}`,
			i, parents[i], 1700000000+i, []string{"assistant", "user"}[i%2]))
	}
	return fmt.Appendf(nil, `[{"id": "growing-chat", "title": "Title %d", "create_time": 1700000000, "update_time": %d,
		"current_node": "n%[1]d", "mapping": {%[3]s}}]`, messages, 1700000000+messages, strings.Join(nodes, ","))
}

func TestTheOrderOfImportsDoesNotMatter(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 4))
		parents := make([]int, 13)
		for i := 2; i < len(parents); i++ {
			parents[i] = max(0, i-1-2*rng.IntN(2)*rng.IntN(3))
		}
		var exports []*chat.Chat
		for _, messages := range rng.Perm(12)[:4] {
			exports = append(exports, only(t, exportAt(parents, 1+messages)))
		}
		var want []byte
		for range 6 {
			var stored *chat.Chat
			for _, i := range rng.Perm(len(exports)) {
				stored = chat.Merge(nil, exports[i], stored)
			}
			got, err := chat.Encode(stored)
			if err != nil || want != nil && !bytes.Equal(got, want) {
				t.Fatalf("seed %d: one order gives\n%s\nand another\n%s\n%v", seed, want, got, err)
			}
			want = got
		}
	}
}

// FuzzImport wants whatever is imported to be a chat that can be stored and read back.
func FuzzImport(f *testing.F) {
	for name := range outlines {
		data := fixture(f, name)
		f.Add(data)
		f.Add(data[:len(data)/2])
		f.Add(zipped(f, map[string][]byte{name: data}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		chats, _, _ := read(t, data)
		for _, c := range chats {
			file, err := chat.Encode(c)
			if err != nil {
				t.Fatal(err)
			}
			if back, err := chat.Decode(file, c.ID+".json"); err != nil || len(back.All()) != len(c.All()) || len(c.Messages) == 0 {
				t.Fatalf("%s does not read back: %v", file, err)
			}
		}
	})
}

package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"chathub/chat"
)

const picture = "\x89PNG\r\n\x1a\npixels"

func TestMain(m *testing.M) {
	time.Local = time.FixedZone("JST", 9*60*60)
	m.Run()
}

// lesson is a chat with something of every kind in it.
func lesson() *chat.Chat {
	at := time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	return &chat.Chat{
		Format: 1, ID: "3f9c2a7be41d08c5", Title: "Learning *Python*", Created: at, System: "Be brief.", Tags: []string{"work"},
		Messages: []chat.Message{
			{ID: "a", Role: chat.User, Content: "どこから始める？", Time: at, Attachments: []chat.Attachment{
				{Name: "cat.png", SHA256: chat.Digest([]byte(picture))}, {Name: "notes.md", Text: "```\nx"}}},
			{ID: "b", Role: chat.Assistant, Content: "Try:\n```py\nprint(1)", Time: at, Model: "gemma", Reasoning: "Hm.\nYes.",
				Status: chat.Interrupted, Usage: chat.Usage{Output: 5}, Feedback: chat.Feedback{Rating: chat.Up, Text: "good"},
				Steps: []chat.Step{{Kind: "tool", Name: "search", Text: "python"}}},
		},
		Alternates: []chat.Message{{ID: "c", Parent: "a", Role: chat.Assistant, Content: "Set aside"}},
	}
}

func source(chats ...*chat.Chat) Source {
	src := Source{
		Load: func(id string) (*chat.Chat, error) {
			if i := slices.IndexFunc(chats, func(c *chat.Chat) bool { return c.ID == id }); i >= 0 {
				return chats[i], nil
			}
			return nil, fmt.Errorf("%s does not parse", id)
		},
		Attachment: func(string) ([]byte, error) { return []byte(picture), nil },
	}
	for _, c := range chats {
		src.IDs = append(src.IDs, c.ID)
	}
	return src
}

func exported(t *testing.T, format string, chats ...*chat.Chat) string {
	t.Helper()
	var out strings.Builder
	if err := Write(t.Context(), &out, format, source(chats...)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// everywhere is a chat that has one text in every field that a person, a model or an import can set.
func everywhere(text string) *chat.Chat {
	m := chat.Message{
		ID: text, Role: chat.Assistant, Content: text, Model: text, Reasoning: text, Status: chat.Status(text), Error: text,
		Feedback: chat.Feedback{Rating: text, Text: text}, Steps: []chat.Step{{Kind: text, Name: text, Text: text}},
		Attachments: []chat.Attachment{{Name: text, Type: text, Text: text}, {Name: text, Type: text, SHA256: "0"}, {Name: text}},
	}
	return &chat.Chat{ID: text, Title: text, System: text, Tags: []string{text}, Source: chat.Source{App: text},
		Messages: []chat.Message{m, {Role: chat.User, Content: text}, {Role: chat.Role(text), Content: text}}}
}

func TestMarkdownIsTheThreadWithNothingLeftOpen(t *testing.T) {
	want := strings.ReplaceAll(`# Learning \*Python\*

2026-03-01 18:30 JST · 2 messages (and 1 on other branches, not shown) · tagged work

## System

Be brief.

## You · 2026-03-01 18:30

どこから始める？

> **Attached: cat.png**

> **Attached: notes.md**
>
> ''''
> '''
> x
> ''''

## gemma · 2026-03-01 18:30

> **Reasoning**
>
> Hm.
> Yes.

> **tool: search**
>
> '''
> python
> '''

Try:
'''py
print(1)
'''

*Interrupted*

*Rated up: good*
`, "'", "`")
	if got := exported(t, "md", lesson()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestThePageHoldsTheThreadAndItsPictures(t *testing.T) {
	page := exported(t, "html", lesson())
	for _, want := range []string{
		"<title>Learning *Python*</title>", `lang="ja"`, "Be brief.", "どこから始める？", `src="data:image/png;base64,iVBORw0KGgpwaXhlbHM="`,
		"<summary>Reasoning", "<summary>tool: search", `<span class="function">print</span>`, "Interrupted", "Rated up: good",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %s", want)
		}
	}
	if strings.Contains(page, "Set aside") || strings.Contains(page, "<nav>") {
		t.Error("it has an alternate, or contents for one chat")
	}
	if page := exported(t, "html", everywhere("first"), lesson()); !strings.Contains(page, `<a href="#chat-2">Learning *Python*</a>`) ||
		!strings.Contains(page, `<article id="chat-2"`) {
		t.Error("the contents do not lead to the second chat")
	}
}

func TestNoTextBecomesMarkupOrLoadsAnything(t *testing.T) {
	const text = `"></title></pre></style><script>x()</script><img src=//x.test onerror="x()"> ` +
		"[a](javascript:x()) [b](data:text/html,x) ![c](https://x.test/c.png) <iframe src=x>\n```\"><script>\n</code><script>"
	for _, chats := range [][]*chat.Chat{{everywhere(text)}, {everywhere(text), lesson()}} {
		root, err := html.Parse(strings.NewReader(exported(t, "html", chats...)))
		if err != nil {
			t.Fatal(err)
		}
		var shown strings.Builder
		for n := range root.Descendants() {
			if n.Type == html.TextNode {
				shown.WriteString(n.Data)
			} else if n.Data == "script" || n.Data == "iframe" {
				t.Errorf("the page has a %s", n.Data)
			}
			for _, a := range n.Attr {
				if strings.HasPrefix(a.Key, "on") || a.Key == "src" && !strings.HasPrefix(a.Val, "data:image/png;") ||
					a.Key == "href" && a.Val != "https://x.test/c.png" && a.Val[0] != '#' {
					t.Errorf("the page has <%s %s=%q>", n.Data, a.Key, a.Val)
				}
			}
		}
		if !strings.Contains(shown.String(), text) {
			t.Error("the text is not shown as it was typed")
		}
	}
	if strings.Contains(styleSheet, "url(") || strings.Contains(styleSheet, "@import") {
		t.Error("the style sheet loads something")
	}
}

func TestCSVHasARowForEachMessageOnAnyBranch(t *testing.T) {
	want := `chat,title,tags,source,message,parent,on_thread,time,role,model,content,reasoning,status,error,input_tokens,output_tokens,ms,rating,feedback,attachments
3f9c2a7be41d08c5,Learning *Python*,work,,a,,true,2026-03-01T09:30:00Z,user,,どこから始める？,,,,,,,,,"cat.png, notes.md"
3f9c2a7be41d08c5,Learning *Python*,work,,b,a,true,2026-03-01T09:30:00Z,assistant,gemma,"Try:
` + "```" + `py
print(1)","Hm.
Yes.",interrupted,,,5,,up,good,
3f9c2a7be41d08c5,Learning *Python*,work,,c,a,false,,assistant,,Set aside,,,,,,,,,
`
	if got := exported(t, "csv", lesson()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	for _, start := range []string{"=", "+", "-", "@", "\t", "\r", " =", "\n=", "\ufeff=", "\u3000＝"} {
		rows, err := csv.NewReader(strings.NewReader(exported(t, "csv", everywhere(start+"SUM(1)")))).ReadAll()
		if err != nil || len(rows) != 4 {
			t.Fatal(rows, err)
		}
		for _, cell := range slices.Concat(rows...) {
			if strings.Contains(cell, "SUM") && !strings.HasPrefix(cell, "'"+start+"SUM") {
				t.Errorf("the cell %q", cell)
			}
		}
	}
}

func TestAJSONLineIsTheStoredChatAndItsAttachments(t *testing.T) {
	c := lesson()
	c.Extra = chat.Extra{"mine": []byte("{\n  \"n\": 12345678901234567890\n}")}
	line := exported(t, "jsonl", c)
	back, err := chat.Decode([]byte(line), "")
	if err != nil || strings.Count(line, "\n") != 1 {
		t.Fatal(line, err)
	}
	if got, want := string(back.Extra["attachment_data"]), `{"`+chat.Digest([]byte(picture))+`":"iVBORw0KGgpwaXhlbHM="}`; got != want {
		t.Errorf("the attachments are %s", got)
	}
	delete(back.Extra, "attachment_data")
	got, _ := chat.Encode(back)
	if want, _ := chat.Encode(c); !bytes.Equal(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestTitlesMakeSafeAndDistinctFileNames(t *testing.T) {
	var chats []*chat.Chat
	var want []string
	dir := t.TempDir()
	for i, test := range [][2]string{
		{"Learning Python", "Learning-Python-3f9c2a7b.md"},
		{"learning: python?", "learning-python-3f9c2a7b-2.md"},
		{"../../.ssh/$(id)\x1b\u202e", "ssh-id-3f9c2a7b.md"},
		{"--", "chat-3f9c2a7b.md"},
		{"x" + strings.Repeat("京都", 100), "x" + strings.Repeat("京都", 19) + "京-3f9c2a7b.md"},
	} {
		chats = append(chats, &chat.Chat{ID: fmt.Sprint("3f9c2a7b", i), Title: test[0]})
		want = append(want, filepath.Join(dir, test[1]))
	}
	if got, err := ToPath(t.Context(), dir, "md", source(chats...), false); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if got := FileName(&chat.Chat{ID: "../../../up", Title: "a"}, "csv"); filepath.Base(got) != got || len(got) != len("a-12345678.csv") {
		t.Errorf("got %q", got)
	}
}

func TestAnExportThatCannotFinishLeavesTheFolderAsItWas(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, FileName(lesson(), "md"))
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	src := source(everywhere("first"), lesson())
	if _, err := ToPath(t.Context(), dir, "md", src, false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("over a file: %v", err)
	}
	for _, path := range []string{dir, mine} {
		ctx, stop := context.WithCancel(t.Context())
		stopped := src
		stopped.Load = func(id string) (*chat.Chat, error) {
			stop()
			return src.Load(id)
		}
		if _, err := ToPath(ctx, path, "md", stopped, true); !errors.Is(err, context.Canceled) {
			t.Errorf("stopped: %v", err)
		}
	}
	src.IDs = []string{"broken"}
	if _, err := ToPath(t.Context(), mine, "md", src, true); err == nil {
		t.Error("a chat that cannot be read was exported")
	}
	left, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(mine); len(left) != 1 || string(kept) != "mine" {
		t.Errorf("the folder holds %v, and the file %q", left, kept)
	}
}

func TestWhatCannotBeReadIsNamedAndTheRestIsWritten(t *testing.T) {
	src := source(lesson())
	src.IDs = []string{"broken", lesson().ID}
	src.Attachment = func(string) ([]byte, error) { return nil, errors.New("it is gone") }
	for _, format := range Formats {
		var out strings.Builder
		err := Write(t.Context(), &out, format, src)
		if _, ok := errors.AsType[*IncompleteError](err); !ok || !strings.Contains(err.Error(), "broken does not parse") ||
			strings.Contains(err.Error(), "cat.png: it is gone") != (format == "html" || format == "jsonl") ||
			!strings.Contains(out.String(), "どこから始める？") {
			t.Errorf("%s: %v", format, err)
		}
	}
}

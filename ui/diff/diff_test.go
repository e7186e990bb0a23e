package diff

import (
	"flag"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	dmp "github.com/sergi/go-diff/diffmatchpatch"
	"pgregory.net/rapid"

	"chathub/chat"
	"chathub/ui/term"
	"chathub/ui/theme"
)

// TestMain seeds the property. Pass -rapid.seed=0 for new cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// talk is a chat whose messages alternate between a person and a model, with the ids a, b, c and so on.
func talk(texts ...string) *chat.Chat {
	c := &chat.Chat{Format: 1, ID: "c", Title: "Learning Python"}
	for i, text := range texts {
		c = c.Append(chat.Message{ID: string(rune('a' + i)), Role: []chat.Role{chat.User, chat.Assistant}[i%2], Content: text})
	}
	return c
}

func with(c *chat.Chat, set func(*chat.Chat)) *chat.Chat {
	c = c.Copy()
	set(c)
	return c
}

func TestEachKindOfChangeReadsWithoutColour(t *testing.T) {
	asked := talk("Where do I start?", "With the tutorial.")
	again := asked.Through("a").Append(chat.Message{ID: "z", Role: chat.Assistant, Model: "gemma", Content: "Start by",
		Status: chat.Interrupted, Attachments: []chat.Attachment{{Name: "plan.txt", SHA256: "ab"}}})
	warm := 0.7
	for name, test := range map[string]struct {
		before, after *chat.Chat
		want          string
	}{
		"nothing":    {asked, asked, "Nothing in the chat changed."},
		"no chat":    {nil, nil, "Nothing in the chat changed."},
		"a new chat": {nil, talk("Hi"), "+ New chat: Learning Python\n\n+ you · message 1\n+ Hi"},
		"a deletion": {talk("Hi"), nil, "- Deleted chat: Learning Python\n\n- you · message 1\n- Hi"},
		"a reply":    {talk("Where do I start?"), asked, "+ assistant · message 2\n+ With the tutorial."},
		"a word": {asked, talk("Where do I start?", "With the manual."),
			"~ assistant · message 2 · changed\n~ With the [-tutorial-]{+manual+}."},
		"a phrase": {talk("I like red apples a lot"), talk("I like green pears a lot"),
			"~ you · message 1 · changed\n~ I like [-red apples-]{+green pears+} a lot"},
		"Japanese": {talk("明日は京都でラーメンを食べます。"), talk("明日は大阪でカレーを食べます。"),
			"~ you · message 1 · changed\n~ 明日は[-京都-]{+大阪+}で[-ラーメン-]{+カレー+}を食べます。"},
		"only white space": {talk("a b"), talk("a\nb"), "~ you · message 1 · changed\n~ a[-·-]{+↵+}\n  b"},
		"far into a long text": {talk("1\n2\n3\n4\n5\nold\n6\n7\n8\n9"), talk("1\n2\n3\n4\n5\nnew\n6\n7\n8\n9"),
			"~ you · message 1 · changed\n  ⋯ 3 lines unchanged\n  4\n  5\n~ [-old-]{+new+}\n  6\n  7\n  ⋯ 2 lines unchanged"},
		"fields": {
			with(asked, func(c *chat.Chat) { c.Tags, c.System = []string{"work"}, "Be brief." }),
			with(asked, func(c *chat.Chat) {
				c.Title, c.Tags, c.Pinned, c.Params.Temperature = "Learning Go", []string{"work", "go"}, true, &warm
				c.Extra = chat.Extra{"mine": []byte(`{"seen_by": [{"who": "me"}, {"who": "you"}]}`)}
			}),
			"~ title: Learning [-Python-]{+Go+}\n+ params temperature: 0.7\n~ tags: work{+, go+}\n+ pinned: yes\n" +
				"+ mine seen by who: me, you\n- system: Be brief."},
		"a rating": {asked, asked.Rate("b", chat.Feedback{Rating: chat.Up}), "~ assistant · message 2 · changed\n+ feedback rating: up"},
		"another reply": {asked, again, "~ The thread takes another branch\n< set aside, assistant: With the tutorial.\n\n" +
			"+ gemma · message 2\n+ Start by\n+ attachment: plan.txt\n+ status: interrupted"},
		"a switch": {again, again.Switch("b"),
			"~ The thread takes another branch\n< set aside, gemma: Start by\n> now shown, assistant: With the tutorial."},
		"a message cut out by hand": {talk("1", "2", "3"), with(talk("1", "2", "3"), func(c *chat.Chat) {
			c.Messages = []chat.Message{c.Messages[0], c.Messages[2]}
		}), "- assistant · message 2\n- 2"},
		"messages swapped by hand": {talk("1", "2"), with(talk("1", "2"), func(c *chat.Chat) {
			c.Messages = []chat.Message{c.Messages[1], c.Messages[0]}
		}), "~ assistant · message 1 · changed\n~ now follows: nothing\n\n~ you · message 2 · changed\n~ now follows: 2"},
	} {
		if got := strings.Join(Lines(test.before, test.after, 80, &theme.Theme{}), "\n"); got != test.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, test.want)
		}
	}
}

func TestColourTakesThePlaceOfTheMarks(t *testing.T) {
	dark := theme.New(true, theme.Colors256)
	got := Lines(talk("an old word"), talk("an new word"), 80, dark)[1]
	if want := "an " + dark.Removed.Paint("old") + dark.Added.Paint("new") + " word"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestEditsRebuildBothTextsAndEveryLineIsSafeAndFits(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{
		"one", "two", "unbreakablylongword", " ", " ", "\n", "\r\n", "\t", "京都", "です。", "カレー", "👩‍💻", "é", "\x1b[2J", "\x1b]52;c;eA==\a", "\u009b",
	})), func(parts []string) string { return strings.Join(parts, "") })
	dark := theme.New(true, theme.Colors256)
	rapid.Check(t, func(t *rapid.T) {
		a, b, width := text.Draw(t, "before"), text.Draw(t, "after"), rapid.IntRange(1, 60).Draw(t, "width")
		var before, after string
		for _, e := range compare(a, b) {
			if e.Type != dmp.DiffInsert {
				before += e.Text
			}
			if e.Type != dmp.DiffDelete {
				after += e.Text
			}
		}
		if before != a || after != b {
			t.Fatalf("the edits give %q and %q", before, after)
		}
		from := with(talk(a, a), func(c *chat.Chat) { c.Title, c.Messages[1].Model = a, a })
		to := with(talk(b), func(c *chat.Chat) { c.Title, c.Extra = b, chat.Extra{b + "key": []byte("1")} })
		for _, line := range Lines(from, to, width, dark) {
			if term.Width(line) > width {
				t.Fatalf("too wide: %q", line)
			}
		}
		for _, line := range Lines(from, to, width, &theme.Theme{}) {
			if line != term.CleanLine(line) || line != ansi.Strip(line) {
				t.Fatalf("not safe to print: %q", line)
			}
		}
	})
}

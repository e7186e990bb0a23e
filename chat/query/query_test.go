package query

import (
	"strings"
	"testing"
	"time"
)

func parsed(t *testing.T, text string) *Query {
	t.Helper()
	q, err := Parse(text, false, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestWhatIsTypedIsText(t *testing.T) {
	for _, c := range []struct{ typed, finds, misses string }{
		{"c++", "I like C++17", "I like c and c#"},
		{"what's", "What's that?", "what is"},
		{"foo.bar(", "call foo.bar(1)", "foo bar"},
		{"AND", "this and that", "a band"},
		{"zeb fish", "fish, zebra", "zebra"},
		{`"red fox"`, "a Red\nfox", "fox red"},
		{"cafe", "CAFÉ", "caff"},
		{"ＧＯ", "go", "ago"},
		{"ｶﾞｲﾄﾞ", "旅のガイドです", "カイト"},
		{"鍵", "合鍵です", "錠"},
		{"東京　駅", "駅は東京に", "京都駅"},
	} {
		q := parsed(t, c.typed)
		if !q.Matches(&Passage{Texts: []string{c.finds}}) || q.Matches(&Passage{Texts: []string{c.misses}}) {
			t.Errorf("%s should find %q, and not %q", c.typed, c.finds, c.misses)
		}
	}
}

func TestMarksAndSnippetsShowTheTextAsItWasWritten(t *testing.T) {
	q, text := parsed(t, "cafe 鍵"), strings.Repeat("filler ", 100)+"the ＣＡＦÉ has 合鍵"
	var marked []string
	for _, m := range q.Marks(text) {
		marked = append(marked, text[m[0]:m[1]])
	}
	if snippet := q.Snippet(&Passage{Texts: []string{text}}); strings.Join(marked, " ") != "ＣＡＦÉ 鍵" || !strings.HasSuffix(snippet, "ＣＡＦÉ has 合鍵") || len(snippet) > 300 {
		t.Errorf("the marks are %q, and the snippet %q", marked, snippet)
	}
}

func TestABadQueryIsRefused(t *testing.T) {
	for _, text := range []string{"after:03/04/2026", "role:robot", strings.Repeat("x", MaxLength+1)} {
		if q, err := Parse(text, false, time.Now()); err == nil {
			t.Errorf("%.20s gave %+v", text, q)
		}
	}
}

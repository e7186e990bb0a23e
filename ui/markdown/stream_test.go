package markdown

import (
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"chathub/ui/term"
	"chathub/ui/theme"
)

// Words are written in Greek and kanji, which no markup adds or uses up.
var (
	words = []string{"α", "βγδ", "εζηθικλμνξοπρστυφχψω", "京都", "東", " ", " ", " ", "\n", "\n", "\n\n"}
	marks = []string{
		"*", "**", "_", "~~", "`", "\n```", "\n```go\n", "\n```md\n", "\n# ", "\n- ", "\n  - ", "\n1. ", "- [x] ", "\n> ", "> ", "\n    ",
		"\n---\n", "|", " | ", "\n|α|β|\n|:-|-:|\n", "\n|γ|", "[", "]", "](", ")", "](https://x.test/α)", "![", "https://x.test/", "<", ">",
		"<div>", "<br>", "$", "$$", " $$\n", `\(`, `\)`, `\[`, `\]`, `\`, "&amp;", `"`, "'", "。", "「", "\t", "\r\n", "\r", "//", "/*",
		"👩‍💻", "❤️", "\ufe0f", "\u0301", "🇯🇵", "ｶﾞ", "\u200b", "\u202e", "\xff", "\xe3\x81",
		"\x1b[2J", "\x1b]52;c;eA==\a", "&#27;[2J", "&#x9b;", "\u009b", "\x00", "<script>", `" onclick="`, "](javascript:x)",
	}
)

// texts are jumbles of markup. Some repeat a stretch, to get past the size of a piece or of a table that waits.
func texts() *rapid.Generator[string] {
	part := rapid.OneOf(rapid.SampledFrom(words), rapid.SampledFrom(marks))
	return rapid.Custom(func(t *rapid.T) string {
		stretch := func(least, most int) string {
			return strings.Join(rapid.SliceOfN(part, least, most).Draw(t, "parts"), "")
		}
		text := stretch(10, 60)
		if rapid.IntRange(0, 7).Draw(t, "long") == 7 {
			again := stretch(1, 6)
			text += strings.Repeat(again, rapid.IntRange(maxPiece-50, maxWaiting+500).Draw(t, "size")/len(again))
		}
		return text + stretch(0, 30)
	})
}

func lines(s *Stream) []string {
	var all []string
	for i := range s.Len() {
		all = append(all, s.Line(i))
	}
	return all
}

func TestStreamedRenderingEqualsOneShotRendering(t *testing.T) {
	t.Parallel()
	th := dark()
	rapid.Check(t, func(t *rapid.T) {
		src, width := texts().Draw(t, "src"), rapid.IntRange(1, 100).Draw(t, "width")
		s := NewStream(width, th)
		for at := 0; at < len(src); {
			end := min(len(src), at+rapid.IntRange(1, 8).Draw(t, "token")*(1+len(src)/40))
			s.Write(src[at:end])
			if got, want := lines(s), Render(src[:end], width, th); !slices.Equal(got, want) {
				t.Fatalf("after %d bytes:\n%q\nwant\n%q", end, got, want)
			}
			at = end
		}
	})
}

func TestAReplyMayArriveAByteAtATime(t *testing.T) {
	t.Parallel()
	src, th := strings.ReplaceAll(sample(t, "reply.md"), "\n", "\r\n"), dark()
	s := NewStream(50, th)
	for i := range len(src) {
		s.Write(src[i : i+1])
		s.Len()
	}
	if got := lines(s); !slices.Equal(got, Render(src, 50, th)) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

// missing returns a letter of the words that is in src more often than in shown, or 0.
func missing(src, shown string) rune {
	for _, r := range strings.Join(words, "") {
		if unicode.IsLetter(r) && strings.Count(shown, string(r)) < strings.Count(src, string(r)) {
			return r
		}
	}
	return 0
}

func TestEveryLineFitsIsSafeAndNoWordIsDropped(t *testing.T) {
	t.Parallel()
	ours := regexp.MustCompile(`\x1b\[[0-9;]+m|\x1b\]8;;((https?|mailto):[!-~]*)?\x1b\\`)
	themes := []*theme.Theme{dark(), theme.New(false, theme.NoColor), {}}
	rapid.Check(t, func(t *rapid.T) {
		src, width := texts().Draw(t, "src"), rapid.IntRange(1, 100).Draw(t, "width")
		for _, drawn := range [][]string{Render(src, width, themes[rapid.IntRange(0, 2).Draw(t, "theme")]), Plain(src, width)} {
			for _, line := range drawn {
				if bare := ours.ReplaceAllString(line, ""); term.Width(line) > width || bare != term.CleanLine(bare) {
					t.Fatalf("%q is %d wide, or not safe to print", line, term.Width(line))
				}
				if strings.LastIndex(line, "\x1b[") != strings.LastIndex(line, theme.Reset) || strings.Count(line, "\x1b]8")%2 != 0 {
					t.Fatalf("%q leaves a style or a link open", line)
				}
			}
			if r := missing(src, ansi.Strip(strings.Join(drawn, ""))); r != 0 && width > 1 {
				t.Fatalf("%c is dropped from\n%s", r, strings.Join(drawn, "\n"))
			}
		}
	})
}

func TestHTMLIsWellFormedHasOnlyOurTagsAndDropsNoWord(t *testing.T) {
	t.Parallel()
	tags := strings.Fields("p h2 h3 h4 h5 h6 hr ul ol li input blockquote figure figcaption pre code span div table tr th td " +
		"strong em del var small a")
	attribute := regexp.MustCompile(`^(dir=auto|class=[a-z]+|value=\d+|type=checkbox|disabled=|checked=|href=(https?|mailto):.*)$`)
	rapid.Check(t, func(t *rapid.T) {
		src := texts().Draw(t, "src")
		var open []string
		var text strings.Builder
		for z := html.NewTokenizer(strings.NewReader(HTML(src))); z.Next() != html.ErrorToken; {
			switch token := z.Token(); {
			case token.Type == html.TextToken:
				text.WriteString(token.Data)
			case token.Type == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.Data:
				open = open[:len(open)-1]
			case token.Type != html.StartTagToken || !slices.Contains(tags, token.Data):
				t.Fatalf("%v inside %v", token, open)
			default:
				for _, a := range token.Attr {
					if !attribute.MatchString(a.Key + "=" + a.Val) {
						t.Fatalf("%v", token)
					}
					address, _ := url.PathUnescape(a.Val)
					text.WriteString(address)
				}
				if token.Data != "hr" && token.Data != "input" {
					open = append(open, token.Data)
				}
			}
		}
		if r := missing(src, text.String()); r != 0 || len(open) > 0 {
			t.Fatalf("%q is dropped, or %v is left open", r, open)
		}
	})
}

func TestThePrinterLeavesTheWholeReplyOnASmallTerminal(t *testing.T) {
	t.Parallel()
	const width, height = 40, 6
	src, th := sample(t, "reply.md"), dark()
	screen := vt.NewEmulator(width, height)
	p := NewPrinter(newLines{screen}, width, height, th)
	for token := range slices.Chunk([]byte(src), 9) {
		if err := p.Write(string(token)); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	var seen strings.Builder
	for _, line := range screen.Scrollback().Lines() {
		seen.WriteString(line.String() + "\n")
	}
	seen.WriteString(screen.String())
	trim := strings.NewReplacer(" ", "")
	want := ansi.Strip(strings.Join(Render(src, width, th), "\n")) + "\n"
	if trim.Replace(seen.String()) != trim.Replace(want) {
		t.Errorf("the terminal shows\n%s", seen.String())
	}
}

// newLines adds the carriage returns that a terminal's driver does.
type newLines struct{ io.Writer }

func (w newLines) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, strings.ReplaceAll(string(p), "\n", "\r\n"))
	return len(p), err
}

// awkward are texts on which a Markdown parser may recurse, take quadratic time or multiply its input.
var awkward = []struct{ name, start, again string }{
	{"quotes", "", ">"}, {"lists", "", "- + "}, {"brackets", "", "["}, {"links", "", "[a](<b "}, {"images", "", "![[]()"},
	{"stars", "", "*a **a "}, {"closers", "", "a* b_ "}, {"ticks", "", "` `` ``` "}, {"dollars", "", `$ \( `}, {"word", "", "a"},
	{"accents", "e", "\u0301"}, {"addresses", "", "http://"}, {"lines", "", "*a\n"}, {"fences", "", "```\n"}, {"quotation", "```js\n", `'\`},
	{"columns", strings.Repeat("|a", maxColumns) + "\n" + strings.Repeat("|-", maxColumns) + "\n", "|b\n"},
	{"headings", strings.Repeat("long ", 300) + strings.Repeat("|heading", 20) + "\n-|-\n", "b|\n"},
}

func TestAwkwardTextIsDrawnWholeAndInProportion(t *testing.T) {
	t.Parallel()
	for _, text := range awkward {
		src := text.start + strings.Repeat(text.again, 3*maxPiece/len(text.again)) + "\n\nω"
		if drawn := Render(src, 80, &theme.Theme{}); len(drawn) > len(src) || missing(src, strings.Join(drawn, "")) != 0 {
			t.Errorf("%s: %d lines for %d bytes, ending in %q", text.name, len(drawn), len(src), drawn[len(drawn)-1])
		}
	}
}

func BenchmarkAwkwardText(b *testing.B) {
	for _, text := range awkward {
		b.Run(text.name, func(b *testing.B) {
			src, th := text.start+strings.Repeat(text.again, 1<<20/len(text.again)), dark()
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				Render(src, 80, th)
			}
		})
	}
}

// BenchmarkToken draws a frame after every token of a short reply and of a long one, which should cost the same
// per token. Its baseline draws the whole short reply again for each.
func BenchmarkToken(b *testing.B) {
	const token = 4
	th := dark()
	run := func(name, src string, frame func(s *Stream, sofar string)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := NewStream(80, th)
				for at := token; at <= len(src); at += token {
					s.Write(src[at-token : at])
					frame(s, src[:at])
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(src)/token), "ns/token")
		})
	}
	for _, shape := range []struct{ name, start, again string }{
		{"reply", "", sample(b, "reply.md") + "\n"},
		{"paragraph", "", "It goes **on** and on, 改行なしで。"},
		{"list", "", "- an item with `code` in it\n"},
		{"code", "```go\n", "\tfmt.Println(\"line\", 42) // again\n"},
		{"table", "|a|b|\n|-|-|\n", "| a cell | **another** |\n"},
	} {
		for _, kB := range []int{8, 160} {
			src := shape.start + strings.Repeat(shape.again, kB*1000/len(shape.again))
			run(fmt.Sprintf("%s/%dkB", shape.name, kB), src, func(s *Stream, _ string) { s.Len() })
			if kB == 8 && shape.name == "reply" {
				run("baseline/8kB", src, func(_ *Stream, sofar string) { Render(sofar, 80, th) })
			}
		}
	}
}

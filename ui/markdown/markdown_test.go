package markdown

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"chathub/ui/theme"
)

// TestMain seeds the properties. Pass -rapid.seed=0 for new cases, and -rapid.checks for more.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func dark() *theme.Theme {
	t := theme.New(true, theme.Colors256)
	t.Hyperlinks = true
	return t
}

func plain(src string, width int) string {
	return strings.Join(Render(src, width, &theme.Theme{}), "\n")
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAWholeReplyReadsWithoutAnyStyle(t *testing.T) {
	reply := sample(t, "reply.md")
	for _, src := range []string{reply, strings.ReplaceAll(reply, "\n", "\r\n")} {
		if got := plain(src, 70) + "\n"; got != sample(t, "reply.txt") {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestWhatOnlyLooksLikeMarkupIsShownAsWritten(t *testing.T) {
	for _, src := range []string{
		"Vec<T>, <div class=\"a\">x</div>, <std::string> and <!-- a comment -->",
		"<script>\nalert(1)\n</script>",
		"2*3*4, a * b * c, x**2 + y**2 and 100*200円と300*400円",
		"f(*args, **kwargs), COUNT(*) and SUM(*), *.go and *.txt in src/**/*.go",
		"snake_case_name, _private and __init__.py",
		"~5 minutes in ~/bin, or ~10",
		`C:\Users\me\.config\*.txt, \\server\share and \d+\.\d+`,
		"handlers[i](x), a[0][1], []() and [^1]",
		"[1]: https://example.com/a_b_c?x=1&copy=2 \"Title\"",
		"$5 and $10, $HOME/$USER, AT&T",
		">= 5 is needed\n-1 is not\n#hashtag\n####### seven",
		"one line\nand the next",
		`$a_1 * b_2 \_ c^*$, \(x_1 \* y_1\), \[ \{ a_1 \} \] and $$\frac{a}{b} \\ *y*$$`,
		"$$\na_1 \\\\\n\n- b_2 *c* \\#\n$$",
		"\\[\n# *a* \\_\n\\]",
		"\\begin{align}\na_1 &= *b* \\\\\n+ c \\, \\_\n\\end{align}",
	} {
		if got := ansi.Strip(strings.Join(Render(src, 100, dark()), "\n")); got != src {
			t.Errorf("%q became\n%q", src, got)
		}
	}
}

func TestInlineMarkup(t *testing.T) {
	for src, want := range map[string]string{
		"**a** *b* _c_ __d e__ ~~f~~": "<strong>a</strong> <em>b</em> <em>c</em> <strong>d e</strong> <del>f</del>",
		"***a*** **b *c***":           "<em><strong>a</strong></em> <strong>b </strong><em><strong>c</strong></em>",
		"これは**「重要」**です":               "これは<strong>「重要」</strong>です",
		"**注意：**次に*斜体*を":              "<strong>注意：</strong>次に<em>斜体</em>を",
		"**Note:**x e**X**tra":        "<strong>Note:</strong>x e<strong>X</strong>tra",
		"**/etc/**, **a**/**b**":      "<strong>/etc/</strong>, <strong>a</strong>/<strong>b</strong>",
		"**over\ntwo lines**":         "<strong>over\ntwo lines</strong>",
		"`*a* &amp; \\_`":             "<code>*a* &amp;amp; \\_</code>",
		`\*a\* 1\. \&lt; &copy;`:      "*a* 1. &amp;lt; ©",
		"$x_1$ for $5":                "<var>$x_1$</var> for $5",
	} {
		if got := HTML(src); got != `<p dir="auto">`+want+"</p>\n" {
			t.Errorf("%q became %q", src, got)
		}
	}
	th := dark()
	if got, want := Render("a **b** `c`", 20, th)[0], "a "+th.Bold.Paint("b")+" "+th.Code.Paint("c"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBlocks(t *testing.T) {
	for src, want := range map[string]string{
		"1. a\n1. b\n1. c":                "1. a\n2. b\n3. c",
		"9. a\n  - b\n10. c":              "9. a\n   • b\n10. c",
		"- one two three four five six":   "• one two three four\n  five six",
		"> a\n> - b":                      "│ a\n│ • b",
		"Title\n===\ntext":                "# Title\n\ntext",
		"So $$\n*a* \\_\n$$\n*b*":         "So\n\n$$\n*a* \\_\n$$\n\nb",
		"$$\n\n*b*":                       "$$\n\nb",
		"```\n0123456789 123456789 12345": "────────────────────\n0123456789 12345678↴\n9 12345\n────────────────────",
		"|a|b|\n|-|-:|\n|$|x|$|1|\n|x<br>y|$5|": "╭───────┬────╮\n│ a     │  b │\n├───────┼────┤\n│ $|x|$ │  1 │\n├───────┼────┤\n" +
			"│ x     │ $5 │\n│ y     │    │\n╰───────┴────╯",
		"|a|\n|-|\n|`x|y`|more|":                                "╭──────────────╮\n│ a            │\n├──────────────┤\n│ `x|y` | more │\n╰──────────────╯",
		"Language|Designer\n-|-\nPython|Rossum\nRuby|Matsumoto": "Language: Python\nDesigner: Rossum\n────────────\nLanguage: Ruby\nDesigner: Matsumoto",
	} {
		if got := plain(src, 20); got != want {
			t.Errorf("%q became\n%s\nwant\n%s", src, got, want)
		}
	}
}

func TestJapaneseWrapsAnywhereButBeforeClosingMarksAndAfterOpeningOnes(t *testing.T) {
	if got, want := plain("あいうえお。かきく「けこ」Goです", 10), "あいうえ\nお。かきく\n「けこ」Go\nです"; got != want {
		t.Errorf("got\n%s", got)
	}
	if got, want := Plain("あいうえ「お」\n\n  *a*\tb", 10), []string{"あいうえ", "「お」", "", "  *a*   b"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLinksShowTheirAddressAndOnlyWebAndMailOnesAreClickable(t *testing.T) {
	for _, test := range []struct{ src, shown, opens string }{
		{"[docs](https://go.dev/a_b)", "docs (https://go.dev/a_b)", "https://go.dev/a_b"},
		{"[https://bank.test](https://other.test)", "https://bank.test (https://other.test)", "https://other.test"},
		{"[https://go.dev](https://go.dev)", "https://go.dev", "https://go.dev"},
		{"(see https://go.dev/a_(b)_c).", "(see https://go.dev/a_(b)_c).", "https://go.dev/a_(b)_c"},
		{"https://go.dev/docを見て", "https://go.dev/docを見て", "https://go.dev/doc"},
		{"https://w.test/京。", "https://w.test/京。", "https://w.test/%E4%BA%AC"},
		{"<me@example.com>", "me@example.com", "mailto:me@example.com"},
		{`![a cat](http://x.test/c.png "Tama")`, `image: a cat (http://x.test/c.png "Tama")`, "http://x.test/c.png"},
		{"[a](https://x.test/&#27;&#7;)", "a (https://x.test/␛␇)", "https://x.test/%E2%90%9B%E2%90%87"},
		{"[run](javascript:alert(1))", "[run](javascript:alert(1))", ""},
		{"<file:///etc/hosts>", "<file:///etc/hosts>", ""},
	} {
		line := Render(test.src, 80, dark())[0]
		_, opens, _ := strings.Cut(line, "\x1b]8;;")
		if opens, _, _ = strings.Cut(opens, "\x1b"); ansi.Strip(line) != test.shown || opens != test.opens {
			t.Errorf("%q shows %q and opens %q", test.src, ansi.Strip(line), opens)
		}
		if line := Render(test.src, 80, theme.New(true, theme.Colors16))[0]; strings.Contains(line, "\x1b]") {
			t.Errorf("a terminal without links was sent %q", line)
		}
	}
}

func TestWrapCarriesStylesAndLinksOverABreak(t *testing.T) {
	th := dark()
	link := func(text string) string { return "\x1b]8;;http://x.test\x1b\\" + text + "\x1b]8;;\x1b\\" }
	got := Wrap("a "+link(th.Bold.Paint("bb cc"))+" d", 4)
	if want := []string{"a " + link(th.Bold.Paint("bb")), link(th.Bold.Paint("cc")) + " d"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCodeBlocksAreCopiedExactly(t *testing.T) {
	long := strings.Repeat("x := y; ", 1000) + "\n"
	src := "1. Run:\n   ```make title\n   all:\n   \tcc  a.c \n\n   ```\n\n" +
		"````\n```\n````\n\ntext\n\n    indented\n\n    twice\n" +
		"```markdown\n```go\nx\n```\nprose\n```\n" + "~~~go\n" + long + "\x1b cut short"
	want := []CodeBlock{
		{"make", "all:\n\tcc  a.c \n\n"}, {"", "```\n"}, {"", "indented\n\ntwice\n"},
		{"markdown", "```go\nx\n```\nprose\n"}, {"go", long + "\x1b cut short\n"},
	}
	if got := CodeBlocks(src); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestClosedEndsOnlyAFenceThatWouldSwallowWhatFollows(t *testing.T) {
	for src, added := range map[string]string{
		"````go\nx": "\n````", "```\nx\n```": "", "> ```\n> x": "", "$$\nx": "", "```md\n```go\n```\n```": "\n```",
	} {
		if got := Closed(src); got != src+added {
			t.Errorf("%q became %q", src, got)
		}
	}
}

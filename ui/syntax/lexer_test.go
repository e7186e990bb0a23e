package syntax

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// marked writes each token that has a colour as its kind's initial and ‹text›.
func marked(label, code string) string {
	initials := [...]string{Keyword: "k", Type: "t", Function: "f", String: "s", Number: "n", Comment: "c", Added: "+", Removed: "-"}
	l := New(label)
	var lines []string
	for line := range strings.SplitSeq(code, "\n") {
		var b strings.Builder
		for kind, token := range l.Tokens(line) {
			if kind != Text {
				token = initials[kind] + "‹" + token + "›"
			}
			b.WriteString(token)
		}
		l.EndLine()
		lines = append(lines, b.String())
	}
	return strings.Join(lines, "\n")
}

func TestLanguagesThatModelsWrite(t *testing.T) {
	for _, test := range [][3]string{
		{"go", "func f() int { return 42 } // ok", "k‹func› f‹f›() t‹int› { k‹return› n‹42› } c‹// ok›"},
		{"Go", "s := `a\n// b` + \"\\\"//\"", "s := s‹`a›\ns‹// b`› + s‹\"\\\"//\"›"},
		{"python", "@cache\ndef f(): '''a\nif''' # 注", "t‹@cache›\nk‹def› f‹f›(): s‹'''a›\ns‹if'''› c‹# 注›"},
		{"py", "x = \"open\nif None: x.type", "x = s‹\"open›\nk‹if› n‹None›: x.type"},
		{"tsx", "const a: Map = <p>it's</p> /* x\ny */ 1.5", "k‹const› a: t‹Map› = <p>it's</p> c‹/* x›\nc‹y */› n‹1.5›"},
		{"js", "s.split(/[\"`]/); a / b / 2", "s.f‹split›(s‹/[\"`]/›); a / b / n‹2›"},
		{"rust", "fn f<'a>(x: &'a str) { 'x' }", "k‹fn› f<'a>(x: &'a t‹str›) { s‹'x'› }"},
		{"c++", "#include <a>\nint x2;", "t‹#include› <a>\nt‹int› x2;"},
		{"java", "public String s = null;", "k‹public› t‹String› s = n‹null›;"},
		{"bash", "echo $HOME a#b 'x\\' # c", "k‹echo› t‹$HOME› a#b s‹'x\\'› c‹# c›"},
		{"sh", "git rev-parse --set -1 do-it", "git rev-parse --set -n‹1› do-it"},
		{"sql", "SELECT count(*) from t -- all", "k‹SELECT› f‹count›(*) k‹from› t c‹-- all›"},
		{"html", "<a href=\"x\">it's \"2\"</a><!-- c -->", "k‹<a› f‹href›=s‹\"x\"›k‹>›it's \"2\"k‹</a›k‹>›c‹<!-- c -->›"},
		{"css", ".a {\n  font-size: 2px; }", "t‹.a› {\n  f‹font-size›: n‹2px›; }"},
		{"json", `{"a": "b", "c": true}`, `{f‹"a"›: s‹"b"›, f‹"c"›: n‹true›}`},
		{"yaml", "- run-on: it's 1 # c", "- f‹run-on›: it's n‹1› c‹# c›"},
		{"toml", "[a]\nb = [1]", "k‹[a]›\nf‹b› = [n‹1›]"},
		{"Dockerfile", "FROM go", "k‹FROM› go"},
		{"diff", "-a 1\n+b\n if - 1", "-‹-a 1›\n+‹+b›\n if - 1"},
		{"ruby:app.rb", "def a", "k‹def› a"},
		{"src/main.rs", "let a", "k‹let› a"},
		{"", "if 1 // x", "if 1 // x"},
		{"text", "if 1 // x", "if 1 // x"},
	} {
		if got := marked(test[0], test[1]); got != test[2] {
			t.Errorf("%s: got\n%s\nwant\n%s", test[0], got, test[2])
		}
	}
}

func TestInEveryLanguageTheTokensAddUpToTheLineInWholeCharacters(t *testing.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom(strings.Split(
		"a|if|A|1|.|-|_| |\t|京|é|\"|'|`|\"\"\"|\\|/|//|/*|*/|#|--|<|</|>|<!--|$|@|:|=|(|[|]|{-|%|;|+", "|")), 1, 20)
	for i, lang := range languages {
		for name := range strings.FieldsSeq(lang.names) {
			if New(name).language != &languages[i] {
				t.Errorf("%s names two languages", name)
			}
		}
		l := Lexer{language: &languages[i]}
		for seed := range 20 {
			line, joined := strings.Join(parts.Example(i*100+seed), ""), ""
			for _, token := range l.Tokens(line) {
				if joined += token; token == "" || !utf8.ValidString(token) {
					t.Fatalf("%s: the token %q in %q", lang.names, token, line)
				}
			}
			if l.EndLine(); joined != line {
				t.Fatalf("%s: %q became %q", lang.names, line, joined)
			}
		}
	}
}

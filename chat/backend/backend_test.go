package backend

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
	"chathub/chat/config"
)

// newSet loads a configuration in which only what the text sets up can be reached.
func newSet(t *testing.T, text string) *Set {
	t.Helper()
	home := t.TempDir()
	t.Setenv("CHATHUB_HOME", home)
	t.Setenv("OLLAMA_HOST", backendtest.ClosedAddress(t))
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"} {
		t.Setenv(name, "")
	}
	if err := os.WriteFile(filepath.Join(home, config.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := config.Load(config.Flags{User: "test"})
	if err != nil {
		t.Fatal(err)
	}
	return NewSet(c)
}

func get(t *testing.T, s *Set, name string) chat.Backend {
	t.Helper()
	b, err := s.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// work is a backend of that name, with more lines for its table.
func work(t *testing.T, kind, url string, more ...string) chat.Backend {
	t.Helper()
	return get(t, newSet(t, "[backends.work]\ntype = '"+kind+"'\nurl = '"+url+"'\n"+strings.Join(more, "\n")), "work")
}

func prompt(model, text string) chat.Request {
	return chat.Request{Model: model, Messages: []chat.Prompt{{Role: chat.User, Content: text}}}
}

type outcome struct {
	chat.Result
	content, reasoning string
	notices            []string
	err                error
}

func stream(ctx context.Context, b chat.Backend, req chat.Request) (o outcome) {
	var content strings.Builder
	o.Result, o.err = b.Stream(ctx, req, func(d chat.Delta) {
		content.WriteString(d.Content)
		if o.reasoning += d.Reasoning; d.Notice != "" {
			o.notices = append(o.notices, d.Notice)
		}
	})
	o.content = content.String()
	return o
}

func (o outcome) want(t *testing.T, content string) outcome {
	t.Helper()
	if o.err != nil || o.content != content {
		t.Fatalf("got %q, %v; want %q", o.content, o.err, content)
	}
	return o
}

func wantFault(t *testing.T, err error, kind chat.Fault, says string) chat.BackendError {
	t.Helper()
	fault, ok := errors.AsType[*chat.BackendError](err)
	if !ok || fault.Fault != kind || !strings.Contains(fault.Text, says) {
		t.Fatalf("got %#v; want fault %d that says %q", err, kind, says)
	}
	return *fault
}

func TestOnlyBackendsInUseAreAskedForModels(t *testing.T) {
	used, unused := backendtest.StartServer(t), backendtest.StartServer(t)
	s := newSet(t, "[backends.work]\nurl = '"+used.URL+"'\n")
	idle := s.config.Backends["gemini"]
	idle.URL, idle.NeedsKey = unused.URL, false
	s.backends["gemini"] = newOpenAI(idle)

	offers := s.Offers(t.Context())
	if len(offers) != 3 || !slices.Equal(offers[1].Models, []string{"work/large", "work/small"}) ||
		!slices.Equal(offers[2].Models, []string{"echo"}) || unused.Visits() > 0 {
		t.Fatalf("offers: %+v", offers)
	}
	wantFault(t, offers[0].Err, chat.Unreachable, "(connection refused): start it with `ollama serve`")
	_, err := s.Get("gemma2")
	wantFault(t, err, chat.UnknownModel, "one of ollama, work, echo")
}

func TestAnUnknownTypeIsAMistakeWithALine(t *testing.T) {
	err := newSet(t, "[backends.work]\nurl = 'http://llm.test'\ntype = 'bard'\n").Check()
	if err == nil || !strings.Contains(err.Error(), "line 3: backends.work.type must be one of") {
		t.Errorf("got %v", err)
	}
}

func TestEchoSaysThatItIsNoModelAndSendsThePromptBackExactly(t *testing.T) {
	b := get(t, newSet(t, ""), "echo")
	for _, text := range []string{"hi", " <think>a</think>\r\n\tb  ", strings.Repeat("長い 文\n", 50_000)} {
		req := prompt("echo", text)
		req.Messages = append([]chat.Prompt{{Role: chat.User, Content: "older"}, {Role: chat.Assistant, Content: "older"}}, req.Messages...)
		if o := stream(t.Context(), b, req).want(t, text); len(o.notices) != 1 || !strings.Contains(o.notices[0], "not a model") {
			t.Errorf("notices: %q", o.notices)
		}
	}
}

func TestThinkTagsAreFoundWhereverChunksEnd(t *testing.T) {
	for text, want := range map[string]chat.Delta{
		"\n<think>\n考え a < b\n\nc\n</think>\n\nYes </think>": {Reasoning: "考え a < b\n\nc", Content: "Yes </think>"},
		"<think></think>Yes":        {Content: "Yes"},
		"<think>cut short </thi":    {Reasoning: "cut short </thi"},
		"  Use <think>tags</think>": {Content: "  Use <think>tags</think>"},
		"<thin":                     {Content: "<thin"},
		"<thinking>":                {Content: "<thinking>"},
	} {
		for seed := range 200 {
			var tags thinkTags
			var got chat.Delta
			add := func(d chat.Delta) { got.Content, got.Reasoning = got.Content+d.Content, got.Reasoning+d.Reasoning }
			rest := text
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, 9), 30, 30).Example(seed) {
				n = min(n, len(rest))
				add(tags.split(rest[:n]))
				rest = rest[n:]
			}
			add(tags.split(rest))
			if add(tags.rest()); got != want {
				t.Fatalf("%q with seed %d gave %+v, want %+v", text, seed, got, want)
			}
		}
	}
}

package backend

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

// longChat costs the tiny model a little over a token for each of its bytes.
func longChat(bytes int) chat.Request {
	req := chat.Request{Model: "tiny"}
	for _, role := range []chat.Role{chat.User, chat.Assistant, chat.User} {
		req.Messages = append(req.Messages, chat.Prompt{Role: role, Content: strings.Repeat("x", bytes/3)})
	}
	return req
}

func thinker() backendtest.Model {
	return backendtest.Model{Name: "thinker", Say: []string{"<th", "ink>", "Hm", "</thi", "nk>", "Yes"}, Context: 512, Thinks: true}
}

func TestRealOllama(t *testing.T) {
	var words []string
	for i := range 40 {
		words = append(words, fmt.Sprint("w", i))
	}
	url := backendtest.StartOllama(t, backendtest.Tiny(), thinker(), backendtest.Model{Name: "wordy", Say: words, Context: 512})
	b, ctx := work(t, "ollama", url), t.Context()
	loaded := func() int { return b.(*ollama).loadedContext(ctx, "tiny") }

	t.Run("lists and describes its models", func(t *testing.T) {
		models, err := b.Models(ctx)
		if err != nil || !slices.Contains(models, "tiny:latest") {
			t.Errorf("got %q, %v", models, err)
		}
		if info, err := b.Describe(ctx, "tiny"); err != nil || info != (chat.ModelInfo{Context: 16384, TextOnly: true}) {
			t.Errorf("got %+v, %v", info, err)
		}
	})
	t.Run("gives the exact reply", func(t *testing.T) {
		req := prompt("tiny", "Hi")
		req.Params.ReasoningEffort = "high" // which a model that cannot think must not be sent
		if o := stream(ctx, b, req).want(t, backendtest.Reply); o.Cut || o.Usage.Output != 4 || loaded() != 4096 {
			t.Errorf("got %+v with a context of %d", o, loaded())
		}
	})
	t.Run("receives all of a 6,000-token chat", func(t *testing.T) {
		if o := stream(ctx, b, longChat(6000)).want(t, backendtest.Reply); o.Usage.Input < 6000 {
			t.Errorf("it received %d tokens", o.Usage.Input)
		}
	})
	t.Run("is not reloaded for a shorter chat, even from another process", func(t *testing.T) {
		stream(ctx, work(t, "ollama", url), prompt("tiny", "Hi")).want(t, backendtest.Reply)
		if loaded() != 8192 {
			t.Errorf("the context is %d", loaded())
		}
	})
	t.Run("gets more context when the estimate was short", func(t *testing.T) {
		if o := stream(ctx, b, longChat(8400)).want(t, backendtest.Reply); o.Usage.Input < 8400 || loaded() != 16384 {
			t.Errorf("it received %d tokens in a context of %d", o.Usage.Input, loaded())
		}
	})
	t.Run("never cuts a chat past the trained context or the cap", func(t *testing.T) {
		if f := wantFault(t, stream(ctx, b, longChat(18000)).err, chat.TooLong, "16384 tokens"); f.Limit != 16384 {
			t.Errorf("limit %d", f.Limit)
		}
		capped := work(t, "ollama", url, "max_context = 1024")
		wantFault(t, stream(ctx, capped, longChat(1500)).err, chat.TooLong, "1024 tokens, as max_context caps it")
	})
	t.Run("marks a reply that ran out of tokens or of context", func(t *testing.T) {
		req := prompt("wordy", "Hi")
		req.Params.MaxTokens = 2
		if !stream(ctx, b, req).want(t, "w0w1").Cut {
			t.Error("max_tokens: not marked")
		}
		if o := stream(ctx, b, prompt("wordy", strings.Repeat("x", 470))); o.err != nil || !o.Cut {
			t.Errorf("a full context: %+v", o)
		}
	})
	t.Run("keeps reasoning apart", func(t *testing.T) {
		if o := stream(ctx, b, prompt("thinker", "Hi")).want(t, "Yes"); o.reasoning != "Hm" {
			t.Errorf("reasoning %q", o.reasoning)
		}
	})
	t.Run("says how to get a model that it lacks", func(t *testing.T) {
		wantFault(t, stream(ctx, b, prompt("absent", "Hi")).err, chat.UnknownModel, "`ollama pull absent`")
	})
	t.Run("also answers as an openai backend", func(t *testing.T) {
		compatible := work(t, "openai", url+"/v1")
		if o := stream(ctx, compatible, prompt("thinker", "Hi")).want(t, "Yes"); o.reasoning != "Hm" {
			t.Errorf("reasoning %q", o.reasoning)
		}
		wantFault(t, stream(ctx, compatible, prompt("absent", "Hi")).err, chat.UnknownModel, "chathub models")
	})
}

func TestRealLlamaServer(t *testing.T) {
	tiny := backendtest.Tiny()
	tiny.Context = 512
	b, ctx := work(t, "openai", backendtest.StartLlama(t, tiny)), t.Context()

	if o := stream(ctx, b, prompt("tiny", "Hi")).want(t, backendtest.Reply); o.Cut || o.Usage.Input == 0 || o.Usage.Output != 4 {
		t.Errorf("got %+v", o)
	}
	if models, err := b.Models(ctx); err != nil || !reflect.DeepEqual(models, []string{"tiny"}) {
		t.Errorf("got %q, %v", models, err)
	}
	if info, err := b.Describe(ctx, "any name"); err != nil || info != (chat.ModelInfo{Context: 512, TextOnly: true}) {
		t.Errorf("got %+v, %v", info, err)
	}
	req := prompt("tiny", "Hi")
	req.Params.MaxTokens = 2
	if !stream(ctx, b, req).want(t, "Hello,").Cut {
		t.Error("a reply cut at max_tokens is not marked")
	}
	if f := wantFault(t, stream(ctx, b, longChat(900)).err, chat.TooLong, "too long"); f.Limit != 512 || f.Tokens < 900 {
		t.Errorf("got %+v", f)
	}

	b = work(t, "openai", backendtest.StartLlama(t, thinker()))
	if o := stream(ctx, b, prompt("thinker", "Hi")).want(t, "Yes"); o.reasoning != "Hm" {
		t.Errorf("reasoning %q", o.reasoning)
	}
}

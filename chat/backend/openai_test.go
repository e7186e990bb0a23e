package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"chathub/chat"
	bt "chathub/chat/backend/backendtest"
)

const key = "sk-live-0123456789abcdef"

func TestOnlyAFinishedStreamIsComplete(t *testing.T) {
	const finish = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"
	some, comments := bt.Say("So", " far"), bt.Raw(strings.Repeat(": keep-alive\n\n", 1000))
	for name, c := range map[string]struct {
		steps         []bt.Step
		content, says string
	}{
		"[DONE] alone":           {[]bt.Step{some, bt.Raw("data:[DONE]"), bt.Cut()}, "So far", ""},
		"a finish reason alone":  {[]bt.Step{some, bt.Raw(finish), bt.Cut()}, "So far", ""},
		"a hang after finishing": {[]bt.Step{bt.Raw(finish), bt.NewGate().Hold}, "", ""},
		"many keep-alives":       {[]bt.Step{comments, some, comments}, "So far", ""},
		"CRLF and event names":   {[]bt.Step{bt.Raw("event: x\r\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\r\n\r\n")}, "a", ""},

		"a cut":                    {[]bt.Step{some, bt.Cut()}, "So far", "was cut"},
		"a cut inside a chunk":     {[]bt.Step{some, bt.Raw(`data: {"choi`), bt.Cut()}, "So far", "was cut"},
		"a cut inside a tag":       {[]bt.Step{bt.Say("<thi"), bt.Cut()}, "<thi", "was cut"},
		"an empty body":            {[]bt.Step{bt.Cut()}, "", "was cut"},
		"an error after a comment": {[]bt.Step{some, comments, bt.Raw(`data: {"error":{"message":"melted","code":503}}` + "\n\n")}, "So far", "melted"},
		"an error as a later key":  {[]bt.Step{some, bt.Raw(`data: {"id":"1","error":"melted"}` + "\n\n")}, "So far", "melted"},
		"an error as a field":      {[]bt.Step{some, bt.Raw(`error: {"message":"melted"}` + "\n\n")}, "So far", "melted"},
		"an error after finishing": {[]bt.Step{some, bt.Raw(finish + `data: {"error":"melted"}` + "\n\n")}, "So far", "melted"},
		"an error as the reason":   {[]bt.Step{some, bt.Finish("error")}, "So far", "failed in mid-reply"},
		"a content filter":         {[]bt.Step{some, bt.Finish("content_filter")}, "So far", "content filter"},
		"an HTML page":             {[]bt.Step{bt.Refuse(200, "<!doctype html>\n<p>Sign in")}, "", "an HTML page"},
		"plain JSON":               {[]bt.Step{bt.Refuse(200, `{"status": "ok"}`)}, "", "something unexpected"},
		"an error with status 200": {[]bt.Step{bt.Refuse(200, "{\n\"error\": \"melted\"\n}")}, "", "melted"},
	} {
		t.Run(name, func(t *testing.T) {
			server := bt.StartServer(t)
			server.Script(c.steps...)
			o := stream(t.Context(), work(t, "openai", server.URL), prompt("small", "Hi"))
			if c.says != "" {
				wantFault(t, o.err, chat.Broken, c.says)
				o.err = nil
			}
			if o.want(t, c.content); len(server.Requests()) != 1 {
				t.Errorf("%d requests", len(server.Requests()))
			}
		})
	}
}

func TestAStallIsAFailureButASlowReaderIsNot(t *testing.T) {
	server := bt.StartServer(t)
	server.Script(bt.Say("So far"), bt.NewGate().Hold)
	b := work(t, "openai", server.URL, "stall_timeout = '50ms'")
	o := stream(t.Context(), b, prompt("small", "Hi"))
	if wantFault(t, o.err, chat.Broken, "stall_timeout"); o.content != "So far" {
		t.Errorf("kept %q", o.content)
	}

	server.Script(bt.NewGate().Hold)
	o = stream(t.Context(), work(t, "openai", server.URL, "first_token_timeout = '50ms'"), prompt("small", "Hi"))
	wantFault(t, o.err, chat.Broken, "first_token_timeout")

	_, err := b.(*openAI).watch(t.Context(), func(chat.Delta) { time.Sleep(150 * time.Millisecond) },
		func(ctx context.Context, out *relay) (chat.Result, error) {
			out.patience = time.Hour
			out.timer.Reset(100 * time.Millisecond)
			out.add("slowly read", "")
			return chat.Result{}, ctx.Err()
		})
	if err != nil {
		t.Errorf("a slow reader: %v", err)
	}
}

func TestRefusalsSayWhatToDoAndHoldNoKey(t *testing.T) {
	for _, c := range []struct {
		status        int
		body          string
		fault         chat.Fault
		says          string
		limit, tokens int
	}{
		{401, `{"error":{"message":"Incorrect API key: ` + key + `, or sk-live-01****cdef"}}`, chat.Unauthorized, "set api_key", 0, 0},
		{400, `[{"error":{"code":400,"message":"API key not valid"}}]`, chat.Unauthorized, "API key not valid", 0, 0},
		{404, `{"error":{"message":"The model x does not exist","code":"model_not_found"}}`, chat.UnknownModel, "chathub models", 0, 0},
		{400, `{"error":{"message":"x is not a valid model ID"}}`, chat.UnknownModel, `no model "small"`, 0, 0},
		{404, `<html>Not here</html>`, chat.Rejected, "check the backend's url", 0, 0},
		{429, `{"error":{"message":"Pay up","type":"insufficient_quota"}}`, chat.Rejected, "out of credit", 0, 0},
		{422, `{"detail":"no \u001b[2J top_p, Bearer ` + key + `"}`, chat.Rejected, "no [2J top_p, Bearer [key]", 0, 0},
		{400, `{"error":{"message":"This model's maximum context length is 8192 tokens. However, you requested 9500 tokens (9000 in the messages, 500 in the completion)."}}`, chat.TooLong, "too long", 8192, 9500},
		{400, `{"type":"error","error":{"message":"prompt is too long: 210,000 tokens > 200,000 maximum"}}`, chat.TooLong, "too long", 200000, 210000},
		{400, `{"error":{"message":"Too much.","code":"context_length_exceeded"}}`, chat.TooLong, "too long", 0, 0},
	} {
		server := bt.StartServer(t)
		server.Script(bt.Refuse(c.status, c.body))
		o := stream(t.Context(), work(t, "openai", server.URL, "api_key = '"+key+"'"), prompt("small", "Hi"))
		f := wantFault(t, o.err, c.fault, c.says)
		if f.Limit != c.limit || f.Tokens != c.tokens || strings.Contains(f.Text, "sk-live") || len(server.Requests()) != 1 {
			t.Errorf("%s gave %+v", c.body, f)
		}
	}
}

func TestABusyServiceIsRetriedAFewTimes(t *testing.T) {
	server := bt.StartServer(t)
	b := work(t, "openai", server.URL)
	busy := func(status int, after string) { server.Script(bt.Refuse(status, "busy", "Retry-After", after)) }

	busy(429, "1")
	busy(503, time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
	server.Script(bt.Raw(`data: {"error":{"code":502,"message":"upstream"}}` + "\n\n"))
	start := time.Now()
	o := stream(t.Context(), b, prompt("small", "Hi")).want(t, "Reply 4")
	if len(o.notices) != 3 || o.notices[0] != "work is limiting requests: retrying in 1s (1 of 3)" || time.Since(start) < 3*time.Second {
		t.Errorf("after %s: %q", time.Since(start), o.notices)
	}

	for range 1 + retries {
		busy(500, "0")
	}
	wantFault(t, stream(t.Context(), b, prompt("small", "Hi")).err, chat.Unavailable, "500: busy")

	busy(429, "3600")
	if f := wantFault(t, stream(t.Context(), b, prompt("small", "Hi")).err, chat.RateLimited, "1h"); f.RetryAfter != time.Hour {
		t.Errorf("retry after %s", f.RetryAfter)
	}

	busy(429, "59")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := b.Stream(ctx, prompt("small", "Hi"), func(chat.Delta) { cancel() }); !errors.Is(err, context.Canceled) || len(server.Requests()) != 10 {
		t.Errorf("stopping during a wait: %v after %d requests", err, len(server.Requests()))
	}
}

func TestTheRequestHoldsJustWhatWasSet(t *testing.T) {
	server := bt.StartServer(t)
	b := work(t, "openai", server.URL, "api_key = '"+key+"'")
	fields := func(req chat.Request) string {
		t.Helper()
		if o := stream(t.Context(), b, req); o.err != nil || !reflect.DeepEqual(o.Usage, chat.Usage{Input: 12, Output: 5}) {
			t.Fatalf("got %+v", o)
		}
		return fmt.Sprintf("%s", server.Last().Fields)
	}
	check := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	const usage = `stream:true stream_options:{"include_usage":true}`
	req := prompt("small", "Hi")
	check(fields(req), "map["+usage+"]")
	check(server.Last().Header.Get("Authorization"), "Bearer "+key)

	req.Model, req.Params = "gpt-5", chat.Params{Temperature: new(0.0), TopP: new(0.9), MaxTokens: 7, Seed: new(0), Stop: []string{"."}, ReasoningEffort: "low"}
	check(fields(req), `map[max_completion_tokens:7 reasoning_effort:"low" seed:0 stop:["."] `+usage+` temperature:0 top_p:0.9]`)

	req.Model, req.Params = "small", chat.Params{MaxTokens: 7}
	check(fields(req), "map[max_tokens:7 "+usage+"]")
	server.Script(bt.Refuse(400, `{"error":{"message":"Use 'max_completion_tokens' instead."}}`))
	server.Script(bt.Refuse(422, `{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs are not permitted"}]}`))
	check(fields(req), "map[max_completion_tokens:7 stream:true]")

	req.Messages[0].Images = []chat.File{{Attachment: chat.Attachment{Type: "image/png"}, Data: []byte("png")}}
	fields(req)
	check(server.Last().Messages[0].Text(), `[{"type":"text","text":"Hi"},{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}}]`)
}

func TestReasoningComesUnderEitherName(t *testing.T) {
	server := bt.StartServer(t)
	server.Script(bt.Think("a"), bt.Raw(`data: {"choices":[{"delta":{"reasoning":"b","content":null}}]}`+"\n\n"), bt.Say("c"), bt.Finish("length"))
	if o := stream(t.Context(), work(t, "openai", server.URL), prompt("small", "Hi")).want(t, "c"); o.reasoning != "ab" || !o.Cut {
		t.Errorf("got %+v", o)
	}
}

func TestARedirectToAnotherServerIsNotFollowed(t *testing.T) {
	server, other := bt.StartServer(t), bt.StartServer(t)
	b := work(t, "openai", server.URL, "api_key = '"+key+"'")
	server.Script(bt.Refuse(307, "", "Location", other.URL+"/chat/completions"))
	if wantFault(t, stream(t.Context(), b, prompt("small", "Hi")).err, chat.Rejected, "redirects to "+other.URL); other.Visits() > 0 {
		t.Error("the other server was contacted")
	}
	server.Script(bt.Refuse(307, "", "Location", "/v1/chat/completions?again"))
	stream(t.Context(), b, prompt("small", "Hi")).want(t, "Reply 3")
}

func TestAKeyCommandRunsWhenFirstNeededAndAgainOnceRefused(t *testing.T) {
	server, log := bt.StartServer(t), filepath.Join(t.TempDir(), "runs")
	b := work(t, "openai", server.URL, `api_key_command = 'printf x >>"`+log+`"; printf "`+key+`\nlogin: me\n"'`)
	wantRuns := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(log); string(got) != want {
			t.Fatalf("runs: %q, want %q", got, want)
		}
	}
	wantRuns("")
	stream(t.Context(), b, prompt("small", "Hi")).want(t, "Reply 1")
	server.Script(bt.Refuse(401, "expired: "+key))
	wantFault(t, stream(t.Context(), b, prompt("small", "Hi")).err, chat.Unauthorized, "expired: [key]")
	wantRuns("x")
	stream(t.Context(), b, prompt("small", "Hi")).want(t, "Reply 3")
	if wantRuns("xx"); server.Last().Header.Get("Authorization") != "Bearer "+key {
		t.Errorf("sent %q", server.Last().Header.Get("Authorization"))
	}

	failing := work(t, "openai", server.URL, "api_key_command = 'echo "+key+"; echo "+key+" >&2; exit 3'")
	if f := wantFault(t, stream(t.Context(), failing, prompt("small", "Hi")).err, chat.Unauthorized, "exit status 3"); strings.Contains(f.Text, key) {
		t.Error(f.Text)
	}
}

func TestAMissingKeyIsNamedBeforeAnythingIsSent(t *testing.T) {
	server := bt.StartServer(t)
	t.Setenv("WORK_KEY", "")
	wantFault(t, stream(t.Context(), work(t, "openai", server.URL, "api_key_env = 'WORK_KEY'"), prompt("small", "Hi")).err, chat.Unauthorized, "set WORK_KEY")
	mistaken := stream(t.Context(), work(t, "openai", server.URL, "api_key_env = '"+key+"'"), prompt("small", "Hi"))
	if f := wantFault(t, mistaken.err, chat.Unauthorized, "the name of a variable"); strings.Contains(f.Text, key) || server.Visits() > 0 {
		t.Errorf("%s, after %d requests", f.Text, server.Visits())
	}
}

func TestHostedServicesListModelsInTheirOwnWays(t *testing.T) {
	var last *http.Request
	visits := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		last, visits = r, visits+1
		_, _ = io.WriteString(w, `{"data":[
			{"id":"models/sees","context_length":9000,"architecture":{"input_modalities":["text","image"]}},
			{"id":"lab/reads","context_length":null,"max_model_len":700,"architecture":{"input_modalities":["text"]}}]}`)
	}))
	defer server.Close()
	table := "url = '" + server.URL + "'\napi_key = '" + key + "'\n"
	s := newSet(t, "[backends.anthropic]\n"+table+"[backends.gemini]\n"+table+"[backends.openrouter]\n"+table+"max_context = 8000")

	for model, want := range map[string]chat.ModelInfo{"models/sees": {Context: 8000}, "lab/reads": {Context: 700, TextOnly: true}} {
		if got, err := get(t, s, "openrouter").Describe(t.Context(), model); err != nil || got != want || visits != 1 {
			t.Errorf("%s: got %+v, %v after %d requests", model, got, err, visits)
		}
	}
	if models, _ := get(t, s, "gemini").Models(t.Context()); !reflect.DeepEqual(models, []string{"lab/reads", "sees"}) || last.Header.Get("X-Api-Key") != "" {
		t.Errorf("gemini: %q", models)
	}
	if _, err := get(t, s, "anthropic").Models(t.Context()); err != nil || last.Header.Get("X-Api-Key") != key || last.Header.Get("Anthropic-Version") == "" {
		t.Errorf("anthropic: %v with %v", err, last.Header)
	}
}

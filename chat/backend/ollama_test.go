package backend

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chathub/chat"
)

// mockOllama has one model, which sees and thinks, and answers every chat with the same lines.
func mockOllama(t *testing.T, lines string) (b chat.Backend, requests chan string) {
	t.Helper()
	requests = make(chan string, 8)
	mux := http.NewServeMux()
	mux.HandleFunc("/api/show", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"capabilities":["vision","thinking"],"model_info":{"general.architecture":"q","q.context_length":65536}}`)
	})
	mux.HandleFunc("/api/chat", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- string(body)
		_, _ = io.WriteString(w, lines)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return work(t, "ollama", server.URL), requests
}

const soFar = `{"message":{"content":"So far"}}` + "\n"

func TestOllamaFailuresKeepTheTextSoFar(t *testing.T) {
	for lines, says := range map[string]string{
		soFar:                                  "was cut",
		soFar + `{"mess`:                       "was cut",
		soFar + `{"error":"the runner ended"}`: "the runner ended",
		"<html>Sign in</html>":                 "an HTML page",
	} {
		b, _ := mockOllama(t, lines)
		o := stream(t.Context(), b, prompt("q", "Hi"))
		if wantFault(t, o.err, chat.Broken, says); strings.HasPrefix(lines, soFar) != (o.content == "So far") {
			t.Errorf("%q kept %q", lines, o.content)
		}
	}
}

func TestOllamaIsSentImagesAndParametersInItsOwnWay(t *testing.T) {
	b, requests := mockOllama(t, soFar+`{"done":true}`)
	req := prompt("q", "Hi")
	req.Messages[0].Images = []chat.File{{Data: []byte("png")}}
	req.Params = chat.Params{Temperature: new(0.0), MaxTokens: 7, Stop: []string{"."}, ReasoningEffort: "none"}
	stream(t.Context(), b, req).want(t, "So far")
	const want = `{"model":"q","messages":[{"role":"user","content":"Hi","images":["cG5n"]}],"stream":true,"truncate":false,` +
		`"shift":false,"think":false,"options":{"num_ctx":4096,"temperature":0,"num_predict":7,"stop":["."]}}`
	if got := <-requests; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAReplyThatFillsItsContextGetsMoreNextTime(t *testing.T) {
	b, requests := mockOllama(t, soFar+`{"done":true,"done_reason":"length","prompt_eval_count":384,"eval_count":16000}`)
	o := stream(t.Context(), b, prompt("q", "Hi")).want(t, "So far")
	stream(t.Context(), b, prompt("q", "Go on"))
	first, second := <-requests, <-requests
	if !o.Cut || len(o.notices) != 1 || !strings.Contains(first, `"num_ctx":16384`) || !strings.Contains(second, `"num_ctx":32768`) {
		t.Errorf("got %+v from\n%s\n%s", o, first, second)
	}
}

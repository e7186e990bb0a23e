package e2e

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/sashabaranov/go-openai"

	"chathub/chat"
)

// endpoint is a client of a running `chathub serve`.
type endpoint struct {
	t      testing.TB
	server *process
	url    string // ends in /v1
	header http.Header
}

// serve starts the server on a free loopback port.
func (m *machine) serve() *endpoint {
	m.t.Helper()
	e := &endpoint{t: m.t, server: m.start(nil, "serve", "--listen", "127.0.0.1:0"), header: http.Header{}}
	m.t.Cleanup(func() { _ = e.server.Wait() }) // so that it has let go of the home before that is removed
	eventually(m.t, "the server says where it listens", func() bool {
		_, rest, _ := strings.Cut(e.log(), "serving ")
		var whole bool
		e.url, _, whole = strings.Cut(rest, " ")
		return whole
	})
	return e
}

func (e *endpoint) log() string { return e.server.stderr.String() }

// stop ends the server as a service manager would, and returns its log.
func (e *endpoint) stop() string {
	e.t.Helper()
	_ = e.server.Process.Signal(syscall.SIGTERM)
	r := e.server.wait()
	if r.code != 0 || r.stdout != "" {
		e.t.Fatalf("the server ended with %+v", r)
	}
	return r.stderr
}

// with is a client that also sends these headers, each given as a name and then a value.
func (e *endpoint) with(headers ...string) *endpoint {
	other := *e
	other.header = e.header.Clone()
	for pair := range slices.Chunk(headers, 2) {
		other.header.Set(pair[0], pair[1])
	}
	return &other
}

// Do makes the endpoint go-openai's HTTP client.
func (e *endpoint) Do(req *http.Request) (*http.Response, error) {
	maps.Copy(req.Header, e.header)
	req.Host = e.header.Get("Host")
	return http.DefaultClient.Do(req)
}

func (e *endpoint) client() *openai.Client {
	settings := openai.DefaultConfig("any token")
	settings.BaseURL, settings.HTTPClient = e.url, e
	return openai.NewClientWithConfig(settings)
}

// completionOf asks a model to answer texts that are by turns the user's and the assistant's.
func completionOf(model string, texts ...string) openai.ChatCompletionRequest {
	req := openai.ChatCompletionRequest{Model: model}
	for i, text := range texts {
		req.Messages = append(req.Messages, openai.ChatCompletionMessage{Role: []string{"user", "assistant"}[i%2], Content: text})
	}
	return req
}

// say has openai/small answer a thread, and returns the id of the chat that it was recorded in.
func (e *endpoint) say(texts ...string) (id string) {
	e.t.Helper()
	resp, err := e.client().CreateChatCompletion(e.t.Context(), completionOf("openai/small", texts...))
	if err != nil {
		e.t.Fatalf("%q: %v\n%s", texts, err, e.log())
	}
	return resp.Header().Get("X-Chathub-Chat")
}

// stream starts a streamed reply.
func (e *endpoint) stream(req openai.ChatCompletionRequest) *openai.ChatCompletionStream {
	e.t.Helper()
	stream, err := e.client().CreateChatCompletionStream(e.t.Context(), req)
	if err != nil {
		e.t.Fatalf("%v\n%s", err, e.log())
	}
	e.t.Cleanup(func() { _ = stream.Close() })
	return stream
}

// restOf reads a stream to its end.
func restOf(stream *openai.ChatCompletionStream) (text string, err error) {
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return text, err
		}
		for _, choice := range chunk.Choices {
			text += choice.Delta.Content
		}
	}
}

// response is what came of a request made by hand.
type response struct {
	status int
	header http.Header
	body   string
}

func (e *endpoint) send(method, path, body string) response {
	e.t.Helper()
	req, err := http.NewRequestWithContext(e.t.Context(), method, e.url+path, strings.NewReader(body))
	if err != nil {
		e.t.Fatal(err)
	}
	resp, err := e.Do(req)
	if err != nil {
		e.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		e.t.Fatal(err)
	}
	return response{resp.StatusCode, resp.Header, string(data)}
}

// post sends a request that must succeed.
func (e *endpoint) post(path, body string) string {
	e.t.Helper()
	r := e.send(http.MethodPost, path, body)
	if r.status != http.StatusOK {
		e.t.Fatalf("POST %s: %d %s", path, r.status, r.body)
	}
	return r.body
}

// refuses sends a completion that must get that status, and an error object that says that.
func (e *endpoint) refuses(status int, says, body string) response {
	e.t.Helper()
	r := e.send(http.MethodPost, "/chat/completions", body)
	var got struct {
		Error map[string]string `json:"error"`
	}
	if err := json.Unmarshal([]byte(r.body), &got); err != nil || r.status != status ||
		!strings.Contains(got.Error["message"], says) || got.Error["type"] == "" || got.Error["code"] == "" {
		e.t.Errorf("%.200s: got %d %s; want %d and %q", body, r.status, r.body, status, says)
	}
	return r
}

// helloRequest is the plainest completion.
const helloRequest = `{"model": "openai/small", "messages": [{"role": "user", "content": "Hello"}]}`

// repoOf is the machine with another user's repository in view.
func (m *machine) repoOf(user string) *machine {
	other := *m
	other.dir = filepath.Join(m.home, ".chathub", user)
	return &other
}

// recorded is every committed chat, by id.
func (m *machine) recorded() map[string]*chat.Chat {
	m.t.Helper()
	chats := map[string]*chat.Chat{}
	for path := range strings.FieldsSeq(m.git("ls-files", "*.json")) {
		data, err := os.ReadFile(filepath.Join(m.dir, path))
		if err != nil {
			m.t.Fatal(err)
		}
		c, err := chat.Decode(data, strings.TrimSuffix(filepath.Base(path), ".json"))
		if err != nil {
			m.t.Fatal(err)
		}
		chats[c.ID] = c
	}
	return chats
}

// holds checks the texts of a chat's thread, and then of its alternates, each list joined by " > ".
func (m *machine) holds(id, thread, alternates string) *chat.Chat {
	m.t.Helper()
	c, ok := m.recorded()[id]
	if !ok {
		m.t.Fatalf("there is no chat %q", id)
	}
	texts := func(messages []chat.Message) (all []string) {
		for _, message := range messages {
			all = append(all, message.Content)
		}
		return all
	}
	if got, off := strings.Join(texts(c.Messages), " > "), strings.Join(texts(c.Alternates), " > "); got != thread || off != alternates {
		m.t.Fatalf("the thread is %q with the alternates %q; want %q with %q", got, off, thread, alternates)
	}
	return c
}

// hasNoRepository checks that nothing was recorded for anybody.
func (m *machine) hasNoRepository() {
	m.t.Helper()
	if found, _ := filepath.Glob(filepath.Join(m.home, ".chathub", "*", ".git")); len(found) > 0 {
		m.t.Fatalf("it made %q", found)
	}
}

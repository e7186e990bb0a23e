package backendtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// Server speaks OpenAI's chat completions, and answers each request as the test has scripted.
type Server struct {
	URL string // ends in /v1

	mu       sync.Mutex
	scripts  [][]Step
	requests []Request
	visits   int
}

// Request is a chat request as the server received it.
type Request struct {
	Header   http.Header               `json:"-"`
	Model    string                    `json:"model"`
	Messages []Message                 `json:"messages"`
	Fields   map[string]jsontext.Value `json:",embed"` // all the others
}

// Message is one message of a Request.
type Message struct {
	Role    string         `json:"role"`
	Content jsontext.Value `json:"content"`
}

// Text is the message's content, or its JSON if that is a list of parts.
func (m Message) Text() string {
	var text string
	if json.Unmarshal(m.Content, &text) != nil {
		return string(m.Content)
	}
	return text
}

// Thread is the request's messages, each as "role: text".
func (r Request) Thread() []string {
	var thread []string
	for _, m := range r.Messages {
		thread = append(thread, m.Role+": "+m.Text())
	}
	return thread
}

// StartServer runs a scripted server until the test ends. It lists the models "small" and "large", and answers
// a request for which there is no script with "Reply N", counting from 1.
func StartServer(t testing.TB) *Server {
	s := new(Server)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", s.list)
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits++
		s.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Script queues the answer to one request. Unless a step ends it, the reply then finishes properly.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts = append(s.scripts, steps)
}

// Requests are the chat requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last is the newest chat request, or the zero Request.
func (s *Server) Last() Request {
	all := append([]Request{{}}, s.Requests()...)
	return all[len(all)-1]
}

// Visits counts requests of every kind.
func (s *Server) Visits() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.visits
}

func (s *Server) list(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"small"},{"id":"large"}]}`)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	req := Request{Header: r.Header}
	if err := json.UnmarshalRead(r.Body, &req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, req)
	steps := []Step{Say(fmt.Sprint("Reply ", len(s.requests)))}
	if len(s.scripts) > 0 {
		steps, s.scripts = s.scripts[0], s.scripts[1:]
	}
	s.mu.Unlock()

	w.Header().Set("Content-Type", "text/event-stream")
	for _, step := range append(slices.Clip(steps), Finish("stop")) {
		if !step(w, r) {
			return
		}
		_ = http.NewResponseController(w).Flush() // the client may have gone
	}
}

// Step is one thing that the server does in a reply. It reports whether the reply goes on.
type Step func(w http.ResponseWriter, r *http.Request) bool

// Raw sends text as it is.
func Raw(text string) Step {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		_, err := io.WriteString(w, text)
		return err == nil
	}
}

// Say sends a chunk for each piece of the reply.
func Say(pieces ...string) Step {
	return chunks("content", pieces)
}

// Think sends a chunk for each piece of reasoning.
func Think(pieces ...string) Step {
	return chunks("reasoning_content", pieces)
}

func chunks(field string, pieces []string) Step {
	var text strings.Builder
	for _, piece := range pieces {
		quoted, _ := json.Marshal(piece, chat.JSONOptions) // any string has a JSON form
		fmt.Fprintf(&text, "data: {\"choices\":[{\"index\":0,\"delta\":{%q:%s}}]}\n\n", field, quoted)
	}
	return Raw(text.String())
}

// Finish ends the reply properly, with a usage of 12 tokens in and 5 out.
func Finish(reason string) Step {
	send := Raw(`data: {"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}` + "\n\n" +
		`data: {"choices":[],"usage":{"prompt_tokens":12,"completion_tokens":5}}` + "\n\ndata: [DONE]\n\n")
	return func(w http.ResponseWriter, r *http.Request) bool {
		send(w, r)
		return false
	}
}

// Cut ends the response with no word that the reply is complete.
func Cut() Step {
	return func(http.ResponseWriter, *http.Request) bool { return false }
}

// Refuse answers with a status and a body, and headers given as a name and then a value.
func Refuse(status int, body string, headers ...string) Step {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Del("Content-Type")
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return false
	}
}

// Gate holds a reply at one point until the test lets it go on.
type Gate struct {
	reached, released, abandoned chan struct{}
}

// NewGate makes a gate for one reply.
func NewGate() *Gate {
	return &Gate{make(chan struct{}), make(chan struct{}), make(chan struct{})}
}

// Hold is the Step that waits at the gate.
func (g *Gate) Hold(_ http.ResponseWriter, r *http.Request) bool {
	close(g.reached)
	select {
	case <-g.released:
		return true
	case <-r.Context().Done():
		close(g.abandoned)
		return false
	}
}

// Release lets the reply go on.
func (g *Gate) Release() {
	close(g.released)
}

// Reached waits until the steps before the gate have been sent.
func (g *Gate) Reached(t testing.TB) {
	t.Helper()
	await(t, g.reached, "no request reached the gate")
}

// Abandoned waits until the client has hung up at the gate.
func (g *Gate) Abandoned(t testing.TB) {
	t.Helper()
	await(t, g.abandoned, "the client never hung up")
}

func await(t testing.TB, event <-chan struct{}, complaint string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(patience):
		t.Fatal(complaint)
	}
}

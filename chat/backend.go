package chat

import (
	"context"
	"strings"
	"time"
)

// Backend is a service that answers prompts.
type Backend interface {
	// Models lists the names of the models that it offers, without the backend's own name.
	Models(ctx context.Context) ([]string, error)
	// Describe says what is known of a model, leaving the rest zero.
	Describe(ctx context.Context, model string) (ModelInfo, error)
	// Stream sends a request and hands emit each piece of the reply, from the calling goroutine. It returns
	// nil only for a reply that the service said was complete.
	Stream(ctx context.Context, req Request, emit func(Delta)) (Result, error)
}

// ModelInfo is what a backend knows of a model.
type ModelInfo struct {
	Context  int  // the most tokens that a chat may use, or 0 if unknown
	TextOnly bool // it is known not to read images
}

// Request is a thread made ready to send: no prompt is empty, and no two neighbours share a role.
type Request struct {
	Model    string // without the backend's name
	Params   Params
	Messages []Prompt // the system prompt, if any, comes first
}

// Prompt is one message of a request. Attached text is already part of its content.
type Prompt struct {
	Role    Role
	Content string
	Images  []File
}

// Delta is the next piece of a reply.
type Delta struct {
	Content   string `json:"content,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Notice    string `json:"-"` // for the person, such as a retry; no part of the reply
}

// Result is how a complete reply ended.
type Result struct {
	Usage Usage // tokens as the service counted them; MS only if it timed the writing itself
	Cut   bool  // it stopped at a limit on its length
}

// Fault is the kind of a backend's failure.
type Fault int

// The faults. All but Broken mean that the request was turned down before any reply began.
const (
	Broken       Fault = iota // a cut stream, an error in mid-stream, a page that is no stream, or a stall
	Unreachable               // no connection
	Unauthorized              // a missing or refused key
	UnknownModel              // no such model or backend
	RateLimited               // still 429 after the retries
	Unavailable               // still 5xx after the retries
	TooLong                   // the chat does not fit the model's context
	Rejected                  // any other refusal of the request
)

// BackendError is a failure whose text says what happened and what to do. It never holds a key.
type BackendError struct {
	Fault      Fault
	Text       string
	Limit      int           // with TooLong: the context in tokens, if known
	Tokens     int           // with TooLong: the request's size in tokens, if known
	RetryAfter time.Duration // with RateLimited or Unavailable, if the service said
}

func (e *BackendError) Error() string { return e.Text }

// SplitModel splits backend/model at the first slash. A name with none, like echo, is both.
func SplitModel(name string) (backend, model string) {
	if backend, model, ok := strings.Cut(name, "/"); ok {
		return backend, model
	}
	return name, name
}

// Package httpapi owns the endpoint: OpenAI's chat completions, answered by our backends and recorded in each
// user's repository, and what Open WebUI adds to them.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"chathub/chat/backend"
	"chathub/chat/config"
)

const (
	maxBody     = 64 << 20
	maxMessages = 10_000 // each new one is a commit
	maxOpen     = 64     // repositories

	// patience is how long a client may take over its headers, or over one piece of a reply. A body gets four times that.
	patience = 30 * time.Second
	// farewell is how long a stop waits for clients to take the news.
	farewell = 2 * time.Second
)

// Server is the endpoint.
type Server struct {
	config   *config.Config
	backends *backend.Set
	log      *slog.Logger
	shelf    *shelf
	patience time.Duration
}

// New makes a server that writes a line to log for each request.
func New(c *config.Config, backends *backend.Set, log io.Writer) *Server {
	logger := slog.New(slog.NewTextHandler(log, nil))
	return &Server{config: c, backends: backends, log: logger, shelf: newShelf(c, logger), patience: patience}
}

// errStopping is the cause with which a stop cancels the requests in progress.
var errStopping = &failure{status: http.StatusServiceUnavailable, code: "server_stopping",
	text: "chathub is stopping: what it had of this turn is saved"}

// Serve answers until ctx ends. It then stops the replies in progress, and returns once they are saved.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	requests, stopRequests := context.WithCancelCause(context.WithoutCancel(ctx))
	server := &http.Server{
		Handler:           http.HandlerFunc(s.handle),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelError),
		ReadHeaderTimeout: s.patience, ReadTimeout: 4 * s.patience, IdleTimeout: 4 * s.patience,
	}
	s.shelf.start()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	stopRequests(errStopping)
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	if server.Shutdown(leaving) != nil {
		_ = server.Close() // frees the turns that are stuck writing to their clients
	}
	return errors.Join(err, s.shelf.close())
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	c := &call{w: w, r: r, patience: s.patience}
	if err := s.route(c); err != nil {
		c.fail(err)
	}
	line := []slog.Attr{slog.String("method", brief(r.Method)), slog.String("path", brief(r.URL.Path)),
		slog.Int("status", cmp.Or(c.status, statusHungUp)), slog.Int64("ms", time.Since(began).Milliseconds())}
	s.log.LogAttrs(r.Context(), slog.LevelInfo, "request", append(line, c.notes...)...)
}

// route does without a ServeMux, which would redirect the model names that Open WebUI puts in a path unescaped.
func (s *Server) route(c *call) error {
	if err := s.admitPage(c); err != nil {
		return err
	}
	if c.r.Method == http.MethodOptions {
		return c.preflight()
	}
	if err := s.admitKey(c); err != nil {
		return err
	}
	// The address of a Pipelines server is usually given without /v1.
	path := strings.TrimSuffix(strings.TrimPrefix(c.r.URL.Path, "/v1"), "/")
	var method string
	var answer func(*call) error
	switch {
	case path == "/models":
		method, answer = http.MethodGet, s.listModels
	case path == "/chat/completions":
		method, answer = http.MethodPost, s.complete
	case strings.HasSuffix(path, "/filter/inlet"):
		method, answer = http.MethodPost, inlet
	case strings.HasSuffix(path, "/filter/outlet"):
		method, answer = http.MethodPost, outlet
	default:
		return refuse(http.StatusNotFound, "unknown_url",
			"there is nothing at %q: chathub serves GET /v1/models and POST /v1/chat/completions", brief(c.r.URL.Path))
	}
	if c.r.Method != method {
		c.w.Header().Set("Allow", method)
		return refuse(http.StatusMethodNotAllowed, "method_not_allowed", "%s takes only %s", brief(c.r.URL.Path), method)
	}
	return answer(c)
}

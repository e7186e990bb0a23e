package backend

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
	"chathub/chat/config"
)

const (
	connectTimeout = 10 * time.Second
	lookupTimeout  = 15 * time.Second // for a list of models, or the facts of one
	maxAnswer      = 8 * chat.MaxText // bytes in one line of a stream or in a list; JSON may spend six on a character
	maxComplaint   = 64 << 10         // bytes read of a body that is only to be quoted
)

// service is what backends that speak HTTP share: the address, the key, retries and the wording of failures.
type service struct {
	config.Backend
	host   string // all of the address that a message may show
	key    *secret
	client *http.Client

	title     string                    // what messages call it
	startHint string                    // what to do when nothing answers
	modelHint func(model string) string // what to do when it lacks a model
}

func newService(settings config.Backend) *service {
	s := &service{
		Backend: settings, host: "an address that is not valid", key: &secret{settings: settings},
		title:     settings.Name,
		startHint: "check that it is running and that its url is right",
		modelHint: func(string) string { return "`chathub models` lists those that it has" },
	}
	if u, err := url.Parse(settings.URL); err == nil && u.Host != "" {
		s.host = u.Host
	}
	s.client = &http.Client{CheckRedirect: sameRequestOnly, Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
	}}
	return s
}

// sameRequestOnly follows a redirect only within one server, so that neither key nor chat goes anywhere else.
func sameRequestOnly(next *http.Request, via []*http.Request) error {
	const mostRedirects = 5
	if first := via[0]; next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host ||
		next.Method != first.Method || len(via) > mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// request makes a POST of body as JSON, or with no body a GET.
func (s *service) request(ctx context.Context, path string, body any) (*http.Request, error) {
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		var err error
		if data, err = json.Marshal(body, chat.JSONOptions); err != nil {
			return nil, s.fault(chat.Rejected, "cannot write the request to %s: %v", s.title, err)
		}
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(data))
	if err != nil {
		return nil, s.unreachable(err)
	}
	req.Header.Set("Content-Type", "application/json")
	return req, nil
}

// send adds the key, and turns all but a success into a fault. The model, if any, is for the fault's text.
func (s *service) send(req *http.Request, model string) (*http.Response, error) {
	key, err := s.key.get(req.Context())
	if err != nil {
		return nil, err
	}
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	req.Header.Set("User-Agent", "chathub")
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, s.unreachable(err)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer func() { _ = resp.Body.Close() }()
	if to, err := resp.Location(); err == nil {
		return nil, s.fault(chat.Rejected, "%s redirects to %s, where chathub will not take your key or chat unasked: "+
			"if that is right, put it in the backend's url", s.title, s.quote(to.Scheme+"://"+to.Host+to.Path))
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxComplaint)) // the status says enough without it
	fault := s.refusal(resp.StatusCode, readComplaint(body), model)
	wait, stated := retryAfter(resp.Header)
	if stated {
		fault.RetryAfter = max(wait, time.Millisecond)
	}
	return nil, fault
}

// lookUp asks a quick question, and decodes the answer into answer.
func (s *service) lookUp(req *http.Request, model string, answer any) error {
	// The key comes first, since its command may wait for a person to type a passphrase.
	if _, err := s.key.get(req.Context()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(req.Context(), lookupTimeout)
	defer cancel()
	resp, err := s.send(req.WithContext(ctx), model)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err != nil {
		return s.unreachable(err)
	}
	if decode(body, answer) != nil {
		return s.unexpected(body)
	}
	return nil
}

// ask is lookUp for a request that needs no header of its own.
func (s *service) ask(ctx context.Context, path, model string, body, answer any) error {
	req, err := s.request(ctx, path, body)
	if err != nil {
		return err
	}
	return s.lookUp(req, model, answer)
}

// capped is the smaller of a model's context and the configured cap, where 0 is unknown.
func (s *service) capped(tokens int) int {
	if tokens == 0 || s.MaxContext > 0 && s.MaxContext < tokens {
		return s.MaxContext
	}
	return tokens
}

func decode(data []byte, v any) error {
	return json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func newLineScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxAnswer)
	return lines
}

func hasFault(err error, kind chat.Fault) bool {
	fault, ok := errors.AsType[*chat.BackendError](err)
	return ok && fault.Fault == kind
}

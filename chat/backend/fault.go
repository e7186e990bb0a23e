package backend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// complaint is a server's account of an error, gathered from the shapes in use: a string, an object or a list
// of one, at the top or under "error" or "detail".
type complaint struct {
	text          string
	code          string // the error's code and type, for matching
	status        int    // where the code is an HTTP status
	limit, tokens int
	page          bool // it was a web page
}

func readComplaint(body []byte) complaint {
	body = bytes.TrimSpace(body)
	var text string
	var list []jsontext.Value
	var object struct {
		Error   jsontext.Value `json:"error"`
		Detail  jsontext.Value `json:"detail"`
		Message string         `json:"message"`
		Code    jsontext.Value `json:"code"`
		Type    string         `json:"type"`
		Limit   int            `json:"n_ctx"`
		Tokens  int            `json:"n_prompt_tokens"`
	}
	switch {
	case bytes.HasPrefix(body, []byte("<")):
		return complaint{page: true}
	case decode(body, &text) == nil:
		return complaint{text: text}
	case decode(body, &list) == nil && len(list) > 0:
		return readComplaint(list[0])
	case decode(body, &object) != nil:
		return complaint{text: string(body)}
	case object.Message == "" && present(object.Error):
		return readComplaint(object.Error)
	case object.Message == "" && present(object.Detail):
		return readComplaint(object.Detail)
	}
	code := strings.Trim(string(object.Code), `"`)
	status, _ := strconv.Atoi(code) // most codes are words
	return complaint{text: cmp.Or(object.Message, string(body)), code: code + " " + object.Type,
		status: status, limit: object.Limit, tokens: object.Tokens}
}

func present(v jsontext.Value) bool {
	return len(v) > 0 && v.Kind() != 'n'
}

func (c complaint) mentions(phrases ...string) bool {
	all := strings.ToLower(c.text + " " + c.code)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(all, phrase) })
}

func (c complaint) tooLong() bool {
	return c.mentions("context length", "context_length", "context size", "context_size", "context window",
		"prompt is too long", "maximum number of tokens allowed", "maximum prompt length")
}

// figures finds the context and the request's size in the text. Servers word it in many ways, but of the two
// largest numbers the larger is always the request.
func (c complaint) figures() (limit, tokens int) {
	if c.limit > 0 {
		return c.limit, c.tokens
	}
	if m := regexp.MustCompile(`(?i)context length is (\d+) tokens\D+(\d+)`).FindStringSubmatch(c.text); m != nil {
		c.text = m[0] // what follows splits the request into its parts
	}
	const smallestContext = 256
	var numbers []int
	for _, word := range strings.Fields(strings.ReplaceAll(c.text, ",", "")) {
		if n, err := strconv.Atoi(strings.Trim(word, "().:;")); err == nil && n >= smallestContext {
			numbers = append(numbers, n)
		}
	}
	if slices.Sort(numbers); len(numbers) < 2 {
		return 0, 0
	}
	return numbers[len(numbers)-2], numbers[len(numbers)-1]
}

func (s *service) fault(kind chat.Fault, format string, args ...any) *chat.BackendError {
	return &chat.BackendError{Fault: kind, Text: fmt.Sprintf(format, args...)}
}

// quote makes outside words fit for a message, which may be committed: one short line, with no key.
func (s *service) quote(text string) string {
	return strings.TrimSuffix(chat.Line(s.key.scrub(text), 400), ".")
}

// refusal explains a request that was turned down.
func (s *service) refusal(status int, c complaint, model string) *chat.BackendError {
	said := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
	if c.text != "" {
		said = fmt.Sprint(status, ": ", s.quote(c.text))
	}
	switch {
	case c.mentions("insufficient_quota") || status == http.StatusPaymentRequired:
		return s.fault(chat.Rejected, "%s says that the account is out of credit (%s): add some, or pick another model", s.title, said)
	case status == http.StatusTooManyRequests:
		return s.fault(chat.RateLimited, "%s is limiting requests (%s): try again later", s.title, said)
	case c.tooLong() || status == http.StatusRequestEntityTooLarge:
		fault := s.fault(chat.TooLong, "the chat is too long for %s (%s)", FullName(s.Name, model), said)
		fault.Limit, fault.Tokens = c.figures()
		return fault
	case status >= http.StatusInternalServerError:
		return s.fault(chat.Unavailable, "%s is failing (%s): try again later, or pick another model", s.title, said)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || c.mentions("api key"):
		s.key.stale.Store(true)
		return s.fault(chat.Unauthorized, "%s refused the API key (%s): %s", s.title, said, s.key.hint())
	case model != "" && c.mentions("model") && (status == http.StatusNotFound ||
		c.mentions("not_found", "not found", "does not exist", "not exist", "not a valid model", "invalid model", "unknown model")):
		return s.fault(chat.UnknownModel, "%s has no model %.80q (%s): %s", s.title, model, said, s.modelHint(model))
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return s.fault(chat.Rejected, "%s at %s has nothing at that path (%s): check the backend's url and type, and the model's name", s.title, s.host, said)
	}
	return s.fault(chat.Rejected, "%s refused the request (%s): check the chat's model and parameters", s.title, said)
}

// interruption explains an error that came inside a stream. Before any text, it is as good as a refusal.
func (s *service) interruption(c complaint, model string, began bool) error {
	if c.status == 0 && c.tooLong() {
		c.status = http.StatusBadRequest
	}
	if !began && c.status >= http.StatusBadRequest && c.status < 600 {
		return s.refusal(c.status, c, model)
	}
	return s.fault(chat.Broken, "%s failed in mid-reply (%s): try again", s.title, cmp.Or(s.quote(c.text), "it gave no reason"))
}

func (s *service) unreachable(err error) error {
	if errors.Is(err, io.EOF) {
		return s.cut(nil)
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // the rest is the address, which may hold a password
	}
	reason := err.Error()
	if errors.Is(err, context.DeadlineExceeded) {
		reason = "no answer in time"
	}
	if before, after, ok := strings.Cut(reason, "connect: "); ok && strings.HasPrefix(before, "dial") {
		reason = after
	}
	return s.fault(chat.Unreachable, "cannot reach %s at %s (%s): %s, or pick another model", s.title, s.host, s.quote(reason), s.startHint)
}

// cut explains a stream that ended before the reply did.
func (s *service) cut(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return s.fault(chat.Broken, "the connection to %s was cut before the reply was complete (%s): try again", s.title, s.quote(err.Error()))
	}
	return s.fault(chat.Broken, "the connection to %s was cut before the reply was complete: try again", s.title)
}

// unexpected explains a success whose body is not what was asked for.
func (s *service) unexpected(body []byte) error {
	if readComplaint(body).page {
		return s.fault(chat.Broken, "%s at %s answered with an HTML page, not as an API: check the backend's url, "+
			"and whether a proxy wants you to sign in", s.title, s.host)
	}
	return s.fault(chat.Broken, "%s at %s sent something unexpected (%s): check the backend's url and type",
		s.title, s.host, s.quote(string(body[:min(len(body), maxComplaint)])))
}

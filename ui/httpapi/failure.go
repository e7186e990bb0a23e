package httpapi

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"chathub/chat"
	"chathub/repo"
)

// statusHungUp is, by nginx's convention, the status in the log of a client that left before it had one.
const statusHungUp = 499

// failure is an error as a client is told it.
type failure struct {
	status      int
	code, param string
	text        string
	retryAfter  time.Duration
}

func (f *failure) Error() string { return f.text }

func refuse(status int, code, format string, args ...any) *failure {
	return &failure{status: status, code: code, text: fmt.Sprintf(format, args...)}
}

// invalid refuses a request for the value of one field, if param names one.
func invalid(param, format string, args ...any) *failure {
	f := refuse(http.StatusBadRequest, "invalid_request", format, args...)
	f.param = param
	return f
}

// errorBody is OpenAI's error object. Open WebUI looks for the message of a pipeline under detail.
type errorBody struct {
	Error struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    string  `json:"code"`
	} `json:"error"`
	Detail string `json:"detail"`
}

// fail tells the client, with a status if it is not too late for one. Only our own faults are logged in words,
// since the others may quote a message.
func (c *call) fail(err error) {
	if errors.Is(err, context.Canceled) && c.r.Context().Err() != nil {
		if err = context.Cause(c.r.Context()); !errors.Is(err, errStopping) {
			c.note("error", "client_hung_up")
			return
		}
	}
	f := explain(err)
	if c.note("error", f.code); f.status == http.StatusInternalServerError {
		c.note("cause", f.text)
	}
	body := errorBody{Detail: f.text}
	body.Error.Message, body.Error.Type, body.Error.Code = f.text, f.kind(), f.code
	if f.param != "" {
		body.Error.Param = &f.param
	}
	if c.status != 0 {
		_ = c.event(body) // there is nobody else to tell
		return
	}
	if f.retryAfter > 0 {
		c.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.retryAfter.Seconds()))))
	}
	_ = c.respond(f.status, body) // strings always encode
}

func explain(err error) *failure {
	if unsaved, ok := errors.AsType[*chat.SaveError](err); ok {
		err = unsaved // it matters more than any failure of the backend that is joined to it
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if fault, ok := errors.AsType[*chat.BackendError](err); ok {
		status, code := statusOf(fault.Fault)
		return &failure{status: status, code: code, text: fault.Text, retryAfter: fault.RetryAfter}
	}
	if errors.Is(err, repo.ErrPurged) {
		return refuse(http.StatusGone, "chat_purged", "%v: start a new chat", err)
	}
	return refuse(http.StatusInternalServerError, "not_saved", "chathub cannot record this turn: %v", err)
}

// statusOf never gives 401 for a backend's key, which would have the client doubt its own.
func statusOf(fault chat.Fault) (status int, code string) {
	switch fault {
	case chat.UnknownModel:
		return http.StatusNotFound, "model_not_found"
	case chat.TooLong:
		return http.StatusBadRequest, "context_length_exceeded"
	case chat.Rejected:
		return http.StatusBadRequest, "backend_refused"
	case chat.RateLimited:
		return http.StatusTooManyRequests, "rate_limit_exceeded"
	case chat.Unavailable:
		return http.StatusServiceUnavailable, "backend_unavailable"
	case chat.Unreachable:
		return http.StatusBadGateway, "backend_unreachable"
	case chat.Unauthorized:
		return http.StatusBadGateway, "backend_key_refused"
	default:
		return http.StatusBadGateway, "backend_failed"
	}
}

func (f *failure) kind() string {
	switch {
	case f.status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case f.status >= http.StatusInternalServerError:
		return "server_error"
	}
	return "invalid_request_error"
}

package httpapi

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"chathub/chat"
)

// call is one request and its response.
type call struct {
	w        http.ResponseWriter
	r        *http.Request
	patience time.Duration

	status int // 0 until the headers have gone
	notes  []slog.Attr
}

// note adds to the call's line in the log, which must never hold the text of a message, or a key.
func (c *call) note(key, value string) {
	c.notes = append(c.notes, slog.String(key, value))
}

// brief makes a client's word fit for the log or an error.
func brief(text string) string { return chat.Line(text, 120) }

// read decodes the request's body into v.
func (c *call) read(v any) error {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "request_too_large", "the request is over the limit of 64 MiB")
	if c.r.ContentLength > maxBody {
		return tooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, "request_timeout", "the request took too long to arrive")
	} else if err != nil {
		return invalid("", "the request was cut short: %v", err)
	}
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), v, chat.JSONOptions)
	if e, ok := errors.AsType[*json.SemanticError](err); ok && e.JSONPointer != "" {
		param := brief(string(e.JSONPointer[1:]))
		return invalid(param, "%s has a value of the wrong kind", param)
	} else if ok {
		return invalid("", "the request must be a JSON object")
	} else if err != nil {
		return invalid("", "the request is not valid JSON: %v", err)
	}
	return nil
}

// respond sends a whole response. A client that has gone by now has missed nothing that we could mend.
func (c *call) respond(status int, v any) error {
	data, err := json.Marshal(v, chat.JSONOptions)
	if err != nil {
		return err
	}
	c.begin(status, "application/json")
	_ = c.write(append(data, '\n'))
	return nil
}

// event sends one event of a stream. The headers wait for the first, so that until then a failure has a status.
func (c *call) event(v any) error {
	data, err := json.Marshal(v, chat.JSONOptions)
	if err != nil {
		return err
	}
	if c.status == 0 {
		c.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the stream back
		c.begin(http.StatusOK, "text/event-stream")
	}
	return c.write([]byte("data: " + string(data) + "\n\n"))
}

func (c *call) begin(status int, contentType string) {
	header := c.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	c.status = status
	c.w.WriteHeader(status)
}

// write gives up on a client that has stopped reading.
func (c *call) write(data []byte) error {
	control := http.NewResponseController(c.w)
	if err := control.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
		return err
	}
	if _, err := c.w.Write(data); err != nil {
		return err
	}
	return control.Flush()
}

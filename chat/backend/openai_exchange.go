package backend

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"chathub/chat"
)

// openAIParams join the request after go-openai has written it, since it drops a temperature of 0 and refuses
// some parameters by the model's name alone.
type openAIParams struct {
	Temperature         *float64              `json:"temperature,omitzero"`
	TopP                *float64              `json:"top_p,omitzero"`
	MaxTokens           int                   `json:"max_tokens,omitzero"`
	MaxCompletionTokens int                   `json:"max_completion_tokens,omitzero"`
	Seed                *int                  `json:"seed,omitzero"`
	Stop                []string              `json:"stop,omitempty"`
	ReasoningEffort     string                `json:"reasoning_effort,omitempty"`
	StreamOptions       *openai.StreamOptions `json:"stream_options,omitzero"`
	Request             jsontext.Value        `json:",embed"`
}

// exchange is go-openai's HTTP client for one request, and then the body that it reads. It passes on data
// lines alone: go-openai gives up after a run of keep-alive comments, loses an error that follows one, and
// reports a cut stream just as it does a whole one.
type exchange struct {
	service *service
	model   string
	params  openAIParams

	body    io.Closer
	lines   *bufio.Scanner
	pending bytes.Buffer

	streamed bool   // there was a data line
	done     bool   // there was a [DONE]
	other    []byte // the start of all else, which shows what came in place of a stream
}

// Do implements openai.HTTPDoer.
func (e *exchange) Do(written *http.Request) (*http.Response, error) {
	if err := json.UnmarshalRead(written.Body, &e.params.Request, chat.JSONOptions); err != nil {
		return nil, err
	}
	req, err := e.service.request(written.Context(), "/chat/completions", e.params)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "text/event-stream")
	resp, err := e.service.send(req, e.model)
	if err != nil {
		return nil, err
	}
	e.body, e.lines, resp.Body = resp.Body, newLineScanner(resp.Body), e
	return resp, nil
}

func (e *exchange) Read(p []byte) (int, error) {
	for e.pending.Len() == 0 {
		if len(e.other) > maxComplaint && !e.streamed || !e.lines.Scan() {
			return 0, cmp.Or(e.lines.Err(), io.EOF)
		}
		e.take(bytes.TrimPrefix(e.lines.Bytes(), []byte("\ufeff")))
	}
	return e.pending.Read(p)
}

func (e *exchange) take(line []byte) {
	field, data, _ := bytes.Cut(line, []byte(":"))
	data = bytes.TrimSpace(data)
	switch name := string(field); {
	case name == "data" && len(data) > 0:
		e.streamed, e.done = true, string(data) == "[DONE]"
		e.pending.WriteString("data: ")
		// The space keeps go-openai from taking an error for itself.
		if rest, ok := bytes.CutPrefix(data, []byte("{")); ok {
			e.pending.WriteString("{ ")
			data = rest
		}
		e.pending.Write(data)
		e.pending.WriteByte('\n')
	case name == "error": // as older llama-servers send it
		e.take([]byte(`data: {"error":` + string(data) + "}"))
	case name != "" && name != "event" && name != "data" && !e.streamed:
		e.other = append(append(e.other, line...), '\n')
	}
}

func (e *exchange) Close() error {
	return e.body.Close()
}

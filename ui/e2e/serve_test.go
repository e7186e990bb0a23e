package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sashabaranov/go-openai"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

func TestServeListsTheModelsOfTheBackendsThatAnswer(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve()
	list, err := e.client().ListModels(t.Context())
	var ids []string
	for _, model := range list.Models {
		ids = append(ids, model.ID)
	}
	if slices.Sort(ids); err != nil || !slices.Equal(ids, []string{"echo", "openai/large", "openai/small"}) {
		t.Errorf("it lists %q, %v", ids, err)
	}
	if log := e.stop(); !strings.Contains(log, "no_answer_from=ollama") {
		t.Errorf("the log does not name the silent backend:\n%s", log)
	}
	m.hasNoRepository()
}

func TestServeAnswersWholeAndRecordsACommitPerMessage(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend().Script(backendtest.Think("考え中"), backendtest.Say("京都", "です"), backendtest.Finish("length"))
	resp, err := m.serve().client().CreateChatCompletion(t.Context(), completionOf("openai/small", "どこ?"))
	if err != nil {
		t.Fatal(err)
	}
	if c := resp.Choices[0]; c.Message.Role != "assistant" || c.Message.Content != "京都です" || c.Message.ReasoningContent != "考え中" ||
		c.FinishReason != "length" || resp.Object != "chat.completion" || resp.Model != "openai/small" ||
		resp.Usage.PromptTokens != 12 || resp.Usage.CompletionTokens != 5 || resp.Usage.TotalTokens != 17 {
		t.Errorf("the answer is %+v", resp)
	}
	reply := m.holds(resp.Header().Get("X-Chathub-Chat"), "どこ? > 京都です", "").Messages[1]
	if reply.Reasoning != "考え中" || reply.Status != chat.Length || reply.Model != "openai/small" || reply.Usage.Output != 5 {
		t.Errorf("the reply is saved as %+v", reply)
	}
	if got := m.subjects(); !slices.Equal(got, []string{"user: どこ?", "assistant: 京都です"}) {
		t.Errorf("the commits are %q", got)
	}
	m.checkClean()
}

func TestServeStreamsEachPieceAsItComesAndEndsOnceTheReplyIsSaved(t *testing.T) {
	t.Parallel()
	m, gate := newMachine(t), backendtest.NewGate()
	m.startBackend().Script(backendtest.Think("Hm."), backendtest.Say("One"), gate.Hold, backendtest.Say(" two"))
	e := m.serve()
	req := completionOf("openai/small", "Count")
	req.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	stream := e.stream(req)
	next := func() openai.ChatCompletionStreamResponse {
		t.Helper()
		chunk, err := stream.Recv()
		if err != nil || chunk.Object != "chat.completion.chunk" || !strings.HasPrefix(chunk.ID, "chatcmpl-") {
			t.Fatalf("got %+v, %v", chunk, err)
		}
		return chunk
	}
	if d := next().Choices[0].Delta; d.Role != "assistant" || d.ReasoningContent != "Hm." {
		t.Errorf("the first piece is %+v", d)
	}
	if d := next().Choices[0].Delta; d.Content != "One" {
		t.Errorf("the second piece is %+v", d)
	}
	id := stream.Header().Get("X-Chathub-Chat")
	m.holds(id, "Count", "")

	gate.Release()
	if next().Choices[0].Delta.Content != " two" || next().Choices[0].FinishReason != "stop" {
		t.Error("the reply does not end properly")
	}
	m.holds(id, "Count > One two", "")
	if last := next(); len(last.Choices) != 0 || last.Usage == nil || last.Usage.TotalTokens != 17 {
		t.Errorf("the last chunk is %+v", last)
	}
	raw := e.post("/chat/completions", `{"model": "echo", "stream": true, "messages": [{"role": "user", "content": "Hi"}]}`)
	if !strings.HasSuffix(raw, `"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n") || strings.Contains(raw, "usage") {
		t.Errorf("with no usage asked for, the stream is %s", raw)
	}
}

func pictureURL(pixels string) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n"+pixels))
}

func TestServeCarriesAndRecordsSystemPromptsParametersAndParts(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, e := m.startBackend(), m.serve().with("X-Chathub-Chat", "trip")
	e.post("/chat/completions", "\ufeff"+`{"model": "openai/small", "temperature": 0, "top_p": 0.5, "seed": 7, "stop": "END",
		"max_completion_tokens": 99, "reasoning_effort": "low", "user": "an end user", "metadata": {"a": {"b": 1}}, "messages": [
		{"role": "system", "content": "Be brief."},
		{"role": "developer", "content": [{"type": "text", "text": "Be kind."}]},
		{"role": "user", "content": "Hi"},
		{"role": "assistant", "content": "Hello", "reasoning_content": "A greeting.", "tool_calls": null},
		{"role": "user", "content": [{"type": "text", "text": "Where is"}, {"type": "text", "text": "this?"},
			{"type": "image_url", "image_url": {"url": "`+pictureURL("temple")+`"}},
			{"type": "file", "file": {"filename": "notes.txt", "file_data": "data:text/plain;base64,S3lvdG8="}}]}]}`)

	sent := backend.Last()
	if got := sent.Thread(); len(got) != 4 || got[0] != "system: Be brief.\n\nBe kind." ||
		!strings.Contains(got[3], pictureURL("temple")) || !strings.Contains(got[3], "Kyoto") {
		t.Errorf("the model got %q", got)
	}
	for field, want := range map[string]string{"temperature": "0", "top_p": "0.5", "seed": "7", "stop": `["END"]`,
		"max_tokens": "99", "reasoning_effort": `"low"`} {
		if got := string(sent.Fields[field]); got != want {
			t.Errorf("the model got %s = %s", field, got)
		}
	}
	id := chat.ImportedID("open-webui", "trip")
	c := m.holds(id, "Hi > Hello > Where is\n\nthis? > Reply 1", "")
	if p := c.Params; c.System != "Be brief.\n\nBe kind." || c.Messages[1].Reasoning != "A greeting." || c.Model != "openai/small" ||
		p.Temperature == nil || *p.Temperature != 0 || p.MaxTokens != 99 || p.ReasoningEffort != "low" || len(p.Stop) != 1 {
		t.Errorf("the chat is %+v", c)
	}
	picture := c.Messages[2].Attachments[0]
	if got := m.git("show", "HEAD:attachments/"+picture.SHA256[:2]+"/"+picture.SHA256); picture.Name != "image.png" || !strings.HasSuffix(got, "temple") {
		t.Errorf("%+v holds %q", picture, got)
	}

	// What the client leaves out, the model does not get, though the chat has it.
	e.say("Hi", "Hello", "Where is\n\nthis?", "Reply 1", "Thanks")
	if sent = backend.Last(); len(sent.Messages) != 5 || sent.Thread()[2] != "user: Where is\n\nthis?" || sent.Fields["seed"] != nil {
		t.Errorf("the model got %q and %s", sent.Thread(), sent.Fields)
	}
	m.holds(id, "Hi > Hello > Where is\n\nthis? > Reply 1 > Thanks > Reply 2", "")
	m.checkClean()
}

func TestServeIgnoresOfferedToolsAndRefusesTheirUse(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, e := m.startBackend(), m.serve()
	const offer = `{"model": "openai/small", "tools": [{"type": "function", "function": {"name": "clock"}}], `
	const prompt = `"messages": [{"role": "user", "content": "Time?"}`
	for _, rest := range []string{
		`"tool_choice": "required", ` + prompt + `]}`,
		`"tool_choice": {"type": "function", "function": {"name": "clock"}}, ` + prompt + `]}`,
		`"function_call": {"name": "clock"}, ` + prompt + `]}`,
		prompt + `, {"role": "assistant", "content": null, "tool_calls": [{"id": "1"}]}]}`,
		prompt + `, {"role": "tool", "tool_call_id": "1", "content": "noon"}]}`,
	} {
		e.refuses(400, "tool calls are not supported yet", offer+rest)
	}
	m.hasNoRepository()
	e.post("/chat/completions", offer+`"tool_choice": "auto", `+prompt+`]}`)
	if log := e.stop(); backend.Last().Fields["tools"] != nil || strings.Count(log, "ignored=tools") != 1 {
		t.Errorf("the model got %s, and the log is\n%s", backend.Last().Fields, log)
	}
}

func TestServeSaysWhatIsWrongWithARequestAndRecordsNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, e := m.startBackend(), m.serve()
	withField := func(field string) string { return "{" + field + ", " + helloRequest[1:] }
	withPart := func(part string) string { return strings.Replace(helloRequest, `"Hello"`, "["+part+"]", 1) }
	for body, says := range map[string]string{
		``:                                    "not valid JSON",
		helloRequest[:30]:                     "not valid JSON",
		`[]`:                                  "must be a JSON object",
		`{"messages": []}`:                    "names no model",
		`{"model": "echo"}`:                   "no prompt",
		`{"model": "echo", "messages": "Hi"}`: "messages has a value of the wrong kind",
		withField(`"temperature": 3`):         "temperature must be from 0 to 2",
		withField(`"stop": 5`):                "stop must be",
		withField(`"n": 2`):                   "one reply",
		withPart(``):                          "no prompt",
		withPart(`5`):                         "a text or a list of parts",
		withPart(`{"type": "input_audio"}`):   `"input_audio" is not supported`,
		strings.Replace(helloRequest, "user", "robot", 1):                                    `the role "robot"`,
		withPart(`{"type": "image_url", "image_url": {"url": "` + backend.URL + `/a.png"}}`): "fetches no address",
		withPart(`{"type": "image_url", "image_url": "data:image/bmp;base64,AAAA"}`):         "PNG, JPEG, GIF or WebP",
	} {
		e.refuses(400, says, body)
	}
	e.refuses(404, "backend/model", strings.Replace(helloRequest, "openai/small", "gpt-4o", 1))
	e.refuses(413, "16 MiB", strings.Replace(helloRequest, "Hello", strings.Repeat("a", chat.MaxText+1), 1))
	e.refuses(413, "10,000 messages", `{"model": "echo", "messages": [{}`+strings.Repeat(",{}", 10_000)+`]}`)
	if r := e.send("GET", "/chat/completions", ""); r.status != 405 || r.header.Get("Allow") != "POST" {
		t.Errorf("a GET gives %+v", r)
	}
	if r := e.send("POST", "/responses", helloRequest); r.status != 404 || !strings.Contains(r.body, "/v1/chat/completions") {
		t.Errorf("another route gives %+v", r)
	}
	if m.hasNoRepository(); backend.Visits() != 0 {
		t.Error("the backend was contacted")
	}
}

func TestServeGivesABackendsFailureAFittingStatus(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, e := m.startBackend(), m.serve()
	streamed := `{"stream": true, ` + helloRequest[1:]
	for _, c := range []struct {
		from, want int
		says       string
	}{
		{404, 404, "the model does not exist"},
		{400, 400, "maximum context length"},
		{422, 400, "no thanks"},
		{401, 502, "bad token"},
		{429, 429, "slow down"},
		{500, 503, "on fire"},
	} {
		for _, body := range []string{helloRequest, streamed} {
			backend.Script(backendtest.Refuse(c.from, fmt.Sprintf(`{"error": {"message": %q}}`, c.says), "Retry-After", "120"))
			if r := e.refuses(c.want, c.says, body); c.want == 429 && r.header.Get("Retry-After") != "120" {
				t.Errorf("the wait is not passed on: %v", r.header)
			}
		}
	}
	e.refuses(502, "ollama serve", strings.Replace(streamed, "openai/small", "ollama/tiny", 1))

	// All those were tries at one prompt, which was saved before the first.
	m.holds(e.say("Hello"), "Hello > Reply 13", "")
	if got := m.subjects(); len(got) != 2 {
		t.Errorf("the commits are %q", got)
	}
}

func TestServeReportsAReplyThatBreaksOffAndKeepsItsText(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend().Script(backendtest.Say("Half a"), backendtest.Cut())
	stream := m.serve().stream(completionOf("openai/small", "Go"))
	text, err := restOf(stream)
	if e, ok := errors.AsType[*openai.APIError](err); !ok || text != "Half a" || !strings.Contains(e.Message, "was cut") {
		t.Errorf("the client got %q, %v", text, err)
	}
	if c := m.holds(stream.Header().Get("X-Chathub-Chat"), "Go > Half a", ""); c.Messages[1].Status != chat.Failed {
		t.Errorf("the reply is %+v", c.Messages[1])
	}
}

func TestAClientThatHangsUpStopsTheBackendAndCanGoOnFromWhatItSaw(t *testing.T) {
	t.Parallel()
	m, gate := newMachine(t), backendtest.NewGate()
	m.startBackend().Script(backendtest.Say("Once", " upon"), gate.Hold)
	e := m.serve()
	stream := e.stream(completionOf("openai/small", "A story"))
	for range 2 {
		if _, err := stream.Recv(); err != nil {
			t.Fatal(err)
		}
	}
	id := stream.Header().Get("X-Chathub-Chat")
	_ = stream.Close()
	gate.Abandoned(t)
	eventually(t, "the hang-up is logged", func() bool { return strings.Contains(e.log(), "error=client_hung_up") })
	if c := m.holds(id, "A story > Once upon", ""); c.Messages[1].Status != chat.Interrupted {
		t.Errorf("the reply is %+v", c.Messages[1])
	}
	e.say("A story", "Once", "Go on")
	e.say("A story", "Once", "Go on", "Reply 2", "And?")
	m.holds(id, "A story > Once upon > Go on > Reply 2 > And? > Reply 3", "")
}

func TestATurnThatCannotBeSavedIsAnErrorToTheClient(t *testing.T) {
	t.Parallel()
	m, gate := newMachine(t), backendtest.NewGate()
	backend, e := m.startBackend(), m.serve()
	backend.Script(backendtest.Say("Kept"), gate.Hold)
	stream := e.stream(completionOf("openai/small", "First"))
	m.git("checkout", "--quiet", "--detach")
	gate.Release()
	if _, err := restOf(stream); err == nil || !strings.Contains(err.Error(), "the reply is not saved") {
		t.Errorf("the stream ended with %v", err)
	}
	e.refuses(http.StatusInternalServerError, "git ", helloRequest)
	if len(backend.Requests()) != 1 {
		t.Error("a prompt that was not saved was sent")
	}

	e.stop()
	m.git("checkout", "--quiet", "main")
	m.serve()
	eventually(t, "the next start saves the reply", func() bool { return len(m.subjects()) == 2 })
}

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"chathub/chat"
)

// These requests take the steps of Open WebUI's routers/openai.py, routers/pipelines.py, routers/tasks.py and
// utils/middleware.py. The prompts have the shape of its own, in other words.
const (
	webUIUser = "5c1f0a52-7d1e-4b7e-9a34-0e6d2f8b1c77"
	webUIChat = "b8e4d7a0-3c55-4f0b-8d2e-61a9c4f7e310"

	webUITitleTask = "### Task:\nName this chat in a few words.\n### Chat History:\n<chat_history>\nUSER: A\n</chat_history>"
	webUIDocuments = "### Task:\nAnswer from these sources.\n\n<context>\n<source id=\"1\" name=\"trip.txt\">Day one: Nara</source>\n</context>\n"
)

// webUI is Open WebUI, connected to chathub in one of its ways.
type webUI struct {
	*endpoint
	pipelines  bool // the connection has a key, so inlet and outlet are called
	forwards   bool // ENABLE_FORWARD_USER_INFO_HEADERS
	taskHeader bool // the custom header X-OpenWebUI-Task: {{TASK}}
}

type webUIBody = map[string]jsontext.Value

func (w webUI) encode(v any) jsontext.Value {
	data, err := json.Marshal(v)
	if err != nil {
		w.t.Fatal(err)
	}
	return data
}

func (w webUI) filter(end string, user jsontext.Value, body webUIBody) (filtered webUIBody) {
	w.t.Helper()
	answer := w.post("/openai/small/filter/"+end, string(w.encode(webUIBody{"user": user, "body": w.encode(body)})))
	if err := json.Unmarshal([]byte(answer), &filtered); err != nil {
		w.t.Fatal(err)
	}
	for key, value := range body {
		if string(filtered[key]) != string(value) {
			w.t.Errorf("the %s changed %s to %s", end, key, filtered[key])
		}
	}
	return filtered
}

// turn sends a thread, streamed unless it is a task.
func (w webUI) turn(chatID, task string, texts ...string) {
	w.t.Helper()
	var models struct {
		Data []struct {
			Pipeline map[string]string `json:"pipeline"`
		} `json:"data"`
	}
	if err := json.Unmarshal([]byte(w.send("GET", "/models", "").body), &models); err != nil ||
		len(models.Data[0].Pipeline) == 0 || models.Data[0].Pipeline["type"] == "filter" {
		w.t.Fatalf("the models are not pipelines to chat with: %+v, %v", models, err)
	}
	user := jsontext.Value(`{"id":"` + webUIUser + `","email":"a@example.com","name":"Aoi","role":"user"}`)
	metadata := map[string]string{"chat_id": chatID, "session_id": "s1", "user_id": webUIUser}
	if task != "" {
		metadata["task"] = task
	}
	body := webUIBody{"model": w.encode("openai/small"), "stream": w.encode(task == ""),
		"messages": w.encode(completionOf("", texts...).Messages), "metadata": w.encode(metadata)}
	if w.pipelines {
		body = w.filter("inlet", user, body)
	}
	delete(body, "metadata")
	body["user"] = user
	if task == "" {
		body["tools"] = jsontext.Value(`[{"type": "function", "function": {"name": "search_notes"}}]`)
	}
	e := w.endpoint
	if w.forwards {
		e = e.with("X-OpenWebUI-User-Id", webUIUser, "X-OpenWebUI-User-Name", "%E8%91%B5", "X-OpenWebUI-User-Role", "user",
			"X-OpenWebUI-Chat-Id", chatID)
	}
	if w.taskHeader {
		e = e.with("X-OpenWebUI-Task", task)
	}
	if answer := e.post("/chat/completions", string(w.encode(body))); !strings.Contains(answer, "Reply ") {
		w.t.Fatalf("the answer is %s", answer)
	}
	if w.pipelines && task == "" {
		w.filter("outlet", user, webUIBody{"model": body["model"], "messages": body["messages"], "chat_id": w.encode(chatID)})
	}
}

func TestOpenWebUIIsRecordedByEitherRoute(t *testing.T) {
	t.Parallel()
	for name, w := range map[string]webUI{
		"forwarded headers": {forwards: true},
		"and a task header": {forwards: true, taskHeader: true},
		"pipelines":         {pipelines: true},
		"both":              {pipelines: true, forwards: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			backend := m.startBackend()
			w.endpoint = m.serve()
			w.turn("temporary:s1", "", "Secret")
			w.turn("local:s1", "", "Secret")
			w.turn(webUIChat, "title_generation", webUITitleTask)
			m.hasNoRepository()

			w.turn(webUIChat, "", webUIDocuments+"\nA")
			if got := backend.Last().Thread()[0]; got != "user: "+webUIDocuments+"\nA" {
				t.Errorf("the model got %q", got)
			}
			w.turn(webUIChat, "follow_up_generation", "### Task:\nSuggest what to ask next.")
			w.turn(webUIChat, "", "A", "<think>\nHm.\n</think>\nReply 4", "B")
			theirs := m.repoOf(webUIUser)
			c := theirs.holds(chat.ImportedID("open-webui", webUIChat), "A > Reply 4 > B > Reply 6", "")
			if c.Title != "A" || c.Source.ID != webUIChat || !strings.Contains(c.Messages[0].Attachments[0].Text, "Day one: Nara") {
				t.Errorf("the chat is %+v", c)
			}
			if got := theirs.subjects(); len(got) != 4 {
				t.Errorf("the commits are %q", got)
			}
			theirs.checkClean()
		})
	}
}

func TestAnOlderOpenWebUIIsUnderstood(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve().with("X-OpenWebUI-User-Id", "{{USER_ID}}", "X-OpenWebUI-Chat-Id", "{{CHAT_ID}}", "X-OpenWebUI-Task", "{{TASK}}")
	e.url = strings.TrimSuffix(e.url, "/v1") // as the address of a Pipelines server is given
	prompt := webUIDocuments + "\n<user_query>\nA\n</user_query>\n\nA"
	e.post("/chat/completions", e.post("/openai/org//model:7b/filter/inlet",
		fmt.Sprintf(`{"body": {"model": "openai/small", "chat_id": "c1", "messages": [{"role": "user", "content": %q}]}}`, prompt)))
	m.holds(chat.ImportedID("open-webui", "c1"), "A > Reply 1", "")
}

func TestAPromptThatOnlyLooksLikeATaskIsRecorded(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	e := m.serve()
	for why, id := range map[string]string{
		"it comes from another client":  e.say("### Task:\nSort this list."),
		"it has retrieved documents":    e.with("X-OpenWebUI-Chat-Id", "c1").say(webUIDocuments + "\nA"),
		"the task header says it's not": e.with("X-OpenWebUI-Task", "").say(webUITitleTask),
	} {
		if m.recorded()[id] == nil {
			t.Errorf("it is not recorded, though %s", why)
		}
	}
	if e.say(webUITitleTask) != "" || e.with("X-OpenWebUI-Task", "emoji_generation").say("Pick an emoji.") != "" {
		t.Error("a task is recorded")
	}
}

func TestAUserIDThatIsNoUserNameIsRefused(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, e := m.startBackend(), m.serve()
	for _, id := range []string{"../tester", "a/b", "a b", ".git", "-x", "config.toml", strings.Repeat("u", 256)} {
		e.with("X-OpenWebUI-User-Id", id).refuses(400, "a user name is", helloRequest)
		e.refuses(400, "a user name is", fmt.Sprintf(`{"user": {"id": %q}, `, id)+helloRequest[1:])
	}
	e.refuses(400, "must be a text", `{"user": {"id": 7}, `+helloRequest[1:])
	e.with("X-OpenWebUI-User-Jwt", "a.b.c").refuses(400, "{{USER_ID}}", helloRequest)
	if m.hasNoRepository(); backend.Visits() != 0 {
		t.Error("the backend was contacted")
	}

	// One chat id under two users is two chats.
	id := e.with("X-OpenWebUI-User-Id", "aoi", "X-OpenWebUI-Chat-Id", "c1").say("Hers")
	e.with("X-OpenWebUI-Chat-Id", "c1").say("Mine")
	m.repoOf("aoi").holds(id, "Hers > Reply 1", "")
	m.holds(id, "Mine > Reply 2", "")
}

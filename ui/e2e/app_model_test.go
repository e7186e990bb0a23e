package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chathub/chat/backend/backendtest"
)

func TestAppListsModelsWithoutWaitingForASlowBackend(t *testing.T) {
	m, server := newChatter(t)
	slow := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(slow.Close)
	m.configure("[backends.slow]\nurl = \"" + slow.URL + "/v1\"\n")
	app := m.open().say("One", "Reply 1").press("ctrl+l").see("openai/large", "Asking slow").enter("larg").say("Two", "Reply 2")
	if got := server.Last().Model; got != "large" {
		t.Fatalf("sent to %s", got)
	}
	app.press("ctrl+l").enter("openai/unlisted").say("Three", "Reply 3").press("ctrl+l").see("▸ openai/unlisted")
	if got := m.show("One").Model; got != "openai/unlisted" || server.Last().Model != "unlisted" {
		t.Fatalf("the chat's model is %s", got)
	}
}

func TestAppSetsTheSystemPromptParametersAndPresets(t *testing.T) {
	m, server := newChatter(t)
	m.configure("[presets.review]\nmodel = \"openai/large\"\nsystem = \"Be stern.\"\nseed = 7\n")
	app := m.open().menu("system prompt").write("Be brief.").press("alt+enter").enter("Be kind.")
	app.menu("parameters").enter("temp").enter("9").see("from 0 to 2").press("ctrl+u").enter("０.５").say("One", "Reply 1")
	checkThread(t, server.Last().Thread(), "system: Be brief.\nBe kind.", "user: One")
	if got := string(server.Last().Fields["temperature"]); got != "0.5" {
		t.Fatalf("the temperature was %s", got)
	}
	app.menu("preset").enter("rev").see("Be stern.").say("Two", "Reply 2")
	if got := server.Last(); got.Model != "large" || got.Thread()[0] != "system: Be stern." || string(got.Fields["seed"]) != "7" {
		t.Fatalf("sent %+v", got)
	}
}

func TestAppOffersToSendOnlyWhatFits(t *testing.T) {
	m, server := newChatter(t)
	app := m.open().paste(strings.Repeat("long ", 100)).say("", "Reply 1")
	server.Script(backendtest.Refuse(400, `{"error":{"code":"context_length_exceeded","message":"This model's maximum context length is 100 tokens. However, your messages resulted in 150 tokens."}}`))
	app.enter("Short").see("no longer fits", "Send only the newest 1 message").press("enter").seeReply("Reply 3").see("2 messages left out")
	checkThread(t, server.Last().Thread(), "user: Short")
	app.menu("leave no messages").see("!left out").say("Last", "Reply 4")
	if got := server.Last().Thread(); len(got) != 5 {
		t.Fatalf("sent %q", got)
	}
}

func TestAppHasTheModelWriteTitles(t *testing.T) {
	m, server := newChatter(t)
	app := m.open().say("One", "Reply 1")
	server.Script(backendtest.Say(`"A Fine Title"`))
	app.menu("write a title").see("┌ A Fine Title").quit()
	if n := len(server.Requests()); n != 2 {
		t.Fatalf("%d requests, want one for the reply and one for the title", n)
	}
	m.configure("auto_title = true")
	m.open().enter("Two").see("┌ Reply 4")
}

package e2e

import (
	"strings"
	"testing"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

func TestServeRefusesAnAddressThatItCannotUse(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.fails(2, "an address and a port", "serve", "--listen", "8787")
	taken := strings.TrimSuffix(strings.TrimPrefix(m.serve().url, "http://"), "/v1")
	m.fails(1, "--listen", "serve", "--listen", taken)
	// No such port exists, so even without the rule nothing would be opened.
	m.fails(1, "CHATHUB_SERVE_KEY", "serve", "--listen", "0.0.0.0:99999")
	m.configure("[serve]\nlisten = ':99999'")
	m.fails(1, "not a loopback address", "serve")
}

func TestWithAKeyServeWantsItOnEveryRouteAndTakesAnyHost(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	m.configure("[serve]\nkey = 'from-the-file'")
	m.setenv("CHATHUB_SERVE_KEY", "open-sesame")
	e := m.serve()
	for _, wrong := range []string{"", "Bearer ", "Bearer from-the-file", "Bearer open-sesame!", "Basic open-sesame", "open-sesame"} {
		stranger := e.with("Authorization", wrong)
		stranger.refuses(401, "key", helloRequest)
		if stranger.send("GET", "/models", "").status != 401 || stranger.send("POST", "/echo/filter/inlet", `{"body": {}}`).status != 401 {
			t.Errorf("%q was let in", wrong)
		}
	}
	m.hasNoRepository()
	m.holds(e.with("Authorization", "bearer open-sesame", "Host", "host.docker.internal:8787").say("Hello"), "Hello > Reply 1", "")
}

func TestOnlyAConfiguredWebPageCanUseServe(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	m.configure("[serve]\norigins = ['http://LocalHost:3000/']")
	e := m.serve()
	for _, origin := range []string{"https://page.example", "null", "http://localhost:3001", "http://localhost:3000.page.example"} {
		page := e.with("Origin", origin)
		page.refuses(403, "origins", helloRequest)
		if r := page.send("OPTIONS", "/chat/completions", ""); r.status != 403 || r.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("the preflight of %s gives %+v", origin, r)
		}
	}
	e.with("Sec-Fetch-Site", "cross-site").refuses(403, "origins", helloRequest)
	for _, host := range []string{"page.example:8787", "localhost.page.example", "127.0.0.1.page.example"} {
		e.with("Host", host).refuses(403, "CHATHUB_SERVE_KEY", helloRequest)
	}
	m.hasNoRepository()

	page := e.with("Origin", "http://localhost:3000", "Host", "localhost:8787")
	r := page.with("Access-Control-Request-Headers", "authorization").send("OPTIONS", "/chat/completions", "")
	if r.status != 204 || r.header.Get("Access-Control-Allow-Headers") != "authorization" {
		t.Errorf("the preflight gives %+v", r)
	}
	if r = page.send("POST", "/chat/completions", helloRequest); r.status != 200 || r.header.Get("Access-Control-Allow-Origin") != "http://localhost:3000" {
		t.Errorf("the page gets %+v", r)
	}
}

func TestTheLogHasALinePerRequestAndNoTextOrKey(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("CHATHUB_SERVE_KEY", "secret-ours")
	m.setenv("OPENAI_API_KEY", "secret-theirs")
	backend, e := m.startBackend(), m.serve().with("Authorization", "Bearer secret-ours")
	backend.Script(backendtest.Say("secret reply"))
	id := e.say("secret prompt")
	backend.Script(backendtest.Refuse(400, `{"error": "I dislike 'secret prompt'"}`))
	e.refuses(400, "dislike", helloRequest)
	e.refuses(400, "JSON", `{"secret": 1, "secret": 2}`)
	e.refuses(404, "no backend", strings.Replace(helloRequest, "openai/small", `a\n\u001b[2Jb`, 1))
	e.with("Authorization", "Bearer secret-wrong").send("GET", "/models?key=secret-ours", "")

	log := e.stop()
	if strings.Count(log, "\n") != 6 || strings.Contains(log, "secret") || strings.Contains(log, "\x1b") ||
		!strings.Contains(log, "path=/v1/chat/completions status=200") || !strings.Contains(log, "user=tester model=openai/small chat="+id) {
		t.Errorf("the log is\n%s", log)
	}
}

func TestAReplyInProgressSurvivesAStopOrAKill(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	backend, theirs := m.startBackend(), m.repoOf("aoi")
	for _, how := range []string{"stopped", "killed"} {
		backend.Script(backendtest.Say("So far"), backendtest.NewGate().Hold)
		e := m.serve().with("X-OpenWebUI-User-Id", "aoi")
		stream := e.stream(completionOf("openai/small", how))
		if how == "stopped" {
			e.stop()
			if _, err := restOf(stream); err == nil || !strings.Contains(err.Error(), "stopping") {
				t.Errorf("the stream ended with %v", err)
			}
		} else {
			_ = e.server.Process.Kill()
			e.server.wait()
			e = m.serve()
			eventually(t, "the next start saves the reply", func() bool { return len(theirs.subjects()) == 4 })
			e.stop()
		}
		if c := theirs.holds(stream.Header().Get("X-Chathub-Chat"), how+" > So far", ""); c.Messages[1].Status != chat.Interrupted {
			t.Errorf("the reply is %+v", c.Messages[1])
		}
		theirs.checkClean()
	}
}

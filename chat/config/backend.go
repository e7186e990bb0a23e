package config

import (
	"cmp"
	"net"
	"net/url"
	"strings"
	"time"
)

// Backend says where a service is and how to talk to it.
type Backend struct {
	Name, Type, URL string
	Key             string // from the environment or the file; if there is none, KeyCommand may print one
	KeyEnv          string // the variable that holds the key, if it is safe to name in a message
	KeyCommand      string
	NeedsKey        bool // a request with no key is pointless
	InUse           bool // the person has set it up, so chathub may contact it unasked
	MaxContext      int  // tokens; 0 leaves it to the model

	FirstTokenTimeout time.Duration
	StallTimeout      time.Duration
}

// Echo is the backend that needs nothing, and also the whole name of its one model.
const Echo = "echo"

// builtIn is a backend that needs no table in the file.
type builtIn struct {
	kind, url, urlEnv, keyEnv string
}

func builtIns() map[string]builtIn {
	return map[string]builtIn{
		"ollama":     {"ollama", "http://127.0.0.1:11434", "OLLAMA_HOST", ""},
		"openai":     {"openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"},
		"anthropic":  {"openai", "https://api.anthropic.com/v1", "", "ANTHROPIC_API_KEY"},
		"gemini":     {"openai", "https://generativelanguage.googleapis.com/v1beta/openai", "", "GEMINI_API_KEY"},
		"openrouter": {"openai", "https://openrouter.ai/api/v1", "", "OPENROUTER_API_KEY"},
	}
}

func readBackends(all *table) map[string]Backend {
	backends, known := map[string]Backend{Echo: {Name: Echo, Type: Echo, InUse: true}}, builtIns()
	for _, name := range all.names() {
		lower := strings.ToLower(name)
		if _, ok := known[lower]; ok {
			continue
		}
		if lower == Echo || name == "" || strings.ContainsAny(name, "/ ") {
			all.refuse(name, "needs another name: echo is taken, and a name has no slash or space")
		}
		backends[name] = readBackend(name, builtIn{kind: "openai"}, all.table(name))
	}
	for name, defaults := range known {
		backends[name] = readBackend(name, defaults, all.table(name))
	}
	return backends
}

func readBackend(name string, defaults builtIn, t *table) Backend {
	keyEnv := t.word("api_key_env")
	b := Backend{
		Name: name, Type: cmp.Or(strings.ToLower(t.word("type")), defaults.kind),
		KeyEnv: cmp.Or(keyEnv, defaults.keyEnv), KeyCommand: t.word("api_key_command"),
		MaxContext: t.count("max_context"),
		// A cold local model takes minutes to load and to read a long chat.
		FirstTokenTimeout: cmp.Or(t.duration("first_token_timeout"), 10*time.Minute),
		StallTimeout:      cmp.Or(t.duration("stall_timeout"), 2*time.Minute),
	}
	b.Key = cmp.Or(env(b.KeyEnv), t.secret("api_key"))
	if b.KeyEnv != strings.ToUpper(b.KeyEnv) {
		b.KeyEnv = "" // this may be the key itself, put under api_key_env by mistake
	}

	address := func(text string) string {
		if b.Type == "ollama" {
			return ollamaURL(text)
		}
		return strings.TrimSuffix(strings.TrimRight(text, "/"), "/chat/completions")
	}
	own := t.word("url")
	if u, err := url.Parse(address(own)); own != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		t.refuse("url", `must be an address such as "https://llm.example.com/v1"`)
	} else if own == "" && defaults.url == "" {
		t.refuse("url", "is missing: give the address of the service")
	}
	b.URL = address(cmp.Or(env(defaults.urlEnv), own, defaults.url))

	moved := b.URL != defaults.url
	b.NeedsKey = keyEnv != "" || defaults.keyEnv != "" && !moved
	b.InUse = defaults.keyEnv == "" || moved || b.Key != "" || b.KeyCommand != ""
	return b
}

// ollamaURL reads an address as Ollama's own client does: a bare host means port 11434, and an address that
// tells the server to listen everywhere means this machine.
func ollamaURL(text string) string {
	text = strings.Trim(text, `"'`)
	bare := !strings.Contains(text, "://")
	if bare && strings.Contains(text, ":") && net.ParseIP(text) != nil {
		text = "[" + text + "]"
	}
	if bare {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return text // the first request reports it; commands that need no backend go on working
	}
	host, port := u.Hostname(), u.Port()
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if bare && port == "" {
		port = "11434"
	}
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	u.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1"), "/api")
	return u.String()
}

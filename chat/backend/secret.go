package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"chathub/chat"
	"chathub/chat/config"
)

// secret is a backend's key. Its command runs only when the key is first needed, and again once it is refused.
type secret struct {
	settings config.Backend

	running sync.Mutex // so that one passphrase is asked for, not one for each request
	printed atomic.Pointer[string]
	stale   atomic.Bool
}

func (s *secret) get(ctx context.Context) (string, error) {
	b := s.settings
	switch {
	case b.Key == "" && b.KeyCommand != "":
		return s.run(ctx)
	case b.Key == "" && b.NeedsKey:
		return "", &chat.BackendError{Fault: chat.Unauthorized, Text: fmt.Sprintf("%s needs an API key: %s", b.Name, s.hint())}
	}
	return b.Key, nil
}

func (s *secret) run(ctx context.Context) (string, error) {
	s.running.Lock()
	defer s.running.Unlock()
	if key := s.printed.Load(); key != nil && !s.stale.Load() {
		return *key, nil
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", s.settings.KeyCommand)
	cmd.WaitDelay = time.Second // an agent that it starts may keep the pipe open
	out, err := cmd.Output()
	key, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if key = strings.TrimSpace(key); key == "" || !cmd.ProcessState.Success() {
		// Neither the command nor its output is quoted, since either may hold the key.
		return "", &chat.BackendError{Fault: chat.Unauthorized, Text: fmt.Sprintf(
			"the api_key_command of %s gave no key (%v): run it in a shell to see why",
			s.settings.Name, cmp.Or(err, errors.New("it printed nothing")))}
	}
	s.printed.Store(&key)
	s.stale.Store(false)
	return key, nil
}

// hint says where the key comes from, or could.
func (s *secret) hint() string {
	b := s.settings
	table := fmt.Sprintf("under [backends.%s] in %s", b.Name, config.FileName)
	switch {
	case b.Key == "" && b.KeyCommand != "":
		return "check what api_key_command prints, " + table
	case b.KeyEnv != "":
		return fmt.Sprintf("set %s to a valid key, or set api_key_command %s", b.KeyEnv, table)
	}
	return "set api_key, api_key_command, or api_key_env to the name of a variable that holds it, " + table
}

// scrub removes the key from a server's words, and any word that shows one end of it.
func (s *secret) scrub(text string) string {
	keys := []string{s.settings.Key}
	if key := s.printed.Load(); key != nil {
		keys = append(keys, *key)
	}
	if u, err := url.Parse(s.settings.URL); err == nil {
		password, _ := u.User.Password()
		keys = append(keys, password)
	}
	const placeholder, telling = 3, 8 // lengths: of a key such as "x" that is no secret, and of a piece that is
	for _, key := range keys {
		if len(key) <= placeholder {
			continue
		}
		n := min(telling, len(key))
		words := strings.Fields(strings.ReplaceAll(text, key, "[key]"))
		for i, word := range words {
			if strings.Contains(word, key[:n]) || strings.Contains(word, key[len(key)-n:]) {
				words[i] = "[key]"
			}
		}
		text = strings.Join(words, " ")
	}
	return text
}

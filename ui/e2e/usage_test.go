package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestWrongUsageIsStatus2AndTouchesNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for line, says := range map[string]string{
		"lst": "did you mean list", "delete x": "did you mean rm", "list --wide": "unknown flag", "list --limit -1": "whole number",
		"list --at=": "empty", "list --deleted --at HEAD": "no --at", "list --user ../x": "user name",
		"ask": "nothing to send", "ask two words": "put quotes", "ask --chat= Hi": "empty", "ask -c --chat x Hi": "one of them",
		"ask --retry Hi": "no PROMPT", "show": "CHAT is missing", "diff x": "REV is missing", "diff x HEAD --json": "no --json",
		"rename x": "TITLE is missing", "rm a b": "unexpected argument", "restore": "CHAT is missing",
		"restore --all": "needs --at", "restore x --all --at HEAD": "no CHAT", "restore x --at=": "empty",
	} {
		if r := m.fails(2, says, strings.Fields(line)...); r.stdout != "" || !strings.Contains(r.stderr, "--help") {
			t.Errorf("%s: %+v", line, r)
		}
	}
	if left, _ := os.ReadDir(m.home); len(left) > 0 {
		t.Errorf("it made %v", left)
	}
}

func TestTabCompletesChatsCommitsModelsAndPresets(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.startBackend()
	if m.run("__complete", "show", ""); len(m.run("__complete", "--user", "")) > len(":4\n") {
		t.Error("pressing tab made a repository")
	}
	m.configure("[presets.review]")
	gone := m.ask("Gone").Chat
	m.run("rm", gone)
	m.ask("Kyoto $(date)")
	a := m.ask("Kyoto")
	for line, want := range map[string]string{
		"show ": a.Chat + "\tKyoto\n", "ask --chat " + a.Chat[:6]: a.Chat, "restore ": gone + "\tGone\n",
		"diff Kyoto ": a.Commit[:7], "show Kyoto --at ": a.Commit[:7], "ask -m ": "openai/small\n", "ask --preset ": "review\n",
	} {
		wantPhrases(t, m.run(append([]string{"__complete"}, strings.Split(line, " ")...)...), want)
	}
	if out := m.run("__complete", "rm", "Ky"); !strings.HasPrefix(out, "Kyoto\n:") {
		t.Errorf("a title that a shell would expand is offered: %q", out)
	}
}

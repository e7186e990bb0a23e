package repotest

import (
	"strings"
	"testing"

	"chathub/chat"
)

func TestAHistoryHasACommitForEveryMessageInTheStoredFormat(t *testing.T) {
	t.Setenv("CHATHUB_TEST_DATA", t.TempDir())
	dir := t.TempDir()
	History(t, dir, 3, 4)
	Sound(t, dir)
	commits := strings.Fields(Git(t, dir, "rev-list", "--reverse", "HEAD"))
	for c := range Chats(3, 4) {
		for n := range c.Messages {
			then := c.Copy()
			then.Messages = c.Messages[:n+1]
			want, _ := chat.Encode(then)
			if got := Git(t, dir, "show", commits[0]+":"+Path(c)) + "\n"; got != string(want) {
				t.Fatalf("commit %s has\n%s\nand should have\n%s", commits[0], got, want)
			}
			commits = commits[1:]
		}
	}
	if found := Git(t, dir, "grep", "-c", Needle); len(commits) > 0 || strings.Contains(found, "\n") {
		t.Errorf("%d commits are left over, and the rare word is in %s", len(commits), found)
	}
}

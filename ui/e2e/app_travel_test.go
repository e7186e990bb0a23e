package e2e

import (
	"strings"
	"testing"
	"time"

	"chathub/chat/backend/backendtest"
	"chathub/repo/repotest"
)

// twoTurns opens the app on a chat of four commits.
func twoTurns(t *testing.T) (*machine, *backendtest.Server, *terminal) {
	m, server := newChatter(t)
	return m, server, m.openSized(130, 30).say("Alpha", "Reply 1").say("Beta", "Reply 2")
}

func TestAppChecksOutStepsAndReturns(t *testing.T) {
	m, _, app := twoTurns(t)
	head, first := m.git("rev-parse", "HEAD"), m.git("rev-parse", "--short=7", "HEAD~3")
	app.press("ctrl+t").see("Time travel", "● "+head[:7]+" assistant now", "○ "+first+" user")
	app.press("end", "enter").see("Viewing "+first, time.Now().UTC().Format("2006-01-"), "● "+first, "!│ Reply 1")
	app.press("up").see("│ Reply 1", "!│ Beta").press("right").see("│ Beta", "!│ Reply 2").press("left", "down").see("Viewing " + first)
	app.press("esc").see("!Viewing", "│ Reply 2").press("esc").see("!Time travel").quit()
	if now := m.git("rev-parse", "HEAD"); now != head {
		t.Fatalf("HEAD moved to %s", now)
	}
	m.checkClean()
}

func TestAppListsTheChatsOfThePastAndRestoresThemAll(t *testing.T) {
	m, _ := newChatter(t)
	m.ask("Old chat")
	tree := m.git("rev-parse", "HEAD^{tree}")
	m.run("rm", "Old chat")
	m.ask("New one")
	app := m.openSized(80, 24, "open", "New one").press("ctrl+t").see("Time travel", "!Old chat")
	app.press("a").see("all chats", "delete").press("/").write("assistant old").see("!New one │", "!delete").press("enter")
	app.see("Viewing", "▸ Old chat", "!▸ New one", "!  New one")
	app.press("r").see("0 chats will change, 1 will go and 1 will come back").press("enter").see("Restored every chat", "!Viewing").quit()
	if got := m.git("rev-parse", "HEAD^{tree}"); got != tree {
		t.Fatalf("the tree is %s, want %s", got, tree)
	}
}

func TestAppRestoresAndUndoesTheRestore(t *testing.T) {
	m, _, app := twoTurns(t)
	whole, early := m.git("rev-parse", "HEAD^{tree}"), m.git("rev-parse", "HEAD~2^{tree}")
	app.press("ctrl+t", "down", "down", "r").see("Restored", "restore ", "!│ Beta")
	if got := m.git("rev-parse", "HEAD^{tree}"); got != early {
		t.Fatalf("the tree is %s, want %s", got, early)
	}
	app.press("down", "r").see("│ Reply 2")
	if got := m.git("rev-parse", "HEAD^{tree}"); got != whole || len(m.subjects()) != 6 {
		t.Fatalf("the tree is %s, want %s, after %q", got, whole, m.subjects())
	}
	app.press("down", "R").see("1 chat will change").press("esc").see("!will change")
}

func TestAppShowsWhatACommitChanged(t *testing.T) {
	_, _, app := twoTurns(t)
	app.press("ctrl+t", "down", "d").see(" changed", "user: Beta", `!"content"`).press("esc").see("! changed", "Time travel")
}

func TestAppForksFromACommit(t *testing.T) {
	m, _, app := twoTurns(t)
	app.press("ctrl+t", "down", "down", "f").see("┌ Alpha (fork)", "!│ Beta").quit()
	checkThread(t, threadOf(m.show("Alpha (fork)")), "user: Alpha", "assistant: Reply 1")
	if c := m.show("Alpha"); len(c.Messages) != 4 {
		t.Fatalf("the first chat is now %q", threadOf(c))
	}
}

func TestAppSendsFromThePastAsABranchOrAFork(t *testing.T) {
	m, server, app := twoTurns(t)
	app.press("ctrl+t", "down", "down", "enter").see("Viewing").press("i").enter("Gamma").see("Branch from here", "Fork into")
	app.press("b").seeReply("│ Reply 3").see("‹ 2/2 ›", "!Viewing")
	checkThread(t, server.Last().Thread(), "user: Alpha", "assistant: Reply 1", "user: Gamma")

	app.press("ctrl+t", "end", "up", "enter").see("Viewing").press("i").enter("Delta").press("f").seeReply("│ Reply 4").quit()
	checkThread(t, threadOf(m.show("Alpha (fork)")), "user: Alpha", "assistant: Reply 1", "user: Delta", "assistant: Reply 4")
	if c := m.show("Alpha"); len(c.Messages) != 4 || len(c.Alternates) != 2 {
		t.Fatalf("the chat is %q with the alternates %+v", threadOf(c), c.Alternates)
	}
}

func TestAppBranchesFromADeletedChatWithoutLosingItsEnd(t *testing.T) {
	m, _, app := twoTurns(t)
	app.menu("delete the chat").press("y").see("Deleted")
	app.press("ctrl+t", "end", "up", "enter").see("Viewing", "│ Reply 1").press("i").enter("Gamma").press("b").seeReply("│ Reply 3").quit()
	if c := m.show("Alpha"); len(c.Messages) != 4 || len(c.Alternates) != 2 {
		t.Fatalf("the chat is %q with the alternates %+v", threadOf(c), c.Alternates)
	}
}

func TestAppScrollsALongHistoryAndJumpsToADate(t *testing.T) {
	m, _ := newChatter(t)
	repotest.History(t, m.dir, 300, 2)
	hashes := strings.Fields(m.git("log", "--format=%h", "--abbrev=7"))
	app := m.openSized(80, 24).press("ctrl+t").see(hashes[0]).press("end", "end", "end").see(hashes[len(hashes)-1])
	app.press("t").enter("03/04/2024").see("2024-03-04").press("ctrl+u").enter("2023-09-30").press("enter")
	app.see("Viewing " + m.git("log", "-1", "--format=%h", "--abbrev=7", "--until=2023-09-30T23:59:59Z"))
	app.press("home").see("Viewing " + hashes[0])
	app.press("esc", "esc", "tab", "end").see("March 2023")
}

func TestAppEditsRegeneratesAndSwitchesBranches(t *testing.T) {
	m, server, app := twoTurns(t)
	app.write("a draft").press("shift+tab", "up", "e").see("Editing a prompt", "> Beta").say(" two", "Reply 3").see("‹ 2/2 ›", "> a draft")
	checkThread(t, server.Last().Thread(), "user: Alpha", "assistant: Reply 1", "user: Beta two")

	app.press("shift+tab", "m").see("openai/large").enter("large").seeReply("Reply 4")
	if got := server.Last(); got.Model != "large" || len(got.Messages) != 3 {
		t.Fatalf("sent %+v", got)
	}
	app.press("shift+tab", "left").see("Reply 3", "‹ 1/2 ›").press("up", "left").see("Reply 2").press("right").see("Reply 4").press("left").see("Reply 2")
	before := m.subjects()
	app.quit()
	m.seeSubjects(append(before, "switch: Reply 2")...)
	if c := m.show("Alpha"); c.Messages[3].Content != "Reply 2" || len(c.Alternates) != 3 {
		t.Fatalf("the chat is %q with the alternates %+v", threadOf(c), c.Alternates)
	}
}

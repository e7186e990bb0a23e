package e2e

import (
	"strings"
	"testing"

	"chathub/repo/repotest"
)

const secret = "swordfish9931"

// checkErased wants the secret in no object and no file of the machine.
func (m *machine) checkErased() {
	m.t.Helper()
	if holders := repotest.Holders(m.t, m.dir, m.home+"/.chathub", secret); len(holders) > 0 {
		m.t.Fatalf("the secret is still in %q", holders)
	}
	m.checkClean()
}

// tellSecret makes a chat that has the secret in its title, its text and an attachment.
func (m *machine) tellSecret() (id string) {
	id = m.ask("It is "+secret, "--attach", m.write("key.txt", "also "+secret)).Chat
	m.run("search", secret) // so that the index has it too
	return id
}

func TestAPurgeLeavesNoTraceAndKeepsAllElse(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	shared := m.write("shared.txt", "in both")
	kept := m.ask("Keep", "--attach", shared).Chat
	id := m.tellSecret()
	m.ask("And this", "--chat", id, "--attach", shared)
	m.git("gc", "-q")
	m.ask("More", "--chat", kept)
	m.run("rm", id)
	history := func() string { return m.git("log", "--format=%ad %cd %B", "--grep=Chat: "+kept) }
	before := history()

	wantPhrases(t, m.fails(1, "--yes", "purge", id).stdout, "commit ids", "backup")
	if code := m.converse("purge", id).see("type its title").enter("Another").see("not the title").wait(); code != 1 {
		t.Fatalf("a wrong title ended with %d", code)
	}
	if code := m.converse("purge", id).see("type its title").enter("It is " + secret).see("1 attachment").wait(); code != 0 {
		t.Fatalf("the title ended with %d", code)
	}
	m.checkErased()
	if after := history(); after != before || len(strings.Fields(m.git("ls-files", "attachments"))) != 1 {
		t.Errorf("the other chat's history went from\n%s\nto\n%s\nwith the files %s", before, after, m.git("ls-files"))
	}
}

func TestAPurgeNamesForksAndRefsThatStillHoldTheChat(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	id := m.tellSecret()
	m.git("tag", "before")
	fork := strings.TrimSpace(m.run("fork", id))
	wantPhrases(t, m.run("purge", "--yes", id), "(fork)", "refs/tags/before")
	m.run("purge", "--yes", fork)
	m.git("tag", "-d", "before")
	m.run("purge", "--erase")
	m.checkErased()
}

func TestAPurgeTravelsOnlyWithConsent(t *testing.T) {
	laptop, server, remote := pair(t)
	id := laptop.tellSecret()
	converge(laptop, server)
	server.ask("Unsynced", "--chat", id)
	server.ask("Other work")
	server.run("search", secret)
	laptop.run("purge", "--yes", id)
	wantPhrases(t, laptop.run("sync"), "sent a purge")

	before := server.head()
	wantPhrases(t, server.fails(1, "purge from another machine is waiting", "sync").stderr, "1 unsynced turn")
	if server.head() != before {
		t.Fatal("it merged without consent")
	}
	wantPhrases(t, server.run("sync", "--yes"), "purged 1 chat")
	converge(laptop, server)
	laptop.checkErased()
	server.checkErased()
	wantLines(t, laptop.listedTitles(), "Other work", "Plan")
	if strings.Contains(repotest.Git(t, remote, "log", "--all", "-p", "-m"), secret) {
		t.Error("the remote's history has the secret")
	}
}

func TestAPullByHandDoesNotBringAPurgedChatBack(t *testing.T) {
	laptop, server, remote := pair(t)
	laptop.commitByHand("plain.json", `{"messages": [{"role": "user", "content": "`+secret+`"}]}`)
	converge(laptop, server)
	laptop.run("purge", "--yes", "plain")
	laptop.run("sync")
	server.git("pull", "-q", "--no-rebase", "--no-edit")
	server.git("push", "-q")
	for _, m := range []*machine{laptop, server, laptop} {
		m.run("sync", "--yes")
		m.checkErased()
	}
	if strings.Contains(repotest.Git(t, remote, "log", "--all", "-p", "-m"), secret) {
		t.Error("the remote's history has the secret")
	}
}

func TestAnImportDoesNotBringAPurgedChatBack(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	export := m.writeExport("conversations.json", 2, 2)
	m.run("import", export)
	m.run("purge", "--yes", m.listChats()[0].ID)
	if m.run("import", export); len(m.listChats()) != 1 {
		t.Errorf("the chats are %q", m.listedTitles())
	}
}

func TestAppClosesAChatThatWasPurgedElsewhere(t *testing.T) {
	laptop, server, _ := pair(t)
	id := laptop.tellSecret()
	converge(laptop, server)
	server.run("purge", "--yes", id)
	server.run("sync")
	laptop.configure("[sync]\nauto = true")
	app := laptop.openSized(200, 30, "open", id).see("purge is waiting", "Sync in the menu").write("a draft of " + secret).see("a draft of")
	app.menu("sync").see("Purge?").press("up", "enter").see("┌ New chat", "!"+secret, "purged 1 chat").quit()
	laptop.checkErased()
}

package e2e

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chathub/chat/backend/backendtest"
	"chathub/repo/repotest"
)

func newRemote(t testing.TB) string {
	dir := t.TempDir()
	repotest.Git(t, dir, "init", "-q", "--bare", "-b", "main")
	return dir
}

// pair is two machines that share a chat, "Plan", through a remote.
func pair(t *testing.T) (laptop, server *machine, remote string) {
	t.Parallel()
	laptop, server, remote = newMachine(t), newMachine(t), newRemote(t)
	laptop.ask("Plan")
	laptop.run("sync", "--yes", remote)
	server.run("sync", "--yes", remote)
	return laptop, server, remote
}

// converge syncs two machines until each has the other's work.
func converge(a, b *machine) {
	a.t.Helper()
	for _, m := range []*machine{a, b, a} {
		if r := m.try("sync"); r.code != 0 || r.stderr != "" {
			a.t.Fatalf("sync gave %+v", r)
		}
	}
	if a.checkClean(); a.head() != b.head() {
		a.t.Fatalf("the machines are at %s and %s", a.head(), b.head())
	}
	b.checkClean()
}

func (m *machine) commitByHand(path, text string) {
	m.write(".chathub/tester/"+path, text)
	m.git("add", path)
	m.git("commit", "-qm", "By hand")
}

func TestTheFirstSyncToAnAddressNeedsConsent(t *testing.T) {
	t.Parallel()
	m, remote := newMachine(t), newRemote(t)
	m.ask("One")
	m.fails(1, "chathub sync URL", "sync")
	wantPhrases(t, m.fails(1, "unencrypted", "sync", remote).stderr, remote, "--yes")
	if refs := repotest.Git(t, remote, "for-each-ref"); refs != "" {
		t.Fatalf("it sent %s", refs)
	}
	asking := m.converse("sync", remote).see("unencrypted").enter("y").see("sent 1 chat")
	if code := asking.wait(); code != 0 {
		t.Fatalf("it ended with %d", code)
	}
	wantPhrases(t, m.run("sync"), "Already in sync")
	m.fails(1, "unencrypted", "sync", newRemote(t))
}

func TestTwoContinuationsBecomeTwoBranches(t *testing.T) {
	laptop, server, _ := pair(t)
	laptop.ask("By train", "-c")
	server.ask("By air", "-c")
	server.run("pin", "Plan")
	laptop.run("rename", "Plan", "Trip")
	converge(laptop, server)
	if c := server.show("Trip"); len(c.Messages) != 4 || len(c.Alternates) != 2 || !c.Pinned {
		t.Fatalf("the chat is %+v", c)
	}
}

func TestAChangeBeatsADelete(t *testing.T) {
	laptop, server, _ := pair(t)
	laptop.run("rm", "Plan")
	server.ask("More", "-c")
	converge(laptop, server)
	wantLines(t, said(laptop.show("Plan"))[2:], "user: More", "assistant: More")
}

func TestWhatARestoreRemovedStaysRemovedUnlessItWasContinued(t *testing.T) {
	laptop, server, _ := pair(t)
	first := laptop.head()
	laptop.ask("Mistake", "-c")
	converge(laptop, server)
	laptop.run("restore", "Plan", "--at", first)
	server.run("pin", "Plan")
	converge(laptop, server)
	if c := server.show("Plan"); len(c.All()) != 2 {
		t.Fatalf("the chat is %+v", c)
	}
	laptop.ask("Second thought", "-c")
	converge(laptop, server)
	laptop.run("restore", "Plan", "--at", first)
	server.ask("Go on", "-c")
	converge(laptop, server)
	if c := laptop.show("Plan"); len(c.All()) != 6 {
		t.Fatalf("the chat is %+v", c)
	}
}

func TestHistoriesThatBeganApartMergeWithoutDuplicates(t *testing.T) {
	t.Parallel()
	laptop, server, remote := newMachine(t), newMachine(t), newRemote(t)
	for name, m := range map[string]*machine{"Laptop": laptop, "Server": server} {
		m.ask(name)
		m.run("import", m.writeExport("conversations.json", 3, 4))
		m.run("sync", "--yes", remote)
	}
	converge(laptop, server)
	if titles := laptop.listedTitles(); len(titles) != 5 {
		t.Fatalf("the chats are %q", titles)
	}
}

func TestTheSameImportElsewhereDoesNotUndoADelete(t *testing.T) {
	laptop, server, _ := pair(t)
	server.ask("Apart")
	for _, m := range []*machine{laptop, server} {
		m.run("import", m.writeExport("conversations.json", 4, 2))
	}
	chats := laptop.listChats()[1:]
	laptop.run("rm", chats[0].ID)
	server.run("rm", chats[1].ID)
	laptop.run("rm", chats[2].ID)
	server.run("rename", chats[2].ID, "Changed")
	converge(laptop, server)
	wantLines(t, laptop.listedTitles(), "Apart", "Plan", "Changed", chats[3].Title)
	server.run("restore", chats[0].ID)
	converge(server, laptop)
	laptop.show(chats[0].ID)
}

func TestChatsAreSyncedWhereverTheirFilesAre(t *testing.T) {
	laptop, server, _ := pair(t)
	path := laptop.listChats()[0].Path
	laptop.commitByHand("plain.json", `{"messages": [{"role": "user", "content": "From the first ChatHub"}]}`)
	laptop.commitByHand("package.json", "{\n\"a\": 1,\n\n\n\"b\": 1\n}\n")
	laptop.ask("With a file", "--attach", laptop.write("notes.txt", "buy milk"))
	converge(laptop, server)
	wantPhrases(t, server.run("export", "--format", "html", "With a file"), "buy milk")

	laptop.git("mv", path, "chats/moved.json")
	laptop.commitByHand("package.json", "{\n\"a\": 2,\n\n\n\"b\": 1\n}\n")
	server.commitByHand("package.json", "{\n\"a\": 1,\n\n\n\"b\": 2\n}\n")
	for name, m := range map[string]*machine{"Laptop": laptop, "Server": server} {
		m.ask(name, "--chat", "plain")
		m.ask(name, "--chat", "Plan")
	}
	converge(laptop, server)
	if plain, moved := server.show("plain"), server.show("Plan"); len(plain.All()) != 5 || len(moved.All()) != 6 || len(server.listChats()) != 3 {
		t.Errorf("the chats are %q, with %+v and %+v", server.listedTitles(), plain, moved)
	}
	wantPhrases(t, server.git("show", "HEAD:package.json"), `"a": 2`, `"b": 2`)
}

func TestACloneIsReadyToSyncAndAHandEditIsMerged(t *testing.T) {
	laptop, _, remote := pair(t)
	clone := newMachine(t)
	repotest.Git(t, remote, "clone", "-q", remote, clone.dir)
	path := clone.listChats()[0].Path
	clone.write(".chathub/tester/"+path, strings.Replace(clone.git("show", "HEAD:"+path), `"title": "Plan"`, `"title": "Edited"`, 1))
	laptop.ask("More", "-c")
	laptop.run("sync")
	clone.run("sync", "--yes")
	converge(laptop, clone)
	wantLines(t, said(laptop.show("Edited"))[2:], "user: More", "assistant: More")
}

func TestOtherFilesMergeAsGitWouldOrStopTheSync(t *testing.T) {
	laptop, server, _ := pair(t)
	laptop.commitByHand("notes.txt", "a\nb\nc\nd\ne\n")
	converge(laptop, server)
	laptop.commitByHand("notes.txt", "A\nb\nc\nd\ne\n")
	server.commitByHand("notes.txt", "a\nb\nc\nd\nE\n")
	converge(laptop, server)
	wantLines(t, strings.Fields(server.git("show", "HEAD:notes.txt")), "A", "b", "c", "d", "E")

	laptop.commitByHand("notes.txt", "mine\n")
	server.commitByHand("notes.txt", "yours\n")
	laptop.run("sync")
	before := server.head()
	server.fails(1, "notes.txt", "sync")
	if server.checkClean(); server.head() != before {
		t.Error("the conflict moved the branch")
	}
}

func TestWhatARemoteSendsDoesNoHarm(t *testing.T) {
	laptop, server, _ := pair(t)
	target := laptop.write("outside.json", "untouched")
	path := laptop.listChats()[0].Path
	if err := os.Symlink(target, filepath.Join(server.dir, filepath.Dir(path), "link.json")); err != nil {
		t.Fatal(err)
	}
	server.git("add", "chats")
	server.commitByHand(path, `{"messages": [ cut`)
	server.git("push", "-q")
	wantPhrases(t, laptop.try("sync").stderr, "link.json", path)
	laptop.ask("Still here", "--chat", "Plan")
	if _, err := os.Lstat(filepath.Join(laptop.dir, filepath.Dir(path), "link.json")); err == nil {
		t.Error("the link was made")
	}
	laptop.checkClean()
}

func TestSyncSaysWhenItIsOfflineAndHidesThePassword(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.ask("One")
	r := m.fails(1, "cannot", "sync", "--yes", "http://tester:hunter2@"+backendtest.ClosedAddress(t)+"/chats.git")
	if strings.Contains(r.stdout+r.stderr, "hunter2") {
		t.Errorf("it printed %+v", r)
	}
	if r := m.try("sync", "--yes", "--", "--upload-pack=touch ran"); r.code == 0 {
		t.Errorf("an option passed for an address: %+v", r)
	} else if _, err := os.Stat(filepath.Join(m.home, "ran")); err == nil {
		t.Error("the address was run")
	}
	m.setenv("PATH", t.TempDir())
	m.fails(1, "git", "sync")
	m.ask("No git is needed for this")
}

func TestAPushThatLosesARaceIsRetried(t *testing.T) {
	laptop, server, remote := pair(t)
	laptop.ask("Laptop")
	server.ask("Server")
	// The server's push lands after the laptop has fetched, and before it pushes.
	hook := laptop.write(".chathub/tester/.git/overtake", "#!/bin/sh\nunset GIT_DIR\ngit -C '"+server.dir+"' push -q '"+remote+"' main 2>/dev/null\nexec git receive-pack \"$@\"\n")
	if err := os.Chmod(hook, 0o700); err != nil {
		t.Fatal(err)
	}
	laptop.setenv("GIT_SSH_COMMAND", "sh "+laptop.write("ssh", `case "$2" in *receive-pack*) exec '`+hook+`' '`+remote+`';; esac; exec git upload-pack '`+remote+`'`))
	laptop.setenv("GIT_SSH_VARIANT", "simple")
	wantPhrases(t, laptop.run("sync", "--yes", "localhost:chats.git"), "received 1 chat", "sent 1 chat")
	if got := strings.TrimSpace(repotest.Git(t, remote, "rev-parse", "main")); got != laptop.head() || len(laptop.listChats()) != 3 {
		t.Fatalf("the remote is at %s, and the laptop at %s with %q", got, laptop.head(), laptop.listedTitles())
	}
}

func TestSyncOverHTTP(t *testing.T) {
	t.Parallel()
	laptop, server, remote := newMachine(t), newMachine(t), newRemote(t)
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	repotest.Git(t, remote, "config", "http.receivepack", "true")
	host := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(remote), "GIT_HTTP_EXPORT_ALL=1"}})
	defer host.Close()
	for name, m := range map[string]*machine{"Laptop": laptop, "サーバー": server} {
		m.ask(name)
		m.run("sync", "--yes", host.URL+"/"+filepath.Base(remote))
	}
	converge(laptop, server)
	laptop.run("purge", "--yes", "Laptop")
	laptop.run("sync")
	server.run("sync", "--yes")
	wantLines(t, server.listedTitles(), "サーバー")
}

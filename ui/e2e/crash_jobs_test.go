package e2e

import (
	"crypto/sha1"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo/repotest"
)

// crashKind is a kind of work that the crash tests interrupt.
type crashKind struct {
	name  string
	setUp func(m *machine)
	job   func(m *machine, round int) job
}

var crashKinds = []crashKind{
	{"first turn", func(*machine) {}, firstTurnJob},
	{"turn", withChats, turnJob},
	{"restore", withChats, restoreJob},
	{"restore all", withChats, restoreAllJob},
	{"pack", withChats, packJob},
	{"import", func(*machine) {}, importJob},
	{"sync", withRemote, syncJob},
	{"purge", withChats, purgeJob},
}

// withChats gives a machine six chats of four messages.
func withChats(m *machine) { repotest.History(m.t, m.dir, 6, 4) }

func (m *machine) head() string { return m.git("rev-parse", "HEAD") }

// firstTurnJob starts a chat with an attachment, as a new user, so that the repository is made too.
func firstTurnJob(m *machine, round int) job {
	user := fmt.Sprint("user", round)
	m.setenv("CHATHUB_USER", user)
	m.dir = m.home + "/.chathub/" + user
	notes := m.write("notes.txt", "buy milk")
	return job{[]string{"ask", "-m", "echo", "--attach", notes, "my first words"}, func(printed string, finished bool) {
		files := strings.Fields(m.git("ls-files"))
		if len(files) != 2 && (len(files) != 0 || printed != "") {
			m.t.Fatalf("%q was printed, and the files are %q", printed, files)
		} else if len(files) == 2 {
			checkTurn(m, m.show("my first words").Messages, "my first words", printed, finished)
		}
	}}
}

func turnJob(m *machine, round int) job {
	before := m.show(slices.Collect(repotest.Chats(1, 0))[0].ID)
	prompt := fmt.Sprint("round ", round, strings.Repeat(" 途中で止まっても and so on", 50))
	return job{[]string{"ask", "-m", "echo", "--chat", before.ID, prompt}, func(printed string, finished bool) {
		after, n := m.show(before.ID), len(before.Messages)
		if len(after.Messages) < n || len(after.Alternates) > 0 || after.Messages[n-1].ID != before.Leaf() {
			m.t.Fatalf("the chat went from %+v to %+v", before, after)
		}
		checkTurn(m, after.Messages[n:], prompt, printed, finished)
	}}
}

// checkTurn wants whatever was seen of a reply to be there, once and after its prompt, and marked unless whole.
func checkTurn(m *machine, added []chat.Message, prompt, printed string, finished bool) {
	m.t.Helper()
	sound := len(added) <= 2 && (len(added) == 0 || added[0].Content == prompt)
	if len(added) == 2 {
		reply := added[1]
		sound = sound && strings.HasPrefix(reply.Content, strings.TrimSpace(printed)) &&
			(reply.Status == chat.Interrupted && !finished || reply.Status == "" && strings.Contains(reply.Content, prompt))
	}
	if !sound || len(added) < 2 && (printed != "" || finished) {
		m.t.Fatalf("%q was printed, and the turn was saved as %+v", printed, added)
	}
}

// oldOrNew returns the check of a job that makes one commit, whose tree is to be that of want.
func oldOrNew(m *machine, want string) func(string, bool) {
	before := m.head()
	return func(_ string, finished bool) {
		m.t.Helper()
		if m.head() == before && !finished {
			return
		}
		if m.git("rev-parse", "HEAD~", "HEAD^{tree}") != m.git("rev-parse", before, want+"^{tree}") {
			m.t.Fatalf("it is neither the old state nor the new:\n%s", m.git("log", "--stat", before+"..HEAD"))
		}
	}
}

// restoreJob undoes the last commit, which changed one chat.
func restoreJob(m *machine, _ int) job {
	id := strings.TrimSpace(m.git("log", "-1", "--format=%(trailers:key=Chat,valueonly)"))
	then := m.git("rev-parse", "HEAD~")
	return job{[]string{"restore", id, "--at", then}, oldOrNew(m, then)}
}

// restoreAllJob goes to and fro between the sixth commit and the 24th, which changes one chat and deletes or
// brings back four.
func restoreAllJob(m *machine, _ int) job {
	commits := strings.Fields(m.git("rev-list", "--reverse", "HEAD"))
	then := commits[5+18*(len(commits)%2)]
	return job{[]string{"restore", "--all", "--at", then}, oldOrNew(m, then)}
}

// packJob packs a turn's loose objects and merges nine packs.
func packJob(m *machine, round int) job {
	m.ask(fmt.Sprint("round ", round))
	var stream strings.Builder
	for i := range 9 {
		fmt.Fprintf(&stream, "blob\ndata <<.\n%d %d\n.\ncheckpoint\n", round, i)
	}
	packs := repotest.Command(m.dir, "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	packs.Stdin = strings.NewReader(stream.String())
	repotest.Run(m.t, packs)
	m.makePackingDue(round)

	objects := func() string { return m.git("cat-file", "--batch-all-objects", "--batch-check") }
	before := objects()
	return job{[]string{"__pack"}, func(string, bool) {
		m.run("__pack")
		if objects() != before {
			m.t.Fatalf("the objects were\n%s\nand are\n%s", before, objects())
		}
	}}
}

// makePackingDue adds a large loose object among those by which chathub estimates the size of them all.
func (m *machine) makePackingDue(seed int) {
	noise, ballast := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}), make([]byte, 170_000)
	_, _ = noise.Read(ballast)
	for sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(ballast), ballast))[0] > 3 {
		_, _ = noise.Read(ballast[:8])
	}
	m.git("hash-object", "-w", m.write("ballast", string(ballast)))
}

// importJob imports an export that has grown by two chats.
func importJob(m *machine, round int) job {
	chats := 2 * (1 + (round-1)%25)
	export := m.writeExport("conversations.json", chats, 2)
	return job{[]string{"import", export}, func(string, bool) {
		m.run("import", export)
		m.wantImport(0, 0, chats, export)
		if m.checkClean(); len(m.listChats()) != chats {
			m.t.Fatalf("%d chats became %q", chats, m.listedTitles())
		}
	}}
}

// withRemote gives a machine a remote, and a second user to stand for another machine.
func withRemote(m *machine) {
	remote := newRemote(m.t)
	m.ask("Shared")
	m.run("sync", "--yes", remote)
	m.run("--user", "other", "sync", "--yes", remote)
}

// syncJob merges two continuations of one chat.
func syncJob(m *machine, round int) job {
	before := len(m.show("Shared").All())
	m.ask(fmt.Sprint("there ", round), "--user", "other", "-c")
	m.run("--user", "other", "sync")
	m.ask(fmt.Sprint("here ", round), "-c")
	return job{[]string{"sync"}, func(string, bool) {
		// The remote stands for another machine, whose git would not have died with this one.
		repotest.Run(m.t, exec.Command("find", m.git("remote", "get-url", "origin"), "-name", "*.lock", "-delete"))
		m.run("sync")
		m.run("--user", "other", "sync")
		here, there := m.show("Shared"), m.show("Shared", "--user", "other")
		if m.checkClean(); len(here.All()) != before+4 || len(there.All()) != before+4 {
			m.t.Fatalf("%d messages and 4 more became %d here and %d there", before, len(here.All()), len(there.All()))
		}
	}}
}

// purgeJob leaves the chat whole, or gone without a trace.
func purgeJob(m *machine, round int) job {
	id := m.tellSecret()
	m.ask(fmt.Sprint("round ", round))
	before, chats := m.head(), len(m.listChats())
	return job{[]string{"purge", "--yes", id}, func(_ string, finished bool) {
		if m.head() == before && !finished {
			m.run("purge", "--yes", id)
		}
		if m.checkErased(); len(m.listChats()) != chats-1 {
			m.t.Fatalf("%d chats less one became %q", chats, m.listedTitles())
		}
	}}
}

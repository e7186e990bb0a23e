package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"chathub/chat"
)

func TestEveryMessageIsACommitAndThePromptComesFirst(t *testing.T) {
	d := newDesk(t)
	d.equal("an empty list", len(d.list(ListQuery{})), 0)
	d.equal("an empty log", len(d.log(LogQuery{})), 0)
	reply, err := d.begin(chat.New(), "Where do I start?")
	d.ok(err)
	c, path := reply.Chat, "chats/"+reply.Chat.Created.Format("2006/01/02/")+reply.Chat.ID+".json"
	d.equal("the prompt in git", strings.Contains(d.run("show", "HEAD:"+path), "Where do I start?"), true)
	d.ok(reply.Run(t.Context(), func(chat.Delta) {}))

	d.equal("the reply's commit", d.run("log", "-1", "--format=%an <%ae>%n%B"), "tester <tester@chathub.invalid>\n"+
		"assistant: re: Where do I start?\n\nChat: "+c.ID+"\nAction: assistant\nModel: test/parrot\n")
	d.sound()

	d = d.restart(false)
	d.equal("the first frame", d.list(ListQuery{Stale: true}), []Summary{{ID: c.ID, Title: "Where do I start?", Path: path,
		Model: "test/parrot", Created: c.Created, Updated: reply.Message.Time, Messages: 2}})
	d.equal("the thread", threadOf(d.load(c.ID)), "Where do I start?, re: Where do I start?")
	d.equal("the log", d.actions(c.ID), "assistant, user")
}

func TestTextCannotForgeATrailer(t *testing.T) {
	d := newDesk(t)
	c := chat.New()
	c.ID = "x\nAction: purge"
	d.say(c, "\x1b[2Jhello\r\n\r\nChat: other\nAction: delete\x00")
	d.equal("the subject", d.run("log", "-1", "--format=%s", "HEAD~"), "user: [2Jhello Chat: other Action: delete")
	d.equal("git's reading", d.run("log", "-1", "--format=%(trailers:key=Action)", "HEAD~"), "Action: user\n")
	d.equal("our reading", d.actions(c.ID), "assistant, user")
	d.sound()
}

func TestIDsFromOutsideAreSafeAsPaths(t *testing.T) {
	d := newDesk(t)
	ids := []string{"../../escape", "abc", "ABC", ".git", "-rf", "設定", "a b", strings.Repeat("long", 100), stemFor("ABC")}
	for _, id := range ids {
		c := chat.New()
		c.ID = id
		d.say(c, "about "+id)
	}
	paths := map[string]bool{}
	for path := range strings.Lines(d.run("ls-files")) {
		paths[strings.ToLower(path)] = true
		d.equal("folders above "+path, strings.Count(path, "/"), 4)
	}
	d.equal("paths that differ even without case", len(paths), len(ids))
	d = d.restart(true)
	for _, id := range ids {
		d.equal("the chat "+id, d.load(id).Messages[0].Content, "about "+id)
	}
	d.sound()
}

func TestAChangeThatAltersNothingMakesNoCommit(t *testing.T) {
	d := newDesk(t)
	const byHand = `{"format":1,"id":"a","title":"Terse","created":"2026-03-01T09:30:00Z","messages":[]}`
	d.put("chats/a.json", byHand)
	head := d.commitAt("2026-03-01T09:30:00Z", "mine")
	_, commit, err := d.Rename("a", " Terse ")
	d.ok(err)
	d.equal("the commit", commit, head)
	d.equal("the file", d.file("chats/a.json"), byHand)
	_, _, err = d.Rename("a", " ")
	d.refused(err, "cannot be empty")
	_, _, err = d.Rename("b", "Other")
	d.equal("renaming no chat", errors.Is(err, ErrNotFound), true)
}

func TestAnAttachmentIsStoredOnce(t *testing.T) {
	d := newDesk(t)
	f, err := chat.NewFile("notes.txt", []byte("buy milk"))
	d.ok(err)
	d.say(chat.New(), "first", f, f)
	d.say(chat.New(), "second", f)
	path := "attachments/" + f.SHA256[:2] + "/" + f.SHA256
	d.equal("commits to attachments", d.run("log", "--format=%s", "--name-only", "--", "attachments"), "user: first\n\n"+path)
	d.sound()

	d.put(path, "scribbled over")
	data, err := d.Attachment(f.SHA256)
	d.ok(err)
	d.equal("the bytes", string(data), "buy milk")
	for _, digest := range []string{"", "../.git/config", chat.Digest(nil)} {
		_, err = d.Attachment(digest)
		d.equal("attachment "+digest, errors.Is(err, ErrNotFound), true)
	}
}

func TestALaterFormatIsReadAndNeverRewritten(t *testing.T) {
	d := newDesk(t)
	c, path := d.start("hello")
	before := d.head()
	d.replace(path, `"format": 1`, `"format": 2`)
	d.commitAt("2030-01-01T00:00:00Z", "a later release")
	text := d.file(path)

	d.equal("the thread", threadOf(d.load(c.ID)), "hello, re: hello")
	_, err := d.begin(c, "more")
	d.refused(err, "format 2", "update chathub")
	_, _, err = d.Rename(c.ID, "Mine")
	d.refused(err, "format 2")
	_, err = d.Restore(t.Context(), c.ID, before)
	d.refused(err, "format 2")
	_, err = d.RestoreAll(t.Context(), before)
	d.refused(err, "format 2")
	d.equal("the file", d.file(path), text)
}

func TestAPurgedIDIsNeverWrittenAgain(t *testing.T) {
	d := newDesk(t)
	c, path := d.start("my password")
	before, text := d.head(), d.file(path)
	d.run("rm", "-q", path)
	d.put(PurgeMarker(c.ID), "")
	head := d.commitAt("2030-01-01T00:00:00Z", "purge")

	_, err := d.begin(c, "again")
	d.equal("a turn", errors.Is(err, ErrPurged), true)
	_, err = d.Restore(t.Context(), c.ID, "")
	d.equal("undeleting", errors.Is(err, ErrPurged), true)
	_, err = d.RestoreAll(t.Context(), before)
	d.ok(err)
	d.put(path, text)
	d.equal("a copy put back by hand", d.scan(), path)
	_, err = d.begin(c, "again")
	d.equal("a turn in that copy", errors.Is(err, ErrPurged), true)
	d.equal("HEAD", d.head(), head)
	d.sound("?? " + path)
}

func TestProcessesThatWriteToOneChatLoseNoTurn(t *testing.T) {
	d := newDesk(t)
	c, _ := d.start("root")
	var writers sync.WaitGroup
	for i := range 6 {
		other := deskAt(t, d.Dir())
		writers.Go(func() {
			reply, err := other.begin(c, fmt.Sprint("writer ", i))
			if err == nil {
				err = reply.Run(t.Context(), func(chat.Delta) {})
			}
			if _, listErr := other.List(t.Context(), ListQuery{}); err != nil || listErr != nil {
				t.Error(err, listErr)
			}
		})
	}
	writers.Wait()
	d.equal("branches after the first reply", len(d.load(c.ID).Tree().Children(c.Leaf())), 6)
	d.equal("messages", len(d.load(c.ID).All()), 14)
	d.equal("commits", len(d.log(LogQuery{Chat: c.ID})), 14)
	d.sound()
}

func TestProcessesThatStartTheSameChatShareOneFile(t *testing.T) {
	d := newDesk(t)
	var writers sync.WaitGroup
	for i := range 6 {
		other, c := deskAt(t, d.Dir()), &chat.Chat{ID: "named-by-a-client", Created: chat.Now().AddDate(0, 0, -i)}
		writers.Go(func() {
			if _, err := other.begin(c, fmt.Sprint("writer ", i)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	d.equal("files", len(d.list(ListQuery{})), 1)
	d.equal("messages", len(d.load("named-by-a-client").All()), 6)
}

func TestWithHEADDetachedChathubReadsButDoesNotWrite(t *testing.T) {
	d := newDesk(t)
	c, path := d.start("hello")
	d.run("checkout", "-q", "--detach", "HEAD~")
	d.replace(path, "hello", "edited")
	d.equal("problems", d.scan(), "")
	d.equal("the thread", threadOf(d.load(c.ID)), "edited")
	d.equal("the log", d.actions(c.ID), "user")
	_, err := d.begin(c, "more")
	d.refused(err, "detached", "git ")
	d.equal("the check-up", d.Check(t.Context())[0].OK, false)
	d.sound(" M " + path)
}

func TestDraftsAndRecentModelsSurviveARestartAndMakeNoCommit(t *testing.T) {
	d := newDesk(t)
	draft := Draft{Text: "書きかけ\nof a message", Files: []string{"/tmp/a.png"}}
	d.ok(d.SaveDraft("../x", draft))
	d.ok(d.SaveDraft("", Draft{Text: "sent since"}))
	d.ok(d.SaveDraft("", Draft{}))
	for _, model := range []string{"a", "b", "a", "c"} {
		d.ok(d.UseModel(model))
	}
	d = d.restart(true)
	for id, want := range map[string]Draft{"../x": draft, "": {}, "other": {}} {
		got, err := d.Draft(id)
		d.ok(err)
		d.equal("the draft of "+id, got, want)
	}
	d.equal("models", d.RecentModels(), []string{"c", "a", "b"})
	d.equal("HEAD", d.head(), "")

	d.ok(d.Forget("../x"))
	left, err := os.ReadDir(filepath.Join(d.Dir(), ".git/chathub/drafts"))
	d.ok(err)
	d.equal("drafts after forgetting", len(left), 0)
}

package repo

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"chathub/chat"
)

func (d *desk) restore(id, at string) string {
	d.t.Helper()
	commit, err := d.Restore(d.t.Context(), id, at)
	d.ok(err)
	return commit
}

func (d *desk) restoreAll(at string, want RestorePlan) string {
	d.t.Helper()
	plan, err := d.PlanRestoreAll(d.t.Context(), at)
	d.ok(err)
	d.equal("the plan", plan, want)
	commit, err := d.RestoreAll(d.t.Context(), at)
	d.ok(err)
	return commit
}

func TestARestoreIsByteForByteAndIsUndoneByAnother(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	byHand := "\ufeff" + handMade("a", "Mine", 1) + "\r\n"
	d.put("chats/a.json", byHand)
	then := d.commitAt("2026-03-01T00:00:00Z", "mine")
	d.say(d.load("a"), "hello")
	d.replace("chats/a.json", "hello", "edited and not committed")
	edited := d.file("chats/a.json")

	restored := d.restore("a", then)
	d.equal("the file", d.file("chats/a.json"), byHand)
	d.equal("restoring it again", d.restore("a", then), restored)
	d.restore("a", "HEAD~")
	d.equal("the file after undoing", d.file("chats/a.json"), edited)
	d.equal("the log", d.actions("a"), "restore, restore, external, assistant, user, external")
	_, err := d.Restore(t.Context(), "a", "")
	d.refused(err, "not deleted", "--at")
	d.sound()
}

func TestADeletedChatComesBackWithItsAttachments(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	f, err := chat.NewFile("notes.txt", []byte("buy milk"))
	d.ok(err)
	c := d.say(chat.New(), "first", f)
	second, _ := d.start("second")
	file := d.file(usualPath(c))
	for _, id := range []string{c.ID, second.ID} {
		_, err = d.Delete(id)
		d.ok(err)
	}
	d.equal("the deleted", d.titles(ListQuery{Deleted: true}), "second, first")
	d.equal("the deleted, filtered", d.titles(ListQuery{Deleted: true, Filter: "FIR"}), "first")
	_, err = d.Delete(c.ID)
	d.equal("deleting twice", errors.Is(err, ErrNotFound), true)
	d.run("rm", "-qr", "attachments")
	d.run("commit", "-qm", "tidy up")

	d = d.restart(true)
	d.restore(c.ID, "")
	d.equal("the file", d.file(usualPath(c)), file)
	d.equal("the attachment", d.file(AttachmentPath(f.SHA256)), "buy milk")
	d.equal("the deleted", d.titles(ListQuery{Deleted: true}), "second")
	_, err = d.Restore(t.Context(), "never", "")
	d.equal("a chat that never was", errors.Is(err, ErrNotFound), true)
	d.sound()
}

func TestARestoreFollowsAMoveAndSparesAChatThatTookThePath(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put("chats/notes.json", handMade("a", "First", 1))
	then := d.commitAt("2026-03-01T00:00:00Z", "mine")
	d.ok(os.Remove(filepath.Join(d.Dir(), "chats/notes.json")))
	d.put("chats/moved.json", handMade("a", "Second", 1))
	d.restore("a", then)
	d.equal("the files", d.run("ls-files"), "chats/notes.json")

	d.put("chats/notes.json", handMade("b", "Usurper", 2))
	d.restore("a", then)
	d.equal("the list", d.titles(ListQuery{}), "Usurper, First")
	d.sound()
}

func TestRestoringEveryChatIsOneCommitAndLeavesOtherFilesAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	changed, _ := d.start("changed")
	deleted, _ := d.start("deleted")
	_, brokenPath := d.start("broken")
	d.start("same")
	then := d.head()
	d.say(changed, "more")
	_, err := d.Delete(deleted.ID)
	d.ok(err)
	d.start("later")
	d.put("README.md", "mine")
	d.put("package.json", `{"name": "mine"}`)
	d.commitAt("2030-01-01T00:00:00Z", "not chats")
	d.put("chats/new.json", handMade("new", "Not committed", 1))
	d.put(brokenPath, "{ oops")
	d.put("staged.txt", "mine")
	d.run("add", "staged.txt")

	d.restoreAll(then, RestorePlan{Changed: 2, Added: 1, Removed: 2})
	d.equal("what differs from then", d.run("diff", "--name-only", then, "HEAD"), "README.md\npackage.json")
	d.equal("the broken bytes", d.run("show", "HEAD~:"+brokenPath), "{ oops")
	d.equal("the list", d.titles(ListQuery{}), "same, broken, deleted, changed")
	d.equal("doing it again", d.restoreAll(then, RestorePlan{}), d.head())

	before := d.run("rev-parse", "HEAD~")
	d.restoreAll(before, RestorePlan{Changed: 2, Added: 2, Removed: 1})
	d.equal("what differs after undoing", d.run("diff", before, "HEAD"), "")
	d.sound("A  staged.txt")
}

func TestAForkIsANewChatAndTheOldOneStays(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, _ := d.start("one")
	then := d.head()
	d.say(c, "two")
	fork, _, err := d.Fork(d.loadAt(c.ID, then))
	d.ok(err)
	d.say(d.load(fork.ID), "other")
	d.equal("the fork", threadOf(d.load(fork.ID)), "one, re: one, other, re: other")
	d.equal("its origin", d.load(fork.ID).ForkedFrom, c.ID)
	d.equal("its log", d.actions(fork.ID), "assistant, user, fork")
	d.equal("the old one", threadOf(d.load(c.ID)), "one, re: one, two, re: two")
	d.sound()
}

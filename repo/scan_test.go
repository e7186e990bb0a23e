package repo

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestHandEditsAreCommittedAChatAtATime(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	edited, editedPath := d.start("edited")
	moved, movedPath := d.start("moved")
	removed, removedPath := d.start("removed")
	d.replace(editedPath, "edited", "reworded")
	d.put("chats/work/plans.json", d.file(movedPath))
	d.ok(os.Remove(filepath.Join(d.Dir(), movedPath)))
	d.ok(os.Remove(filepath.Join(d.Dir(), removedPath)))
	d.put("chats/added.json", handMade("added", "added", 1))
	d.put("chats/.added.json", "an editor's")
	d.put("notes.json", `["mine"]`)
	d.equal("a moved chat before the scan", d.load(moved.ID).Title, "moved")

	d.equal("problems", d.scan(), "")
	for _, id := range []string{edited.ID, moved.ID, removed.ID} {
		d.equal("the log of "+id, d.actions(id), "external, assistant, user")
	}
	d.equal("the list", d.titles(ListQuery{}), "moved, reworded, added")
	d.equal("the deleted", d.titles(ListQuery{Deleted: true}), "removed")
	d.sound("?? chats/.added.json", "?? notes.json")
}

func TestAHandEditIsCommittedBeforeATurnOverwritesIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, path := d.start("hello")
	d.replace(path, `"title": "hello"`, `"title": "Mine", "colour": "red"`)
	d.say(c, "more")
	d.equal("the log", d.actions(c.ID), "assistant, user, external, assistant, user")
	d.equal("the title", d.load(c.ID).Title, "Mine")
	d.equal("the unknown field", string(d.load(c.ID).Extra["colour"]), `"red"`)
	d.sound()
}

func TestABrokenFileIsNamedAndLeftWhileTheRestWork(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, path := d.start("hello")
	other, _ := d.start("other")
	sound := d.file(path)
	for _, broken := range []string{"", sound[:len(sound)/2], "<<<<<<< HEAD\n" + sound, `{"messages": 3}`, "{}", "\x00\xff"} {
		d.put(path, broken)
		d.equal("problems", d.scan(), path)
		_, err := d.Load(c.ID)
		d.refused(err, path, "chathub restore "+c.ID)
		_, err = d.begin(c, "more")
		d.refused(err, path)
		_, err = d.Delete(c.ID)
		d.refused(err, path)
		d.equal("the file", d.file(path), broken)
	}
	d.say(other, "more")
	list := d.list(ListQuery{})
	d.equal("which is marked", []bool{list[0].Problem != "", list[1].Problem != ""}, []bool{false, true})
	d.equal("the check-up", d.Check(t.Context())[2].OK, false)

	d.restore(c.ID, "")
	d.equal("the file", d.file(path), sound)
	d.equal("the mark, once it is mended", d.list(ListQuery{})[1].Problem, "")
	d.equal("the broken bytes", d.run("show", "HEAD~:"+path), "\x00\xff")
	_, err := d.LoadAt(c.ID, "HEAD~")
	d.refused(err, "broken at")
	d.sound()
}

func TestAFileThatWasCommittedBrokenKeepsItsPlaceInTheList(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put("chats/notes.json", handMade("a", "Mine", 1))
	d.put("chats/b.json", handMade("b", "Emptied", 2))
	d.commitAt("2026-03-01T00:00:00Z", "mine")
	d.replace("chats/notes.json", "[]", "[oops]")
	d.put("chats/b.json", "")
	d.commitAt("2026-03-02T00:00:00Z", "break them")
	d.equal("problems", d.scan(), "chats/b.json, chats/notes.json")
	d.equal("the list", d.titles(ListQuery{}), "Mine, b")
	d.restore("a", "")
	d.restore("b", "")
	d.equal("problems", d.scan(), "")
	d.equal("the list", d.titles(ListQuery{}), "Emptied, Mine")
	d.sound()
}

func TestACopyOfAChatsFileIsNamedAndNeverTakenForIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, path := d.start("hello")
	d.put("chats/0 copy.json", d.file(path))
	d.equal("problems", d.scan(), "chats/0 copy.json")
	d.sound(`?? "chats/0 copy.json"`)
	d.commitAt("2030-01-01T00:00:00Z", "a copy")

	d = d.restart(true)
	d.equal("problems", d.scan(), "chats/0 copy.json")
	d.say(d.load(c.ID), "more")
	d.equal("the file that was written", d.run("show", "--format=", "--name-only"), path)
}

func TestALinkAtAChatsPathIsNotFollowed(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, path := d.start("hello")
	outside := filepath.Join(t.TempDir(), "outside.json")
	d.ok(errors.Join(os.Rename(filepath.Join(d.Dir(), path), outside), os.Symlink(outside, filepath.Join(d.Dir(), path))))
	head := d.head()
	d.scan()
	_, err := d.begin(c, "more")
	d.refused(err, "follows no links")
	d.equal("HEAD", d.head(), head)
}

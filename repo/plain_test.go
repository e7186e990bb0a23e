package repo

import (
	"testing"
	"time"

	"chathub/chat"
	"chathub/repo/repotest"
)

func TestARepositoryOfTheFirstChatHubOpensAndGoesOnInPlace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	repotest.Git(t, dir, "init", "-q", "-b", "master")
	d := deskAt(t, dir)
	const id, opening = "5F0C-9a1e", `{"role": "user", "content": "\u65e5\u672c\u8a9e?"}, {"role": "assistant", "content": "Yes."}`
	d.put(id+".json", `{"messages": [`+opening+`]}`)
	d.put("package.json", `{"name": "not a chat"}`)
	d.put("tsconfig.json", `// nor is this`)
	first := d.commitAt("2024-05-01T10:00:00Z", "Update chat "+id)
	d.put("other.json", `{"messages": [{"role": "user", "content": "Other"}]}`)
	d.commitAt("2024-05-02T10:00:00Z", "Update chat other")
	d.put(id+".json", `{"messages": [`+opening+`, {"role": "user", "content": [{"type": "text", "text": "And this?"},
		{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]}]}`)
	plain := d.file(id + ".json")
	last := d.commitAt("2024-05-03T10:00:00Z", "Update chat "+id)
	may := func(day int) time.Time { return time.Date(2024, time.May, day, 10, 0, 0, 0, time.UTC) }

	d.equal("problems", d.scan(), "")
	d.equal("the list", d.list(ListQuery{}), []Summary{
		{ID: id, Title: "日本語?", Path: id + ".json", Created: may(1), Updated: may(3), Messages: 3},
		{ID: "other", Title: "Other", Path: "other.json", Created: may(2), Updated: may(2), Messages: 1}})
	d.equal("its log", d.subjects(LogQuery{Chat: id}), "Update chat "+id+", Update chat "+id)
	d.equal("as it first was", threadOf(d.loadAt(id, first)), "日本語?, Yes.")
	c := d.load(id)
	d.equal("the days of its messages", joinEach(c.Messages, func(m chat.Message) string { return m.Time.Format("2") }), "1, 1, 3")
	d.equal("HEAD after only looking", d.head(), last)

	d.say(c, "Go on")
	d = d.restart(true)
	upgraded := d.load(id)
	d.equal("the old messages, their ids and times", joinEach(upgraded.Messages[:3], stampOf), joinEach(c.Messages, stampOf))
	d.equal("the format and date", []any{upgraded.Format, upgraded.Created}, []any{1, may(1)})
	d.equal("the picture", d.run("grep", "-l", "base64,AAAA"), id+".json")
	d.equal("the files", d.run("ls-files"), id+".json\nother.json\npackage.json\ntsconfig.json")
	d.equal("the branch", d.run("branch"), "* master")

	d.restore(id, last)
	d.equal("the file, restored", d.file(id+".json"), plain)
	d.equal("its last activity, restored", d.list(ListQuery{})[0].Updated, may(3))
	d.sound()
}

func stampOf(m chat.Message) string { return m.ID + m.Time.String() + m.Content }

func TestPlainFilesDroppedInAreCommittedAndDatedByThat(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.put("old.json", `{"messages": [{"role": "user", "content": "From before"}]}`)
	id, err := d.Find(t.Context(), "From before", Scope{})
	d.ok(err)
	d.equal("its id", id, "old")
	d.equal("its date", d.list(ListQuery{})[0].Updated, d.log(LogQuery{})[0].Time)
	d.sound()
}

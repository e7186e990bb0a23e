package repo

import (
	"os"
	"testing"

	"chathub/chat"
)

func TestAReplyIsLeftToALiveProcessAndRecoveredFromADeadOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	c, _ := d.start("hello")
	reply := chat.NewMessage(chat.Assistant, "")
	reply.Parent = c.Messages[0].ID
	j, err := d.StartReply(chat.Pending{Chat: c.ID, Reply: reply})
	d.ok(err)
	d.ok(j.Append(chat.Delta{Reasoning: "hm", Content: "途中\n"}))
	d.ok(j.Append(chat.Delta{Content: "まで"}))

	other := deskAt(t, d.Dir())
	d.equal("is it being answered", other.Answering(c.ID, reply.Parent), true)
	d.equal("is it saved", other.load(c.ID).Has(reply.ID), false)
	_, err = j.(*journal).file.WriteString(`c"half a li`)
	d.ok(err)
	j.Close(false)

	d.run("checkout", "-q", "--detach")
	problems, err := other.Scan(t.Context())
	d.ok(err)
	d.refused(problems[0], "cannot be saved yet", "detached")
	d.run("switch", "-q", "main")
	d.equal("problems", other.scan(), "")
	got := other.load(c.ID).Tree().Message(reply.ID)
	d.equal("the reply", []any{got.Content, got.Reasoning, got.Status}, []any{"途中\nまで", "hm", chat.Interrupted})
	d.equal("journals", len(d.journals("")), 0)
	d.sound()
}

// fullDisk is a store whose disk, while full is set, has no room for the chat's file.
type fullDisk struct {
	*desk
	full bool
}

func (f *fullDisk) Update(id string, edit func(*chat.Chat) (chat.Change, error)) (string, error) {
	return f.Repo.Update(id, func(stored *chat.Chat) (chat.Change, error) {
		if f.full {
			f.ok(os.Symlink("/dev/full", f.statePath("tmp", "file-1")))
		}
		return edit(stored)
	})
}

func TestAFullDiskSendsNoPromptAndKeepsAReplyForTheNextStart(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("no /dev/full here")
	}
	d := newDesk(t)
	disk := &fullDisk{d, true}
	manager := chat.Manager{Store: disk, Backend: func(string) (chat.Backend, error) { return parrot{}, nil }}
	turn := chat.Turn{Chat: chat.New(), Add: []chat.Message{chat.NewMessage(chat.User, "hello")}, Model: "test/parrot"}
	_, err := manager.Begin(t.Context(), turn)
	d.refused(err, "the disk is full")
	d.equal("HEAD", d.head(), "")

	disk.full = false
	reply, err := manager.Begin(t.Context(), turn)
	d.ok(err)
	disk.full = true
	err = reply.Run(t.Context(), func(chat.Delta) {})
	d.refused(err, "the reply is not saved", "the disk is full")
	d.equal("the text for the screen", reply.Message.Content, "re: hello")
	d.sound()

	d = d.restart(false)
	d.equal("the thread at the next start", threadOf(d.load(turn.Chat.ID)), "hello, re: hello")
	d.sound()
}

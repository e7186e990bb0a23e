package ui

import (
	"cmp"
	"strings"
	"time"

	"chathub/chat"
	"chathub/repo"
)

// target is the chat that an action is for: the one selected in the side panel, or else the open one. It may be nil.
func (a *app) target() *repo.Summary {
	switch c := a.chat; {
	case a.past != nil:
		return nil
	case a.focus == inSidebar:
		return a.sidebar.selected().chat
	case a.stored:
		return &repo.Summary{ID: c.ID, Title: c.Title, Pinned: c.Pinned, Archived: c.Archived, Tags: c.Tags}
	}
	return nil
}

func hasTarget(a *app) bool { return a.target() != nil }

func (a *app) rename() {
	s := a.target()
	a.dialog = newPrompt("Rename", "", s.Title, func(title string) error {
		a.commit(func() (*chat.Chat, string, error) { return a.repo.Rename(s.ID, title) })
		return nil
	})
}

func (a *app) togglePin() {
	s := a.target()
	a.commit(func() (*chat.Chat, string, error) { return a.repo.Pin(s.ID, !s.Pinned) })
}

func (a *app) toggleArchive() {
	s := a.target()
	if a.sidebar.chosen = ""; !s.Archived {
		a.say("Archived “" + s.Title + "”. It is at the end of the list, and search still finds it.")
	}
	a.commit(func() (*chat.Chat, string, error) { return a.repo.Archive(s.ID, !s.Archived) })
}

func (a *app) editTags() {
	s := a.target()
	a.dialog = newPrompt("Tags", "Put commas between them.", strings.Join(s.Tags, ", "), func(text string) error {
		a.commit(func() (*chat.Chat, string, error) { return a.repo.Tag(s.ID, chat.ParseTags(text)) })
		return nil
	})
}

func canRate(a *app) bool { return isStored(a) && a.nearestBy(chat.Assistant) >= 0 }

func isRated(a *app) bool {
	return canRate(a) && a.chat.Messages[a.nearestBy(chat.Assistant)].Feedback.Rating != ""
}

func (a *app) rate(rating string) {
	id, m := a.chat.ID, a.chat.Messages[a.nearestBy(chat.Assistant)]
	save := func(comment string) error {
		a.commit(func() (*chat.Chat, string, error) { return a.repo.Rate(id, m.ID, rating, strings.TrimSpace(comment)) })
		return nil
	}
	if rating == "" {
		_ = save("") // it cannot fail
		return
	}
	a.dialog = newPrompt("Rate "+rating, "Add a comment, if you like.", m.Feedback.Text, save)
}

// busy refuses to take a chat away from under its reply. For "", it asks about every chat.
func (a *app) busy(id string) bool {
	busy := a.turns[id] != nil || id == "" && len(a.turns) > 0
	if busy {
		a.warn("A reply is still on its way: wait for it, or stop it in its chat with " + a.keyFor("back") + ".")
	}
	return busy
}

func (a *app) confirmDelete() {
	s := a.target()
	if a.busy(s.ID) {
		return
	}
	a.dialog = newQuestion("Delete this chat?", "“"+s.Title+"” stays in history, and the menu can bring it back.",
		choice{label: "Delete", run: func() {
			a.settleSwitch()
			a.reloading.drop()
			a.change(func() result {
				_, err := a.repo.Delete(s.ID)
				return func() {
					if !a.failed(err) {
						a.leaveIfOpen(s.ID)
						a.say("Deleted “" + s.Title + "”.")
					}
				}
			})
		}})
}

// leaveIfOpen follows the removal of a chat.
func (a *app) leaveIfOpen(id string) {
	if a.isOpen(id) {
		a.enter(chat.New(), false)
	}
	a.reloadSidebar()
	a.loadCommits(nil)
}

func (a *app) chooseDeleted() {
	a.pickDeleted("Deleted chats", "bring back", func(s repo.Summary) { a.restoreChat(s.ID, "") })
}

func (a *app) chooseDeletedToPurge() {
	a.pickDeleted("Purge a deleted chat", "purge", func(s repo.Summary) { a.planPurge(s.ID) })
}

func (a *app) pickDeleted(title, verb string, then func(repo.Summary)) {
	p := &picker{title: title, verb: verb, empty: "Reading history…"}
	a.dialog = p
	a.load(func() result {
		deleted, err := a.repo.List(a.ctx, repo.ListQuery{Deleted: true})
		return func() {
			a.failed(err)
			choices := make([]choice, len(deleted))
			for i, s := range deleted {
				choices[i] = choice{label: cmp.Or(s.Title, s.Path), detail: "deleted " + s.Deleted.Local().Format(time.DateOnly), run: func() { then(s) }}
			}
			p.empty = "No deleted chat is listed."
			p.set(choices)
		}
	})
}

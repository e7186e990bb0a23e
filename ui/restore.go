package ui

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"chathub/chat"
	"chathub/repo"
)

// moment is the commit and the chat that restoring and forking are for: those on the screen if the selected
// commit is checked out, and otherwise what checking it out would show.
func (a *app) moment() (commit, id string) {
	c := a.selectedCommit()
	switch {
	case a.past != nil && (c == nil || c.Hash == a.past.Hash || a.focus != inTravel):
		return a.past.Hash, a.chat.ID
	case c == nil:
		return "", a.chat.ID
	}
	return c.Hash, a.chatOf(c)
}

// restore brings back the state that the pane lists: that of this chat, or that of all.
func (a *app) restore() {
	if a.travel.all {
		a.restoreAll()
		return
	}
	commit, id := a.moment()
	a.restoreChat(id, commit)
}

// restoreChat opens a chat as it was at a commit, or for "", before it was deleted.
func (a *app) restoreChat(id, at string) {
	if a.busy(id) {
		return
	}
	a.settleSwitch()
	a.change(func() result {
		commit, err := a.repo.Restore(a.ctx, id, at)
		return func() {
			if a.failed(err) {
				return
			}
			a.open(id, func() {
				if at == "" {
					a.setFocus(inComposer)
				}
				a.restored(commit, "Restored “"+a.chat.Title+"”")
			})
		}
	})
}

// offerRepair follows the failure to open a chat.
func (a *app) offerRepair(id string, err error) {
	if _, broken := errors.AsType[repo.Problem](err); !broken {
		a.failed(err)
		return
	}
	a.dialog = newQuestion("This chat cannot be read", err.Error()+"\n\nRestoring first commits the file as it is, so nothing is lost.",
		choice{label: "Restore its last sound version", run: func() { a.restoreChat(id, "") }})
}

func (a *app) restored(commit, what string) {
	a.status.saved = commit
	a.transcript.End()
	a.reloadSidebar()
	a.loadCommits(nil)
	a.say(what + " by a new commit. Another restore undoes it.")
	a.tidyUp()
}

// restoreAll says how many chats would change, and asks.
func (a *app) restoreAll() {
	at, id := a.moment()
	if a.busy("") {
		return
	}
	a.change(func() result {
		plan, err := a.repo.PlanRestoreAll(a.ctx, at)
		then, _ := a.loadAt(id, at) // only to offer it alone
		return func() {
			if a.failed(err) {
				return
			}
			if plan == (repo.RestorePlan{}) {
				a.say("Every chat already is as it was at " + short(at) + ".")
				return
			}
			choices := []choice{{label: "Restore every chat", run: func() { a.commitRestoreAll(at) }}}
			if then != nil {
				choices = append(choices, choice{label: "Restore only “" + then.Title + "”", run: func() { a.restoreChat(id, at) }})
			}
			a.dialog = newQuestion("Restore every chat to "+short(at)+"?", fmt.Sprintf(
				"%s will change, %d will go and %d will come back. History keeps them all, and another restore undoes this.",
				english.Plural(plan.Changed, "chat", ""), plan.Removed, plan.Added), choices...)
		}
	})
}

func (a *app) commitRestoreAll(at string) {
	id := a.chat.ID
	a.change(func() result {
		commit, err := a.repo.RestoreAll(a.ctx, at)
		return func() {
			if !a.failed(err) {
				a.openOrNew(id, nil)
				a.restored(commit, "Restored every chat")
			}
		}
	})
}

func canFork(a *app) bool { return a.stored || hasCommit(a) }

// fork copies the chat as it was at the selected commit, or with none, as it is.
func (a *app) fork() {
	at, id := a.moment()
	c := a.chat
	a.forkThen(func() (*chat.Chat, error) {
		if at == "" {
			return c, nil
		}
		return a.repo.LoadAt(id, at)
	}, func(*chat.Chat) { a.say("Forked. This is a new chat, and the other is as it was.") })
}

func (a *app) forkThen(from func() (*chat.Chat, error), then func(*chat.Chat)) {
	a.change(func() result {
		var commit string
		c, err := from()
		if err == nil {
			c, commit, err = a.repo.Fork(c)
		}
		return func() {
			if !a.failed(err) {
				a.enterNow(c, true)
				a.saved(c, commit)
				a.setFocus(inComposer)
				then(c)
			}
		}
	})
}

// branchOrFork asks where a turn from the past belongs, and hands then the chat to take it in.
func (a *app) branchOrFork(c *chat.Chat, then func(*chat.Chat)) {
	if !a.stored {
		a.warn("This chat did not exist at this commit. Step to another, or return to now.")
		return
	}
	a.dialog = newQuestion("Send from "+short(a.past.Hash), "Nothing that came later is lost either way.",
		choice{label: "Branch from here, in this chat", key: "b", run: func() { a.undeleteThen(c, then) }},
		choice{label: "Fork into a new chat", key: "f", run: func() {
			a.forkThen(func() (*chat.Chat, error) { return c, nil }, then)
		}})
}

// undeleteThen first brings a chat back if it is deleted, so that a branch joins all its later messages.
func (a *app) undeleteThen(c *chat.Chat, then func(*chat.Chat)) {
	a.change(func() result {
		now, err := a.repo.Load(c.ID)
		if errors.Is(err, repo.ErrNotFound) {
			if _, err = a.repo.Restore(a.ctx, c.ID, ""); err == nil {
				now, err = a.repo.Load(c.ID)
			}
		}
		keepDraft := a.loadDraft(c.ID)
		return func() {
			if !a.failed(err) {
				keepDraft()
				a.enterNow(now, true)
				then(c)
			}
		}
	})
}

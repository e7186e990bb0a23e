package ui

import (
	"cmp"
	"errors"
	"slices"

	"chathub/chat"
	"chathub/repo"
)

// conversation is the chat on the screen.
type conversation struct {
	chat   *chat.Chat // never nil
	stored bool       // it is in the repository, rather than new
	past   *past      // set while a commit is checked out

	// leaf ends the thread that is shown, if that is not the stored one. A search only looks at a branch, but if the
	// person switched to it, that is committed when they move on.
	leaf     string
	switched bool

	skips  map[string]int // how many of a chat's oldest messages are not sent, by chat
	tokens int            // about how much of the context the thread takes

	opening, reloading latest
}

func (a *app) newChat() {
	a.opening.drop()
	a.enterNow(chat.New(), false)
	a.setFocus(inComposer)
}

// open shows a chat as it is now, and then calls then, which may be nil.
func (a *app) open(id string, then func()) {
	a.fetch(id, func(err error) { a.failed(err) }, then)
}

// openOrNew is open for a chat that may have gone, or may be "". A new chat then takes its place.
func (a *app) openOrNew(id string, then func()) {
	a.fetch(id, func(err error) {
		if !errors.Is(err, repo.ErrNotFound) {
			a.failed(err)
		}
		a.enterNow(chat.New(), false)
	}, then)
}

func (a *app) fetch(id string, otherwise func(error), then func()) {
	if id == "" {
		otherwise(repo.ErrNotFound)
		return
	}
	a.settleSwitch()
	a.load(a.opening.only(func() result {
		c, err := a.repo.Load(id)
		keepDraft := a.loadDraft(id)
		return func() {
			if t := a.turns[id]; t != nil {
				c, err = t.chat, nil
			}
			if err != nil {
				otherwise(err)
				return
			}
			keepDraft()
			if a.enterNow(c, true); then != nil {
				then()
			}
		}
	}))
}

// enterNow is enter, leaving the past if need be.
func (a *app) enterNow(c *chat.Chat, stored bool) {
	wasPast := a.past != nil
	a.past = nil
	if a.enter(c, stored); wasPast {
		a.transcript.End()
		a.reloadSidebar()
		a.loadCommits(nil)
	}
}

// enter moves on to a chat.
func (a *app) enter(c *chat.Chat, stored bool) {
	another := a.chat == nil || a.chat.ID != c.ID
	a.settleSwitch()
	a.leaf, a.stored = "", stored
	a.composer.recall = recall{}
	a.clearMarks()
	a.show(c)
	a.sidebar.choose(c.ID)
	if another && a.past == nil {
		a.status.saved = ""
		a.loadCommits(nil)
	}
	if len(c.Messages) == 0 && a.focus == inChat {
		a.focus = inComposer
	}
	if stored {
		a.describeModel()
	}
}

// show puts a version of the open chat on the screen.
func (a *app) show(c *chat.Chat) {
	a.reloading.drop()
	if a.leaf != "" && c.Has(a.leaf) {
		c = c.Through(a.leaf)
	}
	a.chat, a.transcript.Skip = c, 0
	if a.past == nil {
		a.transcript.Skip = a.skipFor(c)
	}
	a.tokens = c.Tokens(a.transcript.Skip)
	if t := a.turn(); t != nil {
		a.transcript.Show(c, t.live)
	} else {
		a.transcript.Show(c, nil)
	}
}

func (a *app) isOpen(id string) bool {
	return a.past == nil && a.chat.ID == id
}

// saved takes in a chat that has just been committed.
func (a *app) saved(c *chat.Chat, commit string) {
	if t := a.turns[c.ID]; t != nil && c.Has(t.chat.Leaf()) {
		c = c.Through(t.chat.Leaf())
		t.chat = c
	}
	if a.isOpen(c.ID) {
		a.status.saved = cmp.Or(commit, a.status.saved)
		a.show(c)
	}
	a.refresh()
}

// commit makes a change to a stored chat.
func (a *app) commit(change func() (*chat.Chat, string, error)) {
	a.change(func() result {
		c, commit, err := change()
		return func() {
			if !a.failed(err) {
				a.saved(c, commit)
			}
		}
	})
}

// reloadChat picks up what others have done to the open chat. A turn picks that up by itself.
func (a *app) reloadChat() {
	if !a.stored || a.past != nil || a.turn() != nil {
		return
	}
	id := a.chat.ID
	a.spawn(a.reloading.only(func() result {
		c, err := a.repo.Load(id)
		purged := err != nil && a.repo.WasPurged(id)
		return func() {
			switch {
			case purged:
				a.forget(id)
				a.sayToo("The chat that was open has been purged.")
			case errors.Is(err, repo.ErrNotFound):
				a.sayToo("This chat has been deleted. Sending a message brings it back.")
			case !a.failed(err):
				a.show(c)
			}
		}
	}))
}

// current is the place of the message that an action is for: the selected one, or else the last.
func (a *app) current() int {
	last := len(a.chat.Messages) - 1
	if a.focus == inChat {
		return min(last, a.transcript.Selected())
	}
	return last
}

// nearest is the place of the current message, or of the last one before it, that passes a test. It may be -1.
func (a *app) nearest(test func(i int) bool) int {
	i := a.current()
	for i >= 0 && !test(i) {
		i--
	}
	return i
}

func (a *app) nearestBy(role chat.Role) int {
	return a.nearest(func(i int) bool { return a.chat.Messages[i].Role == role })
}

// branchPoint is the place of the message whose siblings left and right switch between, or -1.
func (a *app) branchPoint() int {
	if len(a.chat.Alternates) == 0 || a.turn() != nil {
		return -1
	}
	return a.nearest(func(i int) bool { return len(a.transcript.Siblings(i)) > 1 })
}

func hasBranch(a *app) bool { return a.branchPoint() >= 0 }

func (a *app) switchBranch(by int) {
	i := a.branchPoint()
	siblings := a.transcript.Siblings(i)
	next := slices.Index(siblings, a.chat.Messages[i].ID) + by
	if next < 0 || next >= len(siblings) {
		return
	}
	c := a.chat.Switch(siblings[next])
	a.leaf, a.switched = c.Leaf(), a.past == nil
	a.show(c)
	a.transcript.Select(i)
}

// settleSwitch commits the branch that the person switched to, if they did.
func (a *app) settleSwitch() {
	if !a.switched {
		return
	}
	id, leaf, text := a.chat.ID, a.leaf, a.chat.Messages[len(a.chat.Messages)-1].Content
	a.leaf, a.switched = "", false
	a.reloading.drop()
	a.commit(func() (*chat.Chat, string, error) {
		return a.repo.Edit(id, chat.ActionSwitch, text, func(c *chat.Chat) *chat.Chat {
			if !c.Has(leaf) {
				return nil
			}
			return c.Through(leaf)
		})
	})
}

// foldPoint is the place of the message that folding is for, or -1. It may be the reply on its way.
func (a *app) foldPoint() int {
	if live := len(a.chat.Messages); a.transcript.Foldable(live) && (a.focus != inChat || a.transcript.Selected() == live) {
		return live
	}
	if i := a.nearest(a.transcript.Foldable); a.focus != inChat || i == a.current() {
		return i
	}
	return -1
}

func canFold(a *app) bool { return a.foldPoint() >= 0 }

func (a *app) fold() {
	a.transcript.Fold(a.foldPoint())
}

package ui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/diff"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

const minuteLayout = "2006-01-02 15:04"

// past is a commit that is checked out. That happens only on the screen: nothing on disk changes.
type past struct {
	repo.Commit
	left string // the chat to return to, or "" for the new one
}

// chatOf is the chat to show for a commit: the open one, unless the commit changed only others.
func (a *app) chatOf(c *repo.Commit) string {
	if len(c.Chats) == 0 || !a.travel.all || slices.Contains(c.Chats, a.chat.ID) {
		return a.chat.ID
	}
	return c.Chats[0]
}

func (a *app) checkOutSelected() {
	if c := a.selectedCommit(); c != nil {
		a.travel.filter.typing = false
		a.checkOut(*c, a.chatOf(c), nil)
	}
}

// loadAt is nil for a chat that did not exist then.
func (a *app) loadAt(id, commit string) (*chat.Chat, error) {
	if commit == "" {
		return nil, nil
	}
	c, err := a.repo.LoadAt(id, commit)
	if errors.Is(err, repo.ErrNotFound) {
		return nil, nil
	}
	return c, err
}

// checkOut shows a chat and the side panel as they were at a commit, and then calls then, which may be nil.
func (a *app) checkOut(commit repo.Commit, id string, then func()) {
	a.settleSwitch()
	a.load(a.opening.only(func() result {
		c, err := a.loadAt(id, commit.Hash)
		return func() {
			if a.failed(err) {
				return
			}
			a.past = &past{commit, a.draftKey()}
			if c == nil {
				a.enter(&chat.Chat{Format: chat.Format, ID: id, Title: "No such chat then"}, false)
			} else {
				a.enter(c, true)
			}
			a.transcript.End()
			if a.reloadSidebar(); then != nil {
				then()
			}
		}
	}))
}

// returnToNow goes back to the chat that was left.
func (a *app) returnToNow() {
	a.openOrNew(a.past.left, nil)
}

func (a *app) pastBanner(width int) string {
	text := "Viewing " + short(a.past.Hash) + " · " + a.past.Time.Local().Format(minuteLayout+":05")
	if keys := arrows(a.keyFor("up")+" "+a.keyFor("down")) + " step · " + a.keyFor("back") + " now"; term.Width(text+keys)+2 <= width {
		return spread(text, keys, width)
	}
	return text
}

// showDiff shows what the selected commit changed.
func (a *app) showDiff() {
	const mostChats = 20
	commit := *a.selectedCommit()
	ids := commit.Chats
	if !a.travel.all && slices.Contains(ids, a.chat.ID) {
		ids = []string{a.chat.ID}
	}
	a.load(func() result {
		var pairs [][2]*chat.Chat
		var failures error
		for _, id := range ids[:min(len(ids), mostChats)] {
			before, err1 := a.loadAt(id, commit.Parent)
			after, err2 := a.loadAt(id, commit.Hash)
			pairs, failures = append(pairs, [2]*chat.Chat{before, after}), errors.Join(failures, err1, err2)
		}
		return func() {
			if a.failed(failures) {
				return
			}
			a.dialog = newPager("What "+short(commit.Hash)+" changed", func(width int) []string {
				lines := markdown.Wrap(a.theme.Faint.Paint(commit.Time.Local().Format(minuteLayout)+"  "+term.CleanLine(commit.Subject)), width)
				for _, pair := range pairs {
					if lines = append(lines, ""); len(pairs) > 1 && (pair[0] != nil || pair[1] != nil) {
						lines = append(lines, a.theme.Heading.Paint(term.CleanLine(cmp.Or(pair[1], pair[0]).Title)))
					}
					lines = append(lines, diff.Lines(pair[0], pair[1], width, a.theme)...)
				}
				switch {
				case len(ids) == 0:
					lines = append(lines, "", "It changed no chat.")
				case len(ids) > len(pairs):
					lines = append(lines, "", fmt.Sprintf("It changed %s besides.", english.Plural(len(ids)-len(pairs), "chat", "")))
				}
				return lines
			})
		}
	})
}

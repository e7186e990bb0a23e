package ui

import (
	"path/filepath"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/term"
)

const composerLabel = "> "

// composer is where messages are written. Each chat has a draft of its own.
type composer struct {
	drafts map[string]*draft // by chat, and "" for the new one
	saves  queue
	due    bool // a save is on its way
	recall recall
}

// recall is a walk back through earlier prompts.
type recall struct {
	prompts []string // newest first
	at      int      // counting from 1; 0 is none
}

func (a *app) typeInComposer(k term.Key) {
	d := a.draft()
	vertical, horizontal := map[string]int{"up": -1, "down": 1}[k.Name], map[string]int{"left": -1, "right": 1}[k.Name]
	switch {
	case d.Empty() && k.Text == "/":
		a.openSlashMenu()
	case d.Empty() && a.past != nil && vertical != horizontal:
		a.stepCommits(vertical - horizontal)
	case d.Empty() && horizontal != 0 && hasBranch(a):
		a.switchBranch(horizontal)
	case d.Empty() && k.Name == "backspace" && hasAttachments(a):
		a.detach()
	case d.Empty() && k.Name == "home":
		a.transcript.Select(0)
	case d.Empty() && k.Name == "end":
		a.transcript.End()
	case vertical != 0:
		if !d.MoveRow(vertical) && (d.Empty() || a.composer.recall.at > 0) {
			a.recallPrompt(-vertical)
		}
	case k.Text != "":
		d.Type(k.Text)
		a.draftChanged()
	default:
		if before := d.Size(); d.Key(k.Name) && d.Size() != before {
			a.draftChanged()
		}
	}
}

func (a *app) newLine() {
	a.draft().Type("\n")
	a.draftChanged()
}

// recallPrompt goes back or forward through the prompts of this chat, and then those of the latest others.
func (a *app) recallPrompt(by int) {
	const chats = 10
	r := &a.composer.recall
	if r.prompts != nil {
		r.at = max(0, min(r.at+by, len(r.prompts)))
		a.draft().Set(slices.Concat([]string{""}, r.prompts)[r.at])
		a.draftTouched(a.draft())
		return
	}
	open, d := a.chat, a.draft()
	a.load(func() result {
		prompts := addPrompts([]string{}, open)
		recent, _ := a.repo.List(a.ctx, repo.ListQuery{Limit: chats, Stale: true}) // this chat's prompts will do
		for _, s := range recent {
			if c, err := a.repo.Load(s.ID); err == nil {
				prompts = addPrompts(prompts, c)
			}
		}
		return func() {
			if a.draft() == d && d.Empty() {
				r.prompts = prompts
				a.recallPrompt(by)
			}
		}
	})
}

func addPrompts(prompts []string, c *chat.Chat) []string {
	const most = 500
	for _, m := range slices.Backward(c.Messages) {
		if m.Role == chat.User && m.Content != "" && len(prompts) < most && !slices.Contains(prompts, m.Content) {
			prompts = append(prompts, m.Content)
		}
	}
	return prompts
}

func (a *app) composerHeight(width int) int {
	height := a.draft().Height(max(1, width-len(composerLabel)))
	if hasAttachments(a) {
		height++
	}
	return height
}

func (a *app) drawComposer(c *canvas, r rect) {
	d := a.draft()
	if hasAttachments(a) && r.h > 1 {
		var names []string
		for _, kept := range d.kept {
			names = append(names, "["+kept.Name+"]")
		}
		for _, path := range d.files {
			names = append(names, "["+filepath.Base(path)+"]")
		}
		c.line(r, 0, c.Faint.Paint("+ ")+c.Accent.Paint(term.CleanLine(strings.Join(names, " "))))
		r = r.rows(1, r.h)
	}
	placeholder := "Message…"
	if a.past != nil {
		placeholder = "Message, to branch or fork from here…"
	}
	drawEditor(c, r, &d.Editor, composerLabel, placeholder, a.focus == inComposer)
}

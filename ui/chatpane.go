package ui

import (
	"cmp"
	"strings"

	"chathub/ui/markdown"
	"chathub/ui/term"
)

// drawChat draws the middle pane: the banner, the transcript and the composer.
func (a *app) drawChat(c *canvas, l layout) {
	const wheelLines = 3
	c.onWheel(l.chat, func(by int) { a.transcript.Scroll(by * wheelLines) })
	c.onClick(l.chat, func() { a.setFocus(inComposer) })
	if a.past != nil {
		c.line(l.banner, 0, c.Banner.Paint(term.Fit(" "+a.pastBanner(l.banner.w-2), l.banner.w)))
	}
	if hasMessages(a) {
		a.drawTranscript(c, l.text)
	} else {
		a.drawWelcome(c, l.text)
	}
	a.drawComposer(c, l.composer)

	divider := l.composer.y - 1 - l.chat.y
	style := c.borderStyle(a.focus == inComposer && a.dialog == nil)
	if a.bare {
		c.rule(l.chat, divider, "─", "─", a.dividerLabel(), style)
		return
	}
	c.box(l.chat, a.chatTitle(), a.focus == inChat && a.dialog == nil)
	if divider > 0 {
		c.rule(l.chat, divider, "├", "┤", a.dividerLabel(), style)
		c.sides(l.chat.rows(divider+1, l.composer.h), style)
		c.rule(l.chat, l.chat.h-1, "└", "┘", "", style)
	}
}

func (a *app) chatTitle() string {
	title := cmp.Or(a.chat.Title, "New chat")
	for _, tag := range a.chat.Tags {
		title += " #" + tag
	}
	return title
}

func (a *app) drawTranscript(c *canvas, r rect) {
	for y, row := range a.transcript.Rows() {
		if y >= r.h || r.empty() {
			break
		}
		if a.focus == inChat && !a.bare && row.Message == a.transcript.Selected() && !row.Last {
			c.Put(r.x-1, r.y+y, c.Accent.Paint("▌"))
		}
		c.Put(r.x, r.y+y, row.Text)
		c.onClick(r.rows(y, 1), func() {
			a.setFocus(inChat)
			a.transcript.Pick(row.Message)
			if strings.Contains(row.Text, "▸ ") || strings.Contains(row.Text, "▾ ") {
				a.transcript.Fold(row.Message)
			}
		})
	}
}

// dividerLabel is what the line above the composer has to say, if anything.
func (a *app) dividerLabel() string {
	t := a.theme
	switch {
	case a.draft().editing != nil:
		return t.Warn.Paint("Editing a prompt") + t.Faint.Paint(": it is sent as a new branch")
	case a.turn() != nil && a.turn().sendNext:
		return t.Warn.Paint("This is sent when the reply ends")
	case showsHit(a):
		return a.hitLabel()
	case !a.transcript.Following():
		return t.Faint.Paint("↓ more below")
	}
	return ""
}

// drawWelcome fills an empty chat: with how to begin, and with no model set, how to get one.
func (a *app) drawWelcome(c *canvas, r rect) {
	r = r.inset(max(0, r.w-56)/2, 0)
	var lines []string
	say := func(styled ...string) {
		for _, text := range styled {
			lines = append(lines, markdown.Wrap(text, r.w)...)
		}
	}
	key := func(name, label string) {
		say(c.Accent.Paint(term.Fit(a.keyFor(name), 9)) + label)
	}
	switch {
	case a.past != nil:
		say(c.Faint.Paint("This chat did not exist at this commit."))
	case a.stored:
		say(c.Faint.Paint("This chat has no messages."))
	default:
		say(c.Heading.Paint("chathub")+c.Faint.Paint("  every message is a commit"), "")
		if a.model() == "" {
			say(a.modelAdvice()...)
			say("")
		}
		if a.chat.System != "" {
			say(c.Faint.Paint(term.Truncate("system prompt: "+term.CleanLine(a.chat.System), r.w)), "")
		}
		key("model", "choose a model")
		key("search", "search all chats")
		key("time_travel", "time travel")
		key("menu", "everything else")
		key("help", "help")
	}
	c.lines(r.rows((r.h-len(lines))/2, r.h), lines)
}

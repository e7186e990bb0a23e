// Package diff shows what changed between two versions of a chat: field by field, message by message, and word
// by word inside a text.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
	"chathub/ui/theme"
)

// Lines draws the changes that lead from one version to the other. A nil version is a chat that does not exist.
// Every change has a sign in the margin, so none depends on colour.
func Lines(before, after *chat.Chat, width int, t *theme.Theme) []string {
	p := &page{width: width, theme: t}
	from, to := cmp.Or(before, &chat.Chat{}), cmp.Or(after, &chat.Chat{})
	switch {
	case before != nil && after != nil:
		p.changedFields(chatFields(before), chatFields(after))
	case after != nil:
		p.wholeChat(added, "New chat", after)
	case before != nil:
		p.wholeChat(removed, "Deleted chat", before)
	}
	p.branches(from, to)
	p.messages(from, to)
	if len(p.lines) == 0 {
		return markdown.Wrap(t.Faint.Paint("Nothing in the chat changed."), width)
	}
	return p.lines
}

// sign is what the margin says of a line.
type sign string

const (
	unchanged sign = " "
	added     sign = "+"
	removed   sign = "-"
	edited    sign = "~"
	leaves    sign = "<" // the thread, and stays as an alternate
	joins     sign = ">"
)

// page gathers the lines.
type page struct {
	width int
	theme *theme.Theme
	lines []string
}

// put wraps clean, styled text beside a sign.
func (p *page) put(s sign, text string) {
	const narrowest = 4
	style := p.theme.Warn
	switch s {
	case added:
		style = p.theme.Good
	case removed:
		style = p.theme.Bad
	}
	margin := style.Paint(string(s))
	if p.width < narrowest {
		p.lines = append(p.lines, markdown.Wrap(margin+text, p.width)...)
		return
	}
	for _, line := range markdown.Wrap(text, p.width-2) {
		p.lines = append(p.lines, strings.TrimRight(margin+" "+line, " "))
	}
}

// section starts a paragraph with its heading.
func (p *page) section(s sign, heading, note string) {
	if len(p.lines) > 0 {
		p.lines = append(p.lines, "")
	}
	if note != "" {
		note = p.theme.Faint.Paint(" · " + term.CleanLine(note))
	}
	p.put(s, p.theme.Bold.Paint(term.CleanLine(heading))+note)
}

func (p *page) wholeChat(s sign, heading string, c *chat.Chat) {
	p.section(s, heading+": "+c.Title, c.Source.App)
	for _, f := range chatFields(c) {
		if !f.isOneOf("format", "id", "title", "created", "source") {
			p.put(s, p.label(f.name)+term.Clean(f.text))
		}
	}
}

// branches shows the messages that moved between the thread and the alternates.
func (p *page) branches(before, after *chat.Chat) {
	left, joined := setAside(before, after), setAside(after, before)
	if len(left)+len(joined) == 0 {
		return
	}
	p.section(edited, "The thread takes another branch", "")
	p.moved(leaves, "set aside", left)
	p.moved(joins, "now shown", joined)
}

// setAside lists the messages of one version's thread that are alternates in the other.
func setAside(from, to *chat.Chat) []chat.Message {
	alternates := chat.NewTree(to.Alternates)
	return slices.DeleteFunc(slices.Clone(from.Messages), func(m chat.Message) bool { return !alternates.Has(m.ID) })
}

func (p *page) moved(s sign, what string, messages []chat.Message) {
	const shown, runes = 3, 120
	for _, m := range messages[:min(shown, len(messages))] {
		p.put(s, p.theme.Faint.Paint(what+", "+term.CleanLine(author(m))+": ")+term.CleanLine(chat.Line(m.Content, runes)))
	}
	if more := len(messages) - shown; more > 0 {
		p.put(s, p.theme.Faint.Paint(fmt.Sprintf("and %d more", more)))
	}
}

func (p *page) messages(before, after *chat.Chat) {
	was, now := before.Tree(), after.Tree()
	for i, m := range before.All() {
		if !now.Has(m.ID) {
			p.wholeMessage(removed, m, place(before, i))
		}
	}
	for i, m := range after.All() {
		if was.Has(m.ID) {
			p.editedMessage(was.Message(m.ID), m, place(after, i), was, now)
		} else {
			p.wholeMessage(added, m, place(after, i))
		}
	}
}

// place names a message by its index in All.
func place(c *chat.Chat, i int) string {
	if i >= len(c.Messages) {
		return "alternate"
	}
	return fmt.Sprintf("message %d", i+1)
}

func author(m chat.Message) string {
	if m.Role == chat.User {
		return "you"
	}
	return cmp.Or(m.Model, string(m.Role))
}

// wholeMessage shows all of a message's text, and the start of what came with it.
func (p *page) wholeMessage(s sign, m chat.Message, place string) {
	const runes = 160
	if !m.Time.IsZero() {
		place += " · " + m.Time.Local().Format("2006-01-02 15:04")
	}
	p.section(s, author(m), place)
	if m.Content != "" {
		p.put(s, term.Clean(strings.TrimRight(m.Content, "\r\n")))
	}
	for _, a := range m.Attachments {
		p.put(s, p.label("attachment")+term.CleanLine(a.Name))
	}
	for _, f := range messageFields(m) {
		if !f.isOneOf("role", "time", "model", "usage", "attachments") {
			p.put(s, p.label(f.name)+term.CleanLine(chat.Line(f.text, runes)))
		}
	}
}

func (p *page) editedMessage(before, after chat.Message, place string, was, now chat.Tree) {
	changes := &page{width: p.width, theme: p.theme}
	if before.Content != after.Content {
		changes.editedText("", before.Content, after.Content)
	}
	changes.changedFields(messageFields(before), messageFields(after))
	// A message also gets another parent when the one before it is added or removed, and that is shown already.
	if parent := now.Message(after.Parent); before.Parent != after.Parent &&
		(after.Parent == "" || was.Has(after.Parent)) && (before.Parent == "" || now.Has(before.Parent)) {
		const runes = 60
		changes.put(edited, p.label("now follows")+cmp.Or(term.CleanLine(chat.Line(parent.Content, runes)), "nothing"))
	}
	if len(changes.lines) > 0 {
		p.section(edited, author(after), place+" · changed")
		p.lines = append(p.lines, changes.lines...)
	}
}

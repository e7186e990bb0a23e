// Package transcript owns the view of one chat: how its messages look, which of them is selected, and where
// the window stands. Only messages in the window are ever laid out, so a chat's length costs nothing.
package transcript

import (
	"strings"

	"github.com/charmbracelet/bubbles/viewport"

	"chathub/chat"
	"chathub/ui/theme"
)

// View is a window on a chat's thread.
type View struct {
	// Skip is how many of the oldest messages are marked as not sent to the model.
	Skip int
	// Marks finds the words of a search in a text. It may be nil.
	Marks func(text string) [][2]int

	theme         *theme.Theme
	width, height int
	port          viewport.Model

	chat     *chat.Chat
	tree     chat.Tree // empty unless the chat has branches
	live     *Live
	unfolded map[string]bool
	drawn    map[slot]*drawing

	top      place
	follow   bool // the window stays at the end
	selected int
}

// Row is one line of the window, with the place in the thread of the message that it belongs to.
type Row struct {
	Text    string
	Message int
	Last    bool // it is the gap after the message
}

// New makes an empty view.
func New(t *theme.Theme) *View {
	return &View{theme: t, chat: &chat.Chat{}, width: 1, height: 1, follow: true, drawn: map[slot]*drawing{}}
}

// SetTheme draws everything anew.
func (v *View) SetTheme(t *theme.Theme) {
	v.theme = t
	clear(v.drawn)
}

// Show replaces what is shown. A reply on its way, if any, follows the thread. Another version of the same chat
// keeps the place, and another chat opens at its end.
func (v *View) Show(c *chat.Chat, live *Live) {
	if c.ID != v.chat.ID {
		v.follow, v.unfolded = true, map[string]bool{}
		clear(v.drawn)
	}
	atEnd := v.follow && v.selected >= v.count()-1 || c.ID != v.chat.ID
	v.chat, v.live, v.tree = c, live, chat.Tree{}
	if len(c.Alternates) > 0 {
		v.tree = c.Tree()
	}
	if atEnd || v.selected >= v.count() {
		v.selected = max(0, v.count()-1)
	}
}

func (v *View) count() int {
	if v.live != nil {
		return len(v.chat.Messages) + 1
	}
	return len(v.chat.Messages)
}

// Selected is the place in the thread of the selected message. That of a reply on its way is one past the end.
func (v *View) Selected() int {
	return v.selected
}

// Siblings returns the ids of a message and of those that could stand in its place, oldest first.
func (v *View) Siblings(i int) []string {
	if i < 0 || i >= len(v.chat.Messages) {
		return nil
	}
	if i == 0 {
		return v.tree.Children("")
	}
	return v.tree.Children(v.chat.Messages[i-1].ID)
}

// Foldable reports whether a message has anything that is shown folded.
func (v *View) Foldable(i int) bool {
	if i == len(v.chat.Messages) {
		return v.live != nil && v.live.reasoning.Len() > 0
	}
	m := &v.chat.Messages[i]
	return m.Reasoning != "" || len(m.Steps) > 0 || i == 0 && v.chat.System != "" || hasText(m.Attachments)
}

// Fold opens or closes the reasoning and steps of a message. The window stays where it is.
func (v *View) Fold(i int) {
	v.settle()
	id := v.message(i).ID
	v.unfolded[id] = !v.unfolded[id]
	if i < len(v.chat.Messages) {
		v.follow = false
		v.Select(i)
	}
}

// Rows returns the window.
func (v *View) Rows() []Row {
	v.settle()
	rows := make([]Row, 0, v.height)
	var text strings.Builder
	for at := v.top; at.message < v.count() && len(rows) < v.height; at = (place{at.message + 1, 0}) {
		b := v.block(at.message)
		for n := b.Len(); at.line < n && len(rows) < v.height; at.line++ {
			rows = append(rows, Row{Message: at.message, Last: at.line == n-1 && at.message < v.count()-1})
			text.WriteString(v.mark(b.Line(at.line)))
			text.WriteByte('\n')
		}
	}
	// The viewport measures all that it is given, so it is given only what is visible.
	v.port.Height = v.height
	v.port.SetContent(text.String())
	for i, line := range strings.SplitN(v.port.View(), "\n", len(rows)+1)[:len(rows)] {
		rows[i].Text = strings.TrimRight(line, " ")
	}
	return rows
}

package ui

import (
	"github.com/dustin/go-humanize/english"

	"chathub/chat"
)

func leavesOut(a *app) bool { return a.transcript.Skip > 0 }

// skipFor is how many messages of a thread are not sent. A branch that leaves before that point is sent whole.
func (a *app) skipFor(c *chat.Chat) int {
	if skip := a.skips[c.ID]; skip < len(c.Messages) {
		return skip
	}
	return 0
}

// offerToFit asks what to do about a chat that is too long for its model, if leaving messages out could help.
func (a *app) offerToFit(c *chat.Chat, fault *chat.BackendError) (offered bool) {
	skip := chat.Fit(c, a.skipFor(c), fault)
	if skip == a.skipFor(c) {
		return false
	}
	newest := "Send only the newest " + english.Plural(len(c.Messages)-skip, "message", "")
	a.dialog = newQuestion("This chat no longer fits", fault.Text+"\n\nThe stored chat stays whole either way.",
		choice{label: newest, run: func() {
			a.skips[c.ID] = skip
			a.ask(c, nil, "")
		}},
		choice{label: "Choose another model", run: func() {
			a.pickModel("Send to", func(model string) { a.ask(c, nil, model) })
		}})
	return true
}

func (a *app) sendWhole() {
	delete(a.skips, a.chat.ID)
	a.show(a.chat)
}

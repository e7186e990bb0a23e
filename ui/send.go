package ui

import (
	"chathub/chat"
)

// send takes a turn with what is in the composer.
func (a *app) send() {
	d := a.draft()
	switch t := a.turn(); {
	case t != nil && t.unsaved != nil:
		t.sendNext = !d.blank()
		a.saveAgain(t)
	case d.blank():
	case t != nil:
		t.sendNext, t.release = true, a.hold()
	case d.editing != nil && a.chat.Index(d.editing.ID) < 0:
		d.editing, d.kept = nil, nil
		a.warn("The prompt that you were editing is no longer in this thread. Send again to add the text at its end.")
	case d.editing != nil:
		a.ask(a.before(a.chat.Index(d.editing.ID)), d, "")
	default:
		a.ask(a.chat, d, "")
	}
}

// before is the open chat with its thread ending just before a message.
func (a *app) before(i int) *chat.Chat {
	if i == 0 {
		return a.chat.Through("")
	}
	return a.chat.Through(a.chat.Messages[i-1].ID)
}

// toAnswerAgain is the open chat with its thread ending at the prompt that the current message is, or answers.
func (a *app) toAnswerAgain() *chat.Chat {
	i := a.current()
	if a.chat.Messages[i].Role == chat.Assistant {
		return a.before(i)
	}
	return a.chat.Through(a.chat.Messages[i].ID)
}

func (a *app) regenerate() {
	a.ask(a.toAnswerAgain(), nil, "")
}

func (a *app) regenerateWith() {
	c := a.toAnswerAgain()
	a.pickModel("Regenerate with", func(model string) { a.ask(c, nil, model) })
}

// ask gets whatever a turn still needs from the person, and starts it. With no draft, it answers the thread again.
func (a *app) ask(c *chat.Chat, d *draft, model string) {
	if model == "" {
		model = a.model()
	}
	switch {
	case a.turns[c.ID] != nil:
		a.say("A reply is on its way in this chat: wait for it, or stop it with " + a.keyFor("back") + ".")
	case model == "":
		a.pickModel("Choose a model to send to", func(model string) {
			a.models.usual = model
			a.ask(c, d, model)
		})
	case a.past != nil:
		a.branchOrFork(c, func(c *chat.Chat) { a.startTurn(chat.Turn{Chat: c, Model: model, FromPast: true}, d) })
	default:
		a.startTurn(chat.Turn{Chat: c, Model: model}, d)
	}
}

package ui

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chathub/chat"
	"chathub/ui/transcript"
)

// frameInterval is how often a reply is drawn while it streams.
const frameInterval = time.Second / 20

// turn is a reply on its way. It belongs to its chat, whichever one is on the screen.
type turn struct {
	chat    *chat.Chat // with its thread ending at the prompt
	live    *transcript.Live
	stop    context.CancelFunc
	stopped bool
	unsaved *chat.Reply // it has ended, but could not be committed

	sendNext bool   // the composer's text follows when the reply ends
	release  func() // lets go of the keys typed after that
}

// turn is that of the open chat, if it has one.
func (a *app) turn() *turn {
	if a.past != nil {
		return nil
	}
	return a.turns[a.chat.ID]
}

func replyRuns(a *app) bool    { return a.turn() != nil && !a.turn().stopped }
func replyUnsaved(a *app) bool { return a.turn() != nil && a.turn().unsaved != nil }

// startTurn shows the prompt at once, commits it, and then streams the reply. The draft may be nil.
func (a *app) startTurn(request chat.Turn, d *draft) {
	ctx, cancel := context.WithCancel(a.ctx)
	t := &turn{chat: request.Chat, live: &transcript.Live{Note: "waiting…"}}
	t.stop = func() { t.stopped = true; cancel() }
	t.live.Message = chat.Message{Role: chat.Assistant, Model: request.Model}
	var paths []string
	if d != nil {
		sent := d.take()
		prompt := chat.NewMessage(chat.User, sent.Text())
		prompt.Attachments, paths = sent.kept, sent.files
		request.Add, t.chat = []chat.Message{prompt}, t.chat.Append(prompt)
	}
	request.Skip, request.Pace = a.skipFor(t.chat), frameInterval

	before := a.chat
	a.turns[t.chat.ID] = t
	a.leaf, a.switched, a.status.saved = "", false, "" // the turn commits the thread that it is on
	a.composer.recall = recall{}
	a.clearMarks()
	a.show(t.chat)
	a.transcript.End()
	a.setFocus(inComposer)

	a.change(func() result {
		var reply *chat.Reply
		err := attachFiles(&request, paths)
		if err == nil {
			reply, err = a.manager.Begin(ctx, request)
		}
		if err != nil {
			cancel()
			return func() { a.turnRefused(before, d, err) }
		}
		_ = a.repo.UseModel(request.Model) // only a convenience
		return func() { a.turnBegun(ctx, t, reply, d) }
	})
}

// turnRefused puts everything back as it was before the prompt was sent.
func (a *app) turnRefused(before *chat.Chat, d *draft, err error) {
	delete(a.turns, before.ID)
	if d != nil {
		d.putBack()
		a.draftTouched(d)
	}
	if a.isOpen(before.ID) {
		a.show(before)
	}
	a.failed(fmt.Errorf("not sent: %w", err))
}

func (a *app) turnBegun(ctx context.Context, t *turn, reply *chat.Reply, d *draft) {
	id := reply.Chat.ID
	if a.isOpen(id) && !a.stored {
		// The chat is no longer the new one, so its draft moves with it.
		a.composer.drafts[id], a.composer.drafts[""] = a.draft(), &draft{dirty: true}
		a.stored = true
		a.sidebar.choose(id)
	}
	if d != nil {
		d.sending, d.dirty = nil, true
	}
	a.saveDrafts()
	t.chat, t.live.Message = reply.Chat, reply.Message
	a.models.use(reply.Message.Model)
	a.saved(reply.Chat, reply.Commit)
	a.spawnWrite(func() result {
		err := reply.Run(ctx, func(piece chat.Delta) { a.post(func() { a.drawPiece(t, piece) }) })
		return func() { a.turnEnded(t, reply, err) }
	})
}

func (a *app) drawPiece(t *turn, piece chat.Delta) {
	t.live.Add(piece)
	switch {
	case piece.Content != "":
		t.live.Note = "writing…"
	case piece.Reasoning != "":
		t.live.Note = "thinking…"
	}
	if piece.Notice != "" {
		a.say(piece.Notice)
	}
}

func (a *app) turnEnded(t *turn, reply *chat.Reply, err error) {
	stopped := t.stopped
	if t.stop(); t.release != nil {
		t.release()
	}
	if _, unsaved := errors.AsType[*chat.SaveError](err); unsaved {
		t.unsaved, t.sendNext, t.live.Note = reply, false, "not saved"
		a.status.saved = ""
		a.failed(fmt.Errorf("%w. It stays on the screen, and %s tries to save it again", err, a.keyFor("send")))
		return
	}
	c := reply.Chat
	delete(a.turns, c.ID)
	a.saved(c, reply.Commit)
	if a.ctx.Err() != nil {
		return
	}
	a.tidyUp()
	a.describeModel()
	if err != nil {
		a.turnFailed(reply, err)
		return
	}
	if a.config.AutoTitle && reply.Message.Status == "" && len(c.Messages) == 2 && c.Title == c.DefaultTitle() {
		a.writeTitle(c)
	}
	if t.sendNext && a.isOpen(c.ID) && (!stopped || t.unsaved != nil) {
		a.send()
	}
}

func (a *app) turnFailed(reply *chat.Reply, err error) {
	c := reply.Chat
	fault, _ := errors.AsType[*chat.BackendError](err)
	switch {
	case !a.isOpen(c.ID):
		a.failed(fmt.Errorf("in “%s”: %w", c.Title, err))
	case fault != nil && fault.Fault == chat.TooLong && a.dialog == nil && a.offerToFit(c, fault):
	case c.Has(reply.Message.ID): // the message says why
		a.say("The reply failed: " + a.keyFor("regenerate") + " tries again.")
	default:
		a.failed(fmt.Errorf("%w\nYour prompt is saved: %s tries again, and %s picks another model", err, a.keyFor("regenerate"), a.keyFor("model")))
	}
}

// saveAgain tries to commit a reply that could not be.
func (a *app) saveAgain(t *turn) {
	if t.unsaved == nil {
		return
	}
	reply := *t.unsaved
	a.change(func() result {
		err := reply.Save()
		return func() { a.turnEnded(t, &reply, err) }
	})
}

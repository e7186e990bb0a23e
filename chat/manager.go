package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Manager takes turns: it commits the prompt, streams the reply from a backend, and commits the reply.
type Manager struct {
	Store Store
	// Backend finds a backend by its name, the part of a model's name before the slash.
	Backend func(name string) (Backend, error)
}

// Turn asks for a reply.
type Turn struct {
	// Chat is the chat as the caller knows it, with its thread ending where the turn begins. It may be new,
	// stale or from the past: the turn is merged into what is stored, and removes nothing.
	Chat *Chat
	// Add is appended to the thread, a commit for each message. With none, the thread is answered again.
	Add []Message
	// Send, if given, is what the model reads in place of the thread. A client of the endpoint decides that itself.
	Send []Message
	// Files are the bytes of the attachments in Add and Send.
	Files []File
	// Model, as backend/model, answers this turn and becomes the chat's model.
	Model string
	// Set, if given, changes the chat's own fields, such as its system prompt, along with the turn.
	Set func(*Chat)
	// Skip is how many of the thread's oldest messages are left out of the request.
	Skip int
	// FromPast says that Chat is an earlier version on purpose, so that the turn branches off just there.
	FromPast bool
	// Pace, if set, joins the pieces of the reply so that about one comes in that time, perhaps on another goroutine.
	Pace time.Duration
	// Unsaved takes the turn without touching the store.
	Unsaved bool
}

// ErrTooLarge refuses a prompt past the limit.
var ErrTooLarge = errors.New("the message is over the limit of 16 MiB")

// Begin makes the prompt durable, and returns the reply for the caller to Run. If it fails, nothing was sent.
func (m *Manager) Begin(ctx context.Context, t Turn) (*Reply, error) {
	if err := m.check(ctx, t); err != nil {
		return nil, err
	}
	r := &Reply{Chat: t.Chat, Message: NewMessage(Assistant, ""), manager: m, turn: t}
	r.Message.Model, r.Message.Parent = t.Model, t.Chat.Leaf()
	if len(t.Add) > 0 {
		r.Message.Parent = t.Add[len(t.Add)-1].ID
	}
	// The journal opens first, so that no other process sees the prompt before it sees that it is being answered.
	if !t.Unsaved {
		pending := Pending{Chat: t.Chat.ID, Title: t.Chat.Title, Reply: r.Message}
		var err error
		if r.journal, err = m.Store.StartReply(pending); err != nil {
			return nil, err
		}
	}
	for i, message := range t.Add {
		// A first message is saved come what may, but a long history must not hold up a stop.
		var err error
		if i > 0 {
			err = ctx.Err()
		}
		if err == nil {
			err = r.save(message, i == 0 && message.Role == User)
		}
		if err != nil {
			r.closeJournal(true)
			return nil, err
		}
	}
	if len(t.Add) == 0 {
		r.Chat = t.apply(r.Chat)
	}
	return r, nil
}

// check refuses a turn that cannot be taken, before anything is written.
func (m *Manager) check(ctx context.Context, t Turn) error {
	if len(t.Add) == 0 && len(t.Chat.Messages) == 0 {
		return errors.New("there is no prompt to answer")
	}
	if slices.ContainsFunc(t.Add, func(m Message) bool { return len(m.Content) > MaxText }) {
		return ErrTooLarge
	}
	if i := slices.IndexFunc(t.Files, File.IsImage); i >= 0 && m.textOnly(ctx, t.Model) {
		return &BackendError{Fault: Rejected, Text: fmt.Sprintf(
			"%s cannot read images: remove %s, or pick a model that can", t.Model, t.Files[i].Name)}
	}
	return nil
}

// Describe says what is known of a model, given as backend/model.
func (m *Manager) Describe(ctx context.Context, model string) (ModelInfo, error) {
	name, model := SplitModel(model)
	backend, err := m.Backend(name)
	if err != nil {
		return ModelInfo{}, err
	}
	return backend.Describe(ctx, model)
}

// textOnly gives a model that cannot be asked the benefit of the doubt: the request will say what is wrong.
func (m *Manager) textOnly(ctx context.Context, model string) bool {
	info, err := m.Describe(ctx, model)
	return err == nil && info.TextOnly
}

// apply returns the chat with the turn's settings.
func (t Turn) apply(c *Chat) *Chat {
	c = c.Copy()
	c.Model = t.Model
	if c.Title == "" {
		c.Title = c.DefaultTitle()
	}
	if c.Created.IsZero() {
		c.Created = Now()
	}
	if t.Set != nil {
		t.Set(c)
	}
	return c
}

// save commits one message at the end of r.Chat's thread. Only the first prompt of a turn may step aside.
func (r *Reply) save(message Message, mayStepAside bool) error {
	extend := func(stored *Chat) *Chat {
		seen := r.Chat
		if mayStepAside && stored != nil {
			seen = r.beforeOthersPrompt(stored)
		}
		c := seen.Append(message)
		if stored != nil {
			c = Merge(r.Chat, c, stored).Through(message.ID)
		}
		if len(r.turn.Add) > 0 && message.ID == r.Message.ID {
			return c // the settings went with the prompt, and may have been changed since
		}
		return r.turn.apply(c)
	}
	if r.turn.Unsaved {
		r.Chat = extend(nil)
		return nil
	}
	var saved *Chat
	commit, err := r.manager.Store.Update(r.Chat.ID, func(stored *Chat) (Change, error) {
		saved = extend(stored)
		change := messageChange(saved, message)
		for _, f := range r.turn.Files {
			if slices.ContainsFunc(message.Attachments, func(a Attachment) bool { return a.SHA256 == f.SHA256 }) {
				change.Files = append(change.Files, f)
			}
		}
		return change, nil
	})
	if err != nil {
		return err
	}
	r.Chat, r.Commit = saved, commit
	return nil
}

// beforeOthersPrompt shortens the thread if it ends in a prompt that somebody else is answering, or has
// answered since the caller looked. The new prompt then becomes that one's sibling.
func (r *Reply) beforeOthersPrompt(stored *Chat) *Chat {
	n := len(r.Chat.Messages)
	if n == 0 || r.Chat.Messages[n-1].Role != User {
		return r.Chat
	}
	prompt, tree := r.Chat.Leaf(), stored.Tree()
	answered := slices.ContainsFunc(tree.Children(prompt), func(id string) bool {
		return tree.Message(id).Role == Assistant && !r.Chat.Has(id) && !r.turn.FromPast
	})
	if !answered && !r.manager.Store.Answering(r.Chat.ID, prompt) {
		return r.Chat
	}
	return r.Chat.Through(r.Chat.Tree().Message(prompt).Parent)
}

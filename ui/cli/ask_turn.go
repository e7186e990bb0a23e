package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"chathub/chat"
)

// asked is the document of `ask --json`. With --no-save it has no commit, and no chat unless one was continued.
type asked struct {
	Chat    string       `json:"chat,omitempty"`
	Commit  string       `json:"commit,omitempty"`
	Message chat.Message `json:"message"`
}

// ask takes a turn and prints its reply. With fit, a chat that is too long is sent again without its oldest turns.
func (s *session) ask(ctx context.Context, turn chat.Turn, fit bool) error {
	manager := &chat.Manager{Backend: s.backends.Get}
	if !turn.Unsaved || s.opened != nil {
		r, err := s.repo()
		if err != nil {
			return err
		}
		manager.Store = r
	}
	var doc asked
	if !turn.Unsaved || draftOf(turn.Chat) != "" {
		doc.Chat = turn.Chat.ID
	}
	for {
		reply, err := s.begin(ctx, manager, turn)
		if err != nil {
			return err
		}
		err = s.stream(ctx, reply)
		if doc.Message = reply.Message; reply.Commit != "" {
			doc.Commit = reply.Commit
		}
		turn.Chat, turn.Add = reply.Chat, nil
		if skip := fitting(turn, err); skip > turn.Skip && (fit || s.offerToFit(ctx, err)) {
			s.warnf("sending only the newest %d of %d messages; the chat itself stays whole",
				len(turn.Chat.Messages)-skip, len(turn.Chat.Messages))
			turn.Skip, fit = skip, true
			continue
		}
		if s.json {
			_ = s.printJSON(doc) // stdout keeps its error
		}
		return s.conclude(ctx, turn, reply.Message, err)
	}
}

// begin commits the prompt, or else keeps it as best it can.
func (s *session) begin(ctx context.Context, manager *chat.Manager, turn chat.Turn) (*chat.Reply, error) {
	if !turn.Unsaved && len(turn.Add) == 0 {
		// With no prompt to commit, nothing else would find this out before the reply is paid for.
		if err := s.opened.Writable(); err != nil {
			return nil, err
		}
	}
	reply, err := manager.Begin(ctx, turn)
	switch {
	case turn.Unsaved || len(turn.Add) == 0:
	case err != nil:
		err = keepPrompt(s.opened, turn, err)
	default:
		dropKeptPrompt(s.opened, turn)
	}
	return reply, err
}

// stream prints a reply as it comes. It stops the reply if stdout closes, since nobody is reading any more.
func (s *session) stream(ctx context.Context, reply *chat.Reply) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := s.newReplyPrinter(ctx, reply.Message.Model)
	defer out.close()
	return reply.Run(ctx, func(d chat.Delta) {
		if out.add(d) != nil {
			stop()
		}
	})
}

// fitting returns how many messages a turn should leave out after an error. It is no more than before unless
// the chat was too long and has older turns to spare.
func fitting(turn chat.Turn, err error) int {
	if fault, ok := errors.AsType[*chat.BackendError](err); ok && fault.Fault == chat.TooLong {
		return chat.Fit(turn.Chat, turn.Skip, fault)
	}
	return turn.Skip
}

func (s *session) offerToFit(ctx context.Context, tooLong error) bool {
	if !interactive() || !s.stderr.terminal || !s.stdout.terminal || s.json {
		return false
	}
	answer, _ := s.prompt(ctx, fmt.Sprintf("chathub: %v\nSend only the newest turns that fit? [y/N]", tooLong))
	return strings.HasPrefix(chat.Fold(answer), "y")
}

// conclude says how a turn ended, if not well, and how to go on from there.
func (s *session) conclude(ctx context.Context, turn chat.Turn, reply chat.Message, err error) error {
	if !turn.Unsaved && (err == nil || !reply.Silent()) {
		_ = s.opened.UseModel(turn.Model) // only a convenience; a model that refused is not made the default
	}
	saved, again := "The prompt is saved.", "`chathub ask --retry --chat "+shellWord(turn.Chat.ID)
	if !reply.Silent() {
		saved = "The reply so far is saved."
	}
	fault, _ := errors.AsType[*chat.BackendError](err)
	_, unsaved := errors.AsType[*chat.SaveError](err)
	switch {
	case unsaved:
		return fmt.Errorf("%w\nOnce that is mended, the next chathub command saves what it kept of the reply", err)
	case err == nil && reply.Status == chat.Length:
		s.warnf("warning: the reply stopped at the limit on its length")
		return nil
	case err == nil && reply.Status == chat.Interrupted && ctx.Err() != nil:
		err = errors.New("interrupted")
	case err == nil:
		return nil
	case fitting(turn, err) > turn.Skip && turn.Unsaved:
		return fmt.Errorf("%w\nTo send only the newest turns that fit, add --fit", err)
	case fitting(turn, err) > turn.Skip:
		return fmt.Errorf("%w\n%s To send only the newest turns that fit, run %s --fit`", err, saved, again)
	case fault != nil && fault.Fault == chat.TooLong:
		err = fmt.Errorf("%w: the last prompt alone does not fit, so shorten it or pick a model with more context", err)
		fallthrough
	case fault != nil && fault.Fault == chat.UnknownModel:
		again += " -m MODEL"
	}
	if turn.Unsaved {
		return err
	}
	return fmt.Errorf("%w\n%s To try again, run %s`", err, saved, again)
}

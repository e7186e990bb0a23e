package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Reply is a turn whose prompt is saved. Its fields change during Run, so read them before or after.
type Reply struct {
	Chat    *Chat   // as last saved
	Commit  string  // the last commit of this turn, if any
	Message Message // the reply; its text is filled in when Run returns

	manager *Manager
	turn    Turn
	journal Journal
}

// SaveError means that a reply came but could not be committed. Its journal stays for the next start.
type SaveError struct{ Err error }

func (e *SaveError) Error() string { return "the reply is not saved: " + e.Err.Error() }
func (e *SaveError) Unwrap() error { return e.Err }

var errReplyTooLarge = errors.New("the reply went over the limit of 16 MiB, and was stopped there")

// Run streams the reply to emit and commits it, whole or not. Cancelling ctx stops it as interrupted, which is
// no error. The error is the backend's, a *SaveError, or both joined. A reply that never began is not stored.
func (r *Reply) Run(ctx context.Context, emit func(Delta)) error {
	err := r.stream(ctx, emit)
	r.Message.Time = Now()
	switch {
	case err != nil && ctx.Err() != nil:
		r.Message.Status, err = Interrupted, nil
	case err != nil:
		r.Message.Status, r.Message.Error = Failed, err.Error()
	}
	r.Message.Parent = ""
	fault, ok := errors.AsType[*BackendError](err)
	if r.Message.Silent() && (r.Message.Status == Interrupted || ok && fault.Fault != Broken) {
		r.closeJournal(true)
		return err
	}
	saveErr := r.Save()
	r.closeJournal(saveErr == nil)
	if saveErr != nil {
		return errors.Join(err, saveErr)
	}
	return err
}

// Save commits the reply. Run does that itself, so this is for trying again after a *SaveError.
func (r *Reply) Save() error {
	if err := r.save(r.Message, false); err != nil {
		return &SaveError{err}
	}
	return nil
}

func (r *Reply) stream(ctx context.Context, emit func(Delta)) error {
	name, _ := SplitModel(r.turn.Model)
	backend, err := r.manager.Backend(name)
	if err != nil {
		return err
	}
	req, notice := r.request(ctx)
	if notice != "" {
		emit(Delta{Notice: notice})
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var content, reasoning strings.Builder
	var first time.Time
	pass, flush := r.journaling(emit), func() {}
	if r.turn.Pace > 0 {
		p := newPacer(r.turn.Pace, pass)
		pass, flush = p.add, func() { p.flush("") }
	}
	result, err := backend.Stream(ctx, req, func(d Delta) {
		if content.Len()+reasoning.Len()+len(d.Content)+len(d.Reasoning) > MaxText {
			stop(errReplyTooLarge)
		}
		if errors.Is(context.Cause(ctx), errReplyTooLarge) {
			return
		}
		if first.IsZero() && (d.Content != "" || d.Reasoning != "") {
			first = time.Now()
		}
		content.WriteString(d.Content)
		reasoning.WriteString(d.Reasoning)
		pass(d)
	})
	flush()
	r.Message.Content, r.Message.Reasoning, r.Message.Usage = content.String(), reasoning.String(), result.Usage
	if result.Usage.MS == 0 && result.Usage.Output > 0 && !first.IsZero() {
		r.Message.Usage.MS = max(1, int(time.Since(first).Milliseconds()))
	}
	if result.Cut {
		r.Message.Status = Length
	}
	if errors.Is(context.Cause(ctx), errReplyTooLarge) {
		return errReplyTooLarge
	}
	return err
}

// journaling puts the journal before emit, so that whatever was seen survives a kill.
func (r *Reply) journaling(emit func(Delta)) func(Delta) {
	journal := r.journal
	return func(d Delta) {
		if journal != nil && (d.Content != "" || d.Reasoning != "") {
			if err := journal.Append(d); err != nil {
				journal, d.Notice = nil, fmt.Sprintf("this reply would not survive a crash: %v", err)
			}
		}
		emit(d)
	}
}

func (r *Reply) closeJournal(settled bool) {
	if r.journal != nil {
		r.journal.Close(settled)
	}
}

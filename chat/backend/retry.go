package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"chathub/chat"
)

const (
	retries     = 3
	firstPause  = 500 * time.Millisecond // doubles with each retry
	longestWait = time.Minute            // a service that asks for more is not waited for
)

// attempt sends a request once, and passes the reply to out.
type attempt func(ctx context.Context, out *relay) (chat.Result, error)

// persist makes attempts until one succeeds, fails in a way that waiting will not mend, or has begun to reply.
func (s *service) persist(ctx context.Context, emit func(chat.Delta), try attempt) (chat.Result, error) {
	for n := 0; ; n++ {
		result, err := s.watch(ctx, emit, try)
		fault, ok := errors.AsType[*chat.BackendError](err)
		if !ok || fault.Fault != chat.RateLimited && fault.Fault != chat.Unavailable || n == retries {
			return result, err
		}
		wait := cmp.Or(fault.RetryAfter, firstPause<<n)
		if wait > longestWait {
			fault.Text += fmt.Sprintf("; it asks for a wait of %s", wait.Round(time.Second))
			return result, err
		}
		trouble := "is limiting requests"
		if fault.Fault == chat.Unavailable {
			trouble = "is unavailable"
		}
		emit(chat.Delta{Notice: fmt.Sprintf("%s %s: retrying in %s (%d of %d)",
			s.title, trouble, wait.Round(100*time.Millisecond), n+1, retries)})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}

var errStalled = errors.New("stalled")

// watch makes one attempt, and gives it up when the service falls silent.
func (s *service) watch(parent context.Context, emit func(chat.Delta), try attempt) (chat.Result, error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	out := &relay{emit: emit, patience: s.StallTimeout, timer: time.AfterFunc(s.FirstTokenTimeout, func() { cancel(errStalled) })}
	defer out.timer.Stop()
	result, err := try(ctx, out)
	out.flush()
	switch {
	case err == nil:
	case parent.Err() != nil:
		err = parent.Err()
	case !errors.Is(context.Cause(ctx), errStalled):
	case out.began:
		err = s.fault(chat.Broken, "%s stalled: nothing more came for %s; try again, or raise its stall_timeout", s.title, s.StallTimeout)
	default:
		err = s.fault(chat.Broken, "%s stalled: no reply began within %s; try again, or raise its first_token_timeout", s.title, s.FirstTokenTimeout)
	}
	return result, err
}

// relay passes one attempt's text on, and keeps the time that the service may take over the next piece.
type relay struct {
	emit     func(chat.Delta)
	timer    *time.Timer
	patience time.Duration
	began    bool
	think    thinkTags
}

func (r *relay) add(content, reasoning string) {
	if content == "" && reasoning == "" {
		return
	}
	r.began = true
	r.timer.Stop() // a slow reader, such as a pager, is no stall
	d := r.think.split(content)
	d.Reasoning = reasoning + d.Reasoning
	r.pass(d)
	r.timer.Reset(r.patience)
}

// finishing shortens the wait, once the reply is complete and only its usage may follow.
func (r *relay) finishing() {
	r.patience = min(r.patience, 3*time.Second)
	r.timer.Reset(r.patience)
}

func (r *relay) flush() {
	r.pass(r.think.rest())
}

func (r *relay) pass(d chat.Delta) {
	if d != (chat.Delta{}) {
		r.emit(d)
	}
}

// retryAfter reads the header in both its forms: seconds, or a date.
func retryAfter(h http.Header) (wait time.Duration, stated bool) {
	text := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 {
		const year = 365 * 24 * 60 * 60
		return time.Duration(min(seconds, year) * float64(time.Second)), true
	}
	when, err := http.ParseTime(text)
	return time.Until(when), err == nil
}

package chat

import (
	"strings"
	"sync"
	"time"
)

// pacer joins the pieces of a reply, and passes them on about once an interval. Waking for a token and writing it
// to the journal cost far more than its text does.
type pacer struct {
	interval time.Duration
	pass     func(Delta)
	timer    *time.Timer // for pieces that no other follows
	addedAt  time.Time

	mu                 sync.Mutex
	content, reasoning strings.Builder
}

func newPacer(interval time.Duration, pass func(Delta)) *pacer {
	p := &pacer{interval: interval, pass: pass}
	p.timer = time.AfterFunc(interval, func() { p.flush("") })
	return p
}

// add passes on at once a piece that had to be waited for, since there is then no backlog. It leaves the next
// ones to gather in the socket.
func (p *pacer) add(d Delta) {
	p.mu.Lock()
	first := p.content.Len()+p.reasoning.Len() == 0
	p.content.WriteString(d.Content)
	p.reasoning.WriteString(d.Reasoning)
	p.mu.Unlock()
	if d.Notice != "" || time.Since(p.addedAt) > time.Millisecond {
		p.flush(d.Notice)
		time.Sleep(p.interval)
	} else if first {
		p.timer.Reset(p.interval)
	}
	p.addedAt = time.Now()
}

func (p *pacer) flush(notice string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	if d := (Delta{Content: p.content.String(), Reasoning: p.reasoning.String(), Notice: notice}); d != (Delta{}) {
		p.content.Reset()
		p.reasoning.Reset()
		p.pass(d)
	}
}

package cli

import (
	"fmt"
	"sync"
	"time"

	"chathub/ui/term"
)

// meter shows the progress of long work on stderr: one line that is redrawn on a terminal, and a line now and
// then in a log. Quick work shows nothing.
type meter struct {
	out *stream

	mu    sync.Mutex
	task  string
	next  time.Time // nothing is shown before then
	drawn bool

	noted string      // the note that is due,
	timer *time.Timer // and what will draw it
}

// show reports that done of total is finished. A total of 0 is unknown, and done == total ends the task.
func (m *meter) show(task string, done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delay, interval := 5*time.Second, 5*time.Second
	if m.out.terminal {
		delay, interval = 300*time.Millisecond, 100*time.Millisecond
	}
	now := time.Now()
	switch {
	case done == total:
		m.task = ""
		m.erase()
		return
	case m.task == "":
		m.task, m.next = task, now.Add(delay)
	}
	if now.Before(m.next) {
		return
	}
	m.next = now.Add(interval)
	line := fmt.Sprintf("%s: %d", term.CleanLine(task), done)
	if total > 0 {
		line = fmt.Sprintf("%s: %d%%", term.CleanLine(task), 100*done/total)
	}
	if !m.out.terminal {
		m.out.print(line + "\n")
		return
	}
	m.draw(line)
}

// note shows what is being waited for, on a terminal only, unless it is cleared within the delay.
func (m *meter) note(text string, delay time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.noted = term.CleanLine(text); m.timer != nil || !m.out.terminal {
		return
	}
	m.timer = time.AfterFunc(delay, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.timer = nil; m.noted != "" {
			m.draw(m.noted)
		}
	})
}

func (m *meter) draw(line string) {
	if dumbTerminal() {
		return
	}
	width, _ := m.out.size()
	m.out.print("\r" + term.Truncate(line, width-1) + "\x1b[K")
	m.drawn = true
}

// clear makes way for other output.
func (m *meter) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noted = ""
	m.erase()
}

func (m *meter) erase() {
	if m.drawn {
		m.out.print("\r\x1b[K")
		m.drawn = false
	}
}

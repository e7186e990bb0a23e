package term

import (
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// The clock here is synctest's, which moves only when all is waiting.
func TestTheTerminalIsKeptUntilItHasAnswered(t *testing.T) {
	for _, c := range []struct {
		name          string
		asks          bool
		answers, want time.Duration
	}{
		{"not asked", false, time.Hour, 0},
		{"slow", true, 302 * time.Millisecond, 305 * time.Millisecond},
		{"mute", true, time.Hour, answerTime},
	} {
		for _, leave := range []tea.Msg{tea.QuitMsg{}, awayMsg(nil)} {
			synctest.Test(t, func(t *testing.T) {
				messages := make(chan tea.Msg, 2)
				q, began := question{send: func(msg tea.Msg) { messages <- msg }}, time.Now()
				if c.asks {
					q.filter(nil, AskBackground())
				}
				defer time.AfterFunc(c.answers, func() { q.send(BackgroundMsg{}) }).Stop()
				q.send(leave)
				for msg := range messages {
					passed := q.filter(nil, msg)
					if _, isAnswer := passed.(BackgroundMsg); passed != nil && !isAnswer {
						break
					}
				}
				if got := time.Since(began); got != c.want {
					t.Errorf("%s: %T passed after %s, want %s", c.name, leave, got, c.want)
				}
			})
		}
	}
}

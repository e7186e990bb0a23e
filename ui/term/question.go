package term

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// answerTime is how long a terminal may take to answer. Some never do.
const answerTime = time.Second

// askMsg has the driver ask for the background.
type askMsg struct{}

// AskBackground asks the terminal for its background. No frame waits: a BackgroundMsg comes if it answers.
func AskBackground() tea.Msg { return askMsg{} }

// question keeps the terminal ours while its answer is on the way, which would otherwise be typed into the editor
// or the shell.
type question struct {
	send  func(tea.Msg)
	asked time.Time // zero once answered
}

// filter sees each message first, and puts off one that gives the terminal up too soon.
func (q *question) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	switch msg.(type) {
	case askMsg:
		q.asked = time.Now()
	case BackgroundMsg:
		q.asked = time.Time{}
	case awayMsg, tea.QuitMsg:
		if time.Since(q.asked) < answerTime {
			time.AfterFunc(5*time.Millisecond, func() { q.send(msg) })
			return nil
		}
	}
	return msg
}

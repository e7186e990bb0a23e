package term

import (
	"os"
	"os/exec"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// App is a Bubble Tea model that draws frames rather than strings.
type App interface {
	Init() tea.Cmd
	Update(tea.Msg) tea.Cmd
	View() *Frame
}

// Run shows the app until it quits, the terminal hangs up or a signal ends it. Whatever happens, a panic
// included, the terminal is left as it was found.
func Run(app App) error {
	d := &driver{app: app, screen: screen{in: os.Stdin, out: os.Stdout}}
	send := func(msg tea.Msg) { d.program.Send(msg) }
	d.input = newInput(os.Stdin, send)
	background := question{send: send}
	d.program = tea.NewProgram(d, tea.WithInput(d.input), tea.WithFilter(background.filter), tea.WithoutRenderer(),
		tea.WithoutSignalHandler(), tea.WithoutCatchPanics())

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)
	go d.forward(signals)

	if err := d.take(); err != nil {
		return err
	}
	defer d.input.close()
	defer d.release()
	_, err := d.program.Run()
	return err
}

// driver stands between Bubble Tea and the app.
type driver struct {
	app     App
	program *tea.Program
	screen  screen
	input   *input
	drawn   time.Time
	due     bool        // a frame was put off, and a redrawMsg is on its way
	away    atomic.Bool // another program has the terminal
}

type (
	redrawMsg struct{}
	resizeMsg struct{}
	writeMsg  string
	awayMsg   func() tea.Msg
)

// Away hands the terminal to work, such as an editor, and delivers the message that it returns.
func Away(work func() tea.Msg) tea.Cmd {
	return func() tea.Msg { return awayMsg(work) }
}

// Attach gives a program the terminal, for use inside Away.
func Attach(cmd *exec.Cmd) *exec.Cmd {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// Suspend stops the process as ctrl+z does in a shell, until it is continued.
func Suspend() tea.Msg {
	return awayMsg(func() tea.Msg {
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, syscall.SIGCONT)
		defer signal.Stop(continued)
		if syscall.Kill(0, syscall.SIGTSTP) == nil {
			select {
			case <-continued:
			case <-time.After(time.Second): // with no shell to continue us, the kernel drops the signal
			}
		}
		return nil
	})
}

func (d *driver) forward(signals <-chan os.Signal) {
	for s := range signals {
		switch {
		case s == syscall.SIGWINCH:
			go d.program.Send(resizeMsg{})
		case d.away.Load() && (s == syscall.SIGINT || s == syscall.SIGQUIT): // typed at the other program
		default:
			go d.program.Quit()
		}
	}
}

func (d *driver) take() error {
	if err := d.screen.enter(); err != nil {
		return err
	}
	return d.input.resume()
}

func (d *driver) release() {
	d.input.pause()
	d.screen.leave()
}

func (d *driver) resize() tea.Cmd {
	d.screen.rows = nil
	width, height := d.screen.size()
	return d.app.Update(tea.WindowSizeMsg{Width: width, Height: height})
}

func (d *driver) Init() tea.Cmd {
	return tea.Batch(d.resize(), d.app.Init())
}

func (d *driver) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case redrawMsg:
		d.due = false
		return d, nil
	case resizeMsg:
		return d, d.resize()
	case askMsg:
		d.screen.write(ansi.RequestBackgroundColor)
		return d, nil
	case writeMsg:
		d.screen.write(string(msg))
		return d, nil
	case awayMsg:
		d.away.Store(true)
		d.release()
		result := msg()
		err := d.take()
		d.away.Store(false)
		cmd := tea.Batch(d.app.Update(result), d.resize())
		if err != nil {
			return d, tea.Quit
		}
		return d, cmd
	}
	return d, d.app.Update(msg)
}

// View draws at once, unless it just did: a burst of messages then shares one later frame. No timer runs
// while nothing happens.
func (d *driver) View() string {
	const interval = 8 * time.Millisecond
	switch wait := interval - time.Since(d.drawn); {
	case d.due:
	case wait > 0:
		d.due = true
		time.AfterFunc(wait, func() { d.program.Send(redrawMsg{}) })
	default:
		d.screen.draw(d.app.View())
		d.drawn = time.Now()
	}
	return ""
}

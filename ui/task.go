package ui

import (
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// A task runs on a goroutine of its own and touches none of the app's state. It returns a result, which Update
// runs, and which may. Tasks are not Bubble Tea's commands, because those are dropped when the program quits,
// and a save must finish.
type (
	task   = func() result
	result func()
)

// tasks carries results back to Update.
type tasks struct {
	mu      sync.Mutex
	results []result
	wake    chan struct{}
	writes  sync.WaitGroup

	commits  queue // changes to the repository, in the order in which the person made them
	commands []tea.Cmd

	holds int       // quick loads in flight
	held  []tea.Msg // input that waits for them
}

type wakeMsg struct{}

// queue runs tasks one after another. The zero queue is idle.
type queue struct{ last chan struct{} }

// post hands a result to Update, from any goroutine.
func (t *tasks) post(r result) {
	if r == nil {
		return
	}
	t.mu.Lock()
	t.results = append(t.results, r)
	t.mu.Unlock()
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *tasks) listen() tea.Msg {
	<-t.wake
	return wakeMsg{}
}

func (t *tasks) applyResults() (applied bool) {
	t.mu.Lock()
	results := t.results
	t.results = nil
	t.mu.Unlock()
	for _, r := range results {
		r()
	}
	return len(results) > 0
}

// perform moves a panic over to Update, from where the terminal is restored and the replies are saved.
func (t *tasks) perform(work task) {
	defer func() {
		if cause := recover(); cause != nil {
			report := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
			t.post(func() { panic(report) })
		}
	}()
	t.post(work())
}

// spawn starts a task that may be abandoned at exit.
func (t *tasks) spawn(work task) {
	go t.perform(work)
}

// spawnWrite starts a task that the exit waits for.
func (t *tasks) spawnWrite(work task) {
	t.writes.Go(func() { t.perform(work) })
}

// enqueue is spawnWrite for a task that must follow the queue's earlier ones.
func (t *tasks) enqueue(q *queue, work task) {
	before, done := q.last, make(chan struct{})
	q.last = done
	t.writes.Go(func() {
		defer close(done)
		if before != nil {
			<-before
		}
		t.perform(work)
	})
}

// finishWrites waits for every write, and for those that their results start.
func (t *tasks) finishWrites() {
	for t.writes.Wait(); t.applyResults(); {
		t.writes.Wait()
	}
}

// hold keeps input back until release is called, or for half a second. Keys that were typed ahead then act on
// the screen that they were meant for.
func (t *tasks) hold() (release func()) {
	const patience = 500 * time.Millisecond
	t.holds++
	once := sync.OnceFunc(func() { t.holds-- })
	timer := time.AfterFunc(patience, func() { t.post(once) })
	return func() {
		timer.Stop()
		once()
	}
}

// holding makes input wait for a task.
func (t *tasks) holding(work task) task {
	release := t.hold()
	return func() result {
		r := work()
		return func() {
			if release(); r != nil {
				r()
			}
		}
	}
}

// load starts a quick read, which input waits for.
func (t *tasks) load(work task) {
	t.spawn(t.holding(work))
}

// change starts a write to the repository, which input waits for.
func (t *tasks) change(work task) {
	t.enqueue(&t.commits, t.holding(work))
}

// command hands Bubble Tea something to do with the terminal.
func (t *tasks) command(cmd tea.Cmd) {
	t.commands = append(t.commands, cmd)
}

func (t *tasks) takeCommands() tea.Cmd {
	commands := t.commands
	t.commands = nil
	return tea.Batch(commands...)
}

// latest lets only the newest of a series of tasks take effect.
type latest int

// only drops the task's result if another was started, or drop was called, since.
func (l *latest) only(work task) task {
	l.drop()
	mine := *l
	return func() result {
		r := work()
		return func() {
			if *l == mine && r != nil {
				r()
			}
		}
	}
}

func (l *latest) drop() { *l++ }

// single runs a job one at a time. Asked for while it runs, the job runs once more afterwards.
type single struct{ running, again bool }

// run has start make the job's task, now or when the last one is over.
func (s *single) run(spawn func(task), start func() task) {
	if s.again = s.running; s.running {
		return
	}
	s.running = true
	work := start()
	spawn(func() result {
		r := work()
		return func() {
			again := s.again
			if *s = (single{}); r != nil {
				r()
			}
			if again {
				s.run(spawn, start)
			}
		}
	})
}

// Package ui is the app: one Bubble Tea model, with a file for each pane, dialog and group of actions.
// All state changes in Update. Anything that reads or writes runs beside it, as task.go describes.
package ui

import (
	"context"
	"fmt"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"chathub/chat"
	"chathub/chat/backend"
	"chathub/chat/config"
	"chathub/repo"
	"chathub/ui/term"
	"chathub/ui/theme"
	"chathub/ui/transcript"
)

// Options are the parts that the app works with.
type Options struct {
	Config   *config.Config
	Repo     *repo.Repo
	Backends *backend.Set
	Chat     *chat.Chat // to open; nil starts a new one
}

type app struct {
	ctx      context.Context // ends when the app does
	end      context.CancelFunc
	config   *config.Config
	repo     *repo.Repo
	backends *backend.Set
	manager  *chat.Manager
	actions  []action
	tasks

	theme         *theme.Theme
	width, height int
	focus         scope
	bare          bool   // only the chat is drawn, and the terminal has the mouse
	dialog        dialog // takes the keys, if there is one
	spots         []spot // what the mouse can reach in the last frame

	conversation
	transcript *transcript.View
	turns      map[string]*turn // by chat
	composer   composer
	sidebar    sidebar
	travel     travel
	models     models
	search     search
	importing  importing
	syncing    syncing
	status     status
	upkeep
	nextUser string
}

// Run shows the app until the person leaves. It returns the user whom they switched to, if they did.
func Run(o Options) (nextUser string, err error) {
	a, err := newApp(o)
	if err != nil {
		return "", err
	}
	defer func() { // also after a panic
		if lost := a.shutDown(); lost != nil && err == nil {
			nextUser, err = "", lost
		}
	}()
	err = term.Run(a)
	return a.nextUser, err
}

// newApp reads what the first frame shows, and no more.
func newApp(o Options) (*app, error) {
	actions, err := bind(o.Config)
	if err != nil {
		return nil, err
	}
	a := &app{
		config: o.Config, repo: o.Repo, backends: o.Backends, actions: actions,
		manager: &chat.Manager{Store: o.Repo, Backend: o.Backends.Get},
		theme:   theme.Detect(o.Config.Theme), focus: inComposer, turns: map[string]*turn{},
	}
	a.ctx, a.end = context.WithCancel(context.Background())
	a.wake = make(chan struct{}, 1)
	a.transcript = transcript.New(a.theme)
	a.skips, a.composer.drafts = map[string]int{}, map[string]*draft{}
	a.initModels()
	a.initSidebar()
	a.loadDraft("")()
	if o.Chat == nil {
		a.newChat()
	} else {
		a.loadDraft(o.Chat.ID)()
		a.enter(o.Chat, true)
	}
	for _, warning := range o.Config.Warnings {
		a.warn(warning)
	}
	return a, nil
}

// Init starts the work that the first frame does not wait for.
func (a *app) Init() tea.Cmd {
	if a.config.Theme != "dark" && a.config.Theme != "light" {
		a.command(term.AskBackground)
	}
	a.startUpkeep()
	a.command(a.listen)
	return a.takeCommands()
}

// Update routes a message.
func (a *app) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case term.BackgroundMsg:
		a.setTheme(msg.Dark)
	case wakeMsg:
		a.applyResults()
		a.command(a.listen)
	case result:
		msg()
	case tea.KeyMsg:
		a.held = append(a.held, term.KeyOf(msg))
	case term.Key, term.PasteMsg, tea.MouseMsg:
		a.held = append(a.held, msg)
	}
	a.takeInput()
	return a.takeCommands()
}

// takeInput handles what was typed, unless it must wait for a quick load.
func (a *app) takeInput() {
	for a.layOut(); len(a.held) > 0 && a.holds == 0; a.layOut() {
		msg := a.held[0]
		a.held = a.held[1:]
		switch msg := msg.(type) {
		case term.Key:
			a.press(msg)
		case term.PasteMsg:
			a.paste(string(msg))
		case tea.MouseMsg:
			a.point(msg)
		}
	}
}

func (a *app) setTheme(dark bool) {
	setting := "light"
	if dark {
		setting = "dark"
	}
	a.theme = theme.Detect(setting)
	a.transcript.SetTheme(a.theme)
}

func (a *app) quit() {
	a.command(tea.Quit)
}

// shutDown saves all that is unsaved. Text that cannot be saved is printed, so that it is not lost.
func (a *app) shutDown() error {
	a.settleSwitch()
	a.end()
	a.finishWrites()
	a.saveDrafts()
	for _, t := range a.turns {
		a.saveAgain(t)
	}
	a.finishWrites()

	lost := a.unsavedDrafts()
	for _, t := range a.turns {
		lost = append(lost, t.live.SoFar().Content)
	}
	for _, text := range lost {
		_, _ = fmt.Fprintf(os.Stdout, "%s\n\n", term.Clean(text))
	}
	if len(lost) > 0 {
		return fmt.Errorf("the text above could not be saved in %s, so copy what you want to keep", a.repo.Dir())
	}
	return nil
}

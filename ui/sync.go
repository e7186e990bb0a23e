package ui

import (
	"errors"
	"fmt"
	"strings"

	"chathub/repo/remote"
)

// syncing is how the repository stands with its remote.
type syncing struct {
	state           remote.State
	problem         error // of the last sync in the background
	checking, quiet single
	byHand          bool // a sync that the person asked for is running
}

func (a *app) refreshSyncState() {
	a.syncing.checking.run(a.spawn, func() task {
		return func() result {
			state, err := remote.Status(a.ctx, a.repo)
			return func() {
				if !a.failed(err) {
					a.syncing.state = state
				}
			}
		}
	})
}

func (a *app) syncFacts() (facts []string) {
	switch s, t := &a.syncing, a.theme; {
	case s.state.URL == "":
	case s.byHand:
		facts = append(facts, t.Accent.Paint("syncing…"))
	case s.state.PurgeWaiting:
		facts = append(facts, t.Warn.Paint("a purge is waiting"))
	case s.state.Unsynced > 0:
		facts = append(facts, t.Warn.Paint(fmt.Sprintf("%d unsynced", s.state.Unsynced)))
	case s.problem != nil:
		facts = append(facts, t.Warn.Paint("sync failed"))
	default:
		facts = append(facts, t.Faint.Paint("synced"))
	}
	return facts
}

// syncInBackground never asks. It tells of a failure once, and not again after every turn.
func (a *app) syncInBackground() {
	s := &a.syncing
	if !a.config.Sync.Auto || s.byHand {
		return
	}
	s.quiet.run(a.spawnWrite, func() task {
		return func() result {
			var done remote.Result
			state, err := remote.Status(a.ctx, a.repo)
			if err == nil && state.URL != "" {
				done, err = remote.Sync(a.ctx, a.repo, remote.Options{Background: true, NoTerminal: true})
			}
			return func() {
				if err != nil && s.problem == nil && a.ctx.Err() == nil {
					a.warn("Not synced: " + err.Error())
				} else if len(done.Warnings) > 0 {
					a.warn(strings.Join(done.Warnings, "; "))
				}
				s.problem = err
				a.refresh()
			}
		}
	})
}

func (a *app) syncNow() {
	if a.syncing.state.URL != "" {
		a.syncWith("")
		return
	}
	a.dialog = newPrompt("Sync", "The address of a git remote that only you can read, such as git@example.com:me/chats.git.", "", func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("type the remote's address")
		}
		a.syncWith(typedPath(text))
		return nil
	})
}

func (a *app) syncWith(address string) {
	s := &a.syncing
	if s.byHand {
		return
	}
	s.byHand = true
	a.settleSwitch()
	a.say("Syncing…")
	a.spawnWrite(func() result {
		done, err := remote.Sync(a.ctx, a.repo, remote.Options{URL: address, NoTerminal: true, Confirm: a.consent})
		return func() {
			s.byHand, s.problem, a.status.said = false, nil, ""
			if !a.failed(err) {
				if a.say(done.String()); len(done.Warnings) > 0 {
					a.warn(strings.Join(done.Warnings, "; "))
				}
			}
			a.refresh()
			a.index()
		}
	})
}

// consent puts a task's question to the person, and waits for the answer. The question may come while they
// are typing, so enter alone says no.
func (a *app) consent(question string) bool {
	answer := make(chan bool, 1)
	a.post(func() {
		a.closeDialog()
		q := newQuestion("Sync", question, choice{label: "Yes, go ahead", run: func() { answer <- true }})
		q.closed = func() { answer <- false }
		if !a.draft().Empty() {
			q.at, q.shown[0].key = 1, ""
		}
		a.dialog = q
	})
	select {
	case yes := <-answer:
		return yes
	case <-a.ctx.Done():
		return false
	}
}

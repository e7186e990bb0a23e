package ui

import (
	"errors"

	"chathub/repo/remote"
)

// planPurge says what would go, and asks for the chat's title.
func (a *app) planPurge(id string) {
	if a.busy("") {
		return
	}
	a.settleSwitch()
	a.say("Looking through history…")
	a.change(func() result {
		plan, err := remote.PlanPurge(a.ctx, a.repo, id)
		return func() {
			if a.say(""); a.failed(err) {
				return
			}
			a.dialog = newPrompt("Purge for good", plan.Notice()+"\n\nTo go ahead, type its title: "+plan.Title, "", func(text string) error {
				if !plan.Confirms(text) {
					return errors.New("that is not the title, so nothing was purged")
				}
				a.purge(id)
				return nil
			})
		}
	})
}

func (a *app) purge(id string) {
	a.forget(id)
	a.say("Purging…")
	saves := a.composer.saves.last
	a.change(func() result {
		if saves != nil {
			<-saves
		}
		purged, err := remote.Purge(a.ctx, a.repo, id)
		return func() {
			if a.say(""); !a.failed(err) {
				a.say(purged.String())
			}
			a.status.saved = ""
			a.leaveIfOpen(id)
			a.tidyUp()
		}
	})
}

// forget sees that nothing of a purged chat stays on the screen, or is saved again as a draft.
func (a *app) forget(id string) {
	if a.chat.ID == id || a.past != nil {
		a.newChat()
	}
	if a.dialog == &a.search {
		a.closeDialog()
	}
	delete(a.composer.drafts, id)
	a.composer.recall, a.search = recall{}, search{running: a.search.running}
}

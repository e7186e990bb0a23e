package ui

import (
	"errors"
	"fmt"

	"chathub/repo"
)

// upkeep is the work that keeps the screen and the repository up to date. None of it runs on a timer.
type upkeep struct {
	refreshing, indexing, packing single
}

func (a *app) startUpkeep() {
	a.repo.OnProgress(func(p repo.Progress) { a.post(func() { a.showProgress(p) }) })
	if a.model() == "" {
		a.findModels()
	}
	a.spawn(func() result {
		err := a.repo.Watch(a.ctx, func() { a.post(a.refresh) })
		return func() { a.failed(err) }
	})
	a.refresh()
	a.spawnWrite(func() result {
		problems, err := a.repo.Scan(a.ctx)
		readOnly := a.repo.Writable()
		return func() {
			a.failed(err)
			if readOnly != nil {
				a.warn(readOnly.Error())
			}
			if len(problems) > 0 {
				text := problems[0].Error()
				if len(problems) > 1 {
					text += fmt.Sprintf(" (and %d more: `chathub doctor` lists them)", len(problems)-1)
				}
				a.warn(text)
				a.refresh()
			}
			a.tidyUp()
		}
	})
}

// refresh follows a commit, whoever made it.
func (a *app) refresh() {
	if a.ctx.Err() != nil {
		return
	}
	a.refreshing.run(a.spawn, func() task {
		a.reloadChat()
		a.refreshCommits()
		a.refreshSyncState()
		return a.listChats(false)
	})
}

// tidyUp follows the person's own work: it packs, syncs and indexes, as far as each is due.
func (a *app) tidyUp() {
	if a.ctx.Err() != nil {
		return
	}
	a.packing.run(a.spawnWrite, func() task {
		return func() result {
			err := a.repo.Maintain(a.ctx)
			return func() { a.failed(err) }
		}
	})
	a.syncInBackground()
	a.index()
}

// index catches the catalog up, and then repeats a search that had only part of it.
func (a *app) index() {
	a.indexing.run(a.spawn, func() task {
		return func() result {
			err := errors.Join(a.repo.CatchUp(a.ctx), a.repo.Index(a.ctx))
			return func() {
				if !a.failed(err) && a.search.behind && a.dialog == &a.search {
					a.runSearch()
				}
			}
		}
	})
}

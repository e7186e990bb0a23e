package ui

// move takes the selection of the focused pane up or down.
func (a *app) move(by int) {
	switch a.focus {
	case inSidebar:
		a.moveInSidebar(by)
	case inTravel:
		if a.past != nil {
			a.stepCommits(by)
		} else {
			a.moveInTravel(by)
		}
	default:
		a.transcript.Select(a.transcript.Selected() + by)
	}
}

// page scrolls the focused list, or else the chat. While a commit is checked out, it is the chat that is being read.
func (a *app) page(by int) {
	switch {
	case a.focus == inSidebar:
		a.moveInSidebar(by * a.sidebar.page())
	case a.focus == inTravel && a.past == nil:
		a.moveInTravel(by * a.travel.page())
	default:
		a.transcript.Page(by)
	}
}

func (a *app) startFilter() {
	if a.focus == inTravel {
		a.travel.filter.typing = true
		return
	}
	a.setFocus(inSidebar)
	a.sidebar.filter.typing = true
}

// back undoes the innermost of the things that are open or going on.
func (a *app) back() {
	hadNotice := len(a.status.notices) > 0
	a.status.notices = nil
	switch {
	case a.dialog != nil:
		a.closeDialog()
	case a.focus == inSidebar && a.sidebar.filter.active():
		a.sidebar.filter = filter{}
		a.filterSidebar()
	case a.focus == inTravel && a.travel.filter.active():
		a.travel.filter = filter{}
		a.loadCommits(a.selectedCommit())
	case replyRuns(a):
		a.turn().stop()
	case a.draft().editing != nil:
		a.cancelEdit()
	case a.bare:
		a.bare = false
	case a.past != nil:
		a.returnToNow()
	case a.travel.open && a.focus&(inTravel|inComposer) != 0:
		a.closeTravel()
	case a.focus != inComposer || showsHit(a):
		a.clearMarks()
		a.setFocus(inComposer)
	case hadNotice:
	case importRuns(a):
		a.importing.cancel()
	default:
		a.transcript.End()
	}
}

func (a *app) interrupt() {
	if replyRuns(a) {
		a.turn().stop()
	} else {
		a.quit()
	}
}

package ui

import "chathub/ui/term"

// The widths at which the side panel, and then the time-travel pane, get a column of their own.
const (
	twoColumns   = 76
	threeColumns = 120
	// mostText keeps lines short enough to read in a very wide window.
	mostText = 120
)

// layout is where each part is. A part that is folded away is empty.
type layout struct {
	sidebar, travel, chat    rect // with their borders
	banner, text, composer   rect // inside chat
	progress, notice, status rect
}

// layOut works the layout out from the state, and tells the transcript its size.
func (a *app) layOut() (l layout) {
	panes := rect{0, 0, a.width, a.height}
	panes, l.status = panes.split(panes.h - 1)
	notice, progress := len(a.noticeLines()), min(1, len(a.status.progress))
	panes, foot := panes.split(panes.h - min(notice+progress, max(1, panes.h-5)))
	l.notice, l.progress = foot.split(notice)

	l.chat = panes
	inner := panes
	if !a.bare {
		a.layOutSides(&l)
		inner = l.chat.inset(2, 1)
		inner = inner.inset(max(0, inner.w-mostText)/2, 0)
	}
	if a.past != nil && inner.h > 3 {
		l.banner, inner = inner.split(1)
	}
	height := min(a.composerHeight(inner.w), max(1, inner.h*2/5))
	l.text, _ = inner.split(inner.h - height - 1)
	_, l.composer = inner.split(inner.h - height)
	if !l.chat.empty() {
		a.transcript.Resize(l.text.w, l.text.h)
	}
	return l
}

func (a *app) layOutSides(l *layout) {
	switch {
	case a.width >= twoColumns:
		w := min(36, max(22, a.width/5))
		l.sidebar, l.chat.x, l.chat.w = rect{0, 0, w, l.chat.h}, w, l.chat.w-w
	case a.focus == inSidebar:
		l.sidebar, l.chat = l.chat, rect{}
		return
	}
	switch {
	case !a.travel.open:
	case a.width >= threeColumns:
		w := min(60, a.width*3/10)
		l.chat.w -= w
		l.travel = rect{l.chat.x + l.chat.w, 0, w, l.chat.h}
	case l.chat.h >= 16:
		l.travel, l.chat = l.chat.split(max(8, l.chat.h*2/5))
	case a.focus == inTravel:
		l.travel, l.chat = l.chat, rect{}
	}
}

// View draws the screen.
func (a *app) View() *term.Frame {
	l := a.layOut()
	c := &canvas{Frame: term.Frame{Rows: make([][]term.Span, a.height), Mouse: !a.bare}, Theme: a.theme}
	if !l.sidebar.empty() {
		a.drawSidebar(c, l.sidebar)
	}
	if !l.chat.empty() {
		a.drawChat(c, l)
	}
	if !l.travel.empty() {
		a.drawTravel(c, l.travel)
	}
	a.drawStatus(c, l)
	if a.dialog != nil {
		c.Cursor, c.spots = false, nil
		a.dialog.draw(a, c, rect{0, 0, a.width, l.notice.y})
	}
	a.spots = c.spots
	return &c.Frame
}

// setFocus moves to a pane. Leaving one counts as moving on from a branch that was switched to.
func (a *app) setFocus(pane scope) {
	if pane != a.focus {
		a.settleSwitch()
		a.sidebar.filter.typing, a.travel.filter.typing = false, false
	}
	if a.focus = pane; pane&(inSidebar|inTravel) != 0 {
		a.bare = false
	}
}

// cycleFocus moves to the next or the previous pane.
func (a *app) cycleFocus(by int) {
	order := []scope{inSidebar, inChat, inComposer, inTravel}
	for i := range order {
		if order[i] != a.focus {
			continue
		}
		for {
			i = (i + by + len(order)) % len(order)
			if order[i] == inChat && len(a.chat.Messages) == 0 || order[i] == inTravel && !a.travel.open {
				continue
			}
			a.setFocus(order[i])
			return
		}
	}
}

// toggleBare hands the mouse to the terminal and hides all but the chat, so that its own selection copies clean text.
func (a *app) toggleBare() {
	if a.focus != inChat {
		a.setFocus(inComposer)
	}
	a.bare = !a.bare
}

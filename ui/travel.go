package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"chathub/chat"
	"chathub/chat/date"
	"chathub/repo"
	"chathub/ui/term"
	"chathub/ui/theme"
)

// travel is the time-travel pane: a stretch of the log, which grows at either end as it is scrolled.
type travel struct {
	cursor
	open, all    bool
	filter       filter
	commits      []repo.Commit
	newer, older bool // there are more that way
	reading      bool
	loading      latest
}

func travelOpen(a *app) bool { return a.travel.open }
func hasCommit(a *app) bool  { return a.selectedCommit() != nil }

func (a *app) selectedCommit() *repo.Commit {
	if t := &a.travel; t.open && t.at < len(t.commits) {
		return &t.commits[t.at]
	}
	return nil
}

func (a *app) toggleTravel() {
	switch {
	case !a.travel.open:
		a.openTravel()
		a.loadCommits(nil)
	case a.focus != inTravel:
		a.setFocus(inTravel)
	default:
		a.closeTravel()
	}
}

// openTravel lists all chats if the open one is new, since that has no commits.
func (a *app) openTravel() {
	a.setFocus(inTravel)
	if t := &a.travel; !t.open {
		*t = travel{open: true, all: !a.stored, loading: t.loading}
	}
}

func (a *app) closeTravel() {
	a.travel.open = false
	if a.focus == inTravel {
		a.setFocus(inComposer)
	}
	if a.past != nil {
		a.returnToNow()
	}
}

func (a *app) toggleAllCommits() {
	if a.travel.all = !a.travel.all; a.past != nil {
		a.loadCommits(&a.past.Commit)
	} else {
		a.loadCommits(nil)
	}
}

func (a *app) logQuery() repo.LogQuery {
	q := repo.LogQuery{Limit: listPage, Filter: a.travel.filter.Text()}
	if !a.travel.all {
		q.Chat = a.chat.ID
	}
	return q
}

// loadCommits lists the commits round one and selects it. With nil, it lists the newest.
func (a *app) loadCommits(around *repo.Commit) {
	if a.travel.open {
		a.load(a.readCommits(around))
	}
}

func (a *app) readCommits(around *repo.Commit) task {
	t, q := &a.travel, a.logQuery()
	var middle []repo.Commit
	if around != nil {
		middle, q.After = []repo.Commit{*around}, around.Hash
	}
	t.reading = true
	return t.loading.only(func() result {
		var newer []repo.Commit
		older, err := a.repo.Log(a.ctx, q)
		if q.Before, q.After = q.After, ""; err == nil && q.Before != "" {
			newer, err = a.repo.Log(a.ctx, q)
		}
		return func() {
			if t.reading = false; !a.failed(err) {
				t.top += len(newer) - t.at // the selection stays on its row
				t.commits, t.at = slices.Concat(newer, middle, older), len(newer)
				t.newer, t.older = len(newer) == q.Limit, len(older) == q.Limit
			}
		}
	})
}

// refreshCommits takes in new commits. The selection stays on its commit, unless it was on the newest.
func (a *app) refreshCommits() {
	switch t := &a.travel; {
	case !t.open || t.reading:
	case t.at == 0 && a.past == nil:
		a.spawn(a.readCommits(nil))
	default:
		a.spawn(a.readCommits(a.selectedCommit()))
	}
}

func (a *app) moveInTravel(by int) {
	const margin = listPage / 4
	t := &a.travel
	t.loading.drop()
	if t.reading && len(t.commits) == 0 || by == -far && t.newer {
		a.loadCommits(nil)
		return
	}
	t.reading = false
	if t.move(by, len(t.commits)); t.newer && t.at < margin || t.older && t.at >= len(t.commits)-margin {
		a.loadCommits(a.selectedCommit())
	}
}

// stepCommits moves through history, and checks out where it lands.
func (a *app) stepCommits(by int) {
	if by != -far || !a.travel.newer {
		a.moveInTravel(by)
		a.checkOutSelected()
		return
	}
	read := a.readCommits(nil)
	a.load(func() result {
		show := read()
		return func() {
			show()
			a.checkOutSelected()
		}
	})
}

func (a *app) askDate() {
	a.dialog = newPrompt("Jump to a date", "Such as 2026-03-01, or 2026-03-01 09:30.", "", func(text string) error {
		then, err := date.Parse(text, time.Now())
		if err != nil {
			return err
		}
		a.openTravel()
		q := a.logQuery()
		q.Until, q.Limit = then, 1
		a.load(func() result {
			log, err := a.repo.Log(a.ctx, q)
			return func() {
				switch {
				case a.failed(err):
				case len(log) == 0:
					a.warn("This list has no commit made by " + then.Format(minuteLayout) + ".")
					a.loadCommits(a.selectedCommit())
				case a.past != nil:
					a.checkOut(log[0], a.chatOf(&log[0]), func() { a.loadCommits(&log[0]) })
				default:
					a.loadCommits(&log[0])
				}
			}
		})
		return nil
	})
}

func (a *app) drawTravel(c *canvas, r rect) {
	const oneRowWidth = 48
	t, focused := &a.travel, a.focus == inTravel && a.dialog == nil
	c.onClick(r, func() { a.setFocus(inTravel) })
	c.onWheel(r, a.moveInTravel)
	inner := t.filter.drawIn(c, r.inset(1, 1))
	if focused && !t.filter.typing {
		inner = drawHints(c, inner, a.travelHints())
	}
	tall := 1
	if inner.w < oneRowWidth && inner.h > 4 {
		tall = 2
	}
	from, to := t.window(len(t.commits), inner.h/tall)
	for i := from; i < to; i++ {
		rows := inner.rows((i-from)*tall, tall)
		a.drawCommit(c, rows, &t.commits[i], i == t.at && (a.focus == inTravel || a.past == nil), i == 0 && !t.newer)
		c.onClick(rows, func() {
			a.setFocus(inTravel)
			a.stepCommits(i - t.at)
		})
	}
	if len(t.commits) == 0 && t.reading {
		c.line(inner, 0, c.Faint.Paint(" Reading history…"))
	} else if len(t.commits) == 0 {
		c.line(inner, 0, c.Faint.Paint(" No commits"))
	}
	title := "Time travel"
	if t.all {
		title += " · all chats"
	}
	c.box(r, title, focused)
}

func (a *app) travelHints() []string {
	hints := a.hints(inTravel)
	for i, hint := range hints {
		if a.travel.all {
			hints[i] = strings.Replace(hint, "all chats", "this chat", 1)
		}
	}
	return hints
}

// drawCommit draws a commit on the one or two rows that it is given. A full dot marks the one on the screen.
func (a *app) drawCommit(c *canvas, r rect, commit *repo.Commit, selected, newest bool) {
	dot := c.Faint.Paint("○")
	if a.past == nil && newest && a.travel.filter.Empty() || a.past != nil && a.past.Hash == commit.Hash {
		dot = c.Warn.Paint("●")
	}
	style := map[chat.Action]theme.Style{
		chat.ActionUser: c.User, chat.ActionAssistant: c.Assistant, chat.ActionDelete: c.Bad, chat.ActionPurge: c.Bad,
	}[commit.Action]
	head := fmt.Sprintf(" %s %s %s %s", dot, c.Faint.Paint(short(commit.Hash)),
		style.Paint(term.Fit(term.CleanLine(string(commit.Action)), 9)), c.Faint.Paint(fmt.Sprintf("%3s", age(time.Since(commit.Time)))))
	subject := term.CleanLine(strings.TrimPrefix(commit.Subject, string(commit.Action)+": "))
	lines := []string{head + " " + subject}
	if r.h > 1 {
		lines = []string{head, "   " + subject}
	}
	for row, line := range lines {
		if selected {
			line = underlay(c.Selected, term.Fit(line, r.w))
		}
		c.line(r, row, line)
	}
}

// age is a length of time in at most three characters.
func age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d < 30*day:
		return fmt.Sprintf("%dd", d/day)
	case d < 365*day:
		return fmt.Sprintf("%dw", d/(7*day))
	}
	return fmt.Sprintf("%dy", d/(365*day))
}

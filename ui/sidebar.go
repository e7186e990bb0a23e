package ui

import (
	"cmp"
	"slices"
	"time"

	"chathub/repo"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

// listPage is how many rows of a list are read at a time.
const listPage = 200

// sidebar lists the chats by their last activity.
type sidebar struct {
	cursor
	rows     []sidebarRow
	filter   filter
	limit    int    // how many chats to read; 0 is all
	more     bool   // there are more than that
	unfolded bool   // the archived chats show
	chosen   string // the id of the selected chat, which stays selected when the rows change
	known    bool   // the rows have been checked against git
	user     string // named in the title, if there is more than one
	loading  latest
}

// sidebarRow is a chat, a heading, or the heading that folds the archived chats.
type sidebarRow struct {
	chat    *repo.Summary
	heading string
	fold    bool
}

func (r sidebarRow) selectable() bool { return r.chat != nil || r.fold }

// initSidebar fills the first frame from the catalog as it stands.
func (a *app) initSidebar() {
	if a.sidebar.limit = listPage; len(a.config.Users()) > 1 {
		a.sidebar.user = a.config.User
	}
	a.listChats(true)()()
}

// listChats makes the task that reads the list.
func (a *app) listChats(stale bool) task {
	s := &a.sidebar
	q := repo.ListQuery{Limit: s.limit, Filter: s.filter.Text(), Shelf: repo.Active, Stale: stale}
	if a.past != nil {
		q.At = a.past.Hash
	}
	unfolded := s.unfolded || q.Filter != ""
	return s.loading.only(func() result {
		chats, err := a.repo.List(a.ctx, q)
		more := q.Limit > 0 && len(chats) == q.Limit
		var archived []repo.Summary
		if q.Shelf = repo.Archived; err == nil && !more {
			if !unfolded {
				q.Limit = 1
			}
			archived, err = a.repo.List(a.ctx, q)
			more = unfolded && q.Limit > 0 && len(archived) == q.Limit
		}
		return func() {
			if !a.failed(err) {
				s.rows, s.more, s.known = sidebarRows(chats, archived, unfolded), more, s.known || !stale
				s.choose(s.chosen)
			}
		}
	})
}

func sidebarRows(chats, archived []repo.Summary, unfolded bool) (rows []sidebarRow) {
	now, last := time.Now(), ""
	for i := range chats {
		if heading := period(&chats[i], now); heading != last {
			rows, last = append(rows, sidebarRow{heading: heading}), heading
		}
		rows = append(rows, sidebarRow{chat: &chats[i]})
	}
	switch {
	case len(archived) == 0:
	case !unfolded:
		rows = append(rows, sidebarRow{heading: "Archived…", fold: true})
	default:
		rows = append(rows, sidebarRow{heading: "Archived", fold: true})
		for i := range archived {
			rows = append(rows, sidebarRow{chat: &archived[i]})
		}
	}
	return rows
}

// period is the heading that a chat stands under.
func period(s *repo.Summary, now time.Time) string {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch then := s.Updated.Local(); {
	case s.Pinned:
		return "Pinned"
	case then.IsZero():
		return "Undated"
	case !then.Before(today):
		return "Today"
	case !then.Before(today.AddDate(0, 0, -1)):
		return "Yesterday"
	case !then.Before(today.AddDate(0, 0, -7)):
		return "Last 7 days"
	default:
		return then.Format("January 2006")
	}
}

func (a *app) reloadSidebar() {
	a.load(a.listChats(false))
}

func (a *app) filterSidebar() {
	s := &a.sidebar
	s.cursor, s.chosen, s.limit = cursor{}, "", listPage
	a.load(a.listChats(!s.known))
}

// choose selects a chat, or if that is not listed, the row nearest to the selection.
func (s *sidebar) choose(id string) {
	s.chosen = id
	if i := slices.IndexFunc(s.rows, func(r sidebarRow) bool { return r.chat != nil && r.chat.ID == id }); i >= 0 {
		s.at = i
	}
	s.settle(0)
}

// settle moves the selection, and then off a heading.
func (s *sidebar) settle(by int) {
	s.move(by, len(s.rows))
	if len(s.rows) > 0 && !s.rows[s.at].selectable() {
		if by < 0 && s.at > 0 {
			s.at--
		} else {
			s.at++
		}
	}
}

func (s *sidebar) selected() sidebarRow {
	if len(s.rows) == 0 {
		return sidebarRow{}
	}
	return s.rows[s.at]
}

func (a *app) moveInSidebar(by int) {
	s := &a.sidebar
	if by == far && s.more {
		s.limit = 0
		a.listThen(func() { a.moveInSidebar(far) })
		return
	}
	s.settle(by)
	if s.chosen = ""; s.selected().chat != nil {
		s.chosen = s.selected().chat.ID
	}
	if s.more && s.limit > 0 && s.limit < len(s.rows)+listPage && s.at > len(s.rows)-listPage/2 {
		s.limit *= 2
		a.reloadSidebar()
	}
}

// listThen reads the list again, and then calls then.
func (a *app) listThen(then func()) {
	list := a.listChats(false)
	a.load(func() result {
		apply := list()
		return func() {
			if apply(); !a.sidebar.more {
				then()
			}
		}
	})
}

func (a *app) showArchived() {
	s := &a.sidebar
	s.limit, s.unfolded, s.filter = 0, true, filter{}
	a.listThen(func() {
		i := slices.IndexFunc(s.rows, func(r sidebarRow) bool { return r.fold })
		if i < 0 {
			a.say("No chat is archived.")
			return
		}
		a.setFocus(inSidebar)
		s.top = i
		a.moveInSidebar(i + 1 - s.at)
	})
}

func (a *app) openSelected() {
	s := &a.sidebar
	switch row := s.selected(); {
	case row.fold:
		s.unfolded, s.chosen = !s.unfolded, ""
		a.reloadSidebar()
	case row.chat == nil:
	case a.past != nil:
		s.filter.typing = false
		a.checkOut(a.past.Commit, row.chat.ID, func() { a.loadCommits(&a.past.Commit) })
	default:
		a.fetch(row.chat.ID, func(err error) { a.offerRepair(row.chat.ID, err) }, func() { a.setFocus(inComposer) })
	}
}

func (a *app) drawSidebar(c *canvas, r rect) {
	s, focused := &a.sidebar, a.focus == inSidebar && a.dialog == nil
	c.onClick(r, func() { a.setFocus(inSidebar) })
	c.onWheel(r, func(by int) { a.moveInSidebar(3 * by) })
	inner := s.filter.drawIn(c, r.inset(1, 1))
	if focused && !s.filter.typing && len(s.rows) > 0 {
		inner = drawHints(c, inner, a.hints(inSidebar))
	}
	from, to := s.window(len(s.rows), inner.h)
	for i := from; i < to; i++ {
		a.drawSidebarRow(c, inner.rows(i-from, 1), s.rows[i], focused && i == s.at)
		c.onClick(inner.rows(i-from, 1), func() {
			if a.setFocus(inSidebar); s.rows[i].selectable() {
				a.moveInSidebar(i - s.at)
				a.openSelected()
			}
		})
	}
	if len(s.rows) == 0 {
		text := inner.inset(1, 0)
		c.lines(text, markdown.Wrap(c.Faint.Paint(a.emptySidebar()), text.w))
	}
	title := "Chats"
	if a.past != nil {
		title += " at " + short(a.past.Hash)
	} else if s.user != "" {
		title += " of " + s.user
	}
	c.box(r, title, focused)
}

func (a *app) drawSidebarRow(c *canvas, r rect, row sidebarRow, selected bool) {
	text, mark := c.Faint.Paint(row.heading), ""
	if s := row.chat; s != nil {
		text = term.CleanLine(cmp.Or(s.Title, s.Path))
		switch {
		case s.Problem != "":
			mark = c.Bad.Paint("!")
		case a.turns[s.ID] != nil:
			mark = c.Accent.Paint("●")
		}
		if s.ID == a.chat.ID {
			text = (c.Accent + c.Bold).Paint("▸ " + text)
		} else {
			text = "  " + text
		}
	}
	if text = spread(" "+text, mark, r.w); selected {
		text = underlay(c.Selected, text)
	}
	c.line(r, 0, text)
}

func (a *app) emptySidebar() string {
	switch {
	case !a.sidebar.filter.Empty():
		return "No title or tag has these words."
	case a.past != nil:
		return "There were no chats then."
	case !a.sidebar.known:
		return ""
	}
	return "No chats yet. Bring yours from ChatGPT or Claude: press " + a.keyFor("menu") + ", then Import an export."
}

// drawHints takes the last rows of r for keys, if it can spare them, and returns the rest.
func drawHints(c *canvas, r rect, hints []string) rect {
	lines := flow(hints, "  ", r.w-2)
	lines = lines[:min(len(lines), r.h/3)]
	rest, foot := r.split(r.h - len(lines))
	c.lines(foot.inset(1, 0), lines)
	return rest
}

package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"chathub/chat/query"
	"chathub/repo"
	"chathub/ui/markdown"
	"chathub/ui/term"
	"chathub/ui/transcript"
)

// mostHits is how many hits the pane lists.
const mostHits = 100

// search is the search pane. It outlives its dialog, so that the hits can be stepped through in the chats.
type search struct {
	field
	cursor
	here, history, regex bool

	query   *query.Query // that the hits are for
	hits    []repo.Hit
	behind  bool // the index is, so there may be more
	problem error

	cancel   context.CancelFunc // ends the query in flight, if there is one
	running  latest
	openNext bool // enter was pressed before the hits came
	fresh    bool // the text is left from last time, and typing replaces it
}

func showsHit(a *app) bool { return a.transcript.Marks != nil }

func (a *app) clearMarks() {
	a.transcript.Marks = nil
}

func (a *app) openSearch() {
	s := &a.search
	s.here, s.fresh = s.here && a.stored, !s.Empty()
	a.dialog = s
	a.runSearch()
}

// toggleSearch flips an option. From the menu, it opens the pane with the option on.
func (a *app) toggleSearch(option *bool) {
	*option = !*option || a.dialog != &a.search
	a.dialog = &a.search
	a.runSearch()
}

func (s *search) close() {
	if s.running.drop(); s.cancel != nil {
		s.cancel()
	}
	s.cancel, s.openNext = nil, false
}

// runSearch abandons the query in flight for a new one. No key waits for either.
func (a *app) runSearch() {
	s := &a.search
	s.close()
	q, err := query.Parse(s.Text(), s.regex, time.Now())
	if s.problem = err; err != nil || q.Empty() {
		s.hits, s.behind = nil, false
		return
	}
	request := repo.SearchQuery{Query: q, History: s.history, Limit: mostHits}
	if s.here {
		request.Chat = a.chat.ID
	}
	ctx, cancel := context.WithCancel(a.ctx)
	s.cancel = cancel
	a.spawn(s.running.only(func() result {
		defer cancel()
		hits, behind, err := a.repo.Search(ctx, request)
		return func() {
			s.cancel, s.cursor = nil, cursor{}
			if s.query, s.hits, s.behind, s.problem = q, hits, behind, err; behind {
				a.index()
			}
			if s.openNext {
				a.openHit()
			}
		}
	}))
}

func (s *search) input(a *app, k term.Key) {
	fresh := s.fresh
	s.fresh = false
	switch by := s.step(k.Name); {
	case by != 0:
		s.move(by, len(s.hits))
	case k.Name == "enter" && s.cancel != nil:
		s.openNext = true
	case k.Name == "enter":
		a.openHit()
	default:
		if fresh && k.Text != "" {
			s.Set("")
		}
		if s.field.input(k) {
			a.runSearch()
		}
	}
}

func (a *app) stepHits(by int) {
	s := &a.search
	s.at = (s.at + by + len(s.hits)) % max(1, len(s.hits))
	a.openHit()
}

// openHit shows the selected hit in its chat, on its branch, and if its text is gone, in the past.
func (a *app) openHit() {
	s := &a.search
	if s.openNext = false; len(s.hits) == 0 {
		return
	}
	a.closeDialog()
	hit, marks := s.hits[s.at], s.query.Marks
	reveal := func() {
		if a.chat.Has(hit.Message) && a.chat.Index(hit.Message) < 0 && a.turn() == nil {
			a.leaf = a.chat.Switch(hit.Message).Leaf()
			a.show(a.chat)
		}
		if a.transcript.Marks = marks; hasMessages(a) {
			a.transcript.Reveal(max(0, a.chat.Index(hit.Message)))
			a.setFocus(inChat)
		}
	}
	if hit.Commit == "" {
		a.open(hit.Chat, reveal)
		return
	}
	a.load(func() result {
		commit, err := a.repo.Resolve(a.ctx, hit.Commit)
		return func() {
			if !a.failed(err) {
				a.checkOut(commit, hit.Chat, func() {
					a.openTravel()
					a.loadCommits(&commit)
					a.layOut()
					reveal()
				})
			}
		}
	})
}

func (a *app) hitLabel() string {
	parts := []string{a.theme.Warn.Paint(fmt.Sprintf("Hit %d of %d", a.search.at+1, len(a.search.hits)))}
	if a.focus == inChat {
		parts = slices.Concat(parts, a.hint("next_hit", "next"), a.hint("previous_hit", "previous"))
	}
	return strings.Join(parts, a.theme.Faint.Paint(" · "))
}

func (s *search) title() string {
	title := "Search all chats"
	if s.here {
		title = "Search this chat"
	}
	if s.history {
		title += ", with history"
	}
	if s.regex {
		title += ", by regular expression"
	}
	return title
}

// summary is the line under the query.
func (s *search) summary(c *canvas) string {
	count := english.Plural(len(s.hits), "hit", "")
	switch {
	case s.problem != nil:
		return c.Bad.Paint(term.CleanLine(s.problem.Error()))
	case strings.TrimSpace(s.Text()) == "":
		return c.Faint.Paint(`Words, "a phrase", role:user, model:, tag:, after:2026-01-31, before:`)
	case s.behind:
		return c.Warn.Paint(count + " so far: the index is catching up, so there may be more")
	case s.cancel != nil && len(s.hits) == 0:
		return c.Faint.Paint("Searching…")
	case len(s.hits) == mostHits:
		return c.Faint.Paint("The best " + count)
	case len(s.hits) == 0:
		return c.Faint.Paint("No hits")
	}
	return c.Faint.Paint(count)
}

func (s *search) draw(a *app, c *canvas, screen rect) {
	const tall = 2
	hints := slices.Concat([]string{a.keyHint("enter", "open")}, a.hints(inSearch), a.hint("back", "close"))
	drawDialog(c, screen, dialogWidth(screen, 110), max(screen.h*4/5, min(screen.h, 24)), s.title(), hints, func(r rect) {
		s.field.draw(c, r, "> ", "type to search", true)
		summary := markdown.Wrap(s.summary(c), r.w)
		c.lines(r.rows(1, r.h), summary)
		list := r.rows(1+len(summary), r.h)
		c.onWheel(list, func(by int) { s.move(by, len(s.hits)) })
		from, to := s.window(len(s.hits), list.h/tall)
		for i := from; i < to; i++ {
			rows := list.rows((i-from)*tall, tall)
			s.drawHit(c, rows, &s.hits[i], i == s.at)
			c.onClick(rows, func() {
				s.at = i
				a.openHit()
			})
		}
	})
}

func (s *search) drawHit(c *canvas, r rect, hit *repo.Hit, selected bool) {
	facts := strings.TrimSpace(hit.Role + " " + hit.Time.Local().Format(time.DateOnly))
	if hit.Commit != "" {
		facts = "past " + short(hit.Commit) + " · " + facts
	}
	drawRow(c, r, 0, c.Bold.Paint(term.CleanLine(hit.Title)), c.Faint.Paint(term.CleanLine(facts)), selected)

	// In a narrow pane, the start of a snippet gives way to its first marked word.
	snippet, room := term.CleanLine(hit.Snippet), r.w-4
	if marks := s.query.Marks(snippet); len(marks) > 0 && term.Width(snippet[:marks[0][1]]) >= room {
		lead := []rune(snippet[:marks[0][0]])
		snippet = "…" + string(lead[max(0, len(lead)-room/6):]) + snippet[marks[0][0]:]
	}
	c.line(r, 1, "    "+transcript.Highlight(snippet, s.query.Marks, c.Match))
}

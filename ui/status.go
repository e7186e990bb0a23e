package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

// status is what the foot of the screen has to tell.
type status struct {
	saved    string   // the open chat's last commit, once it is on disk
	said     string   // in passing, until the next key
	notices  []notice // until the next action
	progress []repo.Progress
}

type notice struct {
	text string
	bad  bool
}

func (a *app) say(text string) {
	a.status.said = text
}

// sayToo is for news that may come on the heels of the sync that brought it, and must not hide that one's result.
func (a *app) sayToo(text string) {
	if !strings.Contains(a.status.said, text) {
		a.say(strings.TrimPrefix(a.status.said+" · "+text, " · "))
	}
}

func (a *app) warn(text string) {
	a.addNotice(notice{text: text})
}

// failed shows an error, and reports whether there was one.
func (a *app) failed(err error) bool {
	if err != nil && !errors.Is(err, context.Canceled) {
		a.addNotice(notice{err.Error(), true})
	}
	return err != nil
}

func (a *app) addNotice(n notice) {
	const most = 3
	if s := &a.status; !slices.Contains(s.notices, n) {
		s.notices = append(s.notices[max(0, len(s.notices)-most+1):], n)
	}
}

func (a *app) noticeLines() (lines []string) {
	add := func(style func(string) string, sign, text string) {
		for _, line := range markdown.Plain(text, a.width-2-len([]rune(sign))) {
			lines, sign = append(lines, style(sign+line)), strings.Repeat(" ", len([]rune(sign)))
		}
	}
	for _, n := range a.status.notices {
		if n.bad {
			add(a.theme.Bad.Paint, "✗ ", n.text)
		} else {
			add(a.theme.Warn.Paint, "! ", n.text)
		}
	}
	if a.status.said != "" {
		add(a.theme.Accent.Paint, "", a.status.said)
	}
	return lines
}

// showProgress takes in a report of long work.
func (a *app) showProgress(p repo.Progress) {
	list := &a.status.progress
	switch i := slices.IndexFunc(*list, func(q repo.Progress) bool { return q.Task == p.Task }); {
	case p.Done >= p.Total && i >= 0:
		*list = slices.Delete(*list, i, i+1)
	case p.Done >= p.Total:
	case i >= 0:
		(*list)[i] = p
	default:
		*list = append(*list, p)
	}
}

func (a *app) progressLine() string {
	p := a.status.progress[len(a.status.progress)-1]
	var hint []string
	if i := slices.IndexFunc(a.status.progress, isImport); i >= 0 && importRuns(a) {
		p, hint = a.status.progress[i], a.hint("back", "cancel")
	}
	cells := max(4, min(30, a.width/4))
	done := int(int64(cells) * int64(p.Done) / int64(p.Total))
	first, size := utf8.DecodeRuneInString(p.Task)
	return fmt.Sprintf("%c%s %s%s %d%%  %s", unicode.ToUpper(first), term.CleanLine(p.Task[size:]),
		a.theme.Accent.Paint(strings.Repeat("█", done)), a.theme.Border.Paint(strings.Repeat("░", cells-done)),
		100*int64(p.Done)/int64(p.Total), strings.Join(hint, ""))
}

func (a *app) drawStatus(c *canvas, l layout) {
	c.lines(l.notice.inset(1, 0), a.noticeLines())
	if len(a.status.progress) > 0 {
		c.line(l.progress.inset(1, 0), 0, a.progressLine())
	}

	// The menu's key always shows. Then come the keys that matter now, the facts, and the keys that would be nice.
	r, dot := l.status.inset(1, 0), c.Faint.Paint(" · ")
	needed, nice := a.statusHints()
	menu, facts := a.hint("menu", "menu"), a.facts()
	var left, middle, right []string
	fits := func(more string) bool {
		return term.Width(strings.Join(slices.Concat(left, middle, menu, right, []string{more}), dot)) <= r.w
	}
	fill := func(into *[]string, items []string) {
		for _, item := range items {
			if fits(item) {
				*into = append(*into, item)
			}
		}
	}
	fill(&middle, needed)
	facts[0] = term.Truncate(facts[0], max(12, r.w/3))
	fill(&left, facts)
	fill(&right, nice)
	keys := strings.Join(slices.Concat(middle, menu, right), dot)
	c.line(r, 0, term.Fit(strings.Join(left, dot), r.w-term.Width(keys))+keys)
}

// facts are the left of the status line, starting with the model.
func (a *app) facts() []string {
	t := a.theme
	facts := []string{t.Warn.Paint("no model")}
	if model := a.model(); model != "" {
		facts[0] = term.CleanLine(model)
	}
	if limit := a.models.limits[a.model()]; limit > 0 && a.tokens > 0 {
		used, style := (100*a.tokens+limit-1)/limit, t.Faint
		if used >= 90 {
			style = t.Warn
		}
		facts = append(facts, style.Paint(fmt.Sprintf("context %d%%", used)))
	}
	switch {
	case replyUnsaved(a):
		facts = append(facts, t.Bad.Paint("not saved"))
	case a.status.saved != "" && a.past == nil:
		facts = append(facts, t.Faint.Paint("saved "+short(a.status.saved)))
	}
	return append(facts, a.syncFacts()...)
}

func (a *app) statusHints() (needed, nice []string) {
	nice = slices.Concat(a.hint("time_travel", "time travel"), a.hint("search", "search"), a.hint("next_pane", "panes"), a.hint("help", "help"))
	last := len(a.chat.Messages) - 1
	switch {
	case a.dialog != nil:
		return a.hint("back", "close"), nil
	case replyRuns(a):
		needed = a.hint("back", "stop")
	case a.draft().editing != nil:
		needed = a.hint("back", "cancel")
	case a.bare:
		needed = a.hint("select_text", "show the panes")
	case a.past != nil:
		if needed = a.hint("back", "return to now"); a.focus&inLists != 0 {
			needed = append(needed, a.hint("write", "write")...)
		}
	case a.focus == inTravel:
		needed = a.hint("back", "close")
	case a.focus == inComposer && last >= 0 && (a.chat.Messages[last].Status != "" || a.chat.Messages[last].Role == chat.User):
		needed = a.hint("regenerate", "retry")
	case a.focus == inComposer && !a.draft().Empty():
		nice = append(a.hint("newline", "new line"), nice...)
	}
	if a.focus == inChat && a.dialog == nil {
		if hasBranch(a) {
			needed = append(needed, a.keyHint(arrows(a.keyFor("previous_branch")+" "+a.keyFor("next_branch")), "branch"))
		}
		needed = append(needed, a.hints(inChat)...)
		nice = slices.Concat(a.hint("regenerate", "regenerate"), a.hint("write", "write"), nice)
	}
	return needed, nice
}

// arrows shortens the names of the arrow keys.
func arrows(keys string) string {
	return strings.NewReplacer("left right", "←→", "up down", "↑↓").Replace(keys)
}

func short(commit string) string {
	return commit[:min(len(commit), 7)]
}

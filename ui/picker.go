package ui

import (
	"cmp"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

// choice is one row of a picker.
type choice struct {
	label, detail string
	key           string // picks it at once, in a question
	words         string // more that the filter looks at
	run           func()
}

// picker is a list to choose from, which typing filters. With a fixed list it is a question, and has no filter.
type picker struct {
	title, intro string
	verb         string // what enter does
	empty        string // shown in place of an empty list
	note         string // shown under the list
	fixed        bool
	typed        func(text string) []choice // choices made from the filter itself; may be nil
	closed       func()                     // called if it is dismissed; may be nil

	cursor
	filter     field
	all, shown []choice
}

// newQuestion offers choices, and to cancel. Unless the first has a key of its own, y picks it.
func newQuestion(title, intro string, choices ...choice) *picker {
	p := &picker{title: title, intro: intro, fixed: true}
	choices[0].key = cmp.Or(choices[0].key, "y")
	p.set(append(choices, choice{label: "Cancel", key: "n", run: p.close}))
	return p
}

func (p *picker) close() {
	if p.closed != nil {
		p.closed()
	}
}

// set replaces the choices. A selection that the person has moved stays on its choice.
func (p *picker) set(choices []choice) {
	var chosen string
	if p.at > 0 {
		chosen = p.shown[p.at].label
	}
	p.all = choices
	p.narrow()
	p.at = max(0, slices.IndexFunc(p.shown, func(c choice) bool { return c.label == chosen }))
}

// narrow keeps the choices that have every word of the filter. Those that are or start with it come first.
func (p *picker) narrow() {
	text := strings.TrimSpace(p.filter.Text())
	folded := chat.Fold(text)
	words := strings.Fields(folded)
	var ranks [4][]choice
	for _, c := range p.all {
		label := chat.Fold(c.label)
		switch {
		case slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(label+" "+c.words, w) }):
		case label == folded || c.words == folded && folded != "":
			ranks[0] = append(ranks[0], c)
		case strings.HasPrefix(label, folded):
			ranks[1] = append(ranks[1], c)
		case strings.Contains(label, " "+folded):
			ranks[2] = append(ranks[2], c)
		default:
			ranks[3] = append(ranks[3], c)
		}
	}
	if p.shown, p.at = slices.Concat(ranks[:]...), 0; p.typed != nil && text != "" && len(ranks[0]) == 0 {
		p.shown = append(p.shown, p.typed(text)...)
	}
}

func (p *picker) input(a *app, k term.Key) {
	shortcut := slices.IndexFunc(p.shown, func(c choice) bool { return c.key != "" && c.key == strings.ToLower(k.Name) })
	switch by := p.step(k.Name); {
	case by != 0:
		p.move(by, len(p.shown))
	case k.Name == "enter":
		p.pick(a, p.at)
	case shortcut >= 0:
		p.pick(a, shortcut)
	case !p.fixed && p.filter.input(k):
		p.narrow()
	}
}

func (p *picker) pick(a *app, i int) {
	if i < len(p.shown) {
		a.dialog = nil
		p.shown[i].run()
	}
}

func (p *picker) draw(a *app, c *canvas, screen rect) {
	const mostRows = 16
	width := dialogWidth(screen, 64)
	var intro, note []string
	if p.intro != "" {
		intro = append(markdown.Plain(p.intro, width), "")
	}
	if p.note != "" {
		note = markdown.Wrap(c.Faint.Paint(term.CleanLine(p.note)), width)
	}
	height := len(intro) + max(1, min(len(p.shown), mostRows, screen.h-6)) + len(note)
	if !p.fixed {
		height++
	}
	hints := slices.Concat([]string{a.keyHint("enter", cmp.Or(p.verb, "choose")), a.keyHint("↑↓", "move")}, a.hint("back", "close"))
	drawDialog(c, screen, width, height, p.title, hints, func(r rect) {
		// In a small window, the choices come before the words about them.
		spare := max(0, r.h-min(len(p.shown)+1, 4))
		intro = intro[:min(len(intro), spare)]
		note = note[:min(len(note), spare-len(intro))]
		c.lines(r, intro)
		if r = r.rows(len(intro), r.h); !p.fixed {
			p.filter.draw(c, r, "> ", "type to filter", true)
			r = r.rows(1, r.h)
		}
		list, foot := r.split(r.h - len(note))
		c.lines(foot, note)
		p.drawList(a, c, list)
	})
}

func (p *picker) drawList(a *app, c *canvas, r rect) {
	c.onWheel(r, func(by int) { p.move(by, len(p.shown)) })
	from, to := p.window(len(p.shown), r.h)
	for i := from; i < to; i++ {
		x := p.shown[i]
		drawRow(c, r, i-from, term.CleanLine(x.label), c.Faint.Paint(term.CleanLine(cmp.Or(x.detail, x.key))), i == p.at)
		c.onClick(r.rows(i-from, 1), func() { p.pick(a, i) })
	}
	if len(p.shown) == 0 {
		c.line(r, 0, c.Faint.Paint("  "+cmp.Or(p.empty, "Nothing matches.")))
	}
}

package ui

import (
	"slices"
	"strings"

	"chathub/ui/markdown"
	"chathub/ui/term"
)

// prompt asks for some text.
type prompt struct {
	field
	title, intro string
	accept       func(text string) error // an error keeps the prompt open
	long         bool                    // it takes several lines
	complete     func()                  // what tab does; may be nil
	below        []string                // what tab found
	problem      error
}

func newPrompt(title, intro, text string, accept func(string) error) *prompt {
	p := &prompt{title: title, intro: intro, accept: accept}
	p.Set(text)
	return p
}

func (p *prompt) input(a *app, k term.Key) {
	p.problem, p.below = nil, nil
	switch {
	case k.Name == "enter":
		a.dialog = nil
		if p.problem = p.accept(p.Text()); p.problem != nil {
			a.dialog = p
		}
	case k.Name == "tab" && p.complete != nil:
		p.complete()
	case k.Name == "up":
		p.MoveRow(-1)
	case k.Name == "down":
		p.MoveRow(1)
	case p.long && k.Name == "":
		p.Paste(k.Text)
	case p.long && a.bound("newline", k):
		p.Type("\n")
	default:
		p.field.input(k)
	}
}

func (p *prompt) draw(a *app, c *canvas, screen rect) {
	const mostRows = 12
	width := dialogWidth(screen, 64)
	var intro, below []string
	if p.intro != "" {
		intro = append(markdown.Plain(p.intro, width), "")
	}
	hints := []string{a.keyHint("enter", "accept")}
	switch {
	case p.complete != nil:
		hints = append(hints, a.keyHint("tab", "complete"))
	case p.long:
		hints = append(hints, a.hint("newline", "new line")...)
	}
	for _, line := range flow(p.below, "  ", width) {
		below = append(below, c.Faint.Paint(term.CleanLine(line)))
	}
	if p.problem != nil {
		below = markdown.Wrap(c.Bad.Paint(strings.ReplaceAll(term.Clean(p.problem.Error()), "\n", " ")), width)
	}
	below = below[:min(len(below), mostRows/2)]
	rows := min(p.Height(max(1, width-2)), mostRows)
	drawDialog(c, screen, width, len(intro)+rows+len(below), p.title, slices.Concat(hints, a.hint("back", "cancel")), func(r rect) {
		intro = intro[:max(0, min(len(intro), r.h-1-len(below)))]
		c.lines(r, intro)
		r = r.rows(len(intro), r.h)
		text, foot := r.split(max(1, r.h-len(below)))
		drawEditor(c, text, &p.Editor, "> ", "", true)
		c.lines(foot, below)
	})
}

package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"

	"chathub/ui/term"
)

// pager shows a text that may be longer than the screen.
type pager struct {
	title  string
	render func(width int) []string
	port   viewport.Model
	width  int // that the text was laid out for
}

func newPager(title string, render func(width int) []string) *pager {
	return &pager{title: title, render: render}
}

func (p *pager) input(a *app, k term.Key) {
	switch {
	case a.bound("up", k):
		p.port.ScrollUp(1)
	case a.bound("down", k):
		p.port.ScrollDown(1)
	case a.bound("page_up", k):
		p.port.PageUp()
	case a.bound("page_down", k) || k.Name == "space":
		p.port.PageDown()
	case a.bound("top", k):
		p.port.GotoTop()
	case a.bound("end", k):
		p.port.GotoBottom()
	case k.Name == "enter" || k.Name == "q":
		a.dialog = nil
	}
}

func (p *pager) draw(a *app, c *canvas, screen rect) {
	if width := dialogWidth(screen, 100); width != p.width {
		p.width = width
		p.port.SetContent(strings.Join(p.render(width), "\n"))
	}
	p.port.Height = max(1, min(p.port.TotalLineCount(), screen.h-2))
	p.port.SetYOffset(p.port.YOffset)
	hints := a.hint("back", "close")
	if p.port.TotalLineCount() > p.port.Height {
		hints = slices.Concat(hints, []string{a.keyHint("↑↓ pgdown", "scroll"), c.Faint.Paint(fmt.Sprintf("%.0f%%", 100*p.port.ScrollPercent()))})
	}
	drawDialog(c, screen, p.width, p.port.Height, p.title, hints, func(r rect) {
		c.onWheel(r, func(by int) { p.port.SetYOffset(p.port.YOffset + 3*by) })
		c.lines(r, strings.Split(p.port.View(), "\n"))
	})
}

package ui

import (
	"strings"

	"chathub/ui/term"
)

// dialog is a box over the panes, which has the keys until it closes.
type dialog interface {
	// input takes a key that no action wanted, or a paste, which has no name.
	input(a *app, k term.Key)
	draw(a *app, c *canvas, screen rect)
}

// closer is a dialog that must know when it is dismissed.
type closer interface{ close() }

func (a *app) closeDialog() {
	d := a.dialog
	a.dialog = nil
	if d, ok := d.(closer); ok {
		d.close()
	}
}

// offer opens a dialog that nobody just asked for, unless it would take keys meant for something else.
func (a *app) offer(d dialog) (opened bool) {
	if opened = a.dialog == nil && a.draft().Empty(); opened {
		a.dialog = d
	}
	return opened
}

// dialogWidth is the width inside the border of a dialog that would like so much.
func dialogWidth(screen rect, wanted int) int {
	return max(1, min(wanted, screen.w-4))
}

// drawDialog clears a box with that much room inside, has contents fill it, and borders it. Small dialogs hang
// from one height, so that their first row stays put while their lists shrink.
func drawDialog(c *canvas, screen rect, width, height int, title string, hints []string, contents func(inner rect)) {
	w, h := min(screen.w, width+4), min(screen.h, height+2)
	box := rect{(screen.w - w) / 2, min(screen.h/6, (screen.h-h+1)/2), w, h}
	// A wide character that the border would cut in half is cleared too.
	cleared := rect{max(0, box.x-1), box.y, min(screen.w, box.w+2), box.h}
	for row := range cleared.h {
		c.line(cleared, row, strings.Repeat(" ", cleared.w))
	}
	contents(box.inset(2, 1))
	c.box(box, title, true)
	if lines := flow(hints, c.Faint.Paint(" · "), box.w-4); len(lines) > 0 {
		c.rule(box, box.h-1, "└", "┘", lines[0], c.Focus)
	}
}

package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// spot is a part of the screen that answers the mouse. Each pane leaves its own as it draws.
type spot struct {
	rect
	click func()
	wheel func(by int)
}

func (c *canvas) onClick(r rect, click func()) {
	c.spots = append(c.spots, spot{rect: r, click: click})
}

func (c *canvas) onWheel(r rect, wheel func(by int)) {
	c.spots = append(c.spots, spot{rect: r, wheel: wheel})
}

// point gives a click or a turn of the wheel to the spot that was drawn last there.
func (a *app) point(m tea.MouseMsg) {
	if m.Action != tea.MouseActionPress {
		return
	}
	a.View() // the frame on the screen may be a moment old
	by := map[tea.MouseButton]int{tea.MouseButtonWheelUp: -1, tea.MouseButtonWheelDown: 1}[m.Button]
	for _, s := range slices.Backward(a.spots) {
		switch {
		case !s.has(m.X, m.Y):
		case by != 0 && s.wheel != nil:
			s.wheel(by)
			return
		case m.Button == tea.MouseButtonLeft && s.click != nil:
			s.click()
			return
		}
	}
}

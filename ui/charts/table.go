package charts

import (
	"strings"

	"chathub/ui/term"
)

const (
	widestName, narrowestName = 30, 12
	narrowestBar              = 6
	gap                       = "  "
)

// row is a name, its figures, and a bar that is drawn in whatever room those leave.
type row struct {
	name    string
	figures []string
	bar     func(cells int) string // nil for none
}

// table lines rows up. Where room is short, names give way first, and then the bars.
func (p *page) table(rows []row) {
	names, figures := 0, make([]int, len(rows[0].figures))
	for _, r := range rows {
		names = max(names, term.Width(term.CleanLine(r.name)))
		for i, figure := range r.figures {
			figures[i] = max(figures[i], term.Width(figure))
		}
	}
	room := p.width
	for _, width := range figures {
		room -= len(gap) + width
	}
	names = min(names, widestName)
	cells := max(room-names-len(gap), narrowestBar)
	if left := room - cells - len(gap); left >= min(names, narrowestName) {
		names = left
	} else {
		names, cells = max(min(names, room), 1), 0
	}
	for _, r := range rows {
		line := term.Fit(term.CleanLine(r.name), names)
		for i, figure := range r.figures {
			line += gap + strings.Repeat(" ", figures[i]-term.Width(figure)) + figure
		}
		if r.bar != nil && cells > 0 {
			line += gap + r.bar(cells)
		}
		p.add(line)
	}
}

// bar is a value against the largest, to half a cell. It is a line, since blocks would run into their neighbours.
func (p *page) bar(value, most float64) func(int) string {
	return func(cells int) string {
		halves := (eighths(value, most, cells) + 3) / 4
		return p.Accent.Paint(strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2))
	}
}

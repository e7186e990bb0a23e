package markdown

import (
	"math"
	"slices"
	"strings"

	"chathub/ui/term"
	"chathub/ui/theme"
)

// maxWaiting is how much of a table's text decides its columns. Until then any row may move them, and the whole
// table is drawn again for each frame. After that, rows are drawn once.
const maxWaiting = 4096

// table is the table being drawn. Its slices are shared with copies of the painter, so they are only appended to.
type table struct {
	rowReader
	head    []cell
	names   []cell // the head as stacked rows repeat it
	waiting [][]cell
	size    int // of the waiting rows' text
	settled bool
	drawn   int      // rows, without the head
	needs   []extent // of each column
	widths  []int    // nil if the table is too wide for columns
	ruled   bool     // some row takes several lines, so rules part them all
}

// extent is the width that text would like, and that of its longest word.
type extent struct{ whole, word int }

type cell struct {
	runs []run
	extent
	line string // the cell on one line, if it has no line breaks
}

func (p *painter) tableRow(next piece) {
	t, style := &p.table, theme.Style("")
	if next.kind == tableHead {
		*t, style = table{}, p.theme.Bold
	}
	texts := t.cells(next)
	cells, needs := make([]cell, len(texts)), make([]extent, len(texts))
	copy(needs, t.needs)
	squeezed := false
	for i, text := range texts {
		cells[i] = p.cell(text, style)
		needs[i] = extent{max(needs[i].whole, cells[i].whole, 1), max(needs[i].word, cells[i].word, 1)}
		squeezed = squeezed || t.widths != nil && cells[i].word > t.widths[i]
	}
	t.needs = needs
	switch {
	case next.kind == tableHead:
		t.head = cells
	case !t.settled:
		t.waiting, t.size = append(t.waiting, cells), t.size+len(next.text)+len(cells)
		if t.size > maxWaiting {
			p.settleTable()
		}
	default:
		// A late row that would have a word broken starts the table afresh, if that gives it more room.
		if squeezed && widens(t.widths, fitColumns(needs, p.room), cells) {
			p.closeTable()
			p.settleTable()
		}
		p.bodyRow(cells)
	}
}

func widens(old, fitted []int, cells []cell) bool {
	for i, width := range fitted {
		if cells[i].word > old[i] && cells[i].word <= width {
			return true
		}
	}
	return false
}

func (p *painter) cell(text string, style theme.Style) cell {
	if text == "" {
		return cell{}
	}
	c := cell{runs: p.styled(inlineCell(text), style)}
	l := layOut(c.runs, math.MaxInt32, false)
	for _, r := range l.rows {
		c.whole = max(c.whole, r.width)
	}
	if c.word = l.longest; len(l.rows) == 1 {
		c.line = l.paint(l.rows[0])
	}
	return c
}

// fitColumns shares out the room, or returns nil if columns would be too narrow to read.
func fitColumns(needs []extent, room int) []int {
	const narrowest, longWord = 8, 16
	room -= 3*len(needs) + 1
	widths := make([]int, len(needs))
	for i, need := range needs {
		widths[i] = max(min(need.whole, narrowest), min(need.word, longWord))
		room -= widths[i]
	}
	if room < 0 {
		return nil
	}
	for ; room > 0; room-- {
		poorest := -1
		for i, need := range needs {
			if widths[i] < need.whole && (poorest < 0 || widths[i] < widths[poorest]) {
				poorest = i
			}
		}
		if poorest < 0 {
			break
		}
		widths[poorest]++
	}
	return widths
}

// settleTable fixes the columns, and draws the head and the rows that waited for them.
func (p *painter) settleTable() {
	t := &p.table
	t.widths, t.settled, t.drawn = fitColumns(t.needs, p.room), true, 0
	if t.widths != nil {
		for _, cells := range t.waiting {
			for i, c := range cells {
				t.ruled = t.ruled || c.whole > 0 && (c.line == "" || c.whole > t.widths[i])
			}
		}
		p.border("╭", "┬", "╮")
		p.gridRow(t.head)
	}
	for _, cells := range t.waiting {
		p.bodyRow(cells)
	}
	t.waiting = nil
}

func (p *painter) closeTable() {
	t := &p.table
	if !t.settled {
		p.settleTable()
	}
	switch {
	case t.widths != nil:
		p.border("╰", "┴", "╯")
	case t.drawn == 0:
		p.stackedRow(make([]cell, len(t.head)))
	}
}

func (p *painter) bodyRow(cells []cell) {
	t := &p.table
	if t.widths == nil {
		p.stackedRow(cells)
	} else {
		if t.drawn == 0 || t.ruled {
			p.border("├", "┼", "┤")
		}
		p.gridRow(cells)
	}
	t.drawn++
}

func (p *painter) border(start, joint, end string) {
	parts := make([]string, len(p.table.widths))
	for i, width := range p.table.widths {
		parts[i] = strings.Repeat("─", width+2)
	}
	p.put(p.theme.Border.Paint(start + strings.Join(parts, joint) + end))
}

func (p *painter) gridRow(cells []cell) {
	t, bar := &p.table, p.theme.Border.Paint("│")
	wrapped, height := make([]layout, len(cells)), 1
	for i, c := range cells {
		if c.line == "" || c.whole > t.widths[i] {
			wrapped[i] = layOut(c.runs, t.widths[i], false)
			height = max(height, len(wrapped[i].rows))
		}
	}
	for y := range height {
		var b strings.Builder
		b.Grow(2 * p.room)
		for i, c := range cells {
			text, spare := "", t.widths[i]
			if l := &wrapped[i]; y < len(l.rows) {
				text, spare = l.paint(l.rows[y]), spare-l.rows[y].width
			} else if y == 0 {
				text, spare = c.line, spare-c.whole
			}
			before := [...]int{left: 0, centre: spare / 2, right: spare}[t.align[i]]
			for _, part := range [...]string{bar, spaces(before + 1), text, spaces(spare - before + 1)} {
				b.WriteString(part)
			}
		}
		b.WriteString(bar)
		p.put(b.String())
	}
}

// stackedRow draws a row as a line for each cell. The first row names even its empty cells, and in full, so no
// heading is lost.
func (p *painter) stackedRow(cells []cell) {
	t := &p.table
	names := t.head
	if t.drawn > 0 {
		names = t.names
		p.rule(min(p.room, 12))
	}
	for i, c := range cells {
		switch name := names[i].runs; {
		case name != nil && (c.runs != nil || t.drawn == 0):
			p.putWrapped(slices.Concat(name, []run{{text: ": ", style: p.theme.Faint}}, c.runs))
		case c.runs != nil:
			p.putWrapped(c.runs)
		}
	}
	if t.drawn == 0 {
		t.names = shortened(t.head)
	}
}

// shortened cuts long headings down, since each row repeats them.
func shortened(head []cell) []cell {
	const longest = 40
	head = slices.Clone(head)
	for i, c := range head {
		if c.whole > longest {
			start := c.runs[0]
			start.text = term.Truncate(term.CleanLine(start.text)+"…", longest)
			head[i].runs = []run{start}
		}
	}
	return head
}

package markdown

import (
	"slices"
	"strconv"
	"strings"

	"chathub/ui/syntax"
	"chathub/ui/term"
	"chathub/ui/theme"
)

// painter turns pieces into terminal lines. A copy with lines of its own carries on from the same place.
type painter struct {
	theme *theme.Theme
	width int
	lines []string

	block        kind   // of the piece that started the open block
	lead, margin string // before the block's next line, and before those after it
	room         int    // the width inside the margin
	carried      []run  // the last row of a line that was cut
	lexer        syntax.Lexer
	table        table
}

func (p *painter) draw(next piece) {
	if next.first {
		p.open(next)
	}
	switch next.kind {
	case prose:
		p.flow(p.styled(inline(next.text), ""), next)
	case heading:
		p.heading(next)
	case maths:
		p.flow([]run{{text: next.text, style: p.theme.Code}}, next)
	case rule:
		p.rule(p.room)
	case codeLabel:
		p.codeLabel(next.text)
	case code:
		p.code(next)
	case tableHead, tableRow:
		p.tableRow(next)
	}
}

func (p *painter) open(next piece) {
	previous := p.block
	p.close()
	p.block = next.kind
	if previous != nothing && (next.gap || next.kept == 0 && (previous != prose || next.kind != prose)) {
		p.setMargin(next.path[:next.kept], next.kept)
		p.put("")
	}
	p.setMargin(next.path, next.kept)
}

func (p *painter) close() {
	switch p.block {
	case codeLabel:
		p.rule(p.room)
	case tableHead:
		p.closeTable()
	}
}

// setMargin draws the containers. Where they would squeeze the text, the outer ones lose their columns.
func (p *painter) setMargin(path []container, kept int) {
	const enough = 20
	p.lead, p.margin, p.room = "", "", p.width
	var lead, crowded string
	for i, c := range slices.Backward(path) {
		mark, width := p.mark(c, path[:i])
		under := spaces(width)
		if c.isQuote() {
			under = mark
		}
		switch {
		case p.room-width < min(enough, p.width/2+1):
			if i >= kept {
				crowded = mark + crowded
			}
			continue
		case i >= kept:
			lead = mark + lead
		default:
			lead = under + lead
		}
		p.margin, p.room = under+p.margin, p.room-width
	}
	if crowded != "" {
		p.lines = append(p.lines, Wrap(crowded, p.width)...)
	}
	p.lead = lead
}

func (p *painter) mark(c container, outer []container) (mark string, width int) {
	t := p.theme
	switch {
	case c.isQuote():
		return t.Quote.Paint("│") + " ", 2
	case c.isOrdered():
		number := strconv.Itoa(c.shown) + string(c.mark)
		mark, width = t.Accent.Paint(number)+" ", len(number)+1
	case c.task == 0:
		depth := 0
		for _, o := range outer {
			if !o.isQuote() && !o.isOrdered() {
				depth++
			}
		}
		return t.Accent.Paint([]string{"•", "◦", "‣"}[depth%3]) + " ", 2
	}
	switch c.task {
	case ' ':
		return mark + t.Faint.Paint("[ ]") + " ", width + 4
	case 'x':
		return mark + t.Good.Paint("[✓]") + " ", width + 4
	}
	return mark, width
}

func (p *painter) put(line string) {
	if line == "" {
		p.lead = strings.TrimRight(p.lead, " ")
	}
	p.lines, p.lead = append(p.lines, p.lead+line), p.margin
}

func (p *painter) putWrapped(runs []run) {
	for _, line := range wrap(runs, p.room) {
		p.put(line)
	}
}

// flow wraps a piece. If its line goes on, the last row waits for the rest, unless it is swollen with text of no width.
func (p *painter) flow(runs []run, of piece) {
	const narrowest = 8
	runs, p.carried = slices.Concat(p.carried, runs), nil
	l, goesOn := layOut(runs, p.room, of.kind == code), ""
	// In code, a break that is only the screen's must not pass for the end of a line.
	if of.kind == code && len(l.rows) > 1 && p.room >= narrowest {
		l, goesOn = layOut(runs, p.room-1, true), p.theme.Faint.Paint("↴")
	}
	for i, r := range l.rows {
		switch {
		case i < len(l.rows)-1:
			p.put(l.paint(r) + goesOn)
		case of.cut && len(l.text)-r.start < maxPiece:
			l.runs(r.start, len(l.text), func(part run) { p.carried = append(p.carried, part) })
		default:
			p.put(l.paint(r))
		}
	}
}

// styled gives spans their styles. What a theme cannot show by style keeps the marks that it was written with.
func (p *painter) styled(spans []span, base theme.Style) []run {
	t := p.theme
	styles := [...]theme.Style{t.Bold, t.Italic, t.Strike, t.Code, t.Code, t.Link, t.Faint} // in the order of the looks
	runs := make([]run, len(spans))
	for i, s := range spans {
		r := run{text: s.text, style: base}
		for bit, style := range styles {
			if s.look&(1<<bit) != 0 {
				r.style += style
			}
		}
		if s.look&literal != 0 && t.Code == "" {
			r.text = "`" + r.text + "`"
		}
		if s.look&struck != 0 && t.Strike == "" {
			r.text = "~~" + r.text + "~~"
		}
		if t.Hyperlinks {
			r.link = s.link
		}
		runs[i] = r
	}
	return runs
}

func (p *painter) heading(h piece) {
	t := p.theme
	style := []theme.Style{t.Heading + t.Underline, t.Heading + t.Underline, t.Heading, t.Bold}[min(h.level, 4)-1]
	runs := p.styled(inline(h.text), style)
	// Without colour, only its marks tell a heading from bold text.
	if t.Accent == "" && h.first {
		runs = slices.Insert(runs, 0, run{text: strings.Repeat("#", h.level) + " ", style: t.Bold})
	}
	p.flow(runs, h)
}

func (p *painter) rule(width int) {
	p.put(p.line(width))
}

func (p *painter) line(width int) string {
	return p.theme.Border.Paint(strings.Repeat("─", width))
}

// codeLabel starts a block of code. Rules above and below set it off, since a gutter would end up in a selection.
func (p *painter) codeLabel(label string) {
	p.lexer = syntax.New(label)
	label = term.CleanLine(label)
	name := p.theme.Faint.Paint(" " + label + " ")
	if rest := p.room - term.Width(name) - 2; label != "" && rest >= 0 {
		p.put(p.line(2) + name + p.line(rest))
		return
	}
	if label != "" {
		p.putWrapped([]run{{text: label, style: p.theme.Faint}})
	}
	p.rule(p.room)
}

func (p *painter) code(line piece) {
	t := p.theme
	styles := [...]theme.Style{
		syntax.Keyword: t.Keyword, syntax.Type: t.Type, syntax.Function: t.Function, syntax.String: t.String,
		syntax.Number: t.Number, syntax.Comment: t.Comment, syntax.Added: t.Good, syntax.Removed: t.Bad,
	}
	runs := make([]run, 0, 32)
	for kind, token := range p.lexer.Tokens(line.text) {
		runs = append(runs, run{text: token, style: styles[kind]})
	}
	if !line.cut {
		p.lexer.EndLine()
	}
	p.flow(runs, line)
}

package markdown

import "strings"

// The functions here recognise the lines that start or shape a block. Each takes a line without its indentation.

func openingFence(text string) (fence, label string) {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return "", ""
	}
	label = strings.TrimLeft(text, text[:1])
	if strings.Contains(label, text[:1]) {
		return "", ""
	}
	return text[:len(text)-len(label)], strings.TrimSpace(label)
}

func atxHeading(text string) (level int, title string) {
	title = strings.TrimLeft(text, "#")
	level = len(text) - len(title)
	if level == 0 || level > 6 || indentOf(title) == 0 || isBlank(title) {
		return 0, ""
	}
	title = strings.TrimSpace(title)
	if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
		title = strings.TrimSpace(bare)
	}
	return level, title
}

// setextLevel wants three marks, or else each list that streams in would first flash a heading.
func setextLevel(text string) int {
	switch {
	case len(text) >= 3 && strings.Trim(text, "=") == "":
		return 1
	case len(text) >= 3 && strings.Trim(text, "-") == "":
		return 2
	}
	return 0
}

func isRule(text string) bool {
	return text != "" && strings.ContainsAny(text[:1], "-*_") &&
		strings.Trim(text, text[:1]+" \t\r") == "" && strings.Count(text, text[:1]) >= 3
}

// mathsCloser returns the mark that ends the display maths which this line leaves open, or "".
func mathsCloser(text string) string {
	if rest, ok := strings.CutPrefix(text, `\begin{`); ok {
		if name, rest, ok := strings.Cut(rest, "}"); ok && !strings.Contains(rest, `\end{`+name+"}") {
			return `\end{` + name + "}"
		}
	}
	for _, pair := range [][2]string{{"$$", "$$"}, {`\[`, `\]`}} {
		if rest, ok := strings.CutPrefix(text, pair[0]); ok && !strings.Contains(rest, pair[1]) && !strings.HasPrefix(rest, "$") {
			return pair[1]
		}
	}
	return ""
}

// trailingMaths splits off a mark that opens display maths at the end of a sentence.
func trailingMaths(text string) (sentence, mark string) {
	trimmed := strings.TrimRight(text, " \t\r")
	for _, mark := range []string{"$$", `\[`} {
		if sentence, ok := strings.CutSuffix(trimmed, " "+mark); ok && strings.Count(sentence, "$$")%2 == 0 && !isBlank(sentence) {
			return sentence, mark
		}
	}
	return text, ""
}

// alignment is where a column's text sits.
type alignment int

const (
	left alignment = iota
	centre
	right
)

// maxColumns bounds the cells that a short row is filled out to. A wider table is shown as text.
const maxColumns = 32

// alignments reads the line under a table's head, and returns nil for any other line.
func alignments(text string) []alignment {
	if strings.Trim(text, "|-: \t") != "" || !strings.Contains(text, "|") || !strings.Contains(text, "-") {
		return nil
	}
	cells := splitCells(text, "")
	if len(cells) > maxColumns {
		return nil
	}
	var align []alignment
	for _, cell := range cells {
		switch {
		case !strings.HasSuffix(cell, "-:"):
			align = append(align, left)
		case strings.HasPrefix(cell, ":"):
			align = append(align, centre)
		default:
			align = append(align, right)
		}
	}
	return align
}

// splitCells splits a table's row. A bar between a pair of the quotes splits nothing: models seldom escape it there.
func splitCells(text, quotes string) []string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "|")
	var cells []string
	start := 0
	add := func(end int) {
		cells = append(cells, strings.ReplaceAll(strings.TrimSpace(text[start:end]), `\|`, "|"))
		start = end + 1
	}
	for i := 0; i < len(text); i++ {
		switch {
		case strings.IndexByte(quotes, text[i]) >= 0 && strings.Count(text, text[i:i+1])%2 == 0:
			i += 1 + strings.IndexByte(text[i+1:], text[i])
		case text[i] == '|' && (i == 0 || text[i-1] != '\\'):
			add(i)
		}
	}
	if start < len(text) || len(cells) == 0 {
		add(len(text))
	}
	return cells
}

// rowReader turns the pieces of a table into rows that all have the same number of cells.
type rowReader struct {
	align  []alignment
	resume int // the column in which a cut row goes on
}

func (r *rowReader) cells(p piece) []string {
	cells := splitCells(p.text, "`")
	// Dollars are more often prices than maths, so they hide bars only if that makes the row fit.
	if len(cells) > len(r.align) && p.kind == tableRow {
		if fewer := splitCells(p.text, "`$"); len(fewer) == len(r.align) {
			cells = fewer
		}
	}
	cells = append(make([]string, r.resume), cells...)
	if p.kind == tableHead {
		r.align = make([]alignment, max(len(cells), len(p.align)))
		copy(r.align, p.align)
	}
	// Cells beyond the head's go into the last column rather than be lost.
	if last := len(r.align) - 1; len(cells) > last {
		cells = append(cells[:last], strings.Join(cells[last:], " | "))
	}
	r.resume = 0
	if p.cut {
		r.resume = len(cells) - 1
	}
	return append(cells, make([]string, len(r.align)-len(cells))...)
}

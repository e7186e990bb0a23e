package transcript

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"chathub/ui/theme"
)

// Reveal selects a message, and brings its first marked words into the window, unfolding them if need be.
func (v *View) Reveal(i int) {
	if m := v.message(i); v.Marks != nil && len(v.Marks(m.Reasoning)) > 0 {
		v.unfolded[m.ID] = true
	}
	v.selected, v.top, v.follow = i, place{i, 0}, false
	for b, line := v.block(i), 1; v.Marks != nil && line < b.Len(); line++ {
		if len(v.Marks(ansi.Strip(b.Line(line)))) > 0 {
			if line >= v.height-1 {
				v.top.line = line - v.height/3
			}
			return
		}
	}
}

func (v *View) mark(line string) string {
	if v.Marks == nil {
		return line
	}
	return Highlight(line, v.Marks, v.theme.Match)
}

// Highlight paints the words that marks finds in a styled line.
func Highlight(line string, marks func(string) [][2]int, style theme.Style) string {
	plain := ansi.Strip(line)
	var b strings.Builder
	done := 0
	for _, m := range marks(plain) {
		from, to := ansi.StringWidth(plain[:m[0]]), ansi.StringWidth(plain[:m[1]])
		if from < done {
			continue
		}
		if from > done {
			b.WriteString(ansi.Cut(line, done, from))
		}
		b.WriteString(style.Paint(plain[m[0]:m[1]]))
		done = to
	}
	return b.String() + ansi.TruncateLeft(line, done, "")
}

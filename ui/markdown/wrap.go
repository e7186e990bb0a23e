package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"chathub/ui/term"
	"chathub/ui/theme"
)

// Plain wraps any text as it was typed. Even an empty text takes a line.
func Plain(text string, width int) []string {
	return wrap([]run{{text: term.Clean(text)}}, width)
}

// Wrap wraps clean text that has styles or links in it. Each line closes those that it opens.
func Wrap(styled string, width int) []string {
	var runs []run
	var as run
	for {
		before, after, found := strings.Cut(styled, "\x1b")
		if as.text = before; before != "" {
			runs = append(runs, as)
		}
		if !found {
			return wrap(runs, width)
		}
		sequence, _, n, _ := ansi.DecodeSequence(styled[len(before):], ansi.NormalState, nil)
		styled = after[max(n, 1)-1:]
		switch link, isLink := strings.CutPrefix(sequence, "\x1b]8;"); {
		case isLink:
			_, as.link, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(link, "\a"), "\x1b\\"), ";")
		case sequence == theme.Reset || sequence == ansi.ResetStyle:
			as.style = ""
		case strings.HasPrefix(sequence, "\x1b[") && strings.HasSuffix(sequence, "m"):
			as.style += theme.Style(sequence)
		}
	}
}

func wrap(runs []run, width int) []string {
	var lines []string
	l := layOut(runs, width, false)
	for _, r := range l.rows {
		lines = append(lines, l.paint(r))
	}
	return lines
}

// run is text in one style.
type run struct {
	text  string
	style theme.Style
	link  string
}

// layout is styled text broken into rows.
type layout struct {
	text    string
	styles  []styleEnd // from the row to be painted next
	rows    []row
	width   int
	longest int // the width of the widest stretch with no place to break
}

// styleEnd is the style of the text up to an offset.
type styleEnd struct {
	end   int
	style theme.Style
	link  string
}

// row is a stretch of a layout's text, and its width.
type row struct{ start, end, width int }

// layOut breaks prose between words. Code keeps all its spaces, and breaks at one only near the end of a row.
func layOut(runs []run, width int, isCode bool) layout {
	l := layout{width: max(width, 1)}
	l.join(runs)
	var (
		now      row  // up to its last visible character
		column   int  // with the spaces after that
		fits     row  // now, at the last place to break
		next     row  // what has come since that place
		previous rune // 0 at the start of a line
		wasWide  bool
	)
	for at, style := 0, 0; at < len(l.text); {
		for l.styles[style].end <= at {
			style++
		}
		r, size, w := firstGrapheme(l.text[at:l.styles[style].end])
		isWide := breaksFreely(r, w)
		end := at + size
		switch w = min(w, l.width); {
		case r == '\n':
			l.rows = append(l.rows, now)
			now, fits, next, column, r = row{end, end, 0}, row{}, row{}, 0, 0
		case r == ' ' && size == 1 && !isCode:
			column++
		default:
			if (!isCode || column > l.width*3/4) && (previous == ' ' || (isWide || wasWide) && mayBreak(previous, r)) {
				fits, next = now, row{at, at, 0}
			}
			if column+w > l.width && fits.width > 0 {
				l.rows = append(l.rows, fits)
				now, fits, column = next, row{}, next.width
			}
			if column+w > l.width {
				if now.width > 0 {
					l.rows = append(l.rows, now)
				}
				now, column = row{at, at, 0}, 0
			}
			column += w
			now.end, now.width, next.end, next.width = end, column, end, next.width+w
			l.longest = max(l.longest, next.width)
		}
		at, previous, wasWide = end, r, isWide
	}
	l.rows = append(l.rows, now)
	return l
}

// join makes one text of the runs, with spaces for tabs.
func (l *layout) join(runs []run) {
	var b strings.Builder
	column, measured := 0, 0
	for _, r := range runs {
		for rest, tab := r.text, true; tab; {
			var before string
			before, rest, tab = strings.Cut(rest, "\t")
			if b.WriteString(before); !tab {
				break
			}
			since := b.String()[measured:]
			if i := strings.LastIndexByte(since, '\n'); i >= 0 {
				column, since = 0, since[i+1:]
			}
			column += term.Width(since)
			b.WriteString(spaces(advance(column, '\t') - column))
			column, measured = 0, b.Len()
		}
		if n := len(l.styles); n > 0 && l.styles[n-1].style == r.style && l.styles[n-1].link == r.link {
			l.styles[n-1].end = b.Len()
		} else if r.text != "" {
			l.styles = append(l.styles, styleEnd{b.Len(), r.style, r.link})
		}
	}
	l.text = b.String()
}

// runs returns the text between two offsets. Calls go from the start of the text to its end.
func (l *layout) runs(start, end int, each func(run)) {
	for start < end {
		s := l.styles[0]
		if s.end <= start {
			l.styles = l.styles[1:]
			continue
		}
		each(run{l.text[start:min(end, s.end)], s.style, s.link})
		start = s.end
	}
}

func (l *layout) paint(r row) string {
	var b strings.Builder
	b.Grow(r.end - r.start)
	// A selector with nothing to select would widen the margin's last space.
	for strings.HasPrefix(l.text[r.start:r.end], "\ufe0f") {
		r.start += len("\ufe0f")
	}
	l.runs(r.start, r.end, func(part run) {
		if l.width == 1 && term.Width(part.text) > 1 {
			part.text = "…"
		}
		if part.link != "" {
			b.WriteString("\x1b]8;;" + part.link + "\x1b\\")
		}
		b.WriteString(part.style.Paint(part.text))
		if part.link != "" {
			b.WriteString("\x1b]8;;\x1b\\")
		}
	})
	return b.String()
}

func firstGrapheme(text string) (first rune, size, width int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return rune(text[0]), 1, 1
	}
	cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	first, _ = utf8.DecodeRuneInString(cluster)
	return first, len(cluster), width
}

// breaksFreely reports whether a line may break beside the character without a space. Korean has its spaces.
func breaksFreely(r rune, width int) bool {
	return (width > 1 || isUnspaced(r)) && !unicode.Is(unicode.Hangul, r)
}

// The line-start and line-end rules of Japanese.
const (
	neverStarts = "、。，．・：；？！）］｝〕〉》」』】〙〗’”ー〜～…‥々ゝゞヽヾぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶ％｡､｣･ｰﾞﾟ,.:;?!)]}%"
	neverEnds   = "（［｛〔〈《「『【〘〖‘“｢￥＄([{"
)

func mayBreak(before, after rune) bool {
	return !strings.ContainsRune(neverStarts, after) && !strings.ContainsRune(neverEnds, before)
}

func spaces(n int) string {
	return strings.Repeat(" ", max(n, 0))
}

package transcript

import (
	"strings"

	"chathub/ui/markdown"
)

// lines is text laid out at the view's width.
type lines interface {
	Len() int
	Line(i int) string
}

type fixed []string

func (f fixed) Len() int          { return len(f) }
func (f fixed) Line(i int) string { return f[i] }

// quoted sets lines off behind a bar.
type quoted struct {
	lines
	bar string
}

func (q quoted) Line(i int) string { return q.bar + q.lines.Line(i) }

// block is the parts of one message, one under another.
type block []lines

func (b block) Len() (n int) {
	for _, part := range b {
		n += part.Len()
	}
	return n
}

func (b block) Line(i int) string {
	for _, part := range b {
		if i < part.Len() {
			return part.Line(i)
		}
		i -= part.Len()
	}
	return ""
}

// slot names one text of a message.
type slot struct{ message, part string }

// drawing is a text as it was last laid out.
type drawing struct {
	text   string
	plain  fixed
	stream *markdown.Stream
}

// cached returns the drawing in a slot. The cache is emptied when it is full, as a window needs only a few.
func (v *View) cached(s slot) *drawing {
	const most = 512
	if v.drawn[s] == nil {
		if len(v.drawn) >= most {
			clear(v.drawn)
		}
		v.drawn[s] = &drawing{}
	}
	return v.drawn[s]
}

// plain lays out text as it was typed.
func (v *View) plain(s slot, text string, width int) lines {
	d := v.cached(s)
	if d.plain == nil || d.text != text {
		d.plain = markdown.Plain(strings.TrimRight(text, "\r\n"), width)
	}
	d.text = text
	return d.plain
}

// markdown lays out a model's text. If that has only grown, just the new end is read.
func (v *View) markdown(s slot, text string, width int) lines {
	d := v.cached(s)
	if d.stream == nil || !strings.HasPrefix(text, d.text) {
		d.text, d.stream = "", markdown.NewStream(width, v.theme)
	}
	if len(text) > len(d.text) {
		d.stream.Write(text[len(d.text):])
	}
	d.text = text
	return d.stream
}

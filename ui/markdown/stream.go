// Package markdown draws Markdown as styled terminal lines while it arrives, and as HTML for an export.
//
// A parser cuts the text into pieces of bounded size that later text cannot change, and a painter draws each
// piece once. Only the unfinished piece is drawn again as tokens come, so the length of a reply costs nothing.
// Every line is at most the given width, holds no control characters but its own styles and links, and closes those.
package markdown

import (
	"unicode/utf8"

	"chathub/ui/term"
	"chathub/ui/theme"
)

// Render draws a whole text.
func Render(src string, width int, t *theme.Theme) []string {
	s := NewStream(width, t)
	s.Write(src)
	s.update()
	return append(s.painter.lines, s.tail...)
}

// Stream draws a text that grows. Its lines always equal Render of all the text so far. It is for one goroutine.
type Stream struct {
	parser  parser
	painter painter  // its lines are final
	tail    []string // how the text would end if no more came
	unread  []byte   // as written
	pending string   // clean, but not a whole line yet
	stale   bool
}

// NewStream starts an empty text.
func NewStream(width int, t *theme.Theme) *Stream {
	s := &Stream{painter: painter{theme: t, width: max(width, 1)}}
	s.parser.emit = s.painter.draw
	return s
}

// Write adds text, which may end anywhere. Nothing is drawn until a line is asked for.
func (s *Stream) Write(text string) {
	s.unread, s.stale = append(s.unread, text...), true
}

// Len is the number of lines.
func (s *Stream) Len() int {
	s.update()
	return len(s.painter.lines) + len(s.tail)
}

// Line returns one of the lines, counting from 0.
func (s *Stream) Line(i int) string {
	s.update()
	if final := s.painter.lines; i >= len(final) {
		return s.tail[i-len(final)]
	}
	return s.painter.lines[i]
}

func (s *Stream) update() {
	if !s.stale {
		return
	}
	whole := wholeLength(s.unread)
	s.pending = s.parser.feed(s.pending + term.Clean(string(s.unread[:whole])))
	s.unread, s.stale = append([]byte(nil), s.unread[whole:]...), false

	parser, painter := s.parser, s.painter
	parser.emit, painter.lines = painter.draw, s.tail[:0]
	parser.finish(parser.feed(s.pending + term.Clean(string(s.unread))))
	painter.close()
	s.tail = painter.lines
}

// wholeLength leaves out an end whose meaning depends on the next byte: half a character, or half of a CRLF.
func wholeLength(text []byte) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRune(text[i:]) || string(text[i:]) == "\r" {
				return i
			}
			break
		}
	}
	return len(text)
}

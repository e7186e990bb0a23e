package importer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// value is one item of a JSON file, cut out but not parsed.
type value struct {
	data  []byte   // only the start, if it is too large
	keys  []string // of an object
	large bool
	alone bool // it is the whole file
}

func (v *value) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(v.keys, key) })
}

// splitter cuts JSON into items: the elements of a list, the lines of JSON Lines, or the "conversations" of an
// object. It follows only quotes and brackets. Unlike a decoder, it can therefore pass over an item that is
// malformed or too large to hold, and go on with the next.
type splitter struct {
	in    *bufio.Reader
	limit int    // of an item, in bytes
	last  value  // the item being cut, so that after an error it shows what the file was
	room  []byte // reused for each item
}

func newSplitter(r io.Reader) *splitter {
	return &splitter{in: bufio.NewReaderSize(r, 64<<10), limit: maxConversation}
}

// split calls emit for each item, and gives io.ErrUnexpectedEOF for a file that is cut short.
func (s *splitter) split(emit func(value) error) error {
	for first := true; ; first = false {
		c, err := s.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case c == '[':
			err = s.list(emit)
		case c == '{':
			err = s.object(first, emit)
		default: // a line of JSON Lines that is no JSON
			if err = emit(value{data: []byte{c}}); err == nil {
				err = s.skipLine()
			}
		}
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
}

// next looks at the first byte of the next item.
func (s *splitter) next() (byte, error) {
	for {
		c, err := s.in.ReadByte()
		if err != nil {
			return 0, err
		} else if c > ' ' && c != ',' {
			return c, s.in.UnreadByte()
		}
	}
}

func (s *splitter) skipLine() error {
	for {
		if _, err := s.in.ReadSlice('\n'); errors.Is(err, io.EOF) {
			return nil
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (s *splitter) list(emit func(value) error) error {
	_, _ = s.in.Discard(1)
	for {
		c, err := s.next()
		switch {
		case err != nil:
			return err
		case c == ']':
			_, err = s.in.Discard(1)
			return err
		case c == '}':
			return errors.New("its brackets do not match, so the rest cannot be read: download it again")
		}
		if _, err := s.cut(scan{}); err != nil {
			return err
		} else if err := emit(s.last); err != nil {
			return err
		}
	}
}

// object reads an object at the top of a file, which is an item unless it wraps a list of them.
func (s *splitter) object(first bool, emit func(value) error) error {
	wraps, err := s.cut(scan{top: true})
	switch {
	case err != nil:
		return err
	case wraps:
		if err = s.list(emit); err == nil {
			_, err = s.cut(scan{depth: 1})
		}
		return err
	}
	_, err = s.next()
	s.last.alone = first && errors.Is(err, io.EOF)
	return emit(s.last)
}

// scan is how far the cutting of an item has come.
type scan struct {
	top               bool // the item is not in a list
	depth             int
	inString, escaped bool
	stringAt          int // where the last string started
}

// cut reads one item into s.last. It stops early, and says so, at a list of conversations in a top object.
func (s *splitter) cut(at scan) (wraps bool, err error) {
	s.last, s.room = value{}, s.room[:0]
	for done := false; !done; {
		if _, err := s.in.Peek(1); err != nil {
			return false, err
		}
		chunk, _ := s.in.Peek(s.in.Buffered())
		var n int
		n, done, wraps = s.advance(&at, chunk)
		if s.last.large = s.last.large || len(s.room)+n > s.limit; !s.last.large {
			s.room = append(s.room, chunk[:n]...)
		}
		_, _ = s.in.Discard(n)
	}
	if s.last.large || cap(s.room) > 4<<20 {
		s.last.data, s.room = s.room, nil
	} else {
		s.last.data = bytes.Clone(s.room)
	}
	return wraps, nil
}

// advance returns how much of a chunk belongs to the item, and whether the item ends there.
func (s *splitter) advance(at *scan, chunk []byte) (n int, done, wraps bool) {
	for n < len(chunk) {
		if at.inString {
			n += at.skipString(chunk[n:])
			continue
		}
		switch c := chunk[n]; c {
		case '"':
			at.inString, at.stringAt = true, len(s.room)+n
		case ':':
			if at.depth == 1 {
				s.noteKey(at.stringAt, chunk[:n])
			}
		case '{', '[':
			if keys := s.last.keys; c == '[' && at.top && at.depth == 1 && len(keys) > 0 && keys[len(keys)-1] == "conversations" {
				return n, true, true
			}
			at.depth++
		case '}', ']':
			if at.depth == 0 {
				return n, true, false
			} else if at.depth--; at.depth == 0 {
				return n + 1, true, false
			}
		case ',':
			if at.depth == 0 {
				return n, true, false
			}
		}
		n++
	}
	return n, false, false
}

// skipString returns how much of a chunk belongs to the string that is open.
func (at *scan) skipString(chunk []byte) int {
	if at.escaped {
		at.escaped = false
		return 1
	}
	end := bytes.IndexByte(chunk, '"')
	if end < 0 {
		end = len(chunk)
	}
	escapes := (end-len(bytes.TrimRight(chunk[:end], `\`)))%2 == 1
	if end == len(chunk) {
		at.escaped = escapes
		return end
	}
	at.inString = escapes
	return end + 1
}

// noteKey records the key that starts at an offset in the item, and ends with unsaved.
func (s *splitter) noteKey(start int, unsaved []byte) {
	const mostKeys, longestKey = 256, 256
	if len(s.last.keys) == mostKeys || s.last.large || len(s.room)+len(unsaved)-start > longestKey {
		return
	}
	key := string(s.room[min(start, len(s.room)):]) + string(unsaved[max(0, start-len(s.room)):])
	s.last.keys = append(s.last.keys, strings.Trim(key, "\" \t\r\n"))
}

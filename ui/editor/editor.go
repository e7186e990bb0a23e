// Package editor owns text being typed: the composer's, and that of every prompt and filter. It stands in for
// the bubbles textarea, which turns tabs into spaces, drops lines past a limit, and splits emoji.
package editor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// chip stands in the text for a large paste, which is kept aside so that typing costs the same with it as
// without. It is not UTF-8, so no text can hold one.
const chip = "\xff"

// The sizes past which text becomes a chip: a paste, and text that is put back to be edited.
const (
	pasteBytes = 2000
	pasteLines = 20
	setBytes   = 16 << 10
)

// Editor is text with a caret. The zero Editor is empty.
type Editor struct {
	state
	undo []state // from before each paste, and each removal of more than a character
	top  int     // the first row shown

	rows      []row // the layout at rowsWidth, or nil after a change
	rowsWidth int
}

type state struct {
	text  string
	chips []string // in the order in which they stand
	caret int      // a byte offset, between graphemes
}

// Text returns all that was typed and pasted.
func (e *Editor) Text() string {
	var b strings.Builder
	for i, part := range strings.Split(e.text, chip) {
		if i > 0 {
			b.WriteString(e.chips[i-1])
		}
		b.WriteString(part)
	}
	return b.String()
}

// Empty reports whether there is no text at all.
func (e *Editor) Empty() bool {
	return e.text == ""
}

// Size is cheap to ask, and changes with every key that changes the text.
func (e *Editor) Size() int {
	return len(e.text)
}

// Set replaces the text, puts the caret at its end, and forgets what could be undone.
func (e *Editor) Set(text string) {
	*e = Editor{rowsWidth: e.rowsWidth}
	e.insert(text, len(text) > setBytes)
}

// Type inserts text at the caret.
func (e *Editor) Type(text string) {
	e.insert(text, false)
}

// Paste inserts text at the caret, as a chip if it is large.
func (e *Editor) Paste(text string) {
	e.undo = append(e.undo, e.state)
	e.insert(text, len(text) > pasteBytes || strings.Count(text, "\n") > pasteLines)
}

func (e *Editor) insert(text string, asChip bool) {
	text = strings.ToValidUTF8(text, "\ufffd")
	if asChip {
		e.chips = slices.Insert(slices.Clone(e.chips), e.chipsBefore(e.caret), text)
		text = chip
	}
	e.text = e.text[:e.caret] + text + e.text[e.caret:]
	e.caret += len(text)
	e.rows = nil
}

func (e *Editor) remove(from, to int) {
	e.chips = slices.Delete(slices.Clone(e.chips), e.chipsBefore(from), e.chipsBefore(to))
	e.text, e.caret, e.rows = e.text[:from]+e.text[to:], from, nil
}

func (e *Editor) chipsBefore(offset int) int {
	return strings.Count(e.text[:offset], chip)
}

// Key carries out an editing key, as readline has them, and reports whether the key was one.
func (e *Editor) Key(name string) bool {
	start := strings.LastIndexByte(e.text[:e.caret], '\n') + 1
	end := e.caret + strings.IndexByte(e.text[e.caret:]+"\n", '\n')
	cut := func(from, to int) {
		if part := e.text[from:to]; part == chip || uniseg.GraphemeClusterCount(part) > 1 {
			e.undo = append(e.undo, e.state)
		}
		e.remove(from, to)
	}
	switch name {
	case "left", "ctrl+b":
		e.caret = e.before(e.caret)
	case "right":
		e.caret = e.after(e.caret)
	case "ctrl+left", "alt+left", "alt+b":
		e.caret = e.wordStart()
	case "ctrl+right", "alt+right", "alt+f":
		e.caret = e.wordEnd()
	case "home", "ctrl+a":
		e.caret = start
	case "end", "ctrl+e":
		e.caret = end
	case "backspace", "ctrl+h":
		cut(e.before(e.caret), e.caret)
	case "delete", "ctrl+d":
		cut(e.caret, e.after(e.caret))
	case "ctrl+w", "alt+backspace":
		cut(e.wordStart(), e.caret)
	case "alt+d":
		cut(e.caret, e.wordEnd())
	case "ctrl+u":
		cut(min(start, e.before(e.caret)), e.caret)
	case "ctrl+k":
		cut(e.caret, max(end, e.after(e.caret)))
	case "ctrl+_":
		if last := len(e.undo) - 1; last >= 0 {
			e.state, e.undo, e.rows = e.undo[last], e.undo[:last], nil
		}
	default:
		return false
	}
	return true
}

// after is the end of the grapheme that starts at offset.
func (e *Editor) after(offset int) int {
	if strings.HasPrefix(e.text[offset:], chip) {
		return offset + len(chip)
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(e.text[offset:], -1)
	cluster, _, _ = strings.Cut(cluster, chip)
	return offset + len(cluster)
}

// before is the start of the grapheme that ends at offset. Graphemes can only be found going forward.
func (e *Editor) before(offset int) int {
	at := strings.LastIndexByte(e.text[:max(0, offset-2)], '\n') + 1
	for next := at; next < offset; next = e.after(at) {
		at = next
	}
	return at
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (e *Editor) wordStart() int {
	text := strings.TrimRightFunc(e.text[:e.caret], unicode.IsSpace)
	if word := strings.TrimRightFunc(text, inWord); word != text {
		return len(word)
	}
	return e.before(len(text))
}

func (e *Editor) wordEnd() int {
	text := strings.TrimLeftFunc(e.text[e.caret:], unicode.IsSpace)
	if rest := strings.TrimLeftFunc(text, inWord); rest != text {
		return len(e.text) - len(rest)
	}
	return e.after(len(e.text) - len(text))
}

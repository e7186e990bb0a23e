package diff

import (
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
	dmp "github.com/sergi/go-diff/diffmatchpatch"

	"chathub/ui/term"
)

// editedText shows the lines of a text that changed, with a little of what is around them.
func (p *page) editedText(label, before, after string) {
	const context = 2
	lines := p.markedLines(compare(before, after))
	lines[0].text = label + lines[0].text
	for i := 0; i < len(lines); {
		end := i
		for end < len(lines) && lines[end].sign == unchanged {
			end++
		}
		from, to := i+context, end-context // the lines to fold away
		if i == 0 && label == "" {
			from = 0
		}
		if end == len(lines) {
			to = end
		}
		for ; i <= end && i < len(lines); i++ {
			switch {
			case to-from < 2 || i < from || i >= to:
				p.put(lines[i].sign, lines[i].text)
			case i == from:
				p.put(unchanged, p.theme.Faint.Paint(fmt.Sprintf("⋯ %d lines unchanged", to-from)))
			}
		}
	}
}

type markedLine struct {
	sign sign
	text string
}

// markedLines lays both versions over each other. Without colour, the marks are those of git's word diff.
func (p *page) markedLines(edits []dmp.Diff) []markedLine {
	lines := []markedLine{{sign: unchanged}}
	var text strings.Builder
	for _, e := range edits {
		style, open, shut := p.theme.Added, "{+", "+}"
		if e.Type == dmp.DiffDelete {
			style, open, shut = p.theme.Removed, "[-", "-]"
		}
		if p.theme.Good != "" {
			open, shut = "", ""
		}
		for part := range strings.Lines(e.Text) {
			words, ends := strings.CutSuffix(part, "\n")
			last := &lines[len(lines)-1]
			if e.Type == dmp.DiffEqual {
				text.WriteString(term.CleanLine(strings.ReplaceAll(strings.TrimSuffix(words, "\r"), "\t", "    ")))
			} else {
				last.sign = edited
				text.WriteString(style.Paint(open + visible(part) + shut))
			}
			if ends {
				last.text = text.String()
				text.Reset()
				lines = append(lines, markedLine{sign: unchanged})
			}
		}
	}
	lines[len(lines)-1].text = text.String()
	return lines
}

// visible gives changed text a shape where it would have none.
func visible(part string) string {
	if strings.TrimSpace(part) == "" {
		return strings.NewReplacer(" ", "·", "\u3000", "□", "\t", "→", "\r", "␍", "\n", "↵").Replace(part)
	}
	return term.CleanLine(strings.ReplaceAll(strings.TrimRight(part, "\r\n"), "\t", "    "))
}

// compare finds the edits between two texts, in whole words. Texts too unlike to compare in a moment come back
// in larger pieces.
func compare(before, after string) []dmp.Diff {
	// The library compares characters, so each distinct word stands in as one, from above the surrogates.
	const firstCode = 0xe000
	var known []string
	codes := map[string]rune{}
	encode := func(text string) (coded []rune) {
		for word := range words(text) {
			if codes[word] == 0 {
				codes[word], known = firstCode+rune(len(known)), append(known, word)
			}
			coded = append(coded, codes[word])
		}
		return coded
	}
	a, b := encode(before), encode(after)
	if firstCode+len(known) > unicode.MaxRune {
		return []dmp.Diff{{Type: dmp.DiffDelete, Text: before}, {Type: dmp.DiffInsert, Text: after}}
	}
	differ := dmp.New()
	differ.DiffTimeout = time.Second / 2
	edits := differ.DiffMainRunes(a, b, false)
	for i, e := range edits {
		var text strings.Builder
		for _, code := range e.Text {
			text.WriteString(known[code-firstCode])
		}
		edits[i].Text = text.String()
	}
	return joinNeighbours(edits)
}

// joinNeighbours makes one edit of those that only a space parts, so that a rewritten phrase reads as a phrase.
func joinNeighbours(edits []dmp.Diff) []dmp.Diff {
	var joined []dmp.Diff
	var gone, come strings.Builder
	add := func(op dmp.Operation, text string) {
		if text != "" {
			joined = append(joined, dmp.Diff{Type: op, Text: text})
		}
	}
	flush := func() {
		add(dmp.DiffDelete, gone.String())
		add(dmp.DiffInsert, come.String())
		gone.Reset()
		come.Reset()
	}
	for i, e := range edits {
		if e.Type == dmp.DiffEqual && (e.Text != " " || i == 0 || i == len(edits)-1) {
			flush()
			add(dmp.DiffEqual, e.Text)
			continue
		}
		if e.Type != dmp.DiffInsert {
			gone.WriteString(e.Text)
		}
		if e.Type != dmp.DiffDelete {
			come.WriteString(e.Text)
		}
	}
	flush()
	return joined
}

// words splits a text as Unicode does: a run of letters, digits or katakana is a word, and so is each other
// character of Japanese or Chinese.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word, state := "", -1; text != ""; {
			word, text, state = uniseg.FirstWordInString(text, state)
			if !yield(word) {
				return
			}
		}
	}
}

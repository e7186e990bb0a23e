package markdown

import (
	"slices"
	"strings"
)

// kind is what a piece belongs to.
type kind int

const (
	nothing kind = iota
	prose
	heading
	rule
	codeLabel // starts a block of code; its text is the label
	code
	maths
	tableHead
	tableRow
)

// piece is a bounded stretch of a block, as a rule one line, whose meaning no later text can change.
type piece struct {
	kind  kind
	text  string
	path  []container // the quotes and list items around it, outermost first
	kept  int         // how many of those were open already
	first bool        // it starts a block
	gap   bool        // a blank line came before that block
	cut   bool        // its line goes on in the next piece
	level int         // of a heading
	align []alignment // of a table's columns
}

// parser finds the blocks of a text as it arrives. goldmark can only start again from the top, which would make
// a long list or table dearer with each token, so it is given just the inline markup of each piece.
// A copy of a parser carries on from the same place.
type parser struct {
	path   []container // never changed in place
	kept   int
	last   piece  // the latest piece of the open block; its kind is nothing after a blank line
	held   bool   // last is prose that is not yet emitted: the next line may make it a heading or a table's head
	blanks int    // blank lines since last
	closer string // what ends the open fence or maths; "" in indented code
	indent int    // of the open fence
	nests  bool   // it holds Markdown, in which models write fences without making the outer one longer
	inner  int    // how many of those are open
	strict bool   // fences never nest, as in CommonMark
	emit   func(piece)
}

// parse hands emit all the pieces of a text.
func parse(text string, emit func(piece)) {
	p := parser{emit: emit}
	p.finish(p.feed(text))
}

// feed parses all that is settled, and returns the start of an unfinished line.
func (p *parser) feed(text string) (rest string) {
	for {
		window := text[:min(len(text), maxPiece+1)]
		if end := strings.IndexByte(window, '\n'); end >= 0 {
			p.line(text[:end], false)
			text = text[end+1:]
			continue
		}
		if len(window) <= maxPiece {
			return text
		}
		end := cutPoint(window)
		p.line(text[:end], true)
		text = text[end:]
	}
}

// finish ends the text with what feed left.
func (p *parser) finish(rest string) {
	if rest != "" {
		p.line(rest, false)
	}
	p.release()
}

func (p *parser) line(text string, cut bool) {
	if p.last.cut {
		p.carryOn(p.last.kind, text, cut)
		return
	}
	matched, rest := matchContainers(p.path, text)
	inside, blank := matched == len(p.path), !cut && isBlank(rest)
	switch {
	case p.closer != "" && p.last.kind != maths && !slices.ContainsFunc(p.path[matched:], container.isQuote):
		// Models often fail to indent the code in a list item, so only a quote's end cuts a fence short.
		p.fenced(rest, cut)
	case blank && (p.closer == "" || p.last.kind != maths || p.last.first || !inside):
		// A blank line ends maths only straight after its mark, which may then have been a closing one.
		p.release()
		p.blanks++
		if p.last.kind != code || p.closer != "" || !inside {
			p.last, p.closer = piece{}, ""
		}
		p.path = p.path[:matched]
	case p.closer != "" && inside:
		p.carryOn(maths, rest, cut)
		if strings.Contains(rest, p.closer) {
			p.closer = ""
		}
	case p.held && inside && !cut && p.underline(strings.TrimSpace(rest)):
	default:
		p.closer = ""
		p.block(matched, rest, cut)
		p.mathsAfterProse()
	}
}

// mathsAfterProse starts the display maths whose mark ends the line just read.
func (p *parser) mathsAfterProse() {
	if sentence, mark := trailingMaths(p.last.text); p.held && mark != "" {
		p.last.text = sentence
		p.release()
		p.kept, p.closer = len(p.path), mathsCloser(mark)
		p.start(piece{kind: maths, text: mark})
	}
}

func (p *parser) fenced(text string, cut bool) {
	mark := strings.TrimSpace(text)
	if indentOf(text) < p.indent+4 && strings.HasPrefix(mark, p.closer) && !cut {
		switch _, label := openingFence(mark); {
		case label != "" && p.nests:
			p.inner++
		case strings.Trim(mark, p.closer[:1]) != "":
		case p.inner > 0:
			p.inner--
		default:
			p.last, p.closer = piece{}, ""
			return
		}
	}
	p.carryOn(code, dedent(text, p.indent), cut)
}

// underline reports whether the line turns the prose before it into a heading or the head of a table.
func (p *parser) underline(text string) bool {
	before, head := "", p.last.text
	if i := strings.LastIndexByte(head, '\n'); i >= 0 {
		before, head = head[:i], head[i+1:]
	}
	level, align := setextLevel(text), alignments(text)
	if head == "" || level == 0 && (align == nil || len(splitCells(head, "`")) > maxColumns || !strings.Contains(head, "|")) {
		return false
	}
	if before != "" {
		p.last.text = before
		p.release()
		p.last.first = false
	}
	if !p.last.first {
		p.last.kept, p.last.first, p.last.gap = len(p.path), true, false
	}
	p.last.kind, p.last.text, p.last.level, p.last.align = heading, strings.TrimSpace(head), level, align
	if level == 0 {
		p.last.kind = tableHead
	}
	p.held = false
	p.emit(p.last)
	return true
}

// block reads a line that may open containers and start a block.
func (p *parser) block(matched int, text string, cut bool) {
	path, text := openContainers(p.path, matched, text)
	same := len(path) == matched && matched == len(p.path)
	inProse := len(path) == matched && p.last.kind == prose
	indent, trimmed := indentOf(text), strings.TrimLeft(text, " \t")
	start := func(next piece) {
		p.release()
		p.path, p.kept = path, matched
		p.start(next)
	}
	fence, label := openingFence(trimmed)
	level, title := atxHeading(trimmed)
	switch {
	case fence != "" && !cut && (indent < 4 || inProse || len(path) > 0):
		start(piece{kind: codeLabel, text: label})
		p.closer, p.indent = fence, indent
		p.nests, p.inner = !p.strict && (strings.EqualFold(label, "markdown") || strings.EqualFold(label, "md")), 0
	case indent >= 4 && !inProse && trimmed != "":
		if !same || p.last.kind != code {
			start(piece{kind: codeLabel})
		}
		for ; p.blanks > 0; p.blanks-- {
			p.carryOn(code, "", false)
		}
		p.carryOn(code, dedent(text, 4), cut)
	case level > 0:
		start(piece{kind: heading, text: title, level: level, cut: cut})
	case isRule(trimmed) && !cut:
		start(piece{kind: rule})
	case mathsCloser(trimmed) != "":
		start(piece{kind: maths, text: trimmed, cut: cut})
		p.closer = mathsCloser(trimmed)
	case same && (p.last.kind == tableHead || p.last.kind == tableRow) && strings.Contains(text, "|"):
		p.carryOn(tableRow, trimmed, cut)
	case inProse && len(p.path) == 0 && indent > 1:
		p.carryOn(prose, text, cut) // the shape of unfenced HTML or JSON is worth keeping
	case inProse && (same || !strings.HasPrefix(trimmed, "|")):
		p.carryOn(prose, trimmed, cut)
	default:
		start(piece{kind: prose, text: trimmed, cut: cut})
	}
}

func (p *parser) start(next piece) {
	next.path, next.kept, next.first, next.gap = p.path, p.kept, true, p.blanks > 0
	p.blanks = 0
	p.put(next, next.kind == prose && !next.cut)
}

// carryOn adds to the open block. Lines of prose stay together while some markup may span them.
func (p *parser) carryOn(k kind, text string, cut bool) {
	const mostLines = 8
	if held := p.last.text; p.held && !cut && held != "" && len(held)+len(text) < maxPiece &&
		strings.Count(held, "\n") < mostLines && !balanced(held) {
		p.last.text += "\n" + text
		return
	}
	p.release()
	p.put(piece{kind: k, text: text, path: p.path, level: p.last.level, cut: cut}, k == prose && !cut && !p.last.cut)
}

func (p *parser) put(next piece, hold bool) {
	if p.last, p.held = next, hold; !hold {
		p.emit(next)
	}
}

func (p *parser) release() {
	if p.held {
		p.held = false
		p.emit(p.last)
	}
}

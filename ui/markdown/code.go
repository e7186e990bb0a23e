package markdown

import "strings"

// CodeBlock is a block of code exactly as it was written, less the indentation of any list around it.
type CodeBlock struct {
	Language string // the first word of its label
	Code     string // every line ends with a newline
}

// CodeBlocks returns the blocks of code that Render shows, in order.
func CodeBlocks(src string) []CodeBlock {
	var blocks []CodeBlock
	var text strings.Builder
	parse(src, func(p piece) {
		switch p.kind {
		case codeLabel:
			language, _, _ := strings.Cut(p.text, " ")
			blocks = append(blocks, CodeBlock{Language: language})
			text.Reset()
		case code:
			if text.WriteString(p.text); !p.cut {
				text.WriteByte('\n')
			}
			blocks[len(blocks)-1].Code = text.String()
		}
	})
	return blocks
}

// Closed returns the text with its last fence closed, if it was left open, so that what follows is not taken for code.
func Closed(src string) string {
	p := parser{strict: true, emit: func(piece) {}}
	p.finish(p.feed(src))
	// A fence in a quote or a list item ends with that.
	if p.closer == "" || p.last.kind == maths || len(p.path) > 0 {
		return src
	}
	return strings.TrimSuffix(src, "\n") + "\n" + p.closer
}

package backend

import (
	"strings"

	"chathub/chat"
)

const (
	openThink  = "<think>"
	closeThink = "</think>"
	blanks     = " \t\r\n"
)

// thinkTags finds the reasoning that some servers leave in the content, between <think> tags. Only a block
// that opens the reply counts, so that a reply may talk about the tag. A tag may be split across chunks.
type thinkTags struct {
	place thinkPlace
	held  string // what may yet turn out to be a tag, or the blanks beside one
}

type thinkPlace int

const (
	beforeThink thinkPlace = iota
	enteringThink
	insideThink
	leavingThink
	inReply
)

// split returns as much of the text so far as is certain.
func (t *thinkTags) split(text string) (d chat.Delta) {
	text, t.held = t.held+text, ""
	for text != "" {
		switch t.place {
		case beforeThink:
			start := strings.TrimLeft(text, blanks)
			if rest, ok := strings.CutPrefix(start, openThink); ok {
				text, t.place = rest, enteringThink
			} else if strings.HasPrefix(openThink, start) {
				text, t.held = "", text
			} else {
				t.place = inReply
			}
		case enteringThink, leavingThink:
			if text = strings.TrimLeft(text, blanks); text != "" {
				t.place++
			}
		case insideThink:
			thought, rest, closed := strings.Cut(text, closeThink)
			if closed {
				d.Reasoning, text, t.place = strings.TrimRight(thought, blanks), rest, leavingThink
				continue
			}
			if i := strings.LastIndexByte(text, '<'); i >= 0 && strings.HasPrefix(closeThink, text[i:]) {
				thought = text[:i]
			}
			d.Reasoning = strings.TrimRight(thought, blanks)
			text, t.held = "", text[len(d.Reasoning):]
		case inReply:
			d.Content, text = text, ""
		}
	}
	return d
}

// rest gives up what was held back, once no more will come.
func (t *thinkTags) rest() chat.Delta {
	if t.place == insideThink {
		return chat.Delta{Reasoning: t.held}
	}
	return chat.Delta{Content: t.held}
}

package cli

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

// replyPrinter prints a reply as it comes: as Markdown on a terminal, as plain text to a pipe, and not at all
// under --json. Reasoning is stored but never printed.
type replyPrinter struct {
	s        *session
	ctx      context.Context
	markdown *markdown.Printer

	began   bool
	midLine bool
	thought int      // characters of reasoning so far
	late    []string // notices, held back so that they do not break into the text
}

func (s *session) newReplyPrinter(ctx context.Context, model string) *replyPrinter {
	p := &replyPrinter{s: s, ctx: ctx}
	if s.stdout.terminal && !s.json {
		width, height := s.stdout.size()
		if dumbTerminal() {
			height = 0 // no line is drawn before it is final
		}
		p.markdown = markdown.NewPrinter(s.stdout, width, height, s.theme())
		s.meter.note("waiting for "+model+"…", 400*time.Millisecond)
	}
	return p
}

func (p *replyPrinter) add(d chat.Delta) error {
	switch {
	case d.Notice == "":
	case p.began:
		p.late = append(p.late, d.Notice)
	default:
		p.s.warnf("%s", d.Notice)
	}
	if d.Reasoning != "" && p.markdown != nil && !p.began {
		p.thought += utf8.RuneCountInString(d.Reasoning)
		p.s.meter.note(fmt.Sprintf("thinking… %s", count(p.thought, "character")), 100*time.Millisecond)
	}
	if d.Content == "" || p.s.json {
		return nil
	}
	if !p.began {
		p.began = true
		p.s.meter.clear()
	}
	if p.markdown != nil {
		return p.markdown.Write(d.Content)
	}
	p.midLine = !strings.HasSuffix(d.Content, "\n")
	return p.pipe(d.Content)
}

// pipe gives up on a reader that has stopped reading, such as a pager, when a signal asks for the reply to be saved.
func (p *replyPrinter) pipe(text string) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	_, err := await(p.ctx, func() (int, error) { return p.s.stdout.Write([]byte(disarm(text))) })
	return err
}

// close ends the last line. Any error in writing stays with stdout.
func (p *replyPrinter) close() {
	p.s.meter.clear()
	switch {
	case p.markdown != nil:
		if p.ctx.Err() != nil && !dumbTerminal() {
			p.s.stdout.print("\r\x1b[K") // the ^C that the terminal echoed
		}
		_ = p.markdown.Close()
	case p.midLine:
		_ = p.pipe("\n")
	}
	for _, notice := range p.late {
		p.s.warnf("%s", notice)
	}
}

// disarm leaves text as it is, white space of every kind included, but for the control characters that would
// command a terminal at the far end of a pipe.
func disarm(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !unicode.IsSpace(r) {
			r, _ = utf8.DecodeRuneInString(term.Clean(string(r)))
		}
		return r
	}, text)
}

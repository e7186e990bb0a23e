package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
	"chathub/ui/theme"
)

func init() { register(newShowCommand) }

func newShowCommand(s *session) *cobra.Command {
	var at string
	var page threadPage
	cmd := mark(&cobra.Command{
		Use:   "show CHAT",
		Short: "Print a chat's thread, as it is or as it was",
		Example: `  chathub show 3f9c
  chathub show "Learning Python" --at HEAD~4`,
		Args:              takes("CHAT"),
		ValidArgsFunction: s.completeChats,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, c, err := s.loadChat(cmd.Context(), args[0], at)
			if err != nil {
				return err
			}
			if s.json {
				stored := c.Copy()
				stored.Format = max(c.Format, chat.Format) // a plain file is shown as it will be written
				return s.printJSON(stored)
			}
			if page.theme = s.theme(); s.stdout.terminal {
				page.width, _ = s.stdout.size()
			}
			s.printLines(page.draw(c)...)
			return nil
		},
	}, hasJSON)
	s.atFlag(cmd, &at, "show the chat as it was at `REV`")
	cmd.Flags().BoolVar(&page.unfold, "reasoning", false, "also print the reasoning and tool steps behind each reply")
	return cmd
}

// threadPage draws a chat's thread.
type threadPage struct {
	theme  *theme.Theme
	width  int // 0 for a pipe, which gets each text as it was written
	unfold bool
	lines  []string
}

func (p *threadPage) draw(c *chat.Chat) []string {
	t := p.theme
	p.styled(t.Bold.Paint(term.CleanLine(c.Title)))
	p.plain(t.Faint, dotted(c.ID, c.Model, chatLabels(c.Tags, c.Pinned, c.Archived)))
	if c.System != "" {
		p.message(chat.Message{Role: chat.System, Content: c.System}, "")
	}
	tree, parent := c.Tree(), ""
	for _, m := range c.Messages {
		var branch string
		if siblings := tree.Children(parent); len(siblings) > 1 {
			branch = fmt.Sprintf("‹ %d/%d ›", slices.Index(siblings, m.ID)+1, len(siblings))
		}
		p.message(m, branch)
		parent = m.ID
	}
	return p.lines
}

func (p *threadPage) message(m chat.Message, branch string) {
	t := p.theme
	style, name, when := t.Bold, string(m.Role), ""
	switch m.Role {
	case chat.User:
		style, name = t.User, "you"
	case chat.Assistant:
		style, name = t.Assistant, cmp.Or(m.Model, name)
	}
	if !m.Time.IsZero() {
		when = localTime(m.Time)
	}
	head := style.Paint(term.CleanLine(name))
	if facts := dotted(when, branch); facts != "" {
		head += "  " + t.Faint.Paint(facts)
	}
	p.lines = append(p.lines, "")
	p.styled(head)
	for _, step := range m.Steps {
		p.folded(cmp.Or(dotted(step.Kind, step.Name), "step"), step.Text)
	}
	if m.Reasoning != "" {
		p.folded("reasoning", m.Reasoning)
	}
	if m.Role == chat.Assistant && p.width > 0 {
		p.lines = append(p.lines, markdown.Render(m.Content, p.width, t)...)
	} else {
		p.plain("", m.Content)
	}
	for _, a := range m.Attachments {
		p.plain(t.Faint, "[attached: "+term.CleanLine(a.Name)+"]")
	}
	switch {
	case m.Error != "":
		p.plain(t.Bad, fmt.Sprintf("[%s: %s]", cmp.Or(m.Status, chat.Failed), m.Error))
	case m.Status == chat.Length:
		p.plain(t.Warn, "[stopped at the limit on its length]")
	case m.Status != "":
		p.plain(t.Warn, "["+string(m.Status)+"]")
	}
}

func (p *threadPage) folded(label, text string) {
	if p.plain(p.theme.Faint, "["+label+"]"); p.unfold && text != "" {
		p.plain(p.theme.Faint, text)
		p.lines = append(p.lines, "")
	}
}

// plain adds any text, in one style.
func (p *threadPage) plain(style theme.Style, text string) {
	switch text = strings.TrimRight(text, "\r\n"); {
	case text == "":
	case p.width == 0:
		p.lines = append(p.lines, term.Clean(text))
	default:
		for _, line := range markdown.Plain(text, p.width) {
			p.lines = append(p.lines, style.Paint(line))
		}
	}
}

// styled adds a line that is already clean.
func (p *threadPage) styled(line string) {
	if p.width == 0 {
		p.lines = append(p.lines, line)
	} else {
		p.lines = append(p.lines, markdown.Wrap(line, p.width)...)
	}
}

// dotted joins the facts that are known.
func dotted(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

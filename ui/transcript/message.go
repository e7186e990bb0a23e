package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
	"chathub/ui/theme"
)

func (v *View) message(i int) chat.Message {
	if i == len(v.chat.Messages) {
		return v.live.SoFar()
	}
	return v.chat.Messages[i]
}

// block lays out a message: its name, what is folded, its text, what became of it, and a gap.
func (v *View) block(i int) block {
	m, t := v.message(i), v.theme
	var b block
	fold := func(label, part, text string, layOut func(slot, string, int) lines) {
		const bar = 2
		if !v.unfolded[m.ID] || v.width <= bar {
			b = append(b, v.line(t.Faint, "▸ "+label))
			return
		}
		b = append(b, v.line(t.Faint, "▾ "+label), quoted{layOut(slot{m.ID, part}, text, v.width-bar), t.Border.Paint("│ ")})
	}

	if i == 0 && v.chat.System != "" {
		fold("system prompt: "+chat.Line(v.chat.System, v.width), "system", v.chat.System, v.plain)
		b = append(b, fixed{""})
	}
	if i == v.Skip && i > 0 {
		b = append(b, v.wrapped(t.Warn, "↑ "+english.Plural(i, "message", "")+" left out: the model is sent what follows"), fixed{""})
	}
	b = append(b, fixed{v.heading(i, &m)})
	if m.Reasoning != "" {
		fold("reasoning", "reasoning", m.Reasoning, v.markdown)
	}
	if len(m.Steps) > 0 && !v.unfolded[m.ID] {
		fold(english.Plural(len(m.Steps), "step", "")+": "+stepNames(m.Steps), "", "", nil)
	} else {
		for n, step := range m.Steps {
			fold(strings.TrimSpace(step.Kind+" "+step.Name), "step"+strconv.Itoa(n), step.Text, v.plain)
		}
	}
	switch {
	case m.Content == "":
	case m.Role == chat.Assistant:
		b = append(b, v.markdown(slot{m.ID, "reply"}, m.Content, v.width))
	default:
		b = append(b, v.plain(slot{m.ID, "prompt"}, m.Content, v.width))
	}
	for n, a := range m.Attachments {
		if a.Text != "" {
			fold("attached: "+a.Name, "file"+strconv.Itoa(n), a.Text, v.plain)
		} else {
			b = append(b, v.line(t.Faint, "+ attached: "+a.Name))
		}
	}
	b = append(b, v.outcome(&m)...)
	if i < v.count()-1 {
		b = append(b, fixed{""})
	}
	return b
}

func (v *View) line(style theme.Style, text string) lines {
	return fixed{style.Paint(term.Truncate(term.CleanLine(text), v.width))}
}

func (v *View) wrapped(style theme.Style, text string) lines {
	wrapped := markdown.Plain(text, v.width)
	for i, line := range wrapped {
		wrapped[i] = style.Paint(line)
	}
	return fixed(wrapped)
}

// heading is the line above a message: who wrote it, as many details as fit, and its place among its siblings.
func (v *View) heading(i int, m *chat.Message) string {
	t, name := v.theme, string(m.Role)
	style := t.Faint + t.Bold
	switch m.Role {
	case chat.User:
		style, name = t.User, "you"
	case chat.Assistant:
		_, model := chat.SplitModel(m.Model)
		style, name = t.Assistant, cmp.Or(model, name)
	}
	var details []string
	if i < v.Skip {
		style, details = t.Faint, []string{"left out"}
	}
	if i == len(v.chat.Messages) {
		details = append(details, v.live.Note)
	} else {
		details = append(details, facts(m)...)
	}
	branch := ""
	if siblings := v.Siblings(i); len(siblings) > 1 {
		branch = fmt.Sprintf(" ‹ %d/%d ›", slices.Index(siblings, m.ID)+1, len(siblings))
	}
	room := max(0, v.width-term.Width(branch))
	name = term.Truncate(term.CleanLine(name), room)
	rest := ""
	for _, detail := range details {
		if longer := rest + " · " + detail; term.Width(name+longer) <= room {
			rest = longer
		}
	}
	if branch == "" {
		return style.Paint(name) + t.Faint.Paint(rest)
	}
	return term.Truncate(term.Fit(style.Paint(name)+t.Faint.Paint(rest), room)+t.Accent.Paint(branch), v.width)
}

// facts are what is worth knowing of a stored message, the most useful first.
func facts(m *chat.Message) (list []string) {
	if u := m.Usage; u.Output > 0 {
		list = append(list, english.Plural(u.Output, "token", ""))
		if u.MS > 0 {
			list = append(list, fmt.Sprintf("%.0f tok/s", float64(u.Output)*1000/float64(u.MS)))
		}
	}
	if m.Role == chat.User && !m.Time.IsZero() {
		then, layout := m.Time.Local(), "2006-01-02 15:04"
		if then.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
			layout = "15:04"
		}
		list = append(list, then.Format(layout))
	}
	return list
}

// outcome says why a reply is not whole, and how it was rated.
func (v *View) outcome(m *chat.Message) (b block) {
	switch t := v.theme; m.Status {
	case "":
	case chat.Length:
		b = append(b, v.wrapped(t.Warn, "■ stopped at the limit on its length"))
	case chat.Failed:
		b = append(b, v.wrapped(t.Bad, strings.TrimSuffix("✗ failed: "+m.Error, ": ")))
	default:
		b = append(b, v.wrapped(t.Warn, "■ "+string(m.Status)))
	}
	verdict := map[string]string{chat.Up: "▲ rated up", chat.Down: "▼ rated down"}[m.Feedback.Rating]
	if m.Feedback.Text != "" {
		verdict = cmp.Or(verdict, "comment") + ": " + m.Feedback.Text
	}
	if verdict != "" {
		b = append(b, v.wrapped(v.theme.Faint, verdict))
	}
	return b
}

func stepNames(steps []chat.Step) string {
	var names []string
	for _, step := range steps {
		if name := cmp.Or(step.Name, step.Kind); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func hasText(attachments []chat.Attachment) bool {
	return slices.ContainsFunc(attachments, func(a chat.Attachment) bool { return a.Text != "" })
}

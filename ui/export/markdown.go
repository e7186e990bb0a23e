package export

import (
	"math"
	"strings"

	"chathub/chat"
	"chathub/ui/markdown"
)

// notes writes each chat's thread as Markdown. A message is Markdown already, so its text goes in as it is.
type notes struct {
	*output
	started bool
}

func newMarkdown(out *output) writer { return &notes{output: out} }

func (w *notes) add(c *chat.Chat) error {
	w.block("# " + literal(c.Title))
	w.block(literal(chatCaption(c)))
	for _, m := range thread(c) {
		w.block("## " + literal(joinKnown(" · ", author(m), sentAt(m))))
		if m.Reasoning != "" {
			w.quote("Reasoning", m.Reasoning)
		}
		for _, s := range m.Steps {
			w.quote(stepName(s), fenced(s.Text))
		}
		w.block(markdown.Closed(m.Content))
		for _, a := range m.Attachments {
			w.quote("Attached: "+a.Name, fenced(a.Text))
		}
		for _, remark := range remarks(m) {
			w.block("*" + literal(remark) + "*")
		}
	}
	return nil
}

func (*notes) end() {}

func (w *notes) block(text string) {
	if text = strings.TrimRight(text, "\r\n"); text == "" {
		return
	}
	if w.started {
		w.print("\n")
	}
	w.started = true
	w.print(text, "\n")
}

func (w *notes) quote(name, text string) {
	text = strings.TrimRight("**"+literal(name)+"**\n\n"+text, "\r\n")
	w.block("> " + strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n> "), "\n> \n", "\n>\n"))
}

// fenced makes a block of code that nothing in the text can end.
func fenced(text string) string {
	if text == "" {
		return ""
	}
	longest, run := 2, 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// literal makes one line of text in which nothing is markup.
func literal(text string) string {
	var b strings.Builder
	for _, r := range chat.Line(text, math.MaxInt) {
		if strings.ContainsRune("\\`*_[]<>#&~$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

package ui

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"chathub/chat"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

// thread is the open chat's messages, with the reply on its way.
func (a *app) thread() []chat.Message {
	if t := a.turn(); t != nil {
		return append(slices.Clip(a.chat.Messages), t.live.SoFar())
	}
	return a.chat.Messages
}

func (a *app) copyText(text, what string) {
	a.command(term.Copy(text))
	a.say("Copied " + what + ".")
}

func (a *app) copyMessage() {
	thread := a.thread()
	if a.focus == inChat {
		thread = thread[:a.transcript.Selected()+1]
	}
	a.copyText(thread[len(thread)-1].Content, "the message")
}

func (a *app) copyReply() {
	for _, m := range slices.Backward(a.thread()) {
		if m.Role == chat.Assistant {
			a.copyText(m.Content, "the last reply")
			return
		}
	}
	a.say("This chat has no reply yet.")
}

func (a *app) copyCode() {
	a.pickCode("Copy a code block", func(b markdown.CodeBlock) { a.copyText(b.Code, lineCount(b)+" of code") })
}

func (a *app) saveCode() {
	a.pickCode("Save a code block", func(b markdown.CodeBlock) {
		a.askPath("Save the code block as", "", "", func(path string) {
			a.writeTo(path, func(overwrite bool) (string, error) {
				return "Saved " + lineCount(b) + " in " + homely(path) + ".", writeCode(path, b.Code, overwrite)
			})
		})
	})
}

func writeCode(path, code string, overwrite bool) error {
	mode := os.O_EXCL
	if overwrite {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(code)
	return errors.Join(err, file.Close())
}

// writeTo runs a write to one of the person's files, and asks before it is run again to overwrite.
func (a *app) writeTo(path string, write func(overwrite bool) (done string, err error)) {
	var try func(overwrite bool)
	try = func(overwrite bool) {
		a.spawnWrite(a.holding(func() result {
			done, err := write(overwrite)
			return func() {
				switch {
				case errors.Is(err, fs.ErrExist) && !overwrite:
					q := newQuestion("Overwrite?", homely(path)+" is there already.", choice{label: "Overwrite", run: func() { try(true) }})
					q.at = 1
					a.dialog = q
				case !a.failed(err):
					a.say(done)
				}
			}
		}))
	}
	try(false)
}

func lineCount(b markdown.CodeBlock) string {
	return english.Plural(strings.Count(b.Code, "\n"), "line", "")
}

// pickCode picks among the blocks of the selected message, or of the last one before it that has any.
func (a *app) pickCode(title string, then func(markdown.CodeBlock)) {
	const mostMessages = 50
	thread := a.thread()
	if a.focus == inChat {
		thread = thread[:a.transcript.Selected()+1]
	}
	var blocks []markdown.CodeBlock
	for i := len(thread) - 1; i >= max(0, len(thread)-mostMessages) && len(blocks) == 0; i-- {
		blocks = markdown.CodeBlocks(thread[i].Content)
	}
	switch len(blocks) {
	case 0:
		a.say("There is no code block here.")
	case 1:
		then(blocks[0])
	default:
		choices := make([]choice, len(blocks))
		for i, b := range blocks {
			choices[i] = choice{label: chat.Line(b.Code, 60), detail: cmp.Or(b.Language, "text") + ", " + lineCount(b), run: func() { then(b) }}
		}
		p := &picker{title: title}
		p.set(choices)
		a.dialog = p
	}
}

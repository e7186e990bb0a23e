package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"chathub/chat"
)

const (
	gemini = "gemini"
	// geminiPause parts the chats of an export that does not say which records belong together.
	geminiPause = 30 * time.Minute
)

// activity is the records of Google Takeout's log. They make chats only once all have been read.
type activity struct {
	records []record
	others  int // records that hold no prompt, reply or canvas
}

// record is one exchange with Gemini, or one canvas.
type record struct {
	thread         string // the id of its chat, if known
	at             time.Time
	prompt, canvas string
	answers        []string // in HTML
	files          []string
}

// promptPrefixes are what Takeout puts before a prompt, where we know it. Any other stays in the text.
var promptPrefixes = []string{"Prompted", "送信したメッセージ:", "送信したメッセージ：", "Eingegebener Prompt:"}

func withoutPrefix(title string) (prompt string, known bool) {
	for _, prefix := range promptPrefixes {
		if rest, ok := strings.CutPrefix(title, prefix); ok && (prefix != "Prompted" || strings.TrimLeft(rest, " \u00a0") != rest) {
			return strings.TrimLeft(rest, " \u00a0"), true
		}
	}
	return title, false
}

func isGeminiProduct(name string) bool {
	return strings.Contains(name, "Gemini") || strings.Contains(name, "Bard")
}

// takeRecord keeps a record of the log in JSON. Takeout has such logs of every Google product.
func (r *reading) takeRecord(v value) {
	in := peek[struct {
		Header    words              `json:"header"`
		Products  words              `json:"products"`
		Title     words              `json:"title"`
		Time      moment             `json:"time"`
		Answers   []map[string]words `json:"safeHtmlItem"`
		Subtitles []map[string]words `json:"subtitles"`
		Files     []words            `json:"attachedFiles"`
		Image     words              `json:"imageFile"`
	}](v.data)
	if !isGeminiProduct(string(in.Header+in.Products)) && in.Answers == nil {
		return
	}
	found := record{at: in.Time.at, prompt: string(in.Title)}
	for _, answer := range in.Answers {
		found.answers = append(found.answers, string(answer["html"]))
	}
	for _, name := range append(in.Files, in.Image) {
		if name != "" && !slices.Contains(found.files, string(name)) {
			found.files = append(found.files, string(name))
		}
	}
	if in.Answers == nil && strings.Contains(found.prompt, "Canvas") {
		for _, subtitle := range in.Subtitles {
			found.canvas = paragraphs(found.canvas, string(subtitle["name"]))
		}
	}
	r.keep(found)
}

func (r *reading) keep(found record) {
	r.known = true
	prompt, isPrompt := withoutPrefix(found.prompt)
	if isPrompt {
		found.prompt, found.canvas = prompt, ""
	} else if found.answers == nil && found.canvas == "" {
		r.activity.others++
		return
	}
	r.activity.records = append(r.activity.records, found)
}

// emitActivity passes on the chats that the records make.
func (r *reading) emitActivity() error {
	records := r.activity.records
	slices.Reverse(records) // the log has the newest first
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Or(cmp.Compare(a.thread, b.thread), a.at.Compare(b.at)) })
	for len(records) > 0 {
		n, size := 0, 0
		for ; n < len(records) && (n == 0 || records[n].follows(&records[n-1])); n++ {
			size += len(records[n].prompt) + len(strings.Join(records[n].answers, ""))
		}
		thread := records[:n]
		if records = records[n:]; thread[0].thread == "" {
			r.export.warn("%s does not say which exchanges belong together, so those under 30 minutes apart make one chat", r.member.name)
		}
		r.count++
		err := r.emit(Item{Size: size, name: r.place(r.count), source: "Gemini", parse: func() (*conversation, error) { return readThread(thread), nil }})
		if err != nil {
			return err
		}
	}
	if n := r.activity.others; n > 0 {
		return r.skip(fmt.Sprintf("%d of the records in %s", n, r.member.name), errors.New("they note the use of a feature, and hold no prompt or reply"))
	}
	return nil
}

func (e *record) follows(before *record) bool {
	return e.thread == before.thread && (e.thread != "" || e.at.Sub(before.at) < geminiPause)
}

func readThread(records []record) *conversation {
	c := &conversation{app: gemini, id: records[0].thread}
	add := func(n node) {
		n.key = strconv.Itoa(len(c.nodes))
		c.nodes = append(c.nodes, n)
	}
	for _, e := range records {
		reply := node{Message: chat.Message{Role: chat.Assistant, Time: e.at}}
		if e.canvas != "" {
			reply.part, reply.ID = work, e.at.String()+e.prompt
			reply.addStep(stepDocument, e.prompt, e.canvas)
			add(reply)
			continue
		}
		prompt := node{Message: chat.Message{Role: chat.User, Time: e.at, Content: e.prompt}}
		for _, name := range e.files {
			prompt.Attachments = append(prompt.Attachments, chat.Attachment{ID: name, Name: chat.Line(name, 300)})
		}
		add(prompt)
		for _, answer := range e.answers {
			reply.Content = paragraphs(reply.Content, markdownOf(answer))
		}
		reply.ID = "reply:" + contentKey(&prompt.Message)
		add(reply)
	}
	chain(c.nodes)
	return c
}

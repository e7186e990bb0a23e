package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"chathub/chat"
	"chathub/repo"
	"chathub/ui/editor"
)

// draftDelay is the most typing that a kill can lose, but for the write itself.
const draftDelay = 300 * time.Millisecond

// draft is a message that is not sent yet.
type draft struct {
	editor.Editor
	files []string // the paths of what is to be attached

	editing *chat.Message     // the prompt of which this is a new version
	kept    []chat.Attachment // those of that prompt
	aside   *draft            // what was being written before the edit began
	sending *draft            // what has left the composer but is not committed yet

	dirty, lost bool // it has changed since it was saved; the save failed
}

// stored is the draft for the disk, with all the text that would otherwise be only in memory.
func (d *draft) stored() (s repo.Draft) {
	if d == nil {
		return s
	}
	var texts []string
	for _, part := range []repo.Draft{d.sending.stored(), d.aside.stored(), {Text: d.Text(), Files: d.files}} {
		if s.Files = append(s.Files, part.Files...); part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	s.Text = strings.Join(texts, "\n\n")
	return s
}

func (d *draft) blank() bool {
	return strings.TrimSpace(d.Text()) == "" && len(d.files)+len(d.kept) == 0
}

// take empties the composer for sending. The text stays in the stored draft until the prompt is committed.
func (d *draft) take() *draft {
	sent := *d
	if *d = (draft{}); sent.aside != nil {
		*d, sent.aside = *sent.aside, nil
	}
	d.sending, d.dirty = &sent, sent.dirty
	return &sent
}

// putBack undoes take, and keeps whatever was typed since.
func (d *draft) putBack() {
	sent, since := *d.sending, *d
	since.sending = nil
	if *d = sent; sent.editing != nil {
		d.aside = &since
	} else if !since.blank() {
		d.Type("\n" + since.Text())
		d.files = slices.Concat(d.files, since.files)
	}
}

// draft is that of the open chat. In the past, it is that of the chat that was left, so that it comes along.
func (a *app) draft() *draft {
	key := a.draftKey()
	if a.composer.drafts[key] == nil {
		a.composer.drafts[key] = &draft{}
	}
	return a.composer.drafts[key]
}

func (a *app) draftKey() string {
	switch {
	case a.past != nil:
		return a.past.left
	case a.stored:
		return a.chat.ID
	}
	return ""
}

// loadDraft is a task. A draft that is already in memory is newer than the one on disk.
func (a *app) loadDraft(key string) result {
	stored, err := a.repo.Draft(key)
	return func() {
		if a.composer.drafts[key] == nil && !a.failed(err) {
			d := &draft{files: stored.Files}
			d.Set(stored.Text)
			a.composer.drafts[key] = d
		}
	}
}

// draftChanged follows every change that the person makes in the composer.
func (a *app) draftChanged() {
	a.composer.recall = recall{}
	if t := a.turn(); t != nil {
		t.sendNext = false
	}
	a.draftTouched(a.draft())
}

// draftTouched has a draft saved soon.
func (a *app) draftTouched(d *draft) {
	if d.dirty = true; !a.composer.due {
		a.composer.due = true
		time.AfterFunc(draftDelay, func() { a.post(a.saveDrafts) })
	}
}

func (a *app) saveDrafts() {
	a.composer.due = false
	for key, d := range a.composer.drafts {
		if !d.dirty && !d.lost {
			continue
		}
		d.dirty = false
		stored := d.stored()
		a.enqueue(&a.composer.saves, func() result {
			err := a.repo.SaveDraft(key, stored)
			return func() {
				if err != nil && !d.lost {
					a.failed(fmt.Errorf("the draft is not saved: %w", err))
				}
				d.lost = err != nil
			}
		})
	}
}

func (a *app) unsavedDrafts() (texts []string) {
	for _, d := range a.composer.drafts {
		if text := d.stored().Text; d.lost && text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// editPrompt puts a prompt in the composer, and sets aside what was there.
func (a *app) editPrompt() {
	i := a.nearestBy(chat.User)
	if i < 0 {
		return
	}
	d, prompt := a.draft(), a.chat.Messages[i]
	if d.editing != nil {
		a.say("Send the prompt that you are editing first, or cancel that with " + a.keyFor("back") + ".")
	} else {
		aside := *d
		aside.sending = nil
		*d = draft{editing: &prompt, kept: prompt.Attachments, aside: &aside, sending: d.sending}
		d.Set(prompt.Content)
		a.composer.recall = recall{}
	}
	a.setFocus(inComposer)
}

func (a *app) cancelEdit() {
	d := a.draft()
	d.aside.sending = d.sending
	*d = *d.aside
	a.draftChanged()
}

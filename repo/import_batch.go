package repo

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"chathub/chat"
	"chathub/chat/importer"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// A batch is one transaction. Larger ones rewrite the index less often; smaller ones take less memory, and keep
// a message that is sent meanwhile from waiting.
const (
	importBytes = 12 << 20
	importChats = 2000
)

// arrival is an item of an export on its way in. It holds its chat only encoded, which takes far less memory.
type arrival struct {
	importer.Found
	at          int64
	id, title   string
	first, last time.Time
	data        []byte
	file        gitstore.File // ready to commit, if the chat is new
	timeline    []catalog.Step
	outcome     outcome // none if it is skipped
}

func (a *arrival) refuse(err error) {
	a.outcome, a.Skipped = 0, append(a.Skipped, importer.Skip{Item: fmt.Sprintf("%q", chat.Line(a.title, 60)), Reason: err.Error()})
}

func (run *importRun) readBatches(ctx context.Context, export *importer.Export, batches chan<- []arrival) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var batch []arrival
	size := 0
	send := func() {
		if _ = workers.Wait(); len(batch) > 0 {
			batches <- batch
		}
		batch, size = nil, 0
	}
	for item := range export.Items(ctx) {
		if batch == nil {
			batch = make([]arrival, 0, importChats) // never moved, so that the workers can fill it
		}
		batch = append(batch, arrival{at: item.At})
		a := &batch[len(batch)-1]
		workers.Go(func() error {
			a.Found = item.Read(run.Attachments && !run.DryRun)
			run.prepare(a)
			return nil
		})
		if size += item.Size; size >= importBytes || len(batch) == importChats {
			send()
		}
	}
	send()
}

// prepare does all that needs no lock. Most chats of a second import are settled here.
func (run *importRun) prepare(a *arrival) {
	c := a.Chat
	if a.Chat = nil; c == nil {
		return
	}
	a.id, a.title, a.first, a.last, a.outcome = c.ID, c.Title, c.Created, c.Updated(), added
	path := run.stored[c.ID]
	if run.deleted[c.ID] || path == "" && run.WasPurged(c.ID) {
		a.outcome = unchanged
		return
	}
	var err error
	if path != "" {
		if err = run.compare(a, c, path); a.outcome == unchanged {
			return
		}
	} else if c.Created.IsZero() {
		c.Created = chat.Now()
	}
	if err == nil && !run.DryRun {
		if a.data, err = chat.Encode(c); err == nil && path == "" {
			a.file = gitstore.Put(usualPath(c), a.data)
		}
	}
	if err != nil {
		a.refuse(err)
	}
}

// compare finds out whether an export has anything that the stored chat lacks.
func (run *importRun) compare(a *arrival, c *chat.Chat, path string) error {
	f, err := run.readWork(path)
	if a.outcome = updated; err != nil || f.ID != c.ID {
		return err
	}
	stored, err := f.sound()
	if err == nil && f.Undated {
		a.timeline, err = run.timeline(run.life, f)
	}
	if err != nil {
		return err
	}
	stored = dated(stored, a.timeline)
	merged := chat.Merge(nil, c, stored)
	data, err := chat.Encode(merged)
	wantsFiles := run.DryRun && run.Attachments && len(a.Files) > len(attachmentPaths(stored))
	if err == nil && !wantsFiles && encodesAs(stored, merged, data) {
		a.outcome = unchanged
	}
	return err
}

// store commits a batch, in several parts if its attachments are large.
func (run *importRun) store(ctx context.Context, batch []arrival) error {
	for len(batch) > 0 && ctx.Err() == nil {
		n := 0
		for size := int64(0); n < len(batch) && size < 2*importBytes; n++ {
			for _, f := range batch[n].Files {
				if f.SHA256 != "" {
					size += f.Size
				}
			}
		}
		part := batch[:n]
		if !run.DryRun && slices.ContainsFunc(part, func(a arrival) bool { return a.outcome > unchanged }) {
			var err error
			if part, err = run.commit(part); err != nil {
				return err
			}
		}
		for i := range part {
			run.count(&part[i])
		}
		batch = batch[n:]
	}
	return nil
}

// commit returns the arrivals as they turned out.
func (run *importRun) commit(part []arrival) (done []arrival, err error) {
	_, err = run.write(func(tx *gitstore.Tx) error {
		done = slices.Clone(part) // the transaction may run twice
		for i := range done {
			if done[i].outcome > unchanged {
				if err := run.commitChat(tx, &done[i]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return done, err
}

// commitChat fails only if the repository does. What is wrong with one chat costs only that chat.
func (run *importRun) commitChat(tx *gitstore.Tx, a *arrival) error {
	var f chatFile
	var err error
	for _, path := range []string{run.written[a.id], run.stored[a.id], a.file.Path} {
		if path != "" && f.ID != a.id {
			if f, err = run.takeFile(tx, path); err != nil {
				return err
			}
		}
	}
	if f.ID != a.id && a.outcome == updated || errors.Is(checkNotPurged(tx, a.id), ErrPurged) {
		a.outcome = unchanged // it was deleted since the import began
		return nil
	}
	change, before := chat.Change{Action: chat.ActionImport, Text: a.title, Files: a.readFiles()}, tx.Head()
	if !f.ours() && len(change.Files) == 0 {
		_, err = tx.Commit(CommitMessage(change.Action, change.Text, a.id, ""), a.file)
		if !errors.Is(err, gitstore.ErrEdited) {
			run.written[a.id] = a.file.Path
			return err
		}
	}
	stored, err := a.combine(&change, f)
	if err != nil {
		a.refuse(err)
		return nil
	}
	if stored == nil {
		f.Path = ""
	}
	if run.written[a.id], err = commitChange(tx, f.Path, stored, change); tx.Head() == before {
		a.outcome = unchanged
	} else if stored != nil {
		a.outcome = updated
	}
	return err
}

// combine gives the change its chat: the export's, with all that f has if it holds the same one.
func (a *arrival) combine(change *chat.Change, f chatFile) (stored *chat.Chat, err error) {
	if change.Chat, err = chat.Decode(a.data, a.id); err != nil || f.ID != a.id {
		return nil, err
	}
	if stored, err = f.sound(); err != nil {
		return nil, err
	}
	stored = dated(stored, a.timeline)
	change.Chat = chat.Merge(nil, change.Chat, stored)
	change.Text = change.Chat.Title
	return stored, stored.Writable()
}

func (a *arrival) readFiles() (files []chat.File) {
	for _, f := range a.Files {
		if f.SHA256 == "" {
			continue
		}
		data, err := f.Read()
		if err != nil {
			a.Skipped = append(a.Skipped, importer.Skip{Item: "attachment " + f.Key, Reason: err.Error()})
			continue
		}
		files = append(files, chat.File{Data: data})
	}
	return files
}

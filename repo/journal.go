package repo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"chathub/chat"
	"chathub/repo/gitstore"
)

// A journal holds a reply while it streams. Its first line is the chat.Pending as JSON, and each line after that
// is a letter for the kind of text and the text, quoted. The process that writes it holds an exclusive flock on
// it, so a journal that can be locked is a dead one's.
const (
	journalsDir   = "replies"
	contentLine   = 'c'
	reasoningLine = 'r'

	// A kill loses nothing that was written. This bounds what a power cut can take.
	journalSyncDelay = 500 * time.Millisecond
)

type journal struct {
	file    *os.File
	line    []byte
	syncDue atomic.Bool
	named   atomic.Bool // its folder has been synced
}

// journalPrefix starts the names of a chat's journals, or with a prompt, of those that answer it.
func journalPrefix(keys ...string) string {
	var prefix strings.Builder
	for _, key := range keys {
		prefix.WriteString(chat.Digest([]byte(key))[:16] + "-")
	}
	return prefix.String()
}

// StartReply opens the journal of a reply, which also tells others that its prompt is being answered.
func (r *Repo) StartReply(p chat.Pending) (chat.Journal, error) {
	if err := r.Writable(); err != nil {
		return nil, err
	}
	header, err := json.Marshal(p, chat.JSONOptions)
	if err != nil {
		return nil, err
	}
	file, err := createLocked(r.statePath(journalsDir), journalPrefix(p.Chat, p.Reply.Parent))
	if err != nil {
		return nil, fmt.Errorf("cannot save the message: %w", err)
	}
	j := &journal{file: file}
	if _, err := file.Write(append(header, '\n')); err != nil {
		j.Close(true)
		return nil, fmt.Errorf("cannot save the message: %w", err)
	}
	gitstore.Step("journal opened")
	return j, nil
}

// createLocked makes a file and locks it. Between the two, another process may sweep it away as a dead one's.
func createLocked(dir, prefix string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for {
		file, err := os.CreateTemp(dir, prefix)
		if err != nil {
			return nil, err
		}
		if err = unix.Flock(int(file.Fd()), unix.LOCK_EX); err == nil {
			if _, err = os.Stat(file.Name()); err == nil {
				return file, nil
			}
		}
		_ = file.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// Append costs one write. Syncing is left to a timer, so that a slow disk never stalls the stream.
func (j *journal) Append(d chat.Delta) error {
	j.line = j.line[:0]
	if d.Reasoning != "" {
		j.line = append(strconv.AppendQuote(append(j.line, reasoningLine), d.Reasoning), '\n')
	}
	if d.Content != "" {
		j.line = append(strconv.AppendQuote(append(j.line, contentLine), d.Content), '\n')
	}
	if _, err := j.file.Write(j.line); err != nil {
		return err
	}
	if !j.syncDue.Swap(true) {
		time.AfterFunc(journalSyncDelay, j.sync)
	}
	return nil
}

// sync does what it can. The journal may be closed by now, and a failing disk will show when the reply is saved.
func (j *journal) sync() {
	j.syncDue.Store(false)
	if j.file.Sync() != nil || j.named.Swap(true) {
		return
	}
	if dir, err := os.Open(filepath.Dir(j.file.Name())); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// Close ends the journal. A settled one that outlives this does no harm: its reply is not added twice.
func (j *journal) Close(settled bool) {
	gitstore.Step("journal closing")
	if settled {
		_ = os.Remove(j.file.Name())
	} else {
		j.sync()
	}
	_ = j.file.Close()
}

// Answering reports whether a live process has a journal open for that prompt.
func (r *Repo) Answering(id, prompt string) bool {
	for _, path := range r.journals(journalPrefix(id, prompt)) {
		file, err := openAbandoned(path)
		if err == nil {
			_ = file.Close()
		} else if errors.Is(err, unix.EWOULDBLOCK) {
			return true
		}
	}
	return false
}

// journals lists those whose names start with prefix. The folder is made only with the first.
func (r *Repo) journals(prefix string) (paths []string) {
	entries, _ := os.ReadDir(r.statePath(journalsDir))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			paths = append(paths, r.statePath(journalsDir, e.Name()))
		}
	}
	return paths
}

// openAbandoned fails with EWOULDBLOCK while a journal's writer lives. Readers share their lock, so that none is
// taken for the writer.
func openAbandoned(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// recoverReplies commits the replies that dead processes left, and returns the journals that have to stay.
func (r *Repo) recoverReplies() (problems []Problem) {
	for _, path := range r.journals("") {
		err := r.recoverReply(path)
		if err != nil && !errors.Is(err, unix.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist) {
			name, _ := filepath.Rel(r.Dir(), path)
			problems = append(problems, Problem{name, fmt.Errorf("it holds a reply that cannot be saved yet: %w", err)})
		}
	}
	return problems
}

func (r *Repo) recoverReply(path string) error {
	file, err := openAbandoned(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	if p := readJournal(data); !p.Reply.Silent() {
		if _, err := r.Load(p.Chat); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		_, err := r.Update(p.Chat, func(stored *chat.Chat) (chat.Change, error) { return p.Recover(stored), nil })
		if err != nil && !errors.Is(err, ErrPurged) {
			return err
		}
		gitstore.Step("reply recovered")
	}
	return os.Remove(path)
}

// readJournal returns the reply with all the text that was written whole.
func readJournal(data []byte) (p chat.Pending) {
	header, body, _ := bytes.Cut(data, []byte("\n"))
	if json.Unmarshal(header, &p) != nil {
		return chat.Pending{}
	}
	var content, reasoning strings.Builder
	for line := range strings.Lines(string(body)) {
		text, err := strconv.Unquote(strings.TrimSuffix(line[1:], "\n"))
		switch {
		case err == nil && line[0] == contentLine:
			content.WriteString(text)
		case err == nil && line[0] == reasoningLine:
			reasoning.WriteString(text)
		}
	}
	p.Reply.Content, p.Reply.Reasoning = content.String(), reasoning.String()
	return p
}

func (r *Repo) dropJournals(id string) error {
	var errs []error
	for _, path := range r.journals(journalPrefix(id)) {
		errs = append(errs, os.RemoveAll(path))
	}
	return errors.Join(errs...)
}

package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"chathub/chat"
)

// format is one app's way to write a conversation in JSON.
type format struct {
	name  string
	knows func(*value) bool
	read  func(*reading, value) (*conversation, error)
}

// formats are tried in order on each item, since several apps give their file the same name.
var formats = []format{
	{"DeepSeek", isDeepSeek, readDeepSeek},
	{"ChatGPT", isChatGPT, readChatGPT},
	{"Claude", isClaude, readClaude},
	{"Open WebUI", isOpenWebUI, readOpenWebUI},
	{"Grok", isGrok, readGrok},
	{"chathub", isChathub, readChathub},
}

func formatOf(v *value) *format {
	for i := range formats {
		if formats[i].knows(v) {
			return &formats[i]
		}
	}
	return nil
}

// errStopped unwinds a reading whose caller wants no more items.
var errStopped = errors.New("stopped")

// reading is the pass over one file.
type reading struct {
	export *Export
	member *member
	before int64 // the size of the files before it
	yield  func(Item) bool

	in       *watched
	count    int   // of the items so far
	strays   []int // the items in no format, until it is known whether the file has any chats
	known    bool  // it has
	activity activity
}

func (r *reading) run(ctx context.Context) error {
	file, err := r.member.open()
	if err != nil {
		return pathless(err)
	}
	defer func() { _ = file.Close() }()
	r.in = &watched{ctx: ctx, r: file}
	if r.member.kind == htmlFile {
		err = r.readPage(asText(r.in))
	} else {
		err = r.readJSON(asText(r.in))
	}
	if errors.Is(err, errStopped) {
		return err
	}
	if _, isAdvice := errors.AsType[advice](err); !isAdvice && !r.known && !r.member.expected() {
		err = nil // somebody else's file may be as broken as it likes
	}
	return errors.Join(r.emitActivity(), err)
}

// advice is the error for a file that has no chats, but shows where they are.
type advice struct{ error }

func (r *reading) readJSON(text io.Reader) error {
	s := newSplitter(text)
	err := s.split(r.take)
	if errors.Is(err, errStopped) {
		return err
	}
	r.known = r.known || err != nil && formatOf(&s.last) != nil
	if !r.known && r.member.expected() && r.member.name != r.member.input.path && len(r.strays) > 0 {
		return errors.Join(r.emitStrays(), err)
	}
	return err
}

// take passes on one item of a JSON file.
func (r *reading) take(v value) error {
	r.count++
	f := formatOf(&v)
	switch {
	case f != nil:
	case v.has("header", "title", "time"):
		r.takeRecord(v)
		return nil
	case v.has("data_files") && bytes.Contains(v.data, []byte(`"export_url"`)):
		return r.claudeIndex(v)
	default:
		if r.strays = append(r.strays, r.count); !r.known {
			return nil
		}
		return r.emitStrays()
	}
	r.known = true
	if err := r.emitStrays(); err != nil {
		return err
	}
	if v.large {
		return r.skip(r.place(r.count), errTooLarge)
	}
	return r.emit(Item{Size: len(v.data), name: r.place(r.count), source: f.name,
		parse: func() (*conversation, error) { return f.read(r, v) }})
}

func (r *reading) place(item int) string {
	return fmt.Sprintf("item %d of %s", item, chat.Line(r.member.name, 300))
}

func (r *reading) emitStrays() error {
	const mostListed = 1000
	strays := r.strays
	r.strays = nil
	if len(strays) > mostListed {
		return r.skip(fmt.Sprintf("%d items from %s", len(strays), r.place(strays[0])), errors.New("they are not conversations in any format that chathub knows"))
	}
	for _, item := range strays {
		if err := r.skip(r.place(item), errors.New("it is not a conversation in any format that chathub knows")); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) skip(name string, reason error) error {
	return r.emit(Item{name: name, parse: func() (*conversation, error) { return nil, reason }})
}

func (r *reading) emit(item Item) error {
	item.export, item.from, item.At = r.export, r.member, r.before+min(r.in.n, r.member.size)
	if !r.yield(item) {
		return errStopped
	}
	return nil
}

// Package importer reads the exports of other chat apps, and chathub's own, into chats. It owns opening
// archives, telling formats apart and mapping each to ours. It stores nothing: package repo does that.
//
// [Open] lists what the paths hold. [Export.Items] then cuts it into conversations as a stream, and leaves the
// slow work on each to [Item.Read], so that many can be read at once. A format is one file, and a line in
// formats.go. Most only fill in a conversation, which conversation.go turns into a chat.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"chathub/chat"
)

// Limits on an export. The whole of one has none.
const (
	maxConversation = 256 << 20
	maxZipDepth     = 3
	swellFloor      = 100 << 20 // a zip member over this size
	maxSwell        = 200       // may be this many times its packed size
)

var errTooLarge = errors.New("it is over the limit of 256 MiB for one conversation")

// Skip is something in an export that was not imported, and why.
type Skip struct {
	Item   string `json:"item"`
	Reason string `json:"reason"`
}

// Export is the files, folders and zips of one import, opened together: the parts of a large download refer
// to each other's attachments.
type Export struct {
	inputs  []*input
	members []*member          // the files that may hold chats
	byName  map[string]*member // every file
	assets  map[string]*member // by the id that messages know them by
	sides   sideFiles
	size    int64
	opened  []io.Closer

	mu       sync.Mutex
	faults   []error
	warnings []string
}

// input is one of the paths that the person gave.
type input struct {
	path     string
	chats    atomic.Int64
	faulty   bool // what is wrong with it has been said
	supports bool // it holds attachments or side files, which belong to the chats of another input
}

// Item is one conversation of an export, not yet parsed.
type Item struct {
	Size int   // in bytes
	At   int64 // how much of Export.Size lies before its end

	export *Export
	from   *member
	name   string // where it is, for a conversation that cannot give its title
	source string
	parse  func() (*conversation, error)
}

// Found is what an item held.
type Found struct {
	Chat    *chat.Chat // nil if the whole item was skipped
	Source  string     // the app that exported it, as people write its name
	Files   []File     // the attachments whose bytes are in the export
	Skipped []Skip
}

// Open lists what is at the paths. It fails only if one cannot be opened at all: other faults wait for Err.
func Open(ctx context.Context, paths []string) (*Export, error) {
	x := newExport()
	for _, path := range paths {
		if err := x.addPath(ctx, path); err != nil {
			x.Close()
			return nil, err
		}
	}
	x.checkManifests()
	return x, nil
}

func newExport() *Export {
	return &Export{byName: map[string]*member{}, assets: map[string]*member{}, sides: newSideFiles()}
}

// Close lets go of the files. No item or attachment can be read afterwards.
func (x *Export) Close() {
	for _, file := range x.opened {
		_ = file.Close() // they were only read
	}
}

// Size is the number of bytes that Items reads.
func (x *Export) Size() int64 { return x.size }

// Items gives the conversations in the order of the files.
func (x *Export) Items(ctx context.Context) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		var before int64
		for _, m := range x.members {
			r := &reading{export: x, member: m, before: before, yield: yield}
			if err := r.run(ctx); errors.Is(err, errStopped) || ctx.Err() != nil {
				return
			} else if err != nil {
				x.fault(m, err)
			}
			before += m.size
		}
	}
}

// Read parses the item. With attachments, those whose bytes are in the export get their digests, and are to
// be stored. It is safe to call on many items at once.
func (i Item) Read(attachments bool) Found {
	c, err := i.parse()
	var made *chat.Chat
	if err == nil {
		made, err = c.chat()
	}
	name := i.name
	if c != nil && chat.Line(c.title, 1) != "" {
		name = fmt.Sprintf("%q (%s)", chat.Line(c.title, 60), i.name)
	}
	if err != nil {
		return Found{Skipped: []Skip{{name, err.Error()}}}
	}
	if c.oddity != "" {
		i.export.warn("%s has a value of an unexpected kind at %s, which was left out", name, c.oddity)
	}
	i.from.input.chats.Add(1)
	found := Found{Chat: made, Source: i.source}
	i.attach(&found, c, attachments)
	return found
}

// Err names the files that are damaged or had nothing to import. Call it once every item has been read.
func (x *Export) Err() error {
	faults := slices.Clone(x.faults)
	some := slices.ContainsFunc(x.inputs, func(in *input) bool { return in.chats.Load() > 0 })
	for _, in := range x.inputs {
		if in.chats.Load() == 0 && !in.faulty && (!some || !in.supports) {
			faults = append(faults, fmt.Errorf("%s has no chats to import: give an export of ChatGPT, Claude, Open WebUI, "+
				"Gemini, DeepSeek, Grok or chathub, as its zip, its folder or the file with the conversations", in.path))
		}
	}
	return errors.Join(faults...)
}

// Warnings are what a person should know of an import that did not fail.
func (x *Export) Warnings() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Clone(x.warnings)
}

func (x *Export) warn(format string, args ...any) {
	const most = 20
	x.mu.Lock()
	defer x.mu.Unlock()
	switch text := fmt.Sprintf(format, args...); {
	case len(x.warnings) == most:
		x.warnings = append(x.warnings, "further warnings are left out")
	case len(x.warnings) < most && !slices.Contains(x.warnings, text):
		x.warnings = append(x.warnings, text)
	}
}

// fault records that a file cannot be read to its end. The import goes on, and fails afterwards.
func (x *Export) fault(m *member, err error) {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut short, so only the whole chats before the cut were read: download it again")
	}
	m.input.faulty = true
	x.faults = append(x.faults, fmt.Errorf("%s: %w", m.name, err))
}

// Package export writes chats as Markdown, HTML, JSON Lines or CSV, to a stream, a file or a folder.
package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"chathub/chat"
)

// Formats are the names of the formats, which are also the extensions of their files.
var Formats = []string{"md", "html", "jsonl", "csv"}

// format is one way to write chats.
type format struct {
	name     string
	document bool   // it is for reading, so a folder gets a file for each chat
	fileHead string // starts a file, but not a stream
	start    func(out *output) writer
}

func formatNamed(name string) (format, error) {
	formats := []format{
		{name: "md", document: true, start: newMarkdown},
		{name: "html", document: true, start: newHTML},
		{name: "jsonl", start: newJSONLines},
		{name: "csv", fileHead: byteOrderMark, start: newCSV},
	}
	if i := slices.IndexFunc(formats, func(f format) bool { return f.name == name }); i >= 0 {
		return formats[i], nil
	}
	return format{}, fmt.Errorf("%q is not a format: choose one of %s", name, strings.Join(Formats, ", "))
}

// writer writes chats one after another, so that only one is in memory.
type writer interface {
	add(c *chat.Chat) error
	end()
}

// Source is the chats to write, in order.
type Source struct {
	IDs        []string
	Load       func(id string) (*chat.Chat, error)
	Attachment func(sha256 string) ([]byte, error)
}

// IncompleteError means that all was written but the chats and attachments that could not be read.
type IncompleteError struct{ Causes []error }

func (e *IncompleteError) Error() string {
	return "the export lacks what could not be read: " + errors.Join(e.Causes...).Error()
}

// reader reads a source, and notes what it has to pass over.
type reader struct {
	Source
	causes []error
}

// each hands over the chats that can be read. It fails if there are some, and none can.
func (r *reader) each(ctx context.Context, use func(*chat.Chat) error) error {
	used := false
	for _, id := range r.IDs {
		if err := ctx.Err(); err != nil {
			return err
		}
		c, err := r.Load(id)
		if err != nil {
			r.causes = append(r.causes, err)
			continue
		}
		if err := use(c); err != nil {
			return err
		}
		used = true
	}
	if !used {
		return errors.Join(r.causes...)
	}
	return nil
}

// stored returns an attachment's bytes, if the repository has them.
func (r *reader) stored(a chat.Attachment) (data []byte, ok bool) {
	if a.SHA256 == "" || r.Attachment == nil {
		return nil, false
	}
	data, err := r.Attachment(a.SHA256)
	if err != nil {
		r.causes = append(r.causes, fmt.Errorf("%s: %w", a.Name, err))
	}
	return data, err == nil
}

func (r *reader) outcome() error {
	if len(r.causes) == 0 {
		return nil
	}
	return &IncompleteError{r.causes}
}

// output is where a writer writes. The buffer keeps its first error, so writers need not check each write.
type output struct {
	*reader
	buffer  *bufio.Writer
	several bool // chats are to come
}

func (o *output) print(parts ...string) {
	for _, part := range parts {
		_, _ = o.buffer.WriteString(part)
	}
}

// Write writes all the chats as one document.
func Write(ctx context.Context, w io.Writer, format string, src Source) error {
	f, err := formatNamed(format)
	if err != nil {
		return err
	}
	r := &reader{Source: src}
	if err := f.writeAll(ctx, w, r); err != nil {
		return err
	}
	return r.outcome()
}

func (f format) writeAll(ctx context.Context, w io.Writer, r *reader) error {
	out := &output{r, bufio.NewWriter(w), len(r.IDs) != 1}
	chats := f.start(out)
	err := r.each(ctx, func(c *chat.Chat) error {
		if err := chats.add(c); err != nil {
			return err
		}
		return out.buffer.Flush()
	})
	if err != nil {
		return err
	}
	chats.end()
	return out.buffer.Flush()
}

func (f format) writeOne(w io.Writer, r *reader, c *chat.Chat) error {
	out := &output{reader: r, buffer: bufio.NewWriter(w)}
	chats := f.start(out)
	if err := chats.add(c); err != nil {
		return err
	}
	chats.end()
	return out.buffer.Flush()
}

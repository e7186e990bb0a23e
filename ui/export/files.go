package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"chathub/chat"
)

// FileName is a name for a chat's file that is safe on any system and in a shell. It ends with the start of the
// chat's id, which keeps chats of one title apart.
func FileName(c *chat.Chat, format string) string {
	const titleBytes, idDigits = 120, 8
	title := strings.Join(strings.FieldsFunc(c.Title, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}), "-")
	title = strings.TrimRight(strings.ToValidUTF8(title[:min(len(title), titleBytes)], ""), "-")
	id := c.ID
	if len(id) < idDigits || strings.Trim(id, "0123456789abcdef") != "" {
		id = chat.Digest([]byte(id))
	}
	return cmp.Or(title, "chat") + "-" + id[:idDigits] + "." + format
}

// IsFolder reports whether a path means a folder: it is one already or ends with a slash, or it has no extension
// and is for several documents.
func IsFolder(path, format string, several bool) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	f, _ := formatNamed(format)
	return strings.HasSuffix(path, "/") || f.document && several && filepath.Ext(path) == ""
}

// ToPath writes the chats to a file or into a folder, and returns the files that it wrote.
//
// Files appear only once all are whole. If one exists and overwrite is false, nothing is written, and the error
// wraps fs.ErrExist.
func ToPath(ctx context.Context, path, format string, src Source, overwrite bool) (written []string, err error) {
	f, err := formatNamed(format)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return []string{path}, toDevice(ctx, path, format, src)
	}
	// Renaming onto a link would replace the link, and leave the file that was meant as it is.
	if _, err := os.Readlink(path); err == nil {
		target, _ := filepath.EvalSymlinks(path)
		path = cmp.Or(target, path)
	}
	b := batch{folder: path, overwrite: overwrite, taken: map[string]bool{}}
	name, isFolder := "chats."+format, IsFolder(path, format, len(src.IDs) != 1)
	if !isFolder {
		b.folder, name = filepath.Dir(path), filepath.Base(path)
	}
	defer b.discard()

	r := &reader{Source: src}
	if isFolder && (f.document || len(src.IDs) == 1) {
		err = r.each(ctx, func(c *chat.Chat) error {
			return b.add(FileName(c, format), f.fileHead, func(w io.Writer) error { return f.writeOne(w, r, c) })
		})
	} else {
		err = b.add(name, f.fileHead, func(w io.Writer) error { return f.writeAll(ctx, w, r) })
	}
	if err != nil {
		return nil, err
	}
	written, err = b.publish()
	return written, cmp.Or(err, r.outcome())
}

// toDevice writes to a pipe or a device, which must not be replaced.
func toDevice(ctx context.Context, path, format string, src Source) error {
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(Write(ctx, device, format, src), device.Close())
}

// batch is files that wait under other names until all are written. They are private, as the chats are.
type batch struct {
	folder    string
	overwrite bool
	taken     map[string]bool // names, as a file system that ignores case compares them
	files     []waiting
}

type waiting struct{ temporary, path string }

func (b *batch) add(name, head string, write func(io.Writer) error) error {
	extension := filepath.Ext(name)
	for stem, n := strings.TrimSuffix(name, extension), 2; b.taken[chat.Fold(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	b.taken[chat.Fold(name)] = true
	path := filepath.Join(b.folder, name)
	if err := b.checkFree(path); err != nil {
		return err
	}
	if err := os.MkdirAll(b.folder, 0o700); err != nil {
		return cannotWrite(path, err)
	}
	file, err := os.CreateTemp(b.folder, ".chathub-export-")
	if err != nil {
		return cannotWrite(path, err)
	}
	b.files = append(b.files, waiting{file.Name(), path})
	if _, err = io.WriteString(file, head); err == nil {
		err = write(file)
	}
	err = cmp.Or(err, file.Close())
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == file.Name() {
		return cannotWrite(path, err)
	}
	return err
}

func (b *batch) checkFree(path string) error {
	if _, err := os.Lstat(path); err == nil && !b.overwrite {
		return cannotWrite(path, fs.ErrExist)
	}
	return nil
}

func (b *batch) publish() (written []string, err error) {
	for ; len(b.files) > 0; b.files = b.files[1:] {
		f := b.files[0]
		// A long export gives others time to make the file.
		if err := b.checkFree(f.path); err != nil {
			return written, err
		}
		if err := os.Rename(f.temporary, f.path); err != nil {
			return written, cannotWrite(f.path, err)
		}
		written = append(written, f.path)
	}
	return written, nil
}

func (b *batch) discard() {
	for _, f := range b.files {
		_ = os.Remove(f.temporary) // the error that led here is the one to report
	}
}

// cannotWrite names the file that was asked for, rather than a temporary one.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

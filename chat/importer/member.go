package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// member is a file of an export, on disk or in a zip.
type member struct {
	name   string // for people and for finding its neighbours; never used as a path
	size   int64
	packed int64 // its size in a zip, or 0
	open   func() (io.ReadCloser, error)
	// inPlace reads it at any offset. It is nil for a compressed one.
	inPlace func() (io.ReaderAt, error)
	input   *input
	depth   int // the number of zips around it
	kind    kind
}

// kind is what the first bytes of a file say that it is.
type kind int

const (
	otherFile kind = iota
	jsonFile
	htmlFile
	zipFile
	gzipFile
)

func (m *member) base() string { return path.Base(m.name) }

// expected reports whether the file ought to hold chats. If another has none it is passed over in silence.
func (m *member) expected() bool {
	name := strings.ToLower(m.base())
	return m.name == m.input.path || strings.HasPrefix(name, "conversations") && path.Ext(name) == ".json"
}

func (x *Export) addPath(ctx context.Context, name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return fmt.Errorf("cannot import %s: %w", name, pathless(err))
	}
	in := &input{path: name}
	x.inputs = append(x.inputs, in)
	switch {
	case info.Mode().IsRegular():
		x.add(ctx, x.onDisk(in, name, info.Size()))
	case info.IsDir():
		x.addFolder(ctx, in)
	default:
		return fmt.Errorf("cannot import %s: it is neither a file nor a folder, so save it as a file first", name)
	}
	return ctx.Err()
}

// addFolder follows no link inside the folder, so that an unpacked export cannot pass off a private file as
// one of its attachments.
func (x *Export) addFolder(ctx context.Context, in *input) {
	root := in.path + string(filepath.Separator) // the folder itself may be a link
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil:
			x.fault(&member{name: name, input: in}, pathless(err))
		case entry.IsDir() && name != root && isClutter(entry.Name()):
			return fs.SkipDir
		case info.Mode().IsRegular():
			x.add(ctx, x.onDisk(in, name, info.Size()))
		}
		return ctx.Err()
	})
}

// isClutter knows the files and folders that file managers and git add.
func isClutter(name string) bool {
	return name == "__MACOSX" || name == ".git" || strings.HasPrefix(name, "._")
}

func (x *Export) onDisk(in *input, name string, size int64) *member {
	return &member{name: name, size: size, input: in,
		open: func() (io.ReadCloser, error) { return os.Open(name) },
		inPlace: func() (io.ReaderAt, error) {
			file, err := os.Open(name)
			if err == nil {
				x.opened = append(x.opened, file)
			}
			return file, err
		}}
}

// add gives a file its part in the export.
func (x *Export) add(ctx context.Context, m *member) {
	if x.byName[path.Clean(m.name)] = m; isClutter(m.base()) || x.addAsset(m) {
		return
	}
	err := m.sniff()
	switch {
	case err != nil:
	case m.size > swellFloor && m.packed > 0 && m.size/maxSwell > m.packed:
		err = errSwells
	case m.kind == zipFile:
		err = x.addZip(ctx, m)
	case m.kind == jsonFile && x.sides.read(x, m):
		m.input.supports = true
	case m.kind == jsonFile, m.kind == htmlFile:
		x.members, x.size = append(x.members, m), x.size+m.size
	case m.kind == gzipFile && m.expected():
		err = errors.New("it is packed with gzip: unpack it, and import what comes out")
	case m.size == 0 && m.expected():
		err = errors.New("it is empty: download it again")
	case m.expected():
		err = errors.New("it is not a zip, JSON or a Google Takeout page, so it has no chats to import")
	}
	if err != nil && ctx.Err() == nil {
		x.fault(m, pathless(err))
	}
}

func (m *member) sniff() error {
	start, err := m.peek(4096)
	if len(start) == 0 {
		return err
	}
	m.kind = kindOf(start)
	return nil // whoever reads on meets the error again
}

// peek returns the first bytes of the file, as many as can be read.
func (m *member) peek(limit int64) ([]byte, error) {
	file, err := m.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var start bytes.Buffer
	start.Grow(int(max(0, min(limit, m.size))) + bytes.MinRead)
	_, err = start.ReadFrom(io.LimitReader(file, limit))
	return start.Bytes(), err
}

func kindOf(start []byte) kind {
	text, _ := io.ReadAll(asText(bytes.NewReader(start)))
	switch text = bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte(localSignature)), bytes.HasPrefix(start, []byte(endSignature)):
		return zipFile
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return gzipFile
	case len(text) == 0:
		return otherFile
	case text[0] == '[', text[0] == '{':
		return jsonFile
	case text[0] == '<':
		return htmlFile
	}
	return otherFile
}

// asText reads a file as UTF-8, or as its byte-order mark says.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, 32<<10), unicode.BOMOverride(transform.Nop))
}

// pathless drops the path from an error whose caller names the file.
func pathless(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// watched counts what is read, and stops when its context does.
type watched struct {
	ctx context.Context
	r   io.Reader
	n   int64
}

func (w *watched) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.n += int64(n)
	return n, err
}

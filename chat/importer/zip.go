package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

var (
	errSwells    = errors.New("it is over 100 MiB and unpacks to more than 200 times its packed size, which is the limit")
	errEncrypted = errors.New("it is encrypted: unpack the zip with its password, and import the folder")
)

const encryptedFlag = 1

func (x *Export) addZip(ctx context.Context, archive *member) error {
	if archive.depth == maxZipDepth {
		return errors.New("it is past the limit of 3 zips inside each other: unpack the outer ones first")
	}
	r, size, err := x.seekable(ctx, archive)
	if err != nil {
		return err
	}
	members, ok := listZip(r, size)
	if !ok {
		members, err = walkZip(ctx, r, size)
	}
	var packed int64
	for _, m := range members {
		if packed += m.packed; m.packed < 0 || m.size < 0 || packed > size {
			return errors.New("its files share their bytes, as in a zip that is made to swell, so it is not read")
		}
	}
	for _, m := range members {
		name := strings.ReplaceAll(m.name, `\`, "/")
		if ctx.Err() != nil || strings.HasSuffix(name, "/") || slices.ContainsFunc(strings.Split(name, "/"), isClutter) {
			continue
		}
		m.name, m.input, m.depth = archive.name+"/"+name, archive.input, archive.depth+1
		x.add(ctx, m)
	}
	return err
}

// seekable gives a zip in a form that can be read at any offset. One that is compressed inside another is
// copied to a private file with no name, which the system removes however we end.
func (x *Export) seekable(ctx context.Context, m *member) (io.ReaderAt, int64, error) {
	if m.inPlace != nil {
		r, err := m.inPlace()
		return r, m.size, err
	}
	packed, err := m.open()
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = packed.Close() }()
	spool, err := os.CreateTemp("", "chathub-")
	if err != nil {
		return nil, 0, noSpool(err)
	}
	x.opened = append(x.opened, spool)
	if err := os.Remove(spool.Name()); err != nil {
		return nil, 0, noSpool(err)
	}
	size, err := io.Copy(spool, &watched{ctx: ctx, r: packed})
	if e, ok := errors.AsType[*os.PathError](err); ok && e.Path == spool.Name() {
		return nil, 0, noSpool(err)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // what there is may hold whole chats, and the cut is found again in the copy
	}
	return spool, size, err
}

func noSpool(err error) error {
	return fmt.Errorf("cannot copy it to %s: %w: set TMPDIR to a folder with room, or unpack the outer zip", os.TempDir(), pathless(err))
}

// listZip reads a zip's directory. It fails if there is none, or if it does not lead to the files, as when it
// is that of an inner zip just before a cut, or when its offsets have wrapped round at 4 GiB.
func listZip(r io.ReaderAt, size int64) (members []*member, ok bool) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, false
	}
	first, err := readLocalHeader(r, 0)
	ok = err != nil // an empty zip has no first file
	for _, f := range archive.File {
		offset, err := f.DataOffset()
		if err != nil {
			return nil, false
		}
		ok = ok || offset == first.offset
		m := &member{name: f.Name, size: int64(f.UncompressedSize64), packed: int64(f.CompressedSize64), open: f.Open}
		if f.Flags&encryptedFlag != 0 {
			m.open = func() (io.ReadCloser, error) { return nil, errEncrypted }
		} else if f.Method == zip.Store {
			m.inPlace = func() (io.ReaderAt, error) { return io.NewSectionReader(r, offset, m.packed), nil }
		}
		members = append(members, m)
	}
	return members, ok
}

package importer

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// The records of a zip start with these.
const (
	localSignature      = "PK\x03\x04"
	descriptorSignature = "PK\x07\x08"
	directorySignature  = "PK\x01\x02"
	endSignature        = "PK\x05\x06"
)

// localHeader is what stands before each file in a zip.
type localHeader struct {
	name          string
	flags, method uint16
	offset        int64 // of the file's bytes
	packed, size  int64
}

// walkZip lists a zip from its start, file by file. The directory is at the end, so this is the only way into
// a download that stopped. The files before a fault are returned with it.
func walkZip(ctx context.Context, r io.ReaderAt, size int64) (members []*member, err error) {
	const sizesFollowFlag = 8
	for at := int64(0); ctx.Err() == nil; {
		h, err := readLocalHeader(r, at)
		switch {
		case err != nil:
			return members, endOfWalk(r, at, size)
		case h.flags&encryptedFlag != 0:
			return members, errEncrypted
		case h.method != zip.Store && h.method != zip.Deflate:
			return members, zip.ErrAlgorithm
		}
		if at = h.offset + h.packed; h.flags&sizesFollowFlag != 0 || h.packed == math.MaxUint32 {
			if at, err = h.measure(ctx, r, size); err != nil {
				return members, err
			}
		}
		members = append(members, h.member(r, size))
	}
	return members, ctx.Err()
}

// endOfWalk tells a zip whose files are all there from one that is cut short.
func endOfWalk(r io.ReaderAt, at, size int64) error {
	if signatureAt(r, at) == directorySignature && signatureAt(r, size-22) == endSignature {
		return nil
	}
	return io.ErrUnexpectedEOF
}

func signatureAt(r io.ReaderAt, at int64) string {
	var signature [4]byte
	n, _ := r.ReadAt(signature[:], at)
	return string(signature[:n])
}

func readLocalHeader(r io.ReaderAt, at int64) (h localHeader, err error) {
	var fixed struct {
		Signature              [4]byte
		_, Flags, Method, _, _ uint16
		_, Packed, Size        uint32
		Name, Extra            uint16
	}
	in := io.NewSectionReader(r, at, math.MaxUint16*2)
	if err := binary.Read(in, binary.LittleEndian, &fixed); err != nil || string(fixed.Signature[:]) != localSignature {
		return h, zip.ErrFormat
	}
	name := make([]byte, fixed.Name)
	_, err = io.ReadFull(in, name)
	return localHeader{name: string(name), flags: fixed.Flags, method: fixed.Method, packed: int64(fixed.Packed),
		size: int64(fixed.Size), offset: at + int64(binary.Size(fixed)+len(name)) + int64(fixed.Extra)}, err
}

// measure finds the sizes of a file whose header has none, by reading it. It returns where the next record is.
func (h *localHeader) measure(ctx context.Context, r io.ReaderAt, size int64) (next int64, err error) {
	source := &watched{ctx: ctx, r: io.NewSectionReader(r, h.offset, max(0, size-h.offset))}
	in := bufio.NewReader(source)
	taken := func() int64 { return source.n - int64(in.Buffered()) }
	if h.method == zip.Deflate {
		unpacked := flate.NewReader(in)
		for h.size = 0; err == nil; {
			var n int64
			n, err = io.CopyN(io.Discard, unpacked, 1<<20)
			if h.size += n; h.size > swellFloor && h.size/maxSwell > taken() {
				return 0, errSwells
			}
		}
		h.packed = taken()
	} else {
		// The record after a stored file gives its size, which tells it from bytes that only look like one.
		for err == nil {
			if record, _ := in.Peek(12); len(record) == 12 && string(record[:4]) == descriptorSignature &&
				binary.LittleEndian.Uint32(record[8:]) == uint32(taken()) {
				break
			}
			_, err = in.Discard(1)
		}
		h.packed, h.size = taken(), taken()
	}
	// The record of sizes has several lengths, or is absent.
	for _, length := range []int64{0, 12, 16, 20, 24} {
		next = h.offset + h.packed + length
		if s := signatureAt(r, next); s == localSignature || s == directorySignature {
			break
		}
	}
	if errors.Is(err, context.Canceled) {
		return 0, err
	}
	return next, nil
}

func (h *localHeader) member(r io.ReaderAt, size int64) *member {
	packed := max(0, min(h.packed, size-h.offset))
	section := func() *io.SectionReader { return io.NewSectionReader(r, h.offset, packed) }
	m := &member{name: h.name, size: h.size, packed: packed, open: func() (io.ReadCloser, error) {
		return io.NopCloser(io.LimitReader(flate.NewReader(section()), h.size+1)), nil
	}}
	if h.method == zip.Store {
		cut := h.offset+packed == size
		m.size = packed
		m.inPlace = func() (io.ReaderAt, error) { return section(), nil }
		m.open = func() (io.ReadCloser, error) {
			if cut {
				return io.NopCloser(io.MultiReader(section(), cutShort{})), nil
			}
			return io.NopCloser(section()), nil
		}
	}
	return m
}

// cutShort ends a file that the zip has only the start of, so that it never passes for a whole attachment.
type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

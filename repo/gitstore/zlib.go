package gitstore

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// Setting up a compressor or decompressor costs far more than a small object does, so they are pooled.
var (
	inflaters    = sync.Pool{New: func() any { return &inflater{Reader: bufio.NewReaderSize(nil, 2048)} }}
	uncompressed = newDeflater(zlib.NoCompression)
	fastest      = newDeflater(zlib.BestSpeed)
	smallest     = newDeflater(zlib.DefaultCompression)
)

// inflater reads a file from an offset: first any plain header, and after start a zlib stream.
type inflater struct {
	*bufio.Reader
	section io.SectionReader
	zlib    io.ReadCloser
}

func newInflater(file io.ReaderAt, offset int64) *inflater {
	in := inflaters.Get().(*inflater)
	in.seek(file, offset)
	return in
}

func (in *inflater) seek(file io.ReaderAt, offset int64) {
	in.section = *io.NewSectionReader(file, offset, math.MaxInt64-offset)
	in.Reset(&in.section)
}

func (in *inflater) start() error {
	if in.zlib != nil {
		return in.zlib.(zlib.Resetter).Reset(in.Reader, nil)
	}
	z, err := zlib.NewReader(in.Reader)
	if err == nil {
		in.zlib = z
	}
	return err
}

// inflate reads a stream of a known size to its end, where the checksum is.
func (in *inflater) inflate(size int64) ([]byte, error) {
	if err := in.start(); err != nil {
		return nil, err
	}
	data := make([]byte, size+1)
	for n := 0; n < len(data); {
		more, err := in.zlib.Read(data[n:])
		if n += more; err == io.EOF && int64(n) == size {
			return data[:size], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, zlib.ErrChecksum
}

func (in *inflater) release() { inflaters.Put(in) }

type deflater struct{ pool sync.Pool }

func newDeflater(level int) *deflater {
	return &deflater{sync.Pool{New: func() any {
		z, _ := zlib.NewWriterLevel(nil, level) // fails only for an unknown level
		return z
	}}}
}

// deflate compresses the parts as one stream.
func (d *deflater) deflate(parts ...[]byte) []byte {
	z := d.pool.Get().(*zlib.Writer)
	defer d.pool.Put(z)
	out := bytes.NewBuffer(make([]byte, 0, len(parts[len(parts)-1])/2+64))
	z.Reset(out)
	for _, part := range parts {
		_, _ = z.Write(part) // a Buffer takes everything
	}
	_ = z.Close()
	return out.Bytes()
}

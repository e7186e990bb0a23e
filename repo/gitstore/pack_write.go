package gitstore

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

const packMagic = "PACK\x00\x00\x00\x02"

// packWriter streams objects into a temporary pack. Errors of writing wait for finish.
type packWriter struct {
	file    *os.File
	out     *bufio.Writer
	size    int64
	entries []packed
	sum     Hash
}

type packed struct {
	hash     Hash
	checksum uint32
	offset   int64
}

func newPackWriter(path string) (*packWriter, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return nil, err
	}
	w := &packWriter{file: file, out: bufio.NewWriterSize(file, 256<<10)}
	w.write([]byte(packMagic + "\x00\x00\x00\x00")) // the count is filled in by finish
	return w, nil
}

func (w *packWriter) write(b []byte) {
	_, _ = w.out.Write(b)
	w.size += int64(len(b))
}

// add appends an entry and returns its offset. A header with a base makes it a delta.
func (w *packWriter) add(id Hash, h entryHeader, deflated []byte) int64 {
	if h.base != 0 {
		h.kind = plumbing.OFSDeltaObject
	}
	header := append(make([]byte, 0, maxHeader), byte(h.kind)<<4|byte(h.size&15))
	if h.size > 15 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(h.size>>4))
	}
	offset := w.size
	if h.base != 0 {
		header = appendOffset(header, offset-h.base)
	}
	w.entries = append(w.entries, packed{id, crc32.Update(crc32.ChecksumIEEE(header), crc32.IEEETable, deflated), offset})
	w.write(header)
	w.write(deflated)
	return offset
}

// appendOffset is the inverse of parseOffset.
func appendOffset(b []byte, value int64) []byte {
	start := len(b)
	b = append(b, byte(value&0x7f))
	for value >>= 7; value > 0; value >>= 7 {
		value--
		b = append(b, 0x80|byte(value&0x7f))
	}
	slices.Reverse(b[start:])
	return b
}

// finish completes the pack and its index, and returns the moves that put them in the objects folder. Git
// sees a pack once it has an index, so that comes second.
func (w *packWriter) finish(objectsDir string) ([]move, error) {
	err := w.seal()
	if err = errors.Join(err, w.file.Close()); err != nil {
		return nil, err
	}
	temp, name := w.file.Name(), objectsDir+"/pack/pack-"+w.sum.String()
	return []move{{temp, name + ".pack"}, {temp + ".idx", name + ".idx"}}, w.writeIndex(temp + ".idx")
}

func (w *packWriter) seal() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	if _, err := w.file.WriteAt(binary.BigEndian.AppendUint32(nil, uint32(len(w.entries))), int64(len(packMagic))); err != nil {
		return err
	}
	sum := sha1.New()
	if _, err := io.Copy(sum, io.NewSectionReader(w.file, 0, w.size)); err != nil {
		return err
	}
	_, err := w.file.Write(sum.Sum(w.sum[:0]))
	return err
}

func (w *packWriter) writeIndex(path string) error {
	slices.SortFunc(w.entries, func(a, b packed) int { return bytes.Compare(a.hash[:], b.hash[:]) })
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	sum := sha1.New()
	w.out.Reset(io.MultiWriter(file, sum))
	number := func(n uint32) { w.write(binary.BigEndian.AppendUint32(w.out.AvailableBuffer(), n)) }
	w.write([]byte(indexMagic))
	count := 0
	for first := range 256 {
		for count < len(w.entries) && int(w.entries[count].hash[0]) == first {
			count++
		}
		number(uint32(count))
	}
	for i := range w.entries {
		w.write(w.entries[i].hash[:])
	}
	for _, e := range w.entries {
		number(e.checksum)
	}
	var large []byte
	for _, e := range w.entries {
		if e.offset < largeOffset {
			number(uint32(e.offset))
		} else {
			number(largeOffset | uint32(len(large)/8))
			large = binary.BigEndian.AppendUint64(large, uint64(e.offset))
		}
	}
	w.write(large)
	w.write(w.sum[:])
	if err = w.out.Flush(); err == nil {
		_, err = file.Write(sum.Sum(nil))
	}
	return errors.Join(err, file.Close())
}

// close abandons the pack unless it was finished. The file goes when its folder is next cleared.
func (w *packWriter) close() { _ = w.file.Close() }

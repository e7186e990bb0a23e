package chat

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Attachment is a file that came with a message.
type Attachment struct {
	Name   string `json:"name"`
	Type   string `json:"type,omitempty"`   // a media type
	ID     string `json:"id,omitempty"`     // what the source of an import calls it
	SHA256 string `json:"sha256,omitempty"` // set if the bytes are stored
	Text   string `json:"text,omitempty"`   // set if the source gave only text
	Extra  Extra  `json:",embed"`
}

// File is an attachment with its bytes, on its way into the store or out to a model.
type File struct {
	Attachment
	Data []byte
}

// IsImage reports whether the attachment is a picture.
func (a Attachment) IsImage() bool {
	return strings.HasPrefix(a.Type, "image/")
}

// NewFile accepts what models can read: UTF-8 text, and the four kinds of image that backends take.
func NewFile(name string, data []byte) (File, error) {
	kind := mediaType(data)
	switch {
	case len(data) > MaxAttachment:
		return File{}, tooLarge(name)
	case len(data) == 0:
		return File{}, fmt.Errorf("cannot attach %s: it is empty", name)
	case kind == "":
		return File{}, fmt.Errorf("cannot attach %s: it is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image", name)
	case kind == "text/plain" && len(data) > MaxText:
		return File{}, fmt.Errorf("cannot attach %s: its text is over the limit of 16 MiB for one prompt", name)
	}
	return File{Attachment{Name: name, Type: kind, SHA256: Digest(data)}, data}, nil
}

// ReadFile reads a file to attach, and never more of it than the limit.
func ReadFile(path string) (File, error) {
	name := filepath.Base(path)
	f, err := os.Open(path)
	if err != nil {
		return File{}, fmt.Errorf("cannot attach %s: %w", name, err)
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, MaxAttachment+1))
	if err != nil {
		return File{}, fmt.Errorf("cannot attach %s: %w", name, err)
	}
	return NewFile(name, data)
}

func tooLarge(name string) error {
	return fmt.Errorf("cannot attach %s: it is over the limit of 50 MiB for one attachment", name)
}

// mediaType names the kinds that a model can be sent, and gives "" for the rest.
func mediaType(data []byte) string {
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	switch {
	case starts("\x89PNG\r\n\x1a\n"):
		return "image/png"
	case starts("\xff\xd8\xff"):
		return "image/jpeg"
	case starts("GIF87a"), starts("GIF89a"):
		return "image/gif"
	case starts("RIFF") && len(data) > 12 && string(data[8:12]) == "WEBP":
		return "image/webp"
	case !starts("%PDF-") && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0:
		return "text/plain"
	}
	return ""
}

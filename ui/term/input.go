package term

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
	"github.com/muesli/cancelreader"
)

// PasteMsg is pasted text, exactly as it was but for its line ends, which are LF.
type PasteMsg string

// BackgroundMsg is the terminal's answer to AskBackground.
type BackgroundMsg struct{ Dark bool }

// input feeds Bubble Tea one whole key at a time. Left to itself it takes the letters "up" for the Up key,
// types out a terminal's answers and sequences that arrive in two parts, and rescans a paste for each 256 bytes.
type input struct {
	file    *os.File
	send    func(tea.Msg)
	readers chan cancelreader.CancelReader // a new one after each pause
	active  cancelreader.CancelReader      // as pause knows it

	reader  cancelreader.CancelReader // as Read knows it
	chunk   [32 << 10]byte
	pending []byte
	scanned int // how much of an unfinished paste is known not to hold its end
}

func newInput(file *os.File, send func(tea.Msg)) *input {
	return &input{file: file, send: send, readers: make(chan cancelreader.CancelReader, 16)}
}

func (in *input) resume() (err error) {
	if in.active, err = cancelreader.NewReader(in.file); err != nil {
		return fmt.Errorf("cannot read the terminal: %w", err)
	}
	in.readers <- in.active
	return nil
}

// pause stops reading, so that another program gets the keys.
func (in *input) pause() {
	if in.active != nil {
		in.active.Cancel()
	}
}

func (in *input) close() {
	close(in.readers)
}

// Read runs only once Bubble Tea has delivered the key before, so what it sends itself stays in order.
func (in *input) Read(p []byte) (int, error) {
	for {
		size, key, msg := in.next()
		in.pending = in.pending[size:]
		switch {
		case key != "":
			return copy(p, key), nil
		case msg != nil:
			in.send(msg)
		case size == 0 && !in.fill():
			in.send(tea.QuitMsg{})
			return 0, io.EOF
		}
	}
}

// fill waits for more bytes, and reports false once the terminal has gone.
func (in *input) fill() (open bool) {
	if in.reader == nil {
		if in.reader, open = <-in.readers; !open {
			return false
		}
	}
	n, err := in.reader.Read(in.chunk[:])
	if errors.Is(err, cancelreader.ErrCanceled) {
		_ = in.reader.Close()
		in.reader = nil
		return true
	}
	in.pending = append(in.pending, in.chunk[:max(n, 0)]...)
	return err == nil
}

// next takes one thing off the pending bytes: a key for Bubble Tea to name, a message of our own, or neither,
// to be dropped. A size of 0 means that the thing is not whole yet.
func (in *input) next() (size int, key string, msg tea.Msg) {
	const esc, longest = '\x1b', 64
	b := in.pending
	switch {
	case len(b) == 0 || !utf8.FullRune(b):
		return 0, "", nil
	case b[0] != esc || len(b) == 1 || b[1] < ' ' && b[1] != '\r':
		_, size = utf8.DecodeRune(b)
		return size, string(b[:size]), nil
	case bytes.HasPrefix(b, []byte(ansi.BracketedPasteStart)):
		size, msg = in.paste()
		return size, "", msg
	case bytes.HasPrefix(b, []byte("\x1b[M")) && len(b) >= 6: // a mouse report of the oldest kind
		return 6, string(b[:6]), nil
	case b[1] == '[':
		start := 2
		if len(b) > 2 && b[2] == '[' { // the function keys of the Linux console
			start++
		}
		if end := bytes.IndexFunc(b[start:], func(r rune) bool { return r < ' ' || r >= '@' }); end >= 0 {
			size = min(len(b), start+end+1)
			key, msg = legacyKey(string(b[:size]))
			return size, key[:min(len(key), longest)], msg
		}
		return 0, "", nil
	case b[1] == ']' && (len(b) == 2 || b[2] == '1'):
		size, msg = answer(b)
		return size, "", msg
	case b[1] == 'O' && len(b) > 2:
		return 3, string(b[:3]), nil
	}
	_, size = utf8.DecodeRune(b[1:])
	return 1 + size, string(b[:1+size]), nil
}

func (in *input) paste() (size int, msg tea.Msg) {
	end := bytes.Index(in.pending[in.scanned:], []byte(ansi.BracketedPasteEnd))
	if end < 0 {
		in.scanned = len(in.pending) - len(ansi.BracketedPasteEnd)
		return 0, nil
	}
	end, in.scanned = end+in.scanned, 0
	text := string(in.pending[len(ansi.BracketedPasteStart):end])
	return end + len(ansi.BracketedPasteEnd), PasteMsg(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

// answer reads the terminal's answer about a colour, which ends in BEL or in ESC and a backslash.
func answer(b []byte) (size int, msg tea.Msg) {
	end := 2 + bytes.IndexFunc(b[2:], func(r rune) bool { return r < ' ' })
	if size = end + 1; end < 2 || b[end] == '\x1b' && size == len(b) {
		return 0, nil
	}
	if b[end] == '\x1b' {
		size++
	}
	if spec, ok := strings.CutPrefix(string(b[2:end]), "11;"); ok {
		if background := ansi.XParseColor(spec); background != nil {
			c, _ := colorful.MakeColor(background)
			lightness, _, _ := c.Lab()
			msg = BackgroundMsg{Dark: lightness < 0.5}
		}
	}
	return size, msg
}

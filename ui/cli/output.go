package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	xterm "golang.org/x/term"

	"chathub/chat"
	"chathub/ui/term"
	"chathub/ui/theme"
)

// stream is stdout or stderr. It keeps its first error for Run, so that commands need not check every write.
type stream struct {
	file     *os.File
	terminal bool

	failure atomic.Pointer[error]
}

func newStream(f *os.File) *stream {
	return &stream{file: f, terminal: xterm.IsTerminal(int(f.Fd()))}
}

func (o *stream) Write(p []byte) (n int, err error) {
	if err = o.err(); err == nil {
		if n, err = o.file.Write(p); err != nil {
			o.failure.Store(&err)
		}
	}
	return n, err
}

func (o *stream) err() error {
	if err := o.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (o *stream) print(text string) {
	_, _ = io.WriteString(o, text) // kept for Run
}

// size is the terminal's, or 80 by 24 for a pipe.
func (o *stream) size() (width, height int) {
	if width, height, err := xterm.GetSize(int(o.file.Fd())); err == nil && width > 0 && height > 0 {
		return width, height
	}
	return 80, 24
}

// dumbTerminal reports that the terminal cannot move its cursor, as in an editor's shell.
func dumbTerminal() bool { return os.Getenv("TERM") == "dumb" }

// theme is for stdout: plain text, unless that is a terminal.
func (s *session) theme() *theme.Theme {
	switch {
	case !s.stdout.terminal:
		return &theme.Theme{}
	case s.config == nil:
		return theme.Detect("")
	}
	return theme.Detect(s.config.Theme)
}

// printf writes a line to stdout, with any control characters made harmless.
func (s *session) printf(format string, args ...any) {
	s.printLines(term.Clean(fmt.Sprintf(format, args...)))
}

// printLines writes lines that are already clean, and may be styled.
func (s *session) printLines(lines ...string) {
	if s.meter.clear(); len(lines) > 0 {
		s.stdout.print(strings.Join(lines, "\n") + "\n")
	}
}

// printRows writes the clean lines of a table. On a terminal each is cut to its width.
func (s *session) printRows(rows []string) {
	if s.stdout.terminal {
		width, _ := s.stdout.size()
		for i, row := range rows {
			rows[i] = term.Truncate(row, width)
		}
	}
	s.printLines(rows...)
}

// remark explains an empty result to a person, and leaves a pipe empty.
func (s *session) remark(text string) {
	if s.stdout.terminal {
		s.printLines(text)
	}
}

// report tells of a commit to one chat: in words, or under --json as {chat, commit}.
func (s *session) report(id, commit, format string, args ...any) error {
	if s.json {
		return s.printJSON(map[string]string{"chat": id, "commit": commit})
	}
	s.printf(format, args...)
	return nil
}

// warnf writes a line to stderr, with any control characters made harmless.
func (s *session) warnf(format string, args ...any) {
	s.meter.clear()
	s.stderr.print("chathub: " + term.Clean(fmt.Sprintf(format, args...)) + "\n")
}

// printJSON writes a command's one document. A nil list is [].
func (s *session) printJSON(v any) error {
	data, err := json.Marshal(v, chat.JSONOptions, jsontext.WithIndent("  "))
	if err != nil {
		return fmt.Errorf("cannot write JSON: %w", err)
	}
	if s.stdout.terminal {
		data = escapeControls(data)
	}
	s.meter.clear()
	_, err = s.stdout.Write(append(data, '\n'))
	return err
}

// escapeControls escapes the control characters that JSON allows in a string, but a terminal would obey.
func escapeControls(data []byte) []byte {
	var safe bytes.Buffer
	for _, r := range string(data) {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.Bytes()
}

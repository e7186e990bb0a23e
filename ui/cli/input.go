package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"chathub/ui/term"
)

// interactive reports whether stdin is a person at a terminal.
func interactive() bool {
	return xterm.IsTerminal(int(os.Stdin.Fd()))
}

// prompt puts a question on stderr and returns the line that answers it, trimmed. Ending the input with ctrl+d
// is an empty answer. A caller that has a flag to offer instead checks interactive first.
func (s *session) prompt(ctx context.Context, question string) (string, error) {
	if !interactive() {
		return "", errors.New("this needs an answer, and stdin is not a terminal")
	}
	s.meter.clear()
	s.stderr.print(strings.TrimRight(term.Clean(question), " ") + " ")
	line, err := await(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	if err != nil {
		s.stderr.print("\n")
	}
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return strings.TrimSpace(line), err
}

// await runs a read that cannot be cancelled, such as one of stdin, and stops waiting for it when ctx ends.
func await[T any](ctx context.Context, read func() (T, error)) (value T, err error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

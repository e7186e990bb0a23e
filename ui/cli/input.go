package cli

import (
	"context"
	"os"

	xterm "golang.org/x/term"
)

// interactive reports whether stdin is a person at a terminal.
func interactive() bool {
	return xterm.IsTerminal(int(os.Stdin.Fd()))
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

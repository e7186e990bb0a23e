// Package early stops Bubble Tea v1 from asking the terminal for its background while the program starts,
// which takes five seconds when no answer comes. Go initialises packages in the order of their paths as soon
// as their imports are ready, so this one, which imports only os, runs before Bubble Tea does.
package early

import "os"

var name, wasSet = os.LookupEnv("TERM")

func init() {
	_ = os.Setenv("TERM", "dumb") // fails only for a malformed name
}

// Restore puts TERM back. Call it first in main.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", name)
	} else {
		_ = os.Unsetenv("TERM")
	}
}

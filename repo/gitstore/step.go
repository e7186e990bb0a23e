//go:build !crashtest

package gitstore

// Step marks a moment between two writes. It does nothing, except in a build with the crashtest tag.
func Step(string) {}

// Package e2e holds scenarios and benchmarks that drive the built binary as a person would.
package e2e

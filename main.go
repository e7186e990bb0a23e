// Command chathub is a terminal chat whose history is a git repository.
package main

import (
	_ "embed"
	"os"

	"chathub/ui/cli"
	"chathub/ui/term/early"
)

//go:embed config.example.toml
var exampleConfig string

func main() {
	early.Restore()
	os.Exit(cli.Run(os.Args[1:], exampleConfig))
}

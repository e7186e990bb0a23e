// Command manual writes the man pages and the completion scripts of a release into the folder that it is given.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"chathub/ui/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "chathub", Manual: "chathub manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "chathub.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_chathub")),
		root.GenFishCompletionFile(filepath.Join(completions, "chathub.fish"), true))
	if err != nil {
		log.Fatal(err)
	}
}

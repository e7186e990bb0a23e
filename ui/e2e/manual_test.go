package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// The commands of docs/exporting.md have a test of their own, which also reads what they print.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.writeExport("Downloads/export.zip", 1, 2)
	blocks := 0
	for _, page := range []string{"commands", "configuration", "importing", "search", "sync"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", block[1])
			cmd.Dir, cmd.Env = m.home, append(slices.Clone(m.env), "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v:\n%s\n%s", page, err, block[1], out)
			}
			blocks++
		}
	}
	if m.checkClean(); blocks < 5 {
		t.Errorf("only %d blocks were found", blocks)
	}
}

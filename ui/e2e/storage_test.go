package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"chathub/repo/repotest"
)

func TestACommandLeavesPackingToRunBehindIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.setenv("PATH", "") // there is no git program
	m.ask("first")
	m.makePackingDue(1)
	m.ask("second")
	eventually(t, "the loose objects were packed", func() bool {
		loose, _ := filepath.Glob(m.dir + "/.git/objects/??/*")
		working, _ := filepath.Glob(m.dir + "/.git/chathub/pack-tmp")
		return len(loose)+len(working) == 0
	})
	m.show("first")
	m.checkClean()
}

func TestAReadOnlyRepositoryIsReadWithNoCatalogAndRefusesATurn(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	id := m.ask("from before").Chat
	if err := os.RemoveAll(m.dir + "/.git/chathub"); err != nil {
		t.Fatal(err)
	}
	repotest.Run(t, exec.Command("chmod", "-R", "a+rX", filepath.Dir(m.home), filepath.Dir(binary)))
	repotest.Run(t, exec.Command("chmod", "-R", "a-w", m.dir))
	defer repotest.Run(t, exec.Command("chmod", "-R", "u+w", m.dir))

	for says, args := range map[string][]string{
		"from before": {"list"}, "assistant": {"log", id}, id: {"show", "from before", "--at", "HEAD~", "--json"},
		"the folder is read-only": {"ask", "-m", "echo", "-c", "more"},
	} {
		cmd := m.command(args...)
		if os.Getuid() == 0 { // root may write anywhere
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), says) || (err != nil) != (args[0] == "ask") {
			t.Errorf("chathub %q: %v: %s", args, err, out)
		}
	}
}
